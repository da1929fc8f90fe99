// What users wait for on the command line: compressed files, several recordings, pipes, and many args.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { traceEventJson } from '../../generators/json.mjs';
import { SHAPES, shapedJson } from '../../generators/shapes.mjs';
import { capture } from '../../lib/system.mjs';
import { tool } from '../../lib/tools.mjs';
import { benchInput, withTemporaryTrace } from '../inputs.mjs';
import { CLI, peakMegabytes, processSeconds, processTimes, RUNS, wallSeconds } from '../measure.mjs';
import { reportAtMost } from '../report.mjs';

const ARGS = 'args of 1 KB';
const SHAPE_EVENTS = 50_000;
const WRITERS = ['json', 'perfetto', 'spall', 'cvf'];

/** @param {number} seconds */
const shown = (seconds) => `${seconds.toFixed(2)} s`;

async function reportCompressed() {
  const path = await benchInput('json.json', () => traceEventJson({ slices: 1_220_000 }));
  const plain = wallSeconds(['info', path]);
  for (const program of ['gzip', 'zstd']) {
    const bytes = await withTemporaryTrace([], (out) => {
      capture('bash', ['-c', '"$0" -c "$1" > "$2"', tool(program), path, out]);
      const { wall, cpu } = processTimes([process.execPath, CLI, 'info', out]);
      const note = `${shown(wall)} and ${shown(plain)}; ${shown(cpu)} of CPU time`;
      reportAtMost(`info of JSON in ${program}, beside the plain file`, wall / plain, 1.15, 'times', note);
      return readFileSync(out);
    });
    if (program !== 'gzip') continue;
    await withTemporaryTrace(Object.fromEntries([...'abcdefgh'].map((name) => [name, [bytes]])), (folder) => {
      const { wall, cpu } = processTimes([process.execPath, CLI, 'top', folder]);
      reportAtMost('top of eight such files, wall beside CPU time', wall / cpu, 0.6, 'times', shown(wall));
    });
  }
}

/** @param {string} path */
function reportPipeAndHeap(path) {
  /** @param {string[]} command */
  const piped = (command) => processTimes(['bash', '-c', 'cat "$0" | "$@"', path, ...command]).wall;
  const [pipe, file] = [piped([process.execPath, CLI, 'top', '-']), wallSeconds(['top', path])];
  const note = `${shown(pipe)} and ${shown(file)}; cat alone takes ${shown(piped(['cat']))}`;
  reportAtMost('top through a pipe, beside the file', pipe / file, 1.3, 'times', note);

  const script = fileURLToPath(new URL('../convert-process.mjs', import.meta.url));
  /** @param {number} megabytes */
  const withHeap = (megabytes) =>
    Math.min(
      ...Array.from({ length: RUNS }, () =>
        Number.parseFloat(capture(process.execPath, ['--expose-gc', script, path, `${megabytes}`])),
      ),
    );
  reportAtMost('convert() with a heap of 200 MB, beside none', withHeap(200) / withHeap(0), 1.3, 'times');
}

/** @param {string} shape */
async function reportGrowth(shape) {
  const calls = [['top'], ...WRITERS.map((to) => ['convert', '--to', to])];
  /** @param {number} count */
  const secondsAt = (count) =>
    withTemporaryTrace(shapedJson(shape, count), (path) =>
      calls.map((call) => processSeconds([process.execPath, CLI, ...call, path], 1)),
    );
  const once = await secondsAt(SHAPE_EVENTS);
  const ratios = (await secondsAt(10 * SHAPE_EVENTS)).map((seconds, i) => seconds / (once[i] ?? 0));
  const worst = Math.max(...ratios);
  reportAtMost(
    `${shape}: time at 10 times the input`,
    worst,
    11,
    'times',
    calls[ratios.indexOf(worst)]?.join(' '),
  );
}

export async function run() {
  await reportCompressed();
  await withTemporaryTrace(shapedJson(ARGS, 300_000), reportPipeAndHeap);
  await withTemporaryTrace(shapedJson(ARGS, 2_500_000), (path) =>
    reportAtMost('top of 2.5 GB of args, peak memory', peakMegabytes(['top', path]), 250, 'MB'),
  );
  for (const shape of Object.keys(SHAPES)) await reportGrowth(shape);
}
