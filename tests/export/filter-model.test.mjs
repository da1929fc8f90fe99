// Holds every filter, alone and combined, against one that looks at the whole trace.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { convertedBytes, read, readInChunks } from '../support/traces.mjs';
import { ns, parseFolded, selfTimes, spansOf, unordered } from './model.mjs';
import { pick, randomJson, randomSpall, randomUtracy } from './random-traces.mjs';

const ROUNDS = 150;
const NAME_PATTERNS = {
  load: /load/,
  '^load': /^load/,
  load$: /load$/,
  'd*a': /d.*a/,
  '^draw$': /^draw$/,
  ö: /ö/,
  _: /_/,
};
const THREAD_PATTERNS = { main: /^main$/, 'worker 1': /^worker 1$/, 'worker*': /^worker/ };

const marksOf = (events) =>
  events
    .filter(({ cat }) => cat === 'frame')
    .map(({ ts }) => ns(ts))
    .sort((a, b) => a - b);

function randomFilter(random, events) {
  const sometimes = (value) => (random(3) === 0 ? value : undefined);
  const absolute = sometimes(true);
  const from = random(100) + (absolute ? 90 : 0);
  const frameCount = marksOf(events).length;
  const frame = random(frameCount);
  return {
    from: random(2) ? from : undefined,
    until: random(2) ? from + 1 + random(50) : undefined,
    absolute,
    frames:
      frameCount > 0 ? sometimes([frame, sometimes(true) ? undefined : frame + 1 + random(3)]) : undefined,
    minDuration: sometimes(random(12)),
    thread: sometimes([pick(random, [1, 2, 12]), pick(random, [1, ...Object.keys(THREAD_PATTERNS)])]),
    name: sometimes([0, 1].map(() => pick(random, Object.keys(NAME_PATTERNS)))),
  };
}

function bruteForce(events, filter) {
  const timed = events.filter(({ ph }) => ph !== 'M');
  const zero = filter.absolute ? 0 : Math.min(...timed.map(({ ts }) => ns(ts)));
  const last = Math.max(...timed.map(({ ts, dur = 0 }) => ns(ts + dur)));
  const marks = marksOf(events);
  const from = Math.max(zero + ns(filter.from ?? -Infinity), marks[filter.frames?.[0]] ?? -Infinity);
  const until = Math.min(zero + ns(filter.until ?? Infinity), marks[filter.frames?.[1]] ?? Infinity);
  const nameOf = (tid) =>
    events.findLast((event) => event.name === 'thread_name' && event.tid === tid)?.args.name;
  const hasThread = ({ tid }) =>
    !filter.thread ||
    tid === undefined ||
    filter.thread.some((wanted) => wanted === tid || THREAD_PATTERNS[wanted]?.test(nameOf(tid)));
  const isChosen = (event) =>
    hasThread(event) && (filter.name?.some((part) => NAME_PATTERNS[part].test(event.name)) ?? true);

  const spans = spansOf(events)
    .filter((span) => isChosen(span) && span.end - span.start >= ns(filter.minDuration ?? 0))
    .filter(({ start, end }) => from < until && start < until && (end > from || start >= from))
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .map((span) => ({ ...span, start: Math.max(span.start, from), end: Math.min(span.end, until) }));
  const points = timed.filter((event) => 'iC'.includes(event.ph) && isChosen(event));
  const standing = new Map(
    points
      .filter(({ ph, ts }) => ph === 'C' && ns(ts) <= from)
      .sort((a, b) => a.ts - b.ts)
      .map((point) => [point.name, point]),
  );
  const carried = [...standing.values()].filter(({ ts }) => ns(ts) < from && from < until && from <= last);
  return {
    spans,
    others: [
      ...points.filter(({ ts }) => ns(ts) >= from && ns(ts) < until),
      ...carried.map((point) => ({ ...point, ts: from / 1000 })),
      ...events.filter((event) => event.ph === 'M' && hasThread(event)),
    ],
  };
}

/** Without threads: a format of nested slices needs more of them for those that overlap. */
const extentsOf = (spans) => unordered(spans.map(({ name, start, end }) => [name, start, end]));

for (const [format, generate] of Object.entries({
  Spall: randomSpall,
  utracy: randomUtracy,
  JSON: randomJson,
})) {
  test(`filters equal brute force on ${format}, as whole slices and as nested ones`, async () => {
    let spanCount = 0;
    for (let seed = 0; seed < ROUNDS; seed++) {
      const random = seeded(seed);
      const trace = generate(random);
      const { events } = await read(trace);
      const filter = randomFilter(random, events);
      const about = `seed ${seed}: ${JSON.stringify(filter)}`;
      const expected = bruteForce(events, filter);
      spanCount += expected.spans.length;

      const whole = (await read(trace, { filter })).events;
      assert.deepEqual(unordered(spansOf(whole)), unordered(expected.spans), about);
      assert.deepEqual(
        unordered(whole.filter(({ ph }) => 'iCM'.includes(ph))),
        unordered(expected.others),
        about,
      );
      const nested = (await read(await convertedBytes(trace, { filter, to: 'spall' }))).events;
      assert.deepEqual(extentsOf(spansOf(nested)), extentsOf(expected.spans), about);

      // Call paths show whether outer slices still come first.
      const isNested = ({ isAsync, tid }) => !isAsync && (format !== 'JSON' || tid !== 12);
      assert.deepEqual(
        selfTimes(spansOf(whole).filter(isNested)),
        selfTimes(expected.spans.filter(isNested)),
        about,
      );
      const some = format === 'JSON' ? { ...filter, thread: [1, 2] } : filter;
      assert.deepEqual(
        parseFolded(await convertedBytes(trace, { filter: some, to: 'folded' })),
        selfTimes(bruteForce(events, some).spans.filter(isNested)),
        about,
      );
    }
    assert.ok(spanCount > 10 * ROUNDS, 'most rounds keep something');
  });
}

test('a utracy stream needs one pass for every filter, however it is split', async () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = seeded(seed);
    const trace = randomUtracy(random);
    const filter = randomFilter(random, (await read(trace)).events);
    const { events, error } = await readInChunks(trace, () => 1 + random(200), { filter });
    assert.equal(error, undefined);
    assert.deepEqual(events, (await read(trace, { filter })).events, `seed ${seed}`);
  }
});
