import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDecoder, TraceError } from 'tracedrop';
import { begin, end, extents, oneSlice, sample, spallOf } from '../support/samples.mjs';
import { compressed } from '../support/tools.mjs';
import { fixture, read, slicesOf } from '../support/traces.mjs';

const eventsIn = (...results) => results.flatMap((batches) => [...batches].flatMap((batch) => [...batch]));
const TRACE = sample(30_000);
const { events: EVENTS } = await read(TRACE);

test('events come as their bytes do, before the end', async () => {
  const decoder = await createDecoder();
  assert.equal(decoder.info.format, undefined);
  const early = eventsIn(decoder.push(TRACE.subarray(0, 5000)));
  assert.ok(early.length > 50);
  assert.equal(decoder.info.format, 'spall');
  assert.deepEqual([...early, ...eventsIn(decoder.push(TRACE.subarray(5000)), decoder.end())], EVENTS);
  const facts = { format: 'spall', version: '1', originNs: '0', metadata: { nsPerTick: 100 } };
  const value = { name: 'time', unit: 'nanoseconds' };
  assert.deepEqual(
    { ...decoder.info },
    {
      ...facts,
      recordings: [{ ...facts, paths: [''] }],
      values: [value],
      value,
      losses: [],
      missingSymbols: [],
      warnings: [],
      extras: {},
    },
  );
});

test('push copies its chunk, and batches left undrained come from the next call', async () => {
  const decoder = await createDecoder();
  const reused = Buffer.alloc(100_000);
  const events = [];
  for (let at = 0, round = 0; at < TRACE.length; at += reused.length, round++) {
    const batches = decoder.push(reused.subarray(0, TRACE.copy(reused, 0, at)));
    reused.fill(0xff);
    if (round % 5 !== 4) continue;
    for (const batch of batches) {
      events.push(...batch);
      break;
    }
  }
  assert.deepEqual([...events, ...eventsIn(decoder.end())], EVENTS);
});

test('a chunk can be empty, huge, or any view of bytes', async () => {
  const large = sample(150_000);
  const decoder = await createDecoder();
  const first = new DataView(Uint8Array.from(large.subarray(0, 100)).buffer);
  const results = [new Uint8Array(), first, large.subarray(100)].map((chunk) => decoder.push(chunk));
  assert.equal(eventsIn(...results, decoder.end()).length, 150_000);
});

test('a well-compressed chunk is decoded a batch at a time', async () => {
  const pair = Buffer.concat([begin(1, 'a'), end(2)]);
  const packed = compressed('zstd', spallOf([Buffer.alloc(pair.length * 1e6, pair)]));
  const lengths = Array.from((await createDecoder()).push(packed), (batch) => batch.length);
  assert.equal(
    lengths.reduce((sum, length) => sum + length),
    1e6,
  );
  assert.ok(packed.length < 10_000 && Math.max(...lengths) <= 65_536);
});

test('a batch outlives later pushes and close()', async () => {
  const decoder = await createDecoder();
  const batches = [
    ...decoder.push(TRACE.subarray(0, 9999)),
    ...decoder.push(TRACE.subarray(9999)),
    ...decoder.end(),
  ];
  decoder.close();
  decoder.close();
  assert.deepEqual(eventsIn(batches), EVENTS);
  assert.deepEqual([decoder.info.format, decoder.wants], ['spall', null]);
});

test('columns, strings and args() say what the objects do', async () => {
  const decoder = await createDecoder();
  const trace = spallOf([
    begin(1, 'outer', { tid: 7 }),
    begin(2, 'inner', { tid: 7, args: 'x=1' }),
    end(3.5, { tid: 7 }),
    end(9, { tid: 7 }),
  ]);
  const [batch] = decoder.push(trace);
  const { ph, ts, dur, pid, tid, depth, name } = batch.columns;
  assert.deepEqual([ts, dur], [Float64Array.of(2, 1), Float64Array.of(1.5, 8)]);
  assert.deepEqual(
    [ph, pid, tid, depth].map((column) => [...column]),
    [
      [88, 88],
      [1, 1],
      [7, 7],
      [1, 0],
    ],
  );
  assert.deepEqual(
    Array.from(name, (index) => batch.strings[index]),
    ['inner', 'outer'],
  );
  assert.deepEqual([batch.args(0), batch.args(1)], [{ args: 'x=1' }, undefined]);
  assert.throws(() => batch.args(2), RangeError);
  assert.deepEqual([...batch][0], {
    ph: 'X',
    name: 'inner',
    pid: 1,
    tid: 7,
    ts: 2,
    dur: 1.5,
    args: { args: 'x=1' },
  });
});

test('an event without a thread has no tid and no depth in the columns', async () => {
  const [batch] = (await createDecoder()).push(fixture('utracy/minimal/trace.utracy'));
  const index = batch.columns.ph.indexOf('i'.charCodeAt(0));
  assert.deepEqual([batch.columns.tid[index], batch.columns.depth[index]], [-1, -1]);
});

test('several files are pushed as the decoder wants them', async () => {
  const files = { 't/a': oneSlice('a', { tid: 1 }), 't/b': oneSlice('b', { tid: 2 }) };
  const decoder = await createDecoder({ files: Object.keys(files) });
  const asked = [];
  const events = [];
  while (decoder.wants !== null) {
    const file = decoder.wants;
    events.push(...eventsIn(asked.includes(file) ? decoder.end(file) : decoder.push(files[file], file)));
    asked.push(file);
  }
  assert.deepEqual(asked, ['t/a', 't/a', 't/b', 't/b']);
  assert.deepEqual(extents(events), [
    ['a', 1, 1],
    ['b', 1, 1],
  ]);
});

test('bytes pushed out of turn are held, and end() ends every file', async () => {
  const decoder = await createDecoder({ files: ['a', 'b'] });
  assert.deepEqual(eventsIn(decoder.push(compressed('gzip', TRACE), 'b')), []);
  const events = eventsIn(decoder.push(oneSlice('a'), 'a'), decoder.end());
  assert.deepEqual(slicesOf(events).slice(1), EVENTS);
});

test('an error is thrown by iterating, and again by later calls', async () => {
  const decoder = await createDecoder({ files: ['new.spall'] });
  decoder.push(fixture('spall/unknown-version/trace.spall'));
  const expected = { name: 'TraceError', code: 'unsupported-version', file: 'new.spall', offset: 8 };
  const batches = decoder.end();
  assert.throws(() => [...batches], expected);
  assert.throws(() => [...decoder.end()], TraceError);
  assert.equal(decoder.wants, null);
});

test('only end() judges a cut, and onWarning hears of it once', async () => {
  const heard = [];
  const decoder = await createDecoder({ onWarning: (warning) => heard.push(warning) });
  const events = eventsIn(decoder.push(TRACE.subarray(0, -1)));
  assert.deepEqual(heard, []);
  assert.equal(events.length + eventsIn(decoder.end(), decoder.end()).length, EVENTS.length);
  assert.deepEqual(
    heard.map(({ code, offset }) => [code, offset]),
    [['damaged', TRACE.length - 17]],
  );
  assert.deepEqual(decoder.info.warnings, heard);
});

test('wrong calls are refused', async () => {
  const wrong = { name: 'TraceError', code: 'invalid-argument' };
  for (const options of [{ files: [] }, { files: ['a', 'a'] }, { format: 'pdf' }])
    await assert.rejects(createDecoder(options), wrong);
  const decoder = await createDecoder({ files: ['a', 'b'] });
  assert.throws(() => decoder.push('text', 'a'), wrong);
  assert.throws(() => decoder.push(TRACE), wrong);
  assert.throws(() => decoder.push(TRACE, 'c'), wrong);
  decoder.end('a');
  assert.throws(() => decoder.push(TRACE, 'a'), wrong);
  decoder.close();
  assert.throws(() => decoder.push(TRACE, 'b'), wrong);
});

test('decoders do not disturb each other', async () => {
  const [one, other] = await Promise.all([createDecoder(), createDecoder()]);
  const start = eventsIn(one.push(TRACE.subarray(0, 777)));
  assert.throws(() => eventsIn(other.push(Buffer.from('no trace')), other.end()), TraceError);
  other.close();
  assert.deepEqual([...start, ...eventsIn(one.push(TRACE.subarray(777)), one.end())], EVENTS);
});
