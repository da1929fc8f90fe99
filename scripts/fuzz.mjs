// Fuzzes the parsers with libFuzzer under ASan and UBSan, and prints the totals. docs/testing.md has the usage.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { TARGETS } from './fuzz/seeds.mjs';
import { compileNative } from './lib/compile.mjs';
import { installDebianPackages, requireProgram } from './lib/packages.mjs';
import { announce, capture, root, SetupError } from './lib/system.mjs';
import { FIXTURES, findTraces } from './lib/traces.mjs';

const QUICK_RUNS = 2000;
const SECONDS_FOR_ONE_INPUT = 25;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '600' },
    quick: { type: 'boolean', default: false },
    jobs: { type: 'string', default: '1' },
    traces: { type: 'string', multiple: true, default: [] },
  },
});

function requireLibFuzzer() {
  const clang = requireProgram('clang');
  const [major] = capture(clang, ['-dumpversion']).split('.');
  const hasRuntime = existsSync(join(capture(clang, ['-print-resource-dir']).trim(), 'lib'));
  if (!hasRuntime && !installDebianPackages([`libclang-rt-${major}-dev`]))
    throw new SetupError("Clang's runtime libraries (compiler-rt) are needed for libFuzzer");
  return clang;
}

/** @param {string} folder @param {Buffer[]} inputs @returns {string} the folder */
function refill(folder, inputs) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [i, input] of inputs.entries()) writeFileSync(join(folder, `${i}`), input);
  return folder;
}

/** @typedef {{ runs: number, seconds: number, edges: number, hasFault: boolean }} Result */

/** @param {string} build @param {import('./fuzz/seeds.mjs').Target} target @param {Buffer[]} seeds @returns {Promise<Result>} */
async function fuzz(build, { name, program, maxBytes }, seeds) {
  if (seeds.length === 0) throw new SetupError(`there is no trace to seed the target "${name}"`);
  const work = join(root, 'build', 'fuzzing');
  // What earlier runs have found is kept, except for the quick pass, which has to be the same every time.
  const corpus = flags.quick ? refill(join(work, 'quick', name), []) : join(work, 'corpus', name);
  for (const folder of [corpus, join(work, 'faults')]) mkdirSync(folder, { recursive: true });
  const started = performance.now();
  const child = spawn(
    join(build, program),
    [
      ...(flags.quick
        ? ['-seed=1', `-runs=${QUICK_RUNS}`]
        : [`-max_total_time=${flags.seconds}`, '-entropic_scale_per_exec_time=1']),
      `-max_len=${maxBytes}`,
      `-timeout=${SECONDS_FOR_ONE_INPUT}`,
      `-artifact_prefix=${relative(root, join(work, 'faults', name))}-`,
      '-print_final_stats=1',
      corpus,
      refill(join(work, 'seeds', name), seeds),
    ],
    {
      cwd: root,
      stdio: ['ignore', 'inherit', 'pipe'],
      env: { UBSAN_OPTIONS: 'print_stacktrace=1', ...process.env },
    },
  );
  let log = '';
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-30_000);
  });
  const [status] = await once(child, 'close');
  if (status !== 0) console.error(log.replace(/^[\s\S]*^#\d+\t.*\n/m, ''));
  return {
    runs: Number(/number_of_executed_units: *(\d+)/.exec(log)?.[1] ?? 0),
    seconds: (performance.now() - started) / 1000,
    edges: Number([...log.matchAll(/ cov: (\d+)/g)].at(-1)?.[1] ?? 0),
    hasFault: status !== 0,
  };
}

/** @param {string} name @param {(string | number)[]} cells */
function printRow(name, cells) {
  console.log(name.padEnd(16) + cells.map((cell) => `${cell}`.padStart(12)).join(''));
}

const known = TARGETS.map(({ name }) => name);
for (const name of positionals) {
  if (!known.includes(name))
    throw new SetupError(`there is no target "${name}"; the targets are ${known.join(', ')}`);
}
const pending = TARGETS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
const build = await compileNative('fuzz', [
  '-DTRACEDROP_FUZZ=ON',
  `-DCMAKE_C_COMPILER=${requireLibFuzzer()}`,
  '-DCMAKE_BUILD_TYPE=Debug',
  '-DCMAKE_C_FLAGS=-O1',
]);
const traces = [FIXTURES, ...flags.traces].flatMap((folder) => findTraces(folder));
announce(
  `fuzzing ${pending.length} targets, each for ${flags.quick ? `${QUICK_RUNS} inputs` : `${flags.seconds} s`}`,
);
printRow('target', ['inputs', 'seconds', 'edges', 'faults']);
const total = { runs: 0, seconds: 0, faults: 0 };
await Promise.all(
  Array.from({ length: Number(flags.jobs) }, async () => {
    for (let target = pending.shift(); target; target = pending.shift()) {
      const { runs, seconds, edges, hasFault } = await fuzz(build, target, target.seeds(traces));
      printRow(target.name, [runs, seconds.toFixed(0), edges, Number(hasFault)]);
      total.runs += runs;
      total.seconds += seconds;
      total.faults += Number(hasFault);
    }
  }),
);
printRow('total', [total.runs, total.seconds.toFixed(0), '', total.faults]);
process.exitCode = total.faults > 0 ? 1 : 0;
