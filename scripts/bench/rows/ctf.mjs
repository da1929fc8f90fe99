import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ctf } from '../../generators/ctf.mjs';
import { requireProgram } from '../../lib/packages.mjs';
import { MAX_MEGABYTES, reportFormat, reportMemoryAtScale } from '../format-rows.mjs';
import { benchInput, withTemporaryTrace } from '../inputs.mjs';
import { peakMegabytes, processSeconds, y } from '../measure.mjs';
import { reportAtLeast, reportAtMost } from '../report.mjs';

const EVENTS = 2_900_000;
const DECODE_TIMES_FASTER = 6;
const CONVERT_TIMES_FASTER = 5;
const BY_ROUTE = {
  version: 1,
  spans: [{ name: '{route}', match: 'size', begin: 'shop:request_begin', end: 'shop:request_begin' }],
};

/** @param {string} path @returns {number} */
function peakWithUniqueNames(path) {
  const rules = join(path, '..', 'rules.json');
  writeFileSync(rules, JSON.stringify(BY_ROUTE));
  return peakMegabytes(['convert', path, '--spans', rules]);
}

export async function run() {
  const babeltrace = requireProgram('babeltrace2');
  const path = await benchInput('ctf.tar', () => ctf({ events: EVENTS }));
  const loadY = processSeconds([babeltrace, '-o', 'dummy', path]) / y();
  const { convertY } = reportFormat('CTF', path, loadY / DECODE_TIMES_FASTER, {
    name: 'babeltrace2 -o dummy',
    y: loadY,
  });
  const textY = processSeconds([babeltrace, path]) / y();
  const note = `it takes ${textY.toPrecision(3)} Y`;
  reportAtLeast('CTF: convert, beside babeltrace2', textY / convertY, CONVERT_TIMES_FASTER, 'times', note);

  const peak = await withTemporaryTrace(ctf({ events: 10 * EVENTS, uniqueNames: true }), peakWithUniqueNames);
  reportAtMost('CTF: 10 times, unique names, peak memory', peak, MAX_MEGABYTES, 'MB');
  await reportMemoryAtScale('CTF: begins that never end', ctf({ events: EVENTS, neverEnds: true }));
  await reportMemoryAtScale('CTF: 4,000 stream files', ctf({ events: EVENTS, cpus: 4000 }));
}
