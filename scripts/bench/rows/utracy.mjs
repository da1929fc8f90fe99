import { utracy } from '../../generators/utracy.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';

const SLICES = 2_000_000;

export async function run() {
  const path = await benchInput('utracy.utracy', () => utracy({ slices: SLICES }));
  reportFormat('utracy', path, 0.75, { name: 'replay.py, as recorded', y: 30 });
  await reportMemoryAtScale('utracy: 10 times', utracy({ slices: 10 * SLICES }));
}
