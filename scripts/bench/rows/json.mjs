import { traceEventJson } from '../../generators/json.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { jsonParse } from '../json-parse.mjs';

const SLICES = 1_220_000;
const TIMES_FASTER = 8;

export async function run() {
  const path = await benchInput('json.json', () => traceEventJson({ slices: SLICES }));
  const peer = jsonParse(path);
  reportFormat('JSON', path, peer.y / TIMES_FASTER, peer);
  await reportMemoryAtScale(
    'JSON: 10 times, unique names',
    traceEventJson({ slices: 10 * SLICES, uniqueNames: true }),
  );
}
