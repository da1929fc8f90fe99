// How time and memory grow with the input, in archives too, and up to a stream of more than 4 GiB.
import { ctf } from '../../generators/ctf.mjs';
import { cvf } from '../../generators/cvf.mjs';
import { traceEventJson } from '../../generators/json.mjs';
import { spallHeader, spallV1, spallV3 } from '../../generators/spall.mjs';
import { tracy } from '../../generators/tracy.mjs';
import { utracy } from '../../generators/utracy.mjs';
import { vmprof } from '../../generators/vmprof.mjs';
import { capture, SetupError } from '../../lib/system.mjs';
import { tool } from '../../lib/tools.mjs';
import { MAX_MEGABYTES } from '../format-rows.mjs';
import { withTemporaryTrace } from '../inputs.mjs';
import { CLI, PRINT_PEAK, peakMegabytes, processSeconds } from '../measure.mjs';
import { reportAtMost, reportFigure } from '../report.mjs';

/** Ten times the input may take this many times as long. The rest is room for noise. */
const MAX_GROWTH = 12;
const STREAM_BYTES = 4.5 * 2 ** 30;

/** With the slices of each format's bench input. @type {[string, (size: { slices: number }) => import('../inputs.mjs').Generated, number][]} */
const FORMATS = [
  ['Spall v3', spallV3, 2_160_000],
  ['utracy', utracy, 2_000_000],
  ['Tracy', tracy, 3_020_000],
  ['CTF', ({ slices }) => ctf({ events: slices }), 2_900_000],
  ['JSON', traceEventJson, 1_220_000],
  ['CVF', cvf, 1_220_000],
  ['vmprof', vmprof, 3_890_000],
];

/** @param {string} path */
const convertSeconds = (path) => processSeconds([process.execPath, CLI, 'convert', path]);

/** Eight files of 100 MB, more than a compressed tar can read in place. */
async function reportArchives() {
  const file = [...spallV1({ slices: 2_000_000 })];
  await withTemporaryTrace(Object.fromEntries([...'abcdefgh'].map((name) => [name, file])), (cwd) => {
    capture(tool('zip'), ['-qr1', '../zip', '.'], { cwd });
    capture(tool('tar'), ['-I', tool('zstd'), '-cf', '../tar.zst', '.'], { cwd });
    const unpacked = convertSeconds(cwd);
    for (const [kind, path] of Object.entries({ zip: `${cwd}/../zip.zip`, 'tar.zst': `${cwd}/../tar.zst` })) {
      reportFigure(`${kind} of 800 MB: convert, beside its folder`, convertSeconds(path) / unpacked, 'times');
      reportAtMost(`${kind} of 800 MB: peak memory`, peakMegabytes(['convert', path]), MAX_MEGABYTES, 'MB');
    }
  });
}

/** The same slices again and again, piped in. */
async function reportLongStream() {
  const slices = 1_000_000;
  const header = spallHeader(1, 0.1).take();
  const body = Buffer.concat([...spallV1({ slices })]).subarray(header.length);
  const repeats = Math.ceil(STREAM_BYTES / body.length);
  const script = `(cat header; for _ in $(seq ${repeats}); do cat body; done) | "$@" info --strict --json - 2>&1`;
  const output = await withTemporaryTrace({ header: [header], body: [body] }, (cwd) =>
    capture('bash', ['-c', script, 'bash', process.execPath, '--import', PRINT_PEAK, CLI], { cwd }),
  );
  const [, summary = '', kibibytes] = /^(.*)\n(\d+)\n$/s.exec(output) ?? [];
  const { events } = JSON.parse(summary);
  if (events !== repeats * slices)
    throw new SetupError(`the stream has ${repeats * slices} slices, and gave ${events}`);
  reportAtMost(
    'a stream of 4.5 GiB: peak memory',
    (Number(kibibytes) * 1024) / 1e6,
    MAX_MEGABYTES,
    'MB',
    `all ${events} slices came out`,
  );
}

export async function run() {
  for (const [name, generate, slices] of FORMATS) {
    const once = await withTemporaryTrace(generate({ slices }), convertSeconds);
    const tenfold = await withTemporaryTrace(generate({ slices: 10 * slices }), convertSeconds);
    reportAtMost(`${name}: time at 10 times the input`, tenfold / once, MAX_GROWTH, 'times');
  }
  await reportArchives();
  await reportLongStream();
}
