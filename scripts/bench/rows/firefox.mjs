import { geckoProfile } from '../../generators/json-profiles.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { jsonParse } from '../json-parse.mjs';

const NODES = 126_000;
/** The call tree is held until the file ends. */
const FORCED_BYTES_PER_NODE = 100;

export async function run() {
  const path = await benchInput('firefox.json', () => geckoProfile({ slices: NODES }));
  reportFormat('Firefox', path, 0.3, jsonParse(path));
  const slices = 10 * NODES;
  await reportMemoryAtScale(
    'Firefox: 10 times',
    geckoProfile({ slices, threads: 40 }),
    (slices * FORCED_BYTES_PER_NODE) / 1e6,
  );
}
