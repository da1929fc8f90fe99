import { perfetto } from '../../generators/perfetto.mjs';
import { reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';

const SLICES = 990_000;

export async function run() {
  const path = await benchInput('perfetto.pftrace', () => perfetto({ slices: SLICES }));
  reportFormat('Perfetto', path, 1.5, { name: "Perfetto's trace processor as WebAssembly", y: 77 });
  await reportMemoryAtScale('Perfetto: 10 times', perfetto({ slices: 10 * SLICES }));
  await reportMemoryAtScale(
    'Perfetto: every name unique',
    perfetto({ slices: 3 * SLICES, uniqueNames: true }),
  );
}
