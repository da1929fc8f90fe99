import { cpuprofile } from '../../generators/json-profiles.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { jsonParse } from '../json-parse.mjs';

const NODES = 147_200;
/** The call tree is held until the file ends. */
const FORCED_BYTES_PER_NODE = 100;

export async function run() {
  const path = await benchInput('v8.cpuprofile', () => cpuprofile({ slices: NODES }));
  reportFormat('V8', path, 0.4, jsonParse(path));
  const slices = 10 * NODES;
  await reportMemoryAtScale('V8: 10 times', cpuprofile({ slices }), (slices * FORCED_BYTES_PER_NODE) / 1e6);
}
