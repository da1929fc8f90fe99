import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { cvf } from '../../generators/cvf.mjs';
import { requireVizTracer } from '../../lib/packages.mjs';
import { capture, root } from '../../lib/system.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { processSeconds, RUNS, y } from '../measure.mjs';
import { reportAtLeast } from '../report.mjs';

const SLICES = 1_220_000;
const CONVERT_TIMES_FASTER = 20;

/** Neither starting Python nor freeing the events counts. */
const TIME_DECOMPRESS = `
import sys, time
from viztracer.vcompressor import VCompressor
before = time.process_time()
trace = VCompressor().decompress(sys.argv[1])
print(time.process_time() - before)`;

export async function run() {
  const python = join(requireVizTracer(), 'bin', 'python');
  const path = await benchInput('cvf.cvf', () => cvf({ slices: SLICES }));
  const loadOnce = () => Number(capture(python, ['-c', TIME_DECOMPRESS, path]));
  const loadY = Math.min(...Array.from({ length: RUNS }, loadOnce)) / y();
  const { convertY } = reportFormat('CVF', path, 0.15, {
    name: 'VizTracer',
    y: loadY,
  });

  const output = join(root, 'build', 'decompressed.json');
  const peerY = processSeconds([python, '-m', 'viztracer', '--decompress', path, '-o', output]) / y();
  rmSync(output);
  reportAtLeast(
    'CVF: convert, beside viztracer --decompress',
    peerY / convertY,
    CONVERT_TIMES_FASTER,
    'times',
    `it takes ${peerY.toPrecision(3)} Y`,
  );
  await reportMemoryAtScale('CVF: 10 times, unique names', cvf({ slices: 10 * SLICES, uniqueNames: true }));
}
