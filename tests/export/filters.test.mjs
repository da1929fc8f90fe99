// The filter option: its spellings, its passes over the input, and cases that random traces do not reach.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { utracyHead, utracyRecord } from '../../scripts/generators/utracy.mjs';
import { begin, chunksOf, end, extents, sample, spallOf } from '../support/samples.mjs';
import { convertedBytes, convertedJson, joined, read, readInChunks } from '../support/traces.mjs';
import { jsonOf, TRACES } from './inputs.mjs';
import { ns, spansOf, unordered } from './model.mjs';

const kept = async (source, filter) => extents((await read(source, { filter })).events);
const HOUR = spallOf([begin(0, 'all'), end(3600e6)]);

/** Frames of 10 µs, each with one zone of 5 µs, inside a zone that never ends. */
function* frames(count) {
  const out = utracyRecord(utracyHead(2), 15, 1, 0, 1000);
  for (let frame = 1; frame <= count; frame++) {
    utracyRecord(out, 64, 0, 0, frame * 10_000);
    utracyRecord(out, 15, 1, 1, frame * 10_000 + 1000);
    utracyRecord(out, 17, 1, 0, frame * 10_000 + 6000);
    yield out.take();
  }
}

test('a time is microseconds, or text with a unit, to the nanosecond', async () => {
  const times = [
    [1.5, 1.5],
    ['7ns', 0.007],
    ['2us', 2],
    ['2µs', 2],
    ['.5ms', 500],
    ['1.5 s', 1.5e6],
    ['2min', 120e6],
    ['0.5h', 1800e6],
    ['3599.999999999s', 3599999999.999],
  ];
  for (const [until, dur] of times)
    assert.deepEqual(await kept(HOUR, { from: '0', until }), [['all', 0, dur]]);
  assert.deepEqual(await kept(HOUR, { from: -Infinity, until: Infinity }), [['all', 0, 3600e6]]);
});

test('a wrong filter is refused with its cause', async () => {
  const wrong = [
    [{ from: '5' }, /"5" is not a time/],
    [{ from: '5 days' }, /not a time/],
    [{ until: Number.NaN }, /not a time/],
    [{ from: '2s', until: '1s' }, /later than/],
    [{ minDuration: -1 }, /negative/],
    [{ frames: '3:3' }, /range of frames/],
    [{ frames: '' }, /range of frames/],
    [{ frames: [-1, 2] }, /range of frames/],
    [{ frames: 0 }, /no frame marks/],
    [{ threads: 1 }, /no "threads"/],
    [{ name: /parse/ }, /"name" takes a string/],
    [{ thread: [null] }, /"thread" takes/],
    [5, /has to be an object/],
  ];
  for (const [filter, message] of wrong)
    await assert.rejects(kept(HOUR, filter), { code: 'invalid-argument', message });
  await assert.rejects(read(HOUR, { until: '1s' }), { code: 'invalid-argument', message: /belongs in/ });
  for (const none of [null, { name: null, from: null }])
    assert.deepEqual(await kept(HOUR, none), [['all', 0, 3600e6]]);
  await assert.rejects(kept(joined(frames(3)), { frames: '3:' }), { message: /frames 0 to 2/ });
});

test('frames are numbered from the first mark, and the last one lasts to the end', async () => {
  const starts = async (range) =>
    (await kept(joined(frames(4)), { frames: range, name: 'load' })).map(([, ts]) => ts);
  assert.deepEqual(await starts('1:3'), [21, 31]);
  assert.deepEqual(await starts(':2'), [11, 21]);
  assert.deepEqual(await starts('2:'), [31, 41]);
  assert.deepEqual(await starts([3, 99]), [41]);
  assert.deepEqual(await starts(1), [21]);
});

test('the main set of frames counts, or else the first', async () => {
  const mark = (name, ts) => ({ ph: 'i', cat: 'frame', name, ts });
  const others = [
    { ph: 'X', name: 'all', ts: 0, dur: 99 },
    mark('audio', 3),
    mark('net', 4),
    mark('audio', 7),
  ];
  assert.deepEqual(await kept(jsonOf(others), { frames: 0 }), [['all', 3, 4]]);
  assert.deepEqual(await kept(jsonOf([...others, mark('Frame', 20), mark('Frame', 10)]), { frames: 0 }), [
    ['all', 10, 10],
  ]);
});

test('a stream is refused only where the filter needs a first pass', async () => {
  const source = sample(300);
  for (const [filter, message] of [
    [{ until: '1s' }, /its start/],
    [{ frames: 1 }, /its frames/],
    [{ thread: 'main' }, /names/],
  ]) {
    await assert.rejects(kept(chunksOf(source, 100), filter), { code: 'invalid-argument', message });
    assert.match((await readInChunks(source, () => 100, { filter })).error, message);
  }
  const filter = { from: 5, until: 50, absolute: true, thread: 102, name: 'a', minDuration: 0.2 };
  const expected = await kept(source, filter);
  assert.ok(expected.length > 0);
  assert.deepEqual(await kept(chunksOf(source, 100), filter), expected);
});

test('the start of several files is the earliest of all', async () => {
  const early = utracyRecord(utracyRecord(utracyHead(2), 15, 2, 1, 0), 17, 2, 0, 500).take();
  assert.deepEqual(await kept([joined(frames(1)), early], { until: 2 }), [
    ['/proc/load_mesh', 0, 0.5],
    ['/proc/update_world', 1, 1],
  ]);
});

test('reading stops after the range where times ascend, and open slices are still judged whole', async () => {
  async function* endless() {
    yield* frames(Infinity);
  }
  const filter = { frames: '1:2', minDuration: '50ms' };
  assert.deepEqual(await kept(endless(), filter), [['/proc/update_world', 20, 10]]);
  assert.equal(
    String(await convertedBytes(endless(), { filter, to: 'folded' })),
    '/proc/update_world 10000\n',
  );
});

test('one wild time does not end the reading', async () => {
  const [first, ...rest] = frames(3);
  const head = utracyHead(2).take();
  const wild = utracyRecord(utracyRecord(utracyHead(2), 15, 2, 0, 1e12), 17, 2, 0, 1e12)
    .take()
    .subarray(head.length);
  assert.equal(
    (await kept(chunksOf(joined([first, wild, ...rest]), 24), { until: '1ms', name: 'load' })).length,
    3,
  );
});

const NONE_PASSES = 'no event passes the filter';

test('a filter that drops every event says so, unless the trace has none', async () => {
  const source = sample(100);
  for (const filter of [{ from: '1h' }, { until: 0 }, { name: 'no such name' }, { minDuration: '1h' }]) {
    const { events, warnings } = await read(source, { filter });
    assert.deepEqual([events, warnings], [[], [NONE_PASSES]]);
    await assert.rejects(convertedBytes(source, { filter, to: 'spall', strict: true }), { code: 'strict' });
  }
  assert.deepEqual((await read(source, { filter: { until: '1ns' } })).warnings, []);
  assert.deepEqual((await read(sample(0), { filter: { from: '1h' } })).warnings, []);
});

test('a thread is found by a tid in text or by a wide one, and a miss is reported', async () => {
  const source = jsonOf(
    ['GPU', 2 ** 40, 7].map((tid) => ({ ph: 'X', name: `on ${tid}`, pid: 1, tid, ts: 1, dur: 1 })),
  );
  assert.deepEqual(await kept(source, { thread: 'G*' }), [['on GPU', 1, 1]]);
  assert.deepEqual(await kept(source, { thread: 2n ** 40n }), [[`on ${2 ** 40}`, 1, 1]]);
  assert.deepEqual((await read(source, { filter: { thread: 7 } })).warnings, []);
  assert.deepEqual((await read(source, { filter: { thread: 7, from: '1s' } })).warnings, [NONE_PASSES]);
  const { events, warnings } = await read(source, { filter: { thread: 8 } });
  assert.deepEqual([events, warnings], [[], ['no thread has the id or name that the filter asks for']]);
});

test('two passes give each warning once, and progress that only moves forward', async () => {
  const source = sample(40_000).subarray(0, -3);
  const [warnings, steps] = [[], []];
  await read(source, {
    filter: { from: 1 },
    onWarning: (warning) => warnings.push(warning),
    onProgress: (step) => steps.push(step),
  });
  assert.equal(warnings.length, 1);
  assert.ok(
    steps.every(({ loaded, total }, i) => total === source.length && loaded >= (steps[i - 1]?.loaded ?? 0)),
  );
  assert.ok(steps.some(({ loaded }) => loaded < source.length / 4));
  assert.equal(steps.at(-1).loaded, source.length);
});

test('a slice that waits for its verdict keeps its name while others are forgotten', async () => {
  const inner = sample(100_000, { uniqueNames: true }).subarray(spallOf([]).length);
  const source = spallOf([begin(0, 'outer', { args: 'kept' }), inner, end(1e9)]);
  const { events } = await read(
    await convertedBytes(source, { filter: { minDuration: '100s' }, to: 'spall' }),
  );
  assert.deepEqual(
    events.map(({ name, args }) => [name, args.args]),
    [['outer', 'kept']],
  );
});

test('large members beside the events follow the slices that were clipped', async () => {
  const file_info = { text: 'x'.repeat(3e6) };
  const source = jsonOf({ traceEvents: [{ ph: 'X', name: 'a', ts: 0, dur: 9 }], file_info });
  const output = await convertedJson(source, { filter: { from: 2, until: 3 } });
  assert.deepEqual(extents(output.traceEvents), [['a', 2, 1]]);
  assert.ok(output.file_info.text === file_info.text);
});

for (const [title, source] of Object.entries(TRACES)) {
  test(`the middle third of ${title} is its slices, clipped`, async () => {
    const { events } = await read(source);
    const times = events
      .filter(({ ph }) => ph !== 'M')
      .map(({ ts }) => ns(ts))
      .sort((a, b) => a - b);
    const [from, until] = [1, 2].map((third) => times[Math.floor((third * times.length) / 3)]);
    const expected = spansOf(events)
      .filter((span) => span.start < until && (span.end > from || span.start >= from))
      .map((span) => ({ ...span, start: Math.max(span.start, from), end: Math.min(span.end, until) }));
    const filter = { from: `${from - times[0]}ns`, until: `${until - times[0]}ns` };
    assert.deepEqual(unordered(spansOf((await read(source, { filter })).events)), unordered(expected));
  });
}

test('clipping keeps the nesting, however slices are spelled and ordered', async () => {
  const spellings = [
    (name, ts, end) => [{ ph: 'X', name, ts, dur: end - ts, args: { a: 1, b: 2 } }],
    (name, ts, end) => [
      { ph: 'B', name, ts, args: { a: 1, b: 1 } },
      { ph: 'E', ts: end, args: { b: 2 } },
    ],
  ];
  for (const [outer, inner] of spellings.flatMap((one) => spellings.map((other) => [one, other]))) {
    const [around, within] = [outer('outer', 0, 100), inner('inner', 10, 90)];
    for (const events of [
      [...around, ...within],
      [...within, ...around],
      around.toSpliced(1, 0, ...within),
    ]) {
      const source = jsonOf(events.map((event) => ({ ...event, pid: 1, tid: 1 })));
      for (const from of [10, 20]) {
        const filter = { from, until: from + 10 };
        assert.equal(String(await convertedBytes(source, { filter, to: 'folded' })), 'outer;inner 10000\n');
      }
      const clipped = (await read(source, { filter: { from: 20, until: 30 } })).events;
      assert.deepEqual(
        clipped.map(({ name, args }) => [name, args]),
        ['outer', 'inner'].map((name) => [name, { a: 1, b: 2 }]),
      );
    }
  }
});

test('each series of a counter brings its last value into the range', async () => {
  const values = [
    [0, { a: 1, b: 1 }],
    [3, { b: 2 }],
    [2, { b: 7, c: 3 }],
    [9, { b: 4 }],
  ];
  const source = jsonOf(values.map(([ts, args]) => ({ ph: 'C', name: 'n', pid: 1, ts, args })));
  for (const from of [3, 5]) {
    const { events } = await read(source, { filter: { from } });
    assert.deepEqual(events.findLast(({ ts }) => ts === from).args, { a: 1, b: 2, c: 3 });
  }
});
