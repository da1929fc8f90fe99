// Compiles the C core with CMake, to WebAssembly or natively.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { codecSources } from './codec-sources.mjs';
import { condaEnvironment, installDebianPackages, requireProgram } from './packages.mjs';
import { announce, capture, findProgram, IS_WINDOWS, root, run, SetupError } from './system.mjs';

/** Nothing is installed on Windows: conda-forge has its programs in other places there. */
function checkWindowsTools() {
  const missing = ['emcmake', 'cmake', 'ninja'].filter((name) => !findProgram(name));
  const systems =
    'The build is tested on Linux, which includes WSL; the package that it makes runs everywhere.';
  if (missing.length > 0)
    throw new SetupError(`on Windows, ${missing.join(', ')} must be on PATH. ${systems}`);
}

function requireBuildTools() {
  if (IS_WINDOWS) return checkWindowsTools();
  if (findProgram('cmake') && findProgram('make')) return;
  const prefix = condaEnvironment('cmake', ['cmake', 'make']);
  if (prefix) process.env.PATH += delimiter + join(prefix, 'bin');
  requireProgram('cmake');
  requireProgram('make');
}

/** @returns {{ emcmake: string, env: NodeJS.ProcessEnv }} */
function requireEmscripten() {
  const installed = findProgram('emcmake');
  if (installed) return { emcmake: installed, env: process.env };

  // This release's own binaryen is too old for its -O3, so a newer one goes beside it.
  const emscripten = condaEnvironment('emscripten-4.0.9', ['emscripten=4.0.9']);
  const binaryen = emscripten && condaEnvironment('binaryen-121', ['binaryen=121']);
  if (emscripten && binaryen) {
    // The folder has a Node.js of its own, so it goes on the compiler's PATH alone.
    const PATH = join(emscripten, 'bin') + delimiter + process.env.PATH;
    return {
      emcmake: join(emscripten, 'bin', 'emcmake'),
      env: { ...process.env, PATH, EM_BINARYEN_ROOT: binaryen },
    };
  }
  if (installDebianPackages(['emscripten'])) return { emcmake: requireProgram('emcmake'), env: process.env };
  throw new SetupError(
    'Emscripten is needed. Install it (https://emscripten.org/docs/getting_started/downloads.html) so that emcc is on PATH, or install micromamba and run this again.',
  );
}

/** @returns {string} the folder with Emscripten's headers */
export function emscriptenSysroot() {
  const { emcmake, env } = requireEmscripten();
  return join(
    capture(emcmake.replace(/emcmake(?=(\.bat)?$)/, 'em-config'), ['CACHE'], { env }).trim(),
    'sysroot',
  );
}

/**
 * Configures build/NAME, unless it already is with the same command.
 * @param {string} name @param {string[]} command @param {NodeJS.ProcessEnv} env
 * @returns {Promise<string>} the folder
 */
async function configure(name, command, env) {
  const folder = join(root, 'build', name);
  const [program = '', ...args] = [
    ...command,
    '-S',
    root,
    '-B',
    folder,
    `-DTRACEDROP_CODEC_SOURCES=${await codecSources()}`,
  ];
  const stamp = join(folder, 'configured-with');
  const signature = JSON.stringify([program, args]);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === signature) return folder;
  announce(`configuring build/${name}; the first build takes a few minutes`);
  rmSync(folder, { recursive: true, force: true });
  capture(program, [...args, '-DCMAKE_RULE_MESSAGES=OFF', '-DCMAKE_TARGET_MESSAGES=OFF'], { env });
  writeFileSync(stamp, signature);
  return folder;
}

/** @param {string} folder @param {NodeJS.ProcessEnv} env @param {string[]} [targets] */
function build(folder, env, targets = []) {
  const args = [
    '--build',
    folder,
    '--parallel',
    String(availableParallelism()),
    ...targets.flatMap((name) => ['--target', name]),
  ];
  // npm reads the standard output of `npm pack --json`.
  run('cmake', args, { env, stdio: ['ignore', process.stderr, 'inherit'] });
}

/** @returns {Promise<string>} the folder with tracedrop.wasm */
export async function compileWasm() {
  requireBuildTools();
  const { emcmake, env } = requireEmscripten();
  const options = [
    '-DCMAKE_BUILD_TYPE=Release',
    `-DTRACEDROP_QUICK=${process.env.TRACEDROP_QUICK ? 'ON' : 'OFF'}`,
  ];
  const folder = await configure('wasm', [emcmake, 'cmake', ...options], env);
  build(folder, env);
  return folder;
}

/**
 * @param {string} name of the folder under build/ @param {string[]} options for CMake
 * @param {string[]} [targets] all, if left out
 * @returns {Promise<string>} the folder
 */
export async function compileNative(name, options, targets) {
  requireBuildTools();
  requireProgram('cc', ['gcc', 'libc6-dev']);
  const folder = await configure(name, ['cmake', ...options], process.env);
  build(folder, process.env, targets);
  return folder;
}

/** @param {string[]} [targets] @returns {Promise<string>} the folder of the C tests, built with sanitizers */
export function compileTests(targets) {
  return compileNative(
    'sanitize',
    ['-DTRACEDROP_TESTS=ON', '-DTRACEDROP_SANITIZE=ON', '-DCMAKE_BUILD_TYPE=Debug', '-DCMAKE_C_FLAGS=-O1'],
    targets,
  );
}
