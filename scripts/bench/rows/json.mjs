import { traceEventJson } from '../../generators/json.mjs';
import { capture } from '../../lib/system.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { RUNS, y } from '../measure.mjs';

const SLICES = 1_220_000;
const TIMES_FASTER = 8;

/** As for decode(), reading the file counts, and starting Node.js does not. */
const TIME_JSON_PARSE = `
  const before = process.cpuUsage();
  JSON.parse(require('node:fs').readFileSync(process.argv[1], 'utf8'));
  const { user, system } = process.cpuUsage(before);
  console.log((user + system) / 1e6);`;

export async function run() {
  const path = await benchInput('json.json', () => traceEventJson({ slices: SLICES }));
  const parseOnce = () => Number(capture(process.execPath, ['-e', TIME_JSON_PARSE, path]));
  const parseY = Math.min(...Array.from({ length: RUNS }, parseOnce)) / y();
  reportFormat('JSON', path, parseY / TIMES_FASTER, { name: 'JSON.parse', y: parseY });
  await reportMemoryAtScale(
    'JSON: 10 times, unique names',
    traceEventJson({ slices: 10 * SLICES, uniqueNames: true }),
  );
}
