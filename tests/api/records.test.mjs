// What records promise in every format, shown with Spall.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode } from 'tracedrop';
import { ByteWriter } from '../../scripts/generators/byte-writer.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import { spallBuffer, spallHeader } from '../../scripts/generators/spall.mjs';
import { steps } from '../../scripts/generators/workload.mjs';
import { begin, end, extents, sample, spallOf } from '../support/samples.mjs';
import {
  assertChunkingNeverShows,
  convertedBytes,
  convertedJson,
  joined,
  read,
  slicesOf,
} from '../support/traces.mjs';

const DAY_NS = 86_400_000_000_000n;
const nanoseconds = (micros) => BigInt(Math.round(micros * 1000));

/** A file of version 3 with one slice for each pair of times in nanoseconds. */
function timedInNanoseconds(...pairs) {
  const records = new ByteWriter();
  for (const [from, to] of pairs) records.u8(3).u64(from).u8(1).u8(0).bytes('a').u8(4).u64(to);
  return joined([spallHeader(3, 1).take(), spallBuffer(1, records.take())]);
}

for (const [first, origin] of [
  [1_234_567n, 0n],
  [2n ** 52n, 0n],
  [1_798_178_959_123_456_789n, 1_798_178_959_123_456_789n - DAY_NS],
]) {
  test(`ts plus originNs is the file's own time, from ${first} ns`, async () => {
    const pairs = [
      [first, first + 1n],
      [first - 999_999n, first - 2n],
      [first + 1001n, first + 70_000_003n],
    ];
    const trace = timedInNanoseconds(...pairs);
    const { events, info, warnings } = await read(trace);
    const json = await convertedJson(trace);
    assert.deepEqual([info.originNs, json.originNs, warnings], [`${origin}`, `${origin}`, []]);
    assert.deepEqual(json.traceEvents, events);
    const exact = [...`${await convertedBytes(trace)}`.matchAll(/"ts":(\d+)\.?(\d*)/g)];
    const starts = exact.map(([, whole, part]) => origin + BigInt(whole + part.padEnd(3, '0')));
    assert.deepEqual(
      starts,
      pairs.map(([from]) => from),
    );
    assert.deepEqual(
      events.map(({ dur }) => nanoseconds(dur)),
      pairs.map(([from, to]) => to - from),
    );
  });
}

test('files with times since 1970 share one origin', async () => {
  const micros = 1_798_178_959_123_456;
  const files = [7, 0, 3].map((delay, tid) =>
    spallOf([begin(micros + delay, 'a', { tid }), end(micros + 9, { tid })]),
  );
  const { events, info } = await read(files);
  const starts = slicesOf(events).map(({ ts }) => BigInt(info.originNs) + nanoseconds(ts));
  assert.deepEqual(
    starts,
    [7, 0, 3].map((delay) => BigInt(micros + delay) * 1000n),
  );
});

test('a negative first time moves the origin, and a later one stays negative with a warning', async () => {
  const moved = await read(spallOf([begin(-5, 'a'), end(1)]));
  assert.equal(BigInt(moved.info.originNs) + nanoseconds(moved.events[0].ts), -5000n);
  assert.ok(moved.events[0].ts > 0 && moved.warnings.length === 0);
  const late = await read(spallOf([begin(5, 'a'), end(6), begin(-5, 'b'), end(1)]));
  assert.deepEqual(extents(late.events), [
    ['a', 5, 1],
    ['b', -5, 6],
  ]);
  assert.match(late.warnings.join(), /negative/);
});

test('of slices with equal extent the outer comes first', async () => {
  for (let seed = 0; seed < 20; seed++) {
    // A clock that seldom moves makes many of them. A slice's name is its place among the begins.
    const random = seeded(seed);
    let ticks = 0;
    let begun = 0;
    const records = Array.from(steps({ slices: 400, threads: 2, seed }), ({ isBegin, tid }) => {
      ticks += random(6) === 0 ? 1 : 0;
      return isBegin
        ? begin(ticks, `${begun++}`, { tid, args: random(2) ? `${begun - 1}` : '' })
        : end(ticks, { tid });
    });
    const trace = spallOf(records.slice(0, seed % 2 ? -9 : undefined));
    const rows = [];
    for await (const batch of decode(trace))
      rows.push(...Array.from(batch, (event, i) => ({ ...event, depth: batch.columns.depth[i] })));
    assert.equal(new Set(rows.map(({ name }) => name)).size, rows.length);
    assert.ok(rows.length > 390 && rows.every(({ name, args }) => !args || args.args === name));

    const parents = new Map();
    const open = { 101: [], 102: [] };
    let next = 0;
    for (const { isBegin, tid } of steps({ slices: 400, threads: 2, seed })) {
      if (isBegin) parents.set(`${next}`, open[tid].at(-1));
      if (isBegin) open[tid].push(`${next++}`);
      else open[tid].pop();
    }
    const places = new Map(rows.map(({ name }, place) => [name, place]));
    const twins = rows.filter(({ name, ts, dur }) => {
      const parent = rows[places.get(parents.get(name))];
      return parent?.ts === ts && parent.dur === dur;
    });
    assert.ok(twins.length > 20);
    for (const { name, depth } of twins) {
      const place = places.get(parents.get(name));
      assert.ok(place < places.get(name) && rows[place].depth === depth - 1);
    }
    assert.deepEqual(extents((await convertedJson(trace)).traceEvents), extents(rows));
  }
});

test('the outer comes first across the end of a batch', async () => {
  const depth = 20_000;
  const names = Array.from({ length: depth }, (_, i) => `${i}`);
  const trace = spallOf([...names.map((name) => begin(1, name)), ...names.map(() => end(2))]);
  assert.deepEqual(
    (await read(trace)).events.map(({ name }) => name),
    names,
  );
});

test('unique names stay right while old ones are forgotten', async () => {
  const workload = { slices: 300_000, uniqueNames: true };
  const expected = new Map();
  for (const { isBegin, tid, ns, name } of steps(workload))
    if (isBegin) expected.set(`${tid} ${ns / 1000}`, name);
  const root = { tid: 5 };
  const trace = spallOf(
    [begin(0, 'open throughout', root), sample(workload.slices, workload).subarray(32), end(1e6, root)],
    0.1,
  );
  expected.set('5 0', 'open throughout');

  const batches = [];
  for await (const batch of decode(trace)) batches.push(batch);
  assert.ok(Math.max(...batches.map(({ strings }) => strings.length)) < workload.slices / 2);
  for (const events of [batches.flatMap((batch) => [...batch]), (await convertedJson(trace)).traceEvents]) {
    assert.equal(events.length, expected.size);
    assert.ok(events.every(({ tid, ts, name }) => expected.get(`${tid} ${ts}`) === name));
  }
});

test('any bytes become valid text, as TextDecoder makes it, and valid JSON', async () => {
  const random = seeded(3);
  const alphabet = [
    1, 9, 10, 0x22, 0x5c, 0x61, 0x7f, 0x80, 0xa0, 0xa8, 0xbb, 0xbf, 0xc0, 0xc3, 0xe2, 0xed, 0xef, 0xf0, 0xf4,
    0xff,
  ];
  const texts = Array.from({ length: 1500 }, () =>
    Buffer.from(Array.from({ length: 1 + random(40) }, () => alphabet[random(alphabet.length)])),
  );
  texts.push(Buffer.from('\ufeffmark'), Buffer.from('__proto__'), Buffer.from('a\0b'));
  const trace = spallOf(texts.flatMap((text, i) => [begin(i, text, { args: text }), end(i + 1)]));
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const { events } = await assertChunkingNeverShows(trace);
  assert.deepEqual(
    events.map(({ name, args }) => [name, args.args]),
    texts.map((text) => Array(2).fill(decoder.decode(text))),
  );
  assert.deepEqual((await convertedJson(trace)).traceEvents, events);
});
