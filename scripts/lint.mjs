// Checks formatting, lint rules and types. With paths as arguments, clang-tidy looks only at those below them.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { codecSources } from './lib/codec-sources.mjs';
import { emscriptenSysroot } from './lib/compile.mjs';
import { npmProgram } from './lib/dependencies.mjs';
import { requireProgram } from './lib/packages.mjs';
import { cFiles } from './lib/source-files.mjs';
import { announce, root, run, SetupError } from './lib/system.mjs';

/** @param {string[]} files */
async function tidy(files) {
  const program = requireProgram('clang-tidy');
  const codecs = await codecSources();
  const flags = [
    ...['-std=c11', '-Wall', '-Wextra', '-Wpedantic', '-Wshadow', '-Wconversion'],
    ...['-DZLIB_CONST', '-DLZ4F_STATIC_LINKING_ONLY', '-DZSTD_STATIC_LINKING_ONLY'],
    ...['include', 'src', 'tests', 'build/wasm/generated'].map((folder) => `-I${join(root, folder)}`),
    ...['zlib', 'lz4/lib', 'zstd/lib'].map((folder) => `-isystem${join(codecs, folder)}`),
  ];
  const wasmFlags = ['--target=wasm32-unknown-emscripten', '-msimd128', `--sysroot=${emscriptenSysroot()}`];
  let failures = 0;
  const work = async () => {
    for (let file = files.pop(); file; file = files.pop()) {
      const target = file.startsWith('src/wasm') ? wasmFlags : [];
      await promisify(execFile)(program, ['--quiet', file, '--', ...flags, ...target], { cwd: root }).catch(
        (error) => {
          console.error(error.stdout || error.stderr);
          failures++;
        },
      );
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failures > 0) throw new SetupError(`clang-tidy found faults in ${failures} files`);
}

const only = process.argv.slice(2);
announce('clang-format');
run(requireProgram('clang-format'), ['--dry-run', '--Werror', ...cFiles()]);
announce('Biome');
run(npmProgram('biome'), ['ci', '--error-on-warnings']);
announce('tsc');
run(npmProgram('tsc'), ['--project', 'web/tsconfig.json']);
run(npmProgram('tsc'), ['--project', 'scripts/tsconfig.json']);
announce('clang-tidy');
await tidy(
  cFiles().filter(
    (file) => file.endsWith('.c') && (only.length === 0 || only.some((path) => file.startsWith(path))),
  ),
);
