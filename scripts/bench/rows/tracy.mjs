import { tracy } from '../../generators/tracy.mjs';
import { beside, reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput } from '../inputs.mjs';
import { reportAtMost } from '../report.mjs';

const ZONES = 3_000_000;
const CSV_EXPORT = { name: 'tracy-csvexport -u, as recorded', y: 12 };
/** A name of a zone's own comes before all zones: about 24 bytes of text, 16 beside it and 12 for the zone. */
const BYTES_PER_OWN_NAME = 52;

export async function run() {
  const path = await benchInput('tracy.tracy', () => tracy({ slices: ZONES }));
  const { convertY } = reportFormat('Tracy', path, 1.4, { name: "Tracy 0.13's loader, as recorded", y: 1.5 });
  reportAtMost(
    'Tracy: convert, beside its own export',
    convertY,
    CSV_EXPORT.y / 2,
    'Y',
    beside(convertY, CSV_EXPORT),
  );
  await reportMemoryAtScale('Tracy: 10 times', tracy({ slices: 10 * ZONES }));
  await reportMemoryAtScale(
    'Tracy: unique names',
    tracy({ slices: ZONES, uniqueNames: true }),
    (BYTES_PER_OWN_NAME * ZONES) / 1e6,
  );
}
