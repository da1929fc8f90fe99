// Runs the C tests under ASan and UBSan, then the tests of the WebAssembly build: API, CLI, browser, package.
import { compileTests } from './lib/compile.mjs';
import { requireChromium } from './lib/packages.mjs';
import { sourceFiles } from './lib/source-files.mjs';
import { run } from './lib/system.mjs';

run('ctest', ['--test-dir', await compileTests(), '--output-on-failure', '--no-tests=error']);
requireChromium();
run(process.execPath, ['--test', '--test-reporter=spec', ...sourceFiles(['tests'], /\.test\.mjs$/)]);
