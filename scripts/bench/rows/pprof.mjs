import { pprof } from '../../generators/pprof.mjs';
import { requirePprof } from '../../lib/packages.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { processSeconds, y } from '../measure.mjs';

const SAMPLES = 67_000;
/** The call tree is held until the file ends, and nearly every sample adds to it. */
const FORCED_BYTES_PER_SAMPLE = 120;

export async function run() {
  const path = await benchInput('pprof.pb', () => pprof({ slices: SAMPLES }));
  const peer = processSeconds([requirePprof(), '-comments', '-symbolize=none', path]) / y();
  reportFormat('pprof', path, 0.3, { name: 'pprof -comments', y: peer });
  await reportMemoryAtScale(
    'pprof: 10 times',
    pprof({ slices: 10 * SAMPLES }),
    (10 * SAMPLES * FORCED_BYTES_PER_SAMPLE) / 1e6,
  );
}
