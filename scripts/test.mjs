// Runs the C tests under ASan and UBSan, then the tests of the WebAssembly build: API, CLI, browser, package.
// With --quick, it runs only QUICK_TESTS.
import { availableParallelism } from 'node:os';
import { compileNative, compileTests } from './lib/compile.mjs';
import {
  requireChromium,
  requireFirefox,
  requirePprof,
  requireVizTracer,
  requireWebKit,
} from './lib/packages.mjs';
import { sourceFiles } from './lib/source-files.mjs';
import { run } from './lib/system.mjs';
import { TOOLS, tool } from './lib/tools.mjs';

/** A cross-section that takes under a minute on two cores, and needs no browser and no conda. */
const QUICK_TESTS = [
  ...['firefox', 'folded', 'pprof', 'spall', 'speedscope', 'utracy', 'v8', 'vmprof'].map(
    (name) => `formats/${name}`,
  ),
  ...['formats/ctf/recorded', 'formats/json-samples', 'formats/sniffing', 'formats/tracy-events'],
  ...['api/bad-input', 'api/records', 'docs/links', 'query/instances', 'timeline/placing'],
].map((name) => `tests/${name}.test.mjs`);

const isQuick = process.argv.includes('--quick');
// Test files run side by side, and would compete for the package manager's lock and for the build folders.
for (const name of TOOLS) tool(name);
if (!isQuick) {
  run('ctest', ['--test-dir', await compileTests(), '--output-on-failure', '--no-tests=error']);
  await compileNative('native', []);
  for (const install of [requireChromium, requireFirefox, requirePprof, requireVizTracer]) install();
  if (process.platform === 'linux') requireWebKit();
}
const files = isQuick ? QUICK_TESTS : sourceFiles(['tests'], /\.test\.mjs$/);
run(process.execPath, [
  '--test',
  '--test-reporter=spec',
  `--test-concurrency=${Math.max(2, availableParallelism() - 1)}`,
  ...files,
]);
