// Runs the C tests under ASan and UBSan, then the tests of the WebAssembly build: API, CLI, browser, package.
import { compileTests } from './lib/compile.mjs';
import { requireChromium, requireFirefox, requireVizTracer } from './lib/packages.mjs';
import { sourceFiles } from './lib/source-files.mjs';
import { run } from './lib/system.mjs';
import { TOOLS, tool } from './lib/tools.mjs';

run('ctest', ['--test-dir', await compileTests(), '--output-on-failure', '--no-tests=error']);
// Test files run side by side, and would compete for the package manager's lock.
for (const name of TOOLS) tool(name);
for (const install of [requireChromium, requireFirefox, requireVizTracer]) install();
run(process.execPath, ['--test', '--test-reporter=spec', ...sourceFiles(['tests'], /\.test\.mjs$/)]);
