import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import {
  BEGIN,
  COUNTER,
  END,
  event,
  INSTANT,
  packet,
  perfetto,
  thread,
  track,
} from '../../scripts/generators/perfetto.mjs';
import { field, packed } from '../../scripts/generators/protobuf.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import { assertChunkingNeverShows, expectedIn, fixture, joined, read, slicesOf } from '../support/traces.mjs';

const named = (name) => field(23, name);
const MAIN = track(1, thread(10, 11, 'main'));
const lossesOf = (info) => Object.fromEntries(info.losses.map(({ name, count }) => [name, count]));
const extents = (events) => slicesOf(events).map(({ name, ts, dur }) => [name, ts, dur]);

/** Joins each 'b' with its 'e', as the expected files have them. */
function withWholeSpans(events) {
  const open = new Map();
  return events.flatMap((each) => {
    if (each.ph === 'e') {
      const begin = open.get(each.id).pop();
      return [{ ...begin, ph: 'X', dur: each.ts - begin.ts, args: { ...begin.args, ...each.args } }];
    }
    if (each.ph !== 'b') return [each];
    open.set(each.id, [...(open.get(each.id) ?? []), each]);
    return [];
  });
}

const covers = (actual, expected) =>
  typeof expected === 'object' && expected !== null
    ? Object.entries(expected).every(([key, value]) => covers(actual?.[key], value))
    : actual === expected || Math.abs(actual - expected) < 0.0025;

for (const name of ['clocks', 'legacy-events', 'lost-packets', 'tracks-and-args', 'traced-deflate']) {
  test(`${name} has the events that Perfetto's trace processor finds, in chunks of any size`, async () => {
    const { events, error } = await assertChunkingNeverShows(fixture(`perfetto/${name}/trace.pftrace`));
    assert.equal(error, undefined);
    const { traceEvents } = expectedIn(`perfetto/${name}/expected.json`);
    const timed = withWholeSpans(events)
      // The trace processor has no event for the start of a task, which is its first wake-up.
      .filter(({ ph, name }) => ph !== 'M' && name !== 'task_newtask')
      .sort((a, b) => a.ts - b.ts);
    const first = timed[0].ts;
    const left = timed.map((each) => ({ ...each, ts: each.ts - first }));
    for (const expected of traceEvents) {
      const among = expected.ph === 'M' ? events : left;
      const index = among.findIndex((each) => covers(each, expected));
      assert.ok(index >= 0, `lacks ${JSON.stringify(expected)}`);
      among.splice(index, 1);
    }
    assert.deepEqual(left, []);
  });
}

test('call-stack samples weigh what the trace processor says', async () => {
  assert.match(
    String(await assertStacksAsExpected('perfetto/samples')),
    /samples that the kernel dropped \(\d+\)/,
  );
});

test("a symbolizer's packets name frames, with their inlined calls", async () => {
  const interned = field(12, [
    field(17, [field(1, 1), field(2, 'libapp.so')]),
    field(19, [field(1, 1), field(7, 1)]),
    ...[1, 2].map((id) => field(6, [field(1, id), field(3, 1), field(4, 16 * id)])),
    field(7, [field(1, 1), packed(2, [1, 2])]),
  ]);
  const lines = ['inner', 'outer'].map((name) => field(2, [field(1, name)]));
  const trace = joined([
    packet(field(8, 5), field(13, 1), interned, field(66, [field(2, 7), field(3, 7), field(4, 1)])),
    packet(field(61, [field(1, '/libapp.so'), field(3, [field(1, 32), ...lines])])),
  ]);
  assert.deepEqual(await foldedOf(trace), { 'libapp.so+0x10;outer;inner': 1 });
});

test('slices nest by their times, in whichever order they were written', async () => {
  const slice = (name, from, until) => [event(from, BEGIN, 1, named(name)), event(until, END, 1)];
  const trace = joined([
    MAIN,
    ...slice('child', 20, 30),
    ...slice('parent', 10, 50),
    ...slice('late', 35, 40),
  ]);
  assert.deepEqual(await foldedOf(trace), { parent: 25, 'parent;child': 10, 'parent;late': 5 });
});

test('counters of one name stay apart, and one that is described late is still scaled', async () => {
  const counter = (uuid, parent, ...fields) =>
    track(uuid, field(2, 'heap'), field(5, parent), field(8, fields));
  const { events } = await read(
    joined([
      MAIN,
      track(2, thread(10, 12, 'worker')),
      counter(3, 1),
      event(1000, COUNTER, 3, field(30, 5)),
      event(2000, COUNTER, 4, field(30, 6)),
      counter(4, 2, field(4, 1024)),
    ]),
  );
  assert.deepEqual(
    events.filter(({ ph }) => ph === 'C'),
    [
      { ph: 'C', name: 'heap', pid: 10, ts: 1, id: 11, args: { value: 5 } },
      { ph: 'C', name: 'heap', pid: 10, ts: 2, id: 12, args: { value: 6144 } },
    ],
  );
});

test('a cut costs only the last packet, wherever it falls', async () => {
  const packets = [MAIN, ...[0, 1, 2, 3, 4, 5].map((i) => event(1000 * i, INSTANT, 1, named(`mark ${i}`)))];
  const whole = joined(packets);
  for (let size = joined(packets.slice(0, 2)).length; size < whole.length; size++) {
    const ends = packets.map((_, i) => joined(packets.slice(0, i + 1)).length);
    const { events, warnings } = await read(whole.subarray(0, size));
    assert.equal(events.filter(({ ph }) => ph === 'i').length, ends.filter((end) => end <= size).length - 1);
    assert.match(String(warnings), ends.includes(size) ? /^$/ : /cut short: it ends inside a packet/);
  }
});

const mark = (i) => event(1000 * i, INSTANT, 1, named(`mark ${i}`));
const DAMAGE = {
  'a wrong length': Buffer.from([0x0a, 4, ...mark(9).subarray(2)]),
  'an event without its packet': field(11, [field(9, INSTANT), field(11, 1)]),
  'a length beyond the file': Buffer.from([0x0a, 0xff, 0xff, 0x7f, 1, 2]),
  'a length beyond any limit': Buffer.from([0x0a, ...Array(8).fill(0xff), 0x7f]),
  'a run of zeros': Buffer.alloc(300),
  'a malformed event': packet(field(8, 1), field(11, Buffer.from([0x48, 3, 0xba, 1, 50]))),
  'compressed data that is corrupt': packet(field(50, 'not deflate')),
  'compressed data that ends early': packet(field(50, deflateSync(mark(9)).subarray(0, 6))),
  'compression within compression': packet(field(50, deflateSync(packet(field(50, deflateSync(mark(9))))))),
};
for (const [title, damage] of Object.entries(DAMAGE)) {
  test(`${title} costs no other packet`, async () => {
    const before = joined([MAIN, mark(1), mark(2), mark(3)]);
    const after = [mark(4), packet(field(50, deflateSync(mark(5))))];
    const { events, info } = await assertChunkingNeverShows(joined([before, damage, ...after]));
    assert.deepEqual(
      events.filter(({ ph }) => ph === 'i').map(({ ts }) => ts),
      [1, 2, 3, 4, 5],
    );
    assert.match(info.warnings[0].message, /a packet is damaged/);
    assert.equal(info.warnings[0].offset, before.length);
    assert.equal(lossesOf(info)['damaged packets'], 1);
  });
}

test('no time is made up behind damage, where times count from the last packet', async () => {
  const trace = joined(perfetto({ slices: 400, threads: 2 }));
  const starts = new Set(slicesOf((await read(trace)).events).map(({ name, ts }) => `${name} ${ts}`));
  const random = seeded(1);
  for (let round = 0; round < 20; round++) {
    const at = 500 + random(trace.length - 1000);
    const { events, warnings } = await read(Buffer.from(trace).fill(0, at, at + 60));
    assert.ok(warnings.length > 0 && slicesOf(events).length > 0);
    // The packet in which the zeros begin can still parse.
    assert.ok(slicesOf(events).filter(({ name, ts }) => !starts.has(`${name} ${ts}`)).length <= 1);
  }
});

test('cycles of parents and args without end are cut off', async () => {
  let annotation = [field(10, 'k'), field(4, 1)];
  for (let depth = 0; depth < 500; depth++) annotation = [field(10, 'k'), field(11, annotation)];
  const { events, info } = await read(
    joined([
      track(1, field(2, 'one'), field(5, 2)),
      track(2, field(2, 'two'), field(5, 1)),
      event(1000, BEGIN, 1, named('deep'), field(4, annotation)),
      event(3000, END, 1),
    ]),
  );
  assert.deepEqual(extents(withWholeSpans(events)), [['deep', 1, 2]]);
  assert.deepEqual(lossesOf(info), { 'arguments that nest too deeply': 1 });
});

test('a trace with nothing to show says what it holds', async () => {
  const trace = joined([52, 52, 39, 33].map((number) => packet(field(8, 1), field(number, [field(1, 1)]))));
  assert.match(String((await read(trace)).warnings), /packets of Android's log \(1\), GPU counters \(2\)$/);
});

test('past its budget the backlog gives its older half, and counts what comes too late', async () => {
  const note = field(4, [field(10, 'note'), field(6, 'x'.repeat(100_000))]);
  const spans = Array.from({ length: 500 }, (_, i) => [
    event(2000 * i + 9000, BEGIN, 2, named('span'), note),
    event(2000 * i + 9500, END, 2),
  ]);
  const late = [event(1000, BEGIN, 2, named('late')), event(2000, END, 2)];
  const { events, info } = await read(joined([track(2, field(2, 'queue')), ...spans.flat(), ...late]));
  assert.equal(withWholeSpans(events).filter(({ name, dur }) => name === 'span' && dur === 0.5).length, 500);
  assert.deepEqual(lossesOf(info), { 'events that came too late to be put in order': 2 });
});
