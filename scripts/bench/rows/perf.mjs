import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { perfScript } from '../../generators/perf-script.mjs';
import { requireProgram } from '../../lib/packages.mjs';
import { capture } from '../../lib/system.mjs';
import { reportFormat } from '../format-rows.mjs';
import { benchInput, withTemporaryTrace } from '../inputs.mjs';
import { processSeconds, y } from '../measure.mjs';

/** perf finds the programs by their build ids, in a cache of its own. @param {string} folder */
function reportSeconds(folder) {
  return withTemporaryTrace({ '.keep': [] }, (cache) => {
    const [perf, ...flags] = [requireProgram('perf', ['linux-perf']), '--buildid-dir', cache];
    for (const name of readdirSync(join(folder, 'bin')))
      capture(perf, [...flags, 'buildid-cache', '--add', join(folder, 'bin', name)]);
    return processSeconds([
      perf,
      ...flags,
      'report',
      '--force',
      '--stdio',
      '--no-children',
      '-i',
      join(folder, 'perf.data'),
    ]);
  });
}

export async function run() {
  const folder = await benchInput('perf.tar', () => ({ 'perf.txt': perfScript(200_000) }));
  const isRecorded = existsSync(join(folder, 'perf.data'));
  const peer = isRecorded ? { name: 'perf report', y: (await reportSeconds(folder)) / y() } : undefined;
  reportFormat(isRecorded ? 'perf, with symbols' : 'perf script', folder, 0.8, peer);
}
