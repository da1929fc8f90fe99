// Formats all code in place.
import { installDependencies, npmProgram } from './lib/dependencies.mjs';
import { requireProgram } from './lib/packages.mjs';
import { cFiles } from './lib/source-files.mjs';
import { run } from './lib/system.mjs';

installDependencies();
run(requireProgram('clang-format'), ['-i', ...cFiles()]);
run(npmProgram('biome'), ['check', '--write', '--error-on-warnings']);
