import { vmprof } from '../../generators/vmprof.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';

const SLICES = 3_890_000;
/** No slice has a name before the end of the file, so a reader has to hold all of them in some form. */
const FORCED_BYTES_PER_SLICE = 16;

export async function run() {
  const path = await benchInput('vmprof.prof', () => vmprof({ slices: SLICES }));
  reportFormat('vmprof', path, 1.3, { name: 'vmprof.read_profile, as recorded', y: 20 });
  const slices = 10 * SLICES;
  await reportMemoryAtScale('vmprof: 10 times', vmprof({ slices }), (slices * FORCED_BYTES_PER_SLICE) / 1e6);
}
