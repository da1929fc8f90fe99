// Installs the npm packages that the build needs, so that one command works on a fresh clone.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, findProgram, IS_WINDOWS, root, run } from './system.mjs';

/** @param {string} path @returns {any} */
function readJson(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

export function installDependencies() {
  /** @type {Record<string, string>} */
  const wanted = readJson(join(root, 'package.json')).devDependencies;
  const isCurrent = Object.entries(wanted).every(
    ([name, version]) => readJson(join(root, 'node_modules', name, 'package.json'))?.version === version,
  );
  if (isCurrent) return;
  announce('installing npm packages');
  // Without scripts, since this package's own `prepare` would start the build a second time.
  run(
    findProgram('npm') ?? 'npm',
    ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund', '--no-global', '--no-dry-run'],
    { stdio: ['ignore', process.stderr, 'inherit'] },
  );
}

/** @param {string} name @returns {string} the path of a program from an npm package */
export function npmProgram(name) {
  return join(root, 'node_modules', '.bin', IS_WINDOWS ? `${name}.cmd` : name);
}
