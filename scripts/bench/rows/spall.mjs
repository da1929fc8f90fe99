import { spallV1, spallV3 } from '../../generators/spall.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';

const SLICES = 2_160_000;

export async function run() {
  const v1 = await benchInput('spall.spall', () => spallV1({ slices: SLICES }));
  reportFormat('Spall v1', v1, 0.75, { name: 'spall-native, as recorded', y: 3.6 });
  const v3 = await benchInput('spall-v3.spall', () => spallV3({ slices: SLICES }));
  reportFormat('Spall v3', v3, 0.55, { name: 'spall-native, as recorded', y: 2.2 });
  await reportMemoryAtScale(
    'Spall v3: 10 times, unique names',
    spallV3({ slices: 10 * SLICES, uniqueNames: true }),
  );
}
