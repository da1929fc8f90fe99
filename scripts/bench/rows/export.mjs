// Every writer on every input format, and the writers' memory when every name is unique.
import { ctf } from '../../generators/ctf.mjs';
import { cvf } from '../../generators/cvf.mjs';
import { traceEventJson } from '../../generators/json.mjs';
import { spallV3 } from '../../generators/spall.mjs';
import { tracy } from '../../generators/tracy.mjs';
import { utracy } from '../../generators/utracy.mjs';
import { vmprof } from '../../generators/vmprof.mjs';
import { capture } from '../../lib/system.mjs';
import { convertTarget, MAX_MEGABYTES } from '../format-rows.mjs';
import { benchInput, withTemporaryTrace } from '../inputs.mjs';
import { CLI, peakMegabytes, processSeconds, y } from '../measure.mjs';
import { reportAtMost, reportFigure } from '../report.mjs';

const WRITERS = ['jsonl', 'perfetto', 'spall', 'spall-v1', 'cvf', 'folded', 'pprof'];

/**
 * The targets for decoding are in Y. Those that are relative to a peer use its recorded time.
 * @type {[title: string, file: string, decodeTarget: number, generate: () => import('../inputs.mjs').Generated][]}
 */
const INPUTS = [
  ['Spall v3', 'spall-v3.spall', 0.55, () => spallV3({ slices: 2_160_000 })],
  ['utracy', 'utracy.utracy', 0.75, () => utracy({ slices: 2_000_000 })],
  ['vmprof', 'vmprof.prof', 1.3, () => vmprof({ slices: 3_890_000 })],
  ['Tracy', 'tracy.tracy', 1.4, () => tracy({ slices: 3_000_000 })],
  ['CVF', 'cvf.cvf', 0.15, () => cvf({ slices: 1_220_000 })],
  ['JSON', 'json.json', 17 / 8, () => traceEventJson({ slices: 1_220_000 })],
  ['CTF', 'ctf.tar', 7.5 / 6, () => ctf({ events: 2_900_000 })],
];

/** @param {string[]} args @returns {number} in Y */
const convertY = (args) => processSeconds([process.execPath, CLI, 'convert', ...args]) / y();

/**
 * The target leaves deflate out. In CVF, all of a CTF trace is compressed JSON, so there it can be measured
 * on the same text. The other rows include it.
 * @param {string} path @returns {number} in Y
 */
function deflateOfAllEventsY(path) {
  return convertY([path, '--to', 'jsonl', '--gzip']) - convertY([path, '--to', 'jsonl']);
}

export async function run() {
  for (const [title, file, decodeTarget, generate] of INPUTS) {
    const path = await benchInput(file, generate);
    const { events } = JSON.parse(capture(process.execPath, [CLI, 'info', path, '--json']));
    const target = convertTarget(decodeTarget, events);
    for (const to of WRITERS) {
      const deflateY = title === 'CTF' && to === 'cvf' ? deflateOfAllEventsY(path) : 0;
      const note = deflateY ? `and ${deflateY.toPrecision(3)} Y in deflate` : '';
      reportAtMost(`${title} to ${to}`, convertY([path, '--to', to]) - deflateY, target, 'Y', note);
    }
    if (title === 'Spall v3')
      reportFigure(`${title} to JSON, 10 ms in two passes`, convertY([path, '--until', '10ms']), 'Y');
    if (title !== 'utracy') continue;
    reportFigure(`${title} to JSON, 10 frames`, convertY([path, '--frames', '10:20']), 'Y');
    reportFigure(`${title} to JSON with gzip`, convertY([path, '--gzip']), 'Y');
  }

  await withTemporaryTrace(spallV3({ slices: 21_600_000, uniqueNames: true }), (path) => {
    const calls = [
      ...WRITERS.map((to) => ['--to', to]),
      ['--to', 'spall', '--from', '1ms', '--min-duration', '1us', '--name', '7'],
    ];
    for (const args of calls) {
      const what = `10 times, unique names, ${args.length > 2 ? 'filtered' : `to ${args[1]}`}, peak memory`;
      reportAtMost(what, peakMegabytes(['convert', path, ...args]), MAX_MEGABYTES, 'MB');
    }
  });
}
