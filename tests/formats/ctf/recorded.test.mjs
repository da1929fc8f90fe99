// Real recordings, held against what Babeltrace reads from them.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { readCtf, recordedTrace } from '../../support/ctf.mjs';
import { expectedIn, fixturePath, read } from '../../support/traces.mjs';

const WARNINGS = {
  'barectf-zero-tail': /^[^,]*what follows the last packet is not a packet/,
  'ust-cut-short': /cut short: it ends inside a packet/,
  'zephyr-64-bit-goes-back': /the clock goes back/,
  'zephyr-cut-short': /cut short: it ends inside an event/,
  'zephyr-unknown-id': /no event with id 32,/,
};

/** `actual` with only the keys that `expected` has. */
function narrowed(actual, expected) {
  if (typeof expected !== 'object' || typeof actual !== 'object') return actual;
  if (Array.isArray(actual)) return actual.map((item, i) => narrowed(item, expected[i]));
  return Object.fromEntries(Object.keys(expected).map((key) => [key, narrowed(actual[key], expected[key])]));
}

const nanoseconds = (micros) => Math.round(1000 * micros);

function inOrder(events, start) {
  const exact = events.map(({ ts, dur, ...rest }) => ({
    args: {},
    ...rest,
    ts: nanoseconds(ts - start),
    dur: nanoseconds(dur ?? 0),
  }));
  return exact.sort((a, b) => a.ts - b.ts || a.name.localeCompare(b.name) || a.tid - b.tid);
}

for (const name of readdirSync(fixturePath('ctf'))) {
  test(`${name} is read as expected, in chunks of any size`, async () => {
    const { traceEvents } = expectedIn(`ctf/${name}/expected.json`);
    const { instants, slices, error, warnings } = await readCtf(recordedTrace(name));
    assert.equal(error, undefined);
    assert.match(warnings.join(), WARNINGS[name] ?? /^$/);
    const events = name.startsWith('whippet') ? [...instants, ...slices] : instants;
    const [actual, expected] = [events, traceEvents].map((list) =>
      inOrder(list, Math.min(...list.map(({ ts }) => ts))),
    );
    assert.equal(actual.length, expected.length);
    // Babeltrace rounds where a cycle is not a whole number of nanoseconds.
    const slack = name.startsWith('barectf') ? 2 : 0;
    expected.forEach(({ ts, ...members }, i) => {
      assert.ok(Math.abs(actual[i].ts - ts) <= slack, `the time of event ${i}`);
      assert.deepEqual(narrowed(actual[i], members), members);
    });
  });
}

test('the origin is the first event, and the environment is the metadata', async () => {
  const { events, info } = await read(fixturePath('ctf/ctf2-ust-fields/trace'));
  assert.equal(events[0].ts, 0);
  assert.match(info.originNs, /^1\d{18}$/);
  assert.deepEqual([info.format, info.version], ['ctf', '2']);
  const facts = { tracer_name: 'lttng-ust', discardedEvents: 0, lostPackets: 0 };
  assert.deepEqual(narrowed(info.metadata, facts), facts);
});

test('discarded events are counted, and shown where they happen', async () => {
  const { slices, info, trackOf } = await readCtf(recordedTrace('ust-discarded'));
  const losses = slices.filter(({ cat }) => cat === 'loss');
  assert.equal(info.metadata.discardedEvents, 13093);
  assert.equal(
    losses.reduce((sum, { args }) => sum + args.count, 0),
    13093,
  );
  assert.deepEqual(new Set(losses.map(trackOf)), new Set(['Lost from ch_0', 'Lost from ch_1']));
});

test('functions are named by binary and offset, and threads by procname', async () => {
  const { slices, trackOf, processOf } = await readCtf(recordedTrace('ust-cyg-profile'));
  assert.equal(slices.length, 207);
  assert.equal(slices.filter(({ name }) => name === 'calls+0x11d9').length, 198);
  assert.deepEqual([trackOf(slices[0]), processOf(slices[0])], ['calls', 'calls']);
});

test('exits without an address and mutexes give their spans', async () => {
  const { events } = await readCtf(recordedTrace('ust-cyg-profile-fast'));
  const count = (ph, pattern) => events.filter((event) => event.ph === ph && pattern.test(event.name)).length;
  assert.deepEqual(
    [count('X', /^0x/), count('X', /^wait for mutex 0x/), count('b', /^hold mutex 0x/)],
    [81, 64, 67],
  );
});

test("Zephyr's events belong to the thread that is switched in", async () => {
  const { slices, trackOf } = await readCtf(recordedTrace('zephyr-32-bit'));
  const counts = {};
  for (const slice of slices) {
    const key = `${slice.name} on ${trackOf(slice)}`;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  assert.deepEqual(counts, {
    'sensor on CPU': 12,
    'radio on CPU': 12,
    'idle on CPU': 24,
    'isr on CPU interrupts': 24,
    'semaphore_give on sensor': 12,
    'semaphore_give on radio': 12,
    'semaphore_take on sensor': 12,
    'semaphore_take on radio': 12,
  });
});

test("Whippet's collections have their kind, and its heap is plotted", async () => {
  const { events, slices, instants } = await readCtf(recordedTrace('whippet-generational-mmc'));
  const named = (list, wanted) => list.filter(({ name }) => name === wanted);
  const kindsOf = (list) => list.map(({ args }) => [args.gc_kind, args.gc_kind_label]);
  const kinds = kindsOf(named(slices, 'gc'));
  assert.deepEqual(kinds, kindsOf(named(instants, 'whippet:prepare_gc')));
  assert.deepEqual(new Set(kinds.map(([, label]) => label)), new Set(['MINOR', 'MAJOR', 'COMPACTING']));
  assert.deepEqual(
    named(events, 'Live heap size').map(({ ph, ts, args }) => [ph, ts, args.bytes]),
    named(instants, 'whippet:live_data_size').map(({ ts, args }) => ['C', ts, args.size]),
  );
  assert.deepEqual(named(events, 'Heap size')[0].args, { bytes: 99108480 });
});
