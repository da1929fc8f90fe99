// Installs programs from conda-forge or from Debian.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { announce, attempt, cache, capture, findProgram, SetupError } from './system.mjs';

/**
 * An environment of conda-forge packages in the cache.
 * @param {string} name @param {string[]} packages
 * @returns {string | undefined} its folder, unless there is no conda client or it fails
 */
export function condaEnvironment(name, packages) {
  const prefix = join(cache, name);
  // Environments hold their own path, so they cannot be made elsewhere and renamed.
  const stamp = join(prefix, '.complete');
  if (existsSync(stamp)) return prefix;
  const client = ['micromamba', 'mamba', 'conda'].map(findProgram).find(Boolean);
  if (!client) return undefined;
  announce(`installing ${packages.join(', ')} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(cache, { recursive: true });
  const result = attempt(client, [
    'create',
    '-y',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
  if (!result.ok) {
    console.error(result.stderr);
    return undefined;
  }
  writeFileSync(stamp, '');
  return prefix;
}

/** Where nobody can be asked, the answer is no. @param {string[]} packages @returns {boolean} */
function maySudo(packages) {
  if (process.env.CI && !/^(0|false)$/i.test(process.env.CI)) return true;
  announce(`this needs: sudo apt-get install ${packages.join(' ')}`);
  if (!isatty(0)) return false;
  const ask = 'printf "Run it now? [y/N] " >&2; read -r answer; echo "$answer"';
  return /^y/i.test(attempt('sh', ['-c', ask], { stdio: ['inherit', 'pipe', 'inherit'] }).stdout);
}

/**
 * Installs Debian packages. Unless it runs as root or in CI, it asks before it uses sudo.
 * @param {string[]} packages
 * @returns {boolean} whether they are now installed
 */
export function installDebianPackages(packages) {
  const isRoot = process.getuid?.() === 0;
  if (!findProgram('apt-get') || (!isRoot && !(findProgram('sudo') && maySudo(packages)))) return false;
  announce(`installing ${packages.join(', ')} with apt-get`);
  /** @param {string[]} args */
  const apt = (args) =>
    attempt(
      isRoot ? 'env' : 'sudo',
      [...(isRoot ? [] : ['env']), 'DEBIAN_FRONTEND=noninteractive', 'apt-get', ...args],
      { stdio: ['inherit', 'ignore', 'inherit'] },
    ).ok;
  apt(['update']); // One unreachable source fails this, and the install may still work.
  return apt(['install', '-y', '--no-install-recommends', ...packages]);
}

/**
 * The path of a program, which is installed from Debian if it is missing.
 * @param {string} name @param {string[]} [packages] where they are not called as the program is
 * @returns {string}
 */
export function requireProgram(name, packages = [name]) {
  const path = findProgram(name) ?? (installDebianPackages(packages) ? findProgram(name) : undefined);
  if (!path)
    throw new SetupError(`${name} is needed and could not be installed; install it and put it on PATH`);
  return path;
}

/**
 * The folder of an environment with VizTracer, which tests and benchmarks use as a peer. It also holds
 * builds of Perfetto and catapult.
 * @returns {string}
 */
export function requireVizTracer() {
  const prefix = condaEnvironment('viztracer-0.17.1', ['viztracer=0.17.1']);
  if (!prefix) throw new SetupError('VizTracer comes from conda-forge; install micromamba, mamba or conda');
  return prefix;
}

/** @returns {string} the path of the program behind `go tool pprof` */
export function requirePprof() {
  return capture(requireProgram('go', ['golang-go']), ['tool', '-n', 'pprof']).trim();
}

/** @returns {string} the path of Chromium or Chrome */
export function requireChromium() {
  const macChrome = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  return (
    process.env.CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome', 'chrome'].map(findProgram).find(Boolean) ??
    (existsSync(macChrome) ? macChrome : requireProgram('chromium', ['chromium', 'fonts-dejavu-core']))
  );
}

/** @returns {string} the path of Firefox */
export function requireFirefox() {
  return (
    process.env.FIREFOX ??
    findProgram('firefox-esr') ??
    findProgram('firefox') ??
    requireProgram('firefox-esr')
  );
}

/** WebKitGTK has no headless mode. @returns {string[]} the command of its WebDriver, on a screen of its own */
export function requireWebKit() {
  const screen = requireProgram('xvfb-run', ['xvfb', 'xauth']);
  return [screen, '--auto-servernum', requireProgram('WebKitWebDriver', ['webkit2gtk-driver'])];
}
