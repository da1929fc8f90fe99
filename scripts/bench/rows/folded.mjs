import { folded } from '../../generators/folded.mjs';
import { reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { decodeSeconds, y } from '../measure.mjs';
import { reportAtMost } from '../report.mjs';

const LINES = 200_000;
/** The call tree is held until the file ends, and nearly every line adds to it. */
const FORCED_BYTES_PER_LINE = 120;

export async function run() {
  const path = await benchInput('folded.txt', () => folded({ slices: LINES }));
  reportAtMost('Folded stacks: decode', decodeSeconds(path).batchSeconds / y(), 1, 'Y');
  await reportMemoryAtScale(
    'Folded stacks: 10 times',
    folded({ slices: 10 * LINES }),
    (10 * LINES * FORCED_BYTES_PER_LINE) / 1e6,
  );
}
