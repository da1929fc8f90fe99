import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { TraceDecoderStream } from 'tracedrop';
import { begin, chunksOf, end, endlessTrace, sample, spallOf } from '../support/samples.mjs';
import { compressed } from '../support/tools.mjs';
import { read } from '../support/traces.mjs';

const TRACE = sample(20_000);
const streamOf = (bytes) => ReadableStream.from(chunksOf(bytes, 50_000));

async function collect(batches, events = []) {
  for await (const batch of batches) events.push(...batch);
  return events;
}

test('bytes go in and batches come out', async () => {
  const stream = new TraceDecoderStream();
  assert.equal(stream.info.format, undefined);
  assert.deepEqual(await collect(streamOf(TRACE).pipeThrough(stream)), (await read(TRACE)).events);
  assert.equal(stream.info.format, 'spall');
});

test('a reader that waits holds the source back', async () => {
  const source = endlessTrace();
  const reader = source.stream.pipeThrough(new TraceDecoderStream()).getReader();
  await reader.read();
  await delay(100);
  assert.ok(source.reads <= 5, `${source.reads} reads`);
  for (let i = 0; i < 30; i++) await reader.read();
  assert.ok(source.reads > 5);
  await reader.cancel();
});

test('a write of one well-compressed chunk waits for its batches to be read', async () => {
  const pair = Buffer.concat([begin(1, 'a'), end(2)]);
  const { readable, writable } = new TraceDecoderStream();
  const writer = writable.getWriter();
  const written = writer.write(compressed('zstd', spallOf([Buffer.alloc(pair.length * 200_000, pair)])));
  assert.equal(await Promise.race([written, delay(200, 'waiting')]), 'waiting');
  writer.close();
  let count = 0;
  for await (const batch of readable) count += batch.length;
  assert.equal(count, 200_000);
});

for (const reads of [0, 2]) {
  test(`cancelling after ${reads} reads cancels the source`, async () => {
    const source = endlessTrace();
    const { readable, writable } = new TraceDecoderStream();
    const piped = source.stream.pipeTo(writable);
    const reader = readable.getReader();
    for (let i = 0; i < reads; i++) await reader.read();
    const reason = new Error('enough');
    await reader.cancel(reason);
    await assert.rejects(piped, reason);
    assert.ok(source.isCancelled);
  });
}

test('a failure of the source reaches the reader, behind the events before it', async () => {
  const reason = new Error('the line dropped');
  const source = (async function* () {
    yield TRACE;
    throw reason;
  })();
  const events = [];
  await assert.rejects(
    collect(ReadableStream.from(source).pipeThrough(new TraceDecoderStream()), events),
    reason,
  );
  assert.equal(events.length, 20_000);
});

test('aborting the writer ends a write that waits', async () => {
  const { readable, writable } = new TraceDecoderStream();
  const writer = writable.getWriter();
  const written = writer.write(TRACE);
  await delay(100);
  const reason = new Error('enough');
  await Promise.allSettled([writer.abort(reason), written]);
  await assert.rejects(collect(readable), reason);
});

test('bad input, wrong options and wrong chunks fail both sides', async () => {
  for (const [chunk, options, code] of [
    [Buffer.alloc(5000, 'x'), {}, 'unknown-format'],
    [new Uint8Array(), {}, 'empty'],
    [TRACE, { format: 'pdf' }, 'invalid-argument'],
    ['text', {}, 'invalid-argument'],
    [TRACE.subarray(0, -1), { strict: true }, 'strict'],
  ]) {
    const { readable, writable } = new TraceDecoderStream(options);
    const sides = [ReadableStream.from([chunk]).pipeTo(writable), collect(readable)];
    await Promise.all(sides.map((side) => assert.rejects(side, { name: 'TraceError', code })));
  }
});

test('a cut stream gives its events and a warning', async () => {
  const heard = [];
  const stream = new TraceDecoderStream({ onWarning: (warning) => heard.push(warning) });
  assert.equal((await collect(streamOf(TRACE.subarray(0, -1)).pipeThrough(stream))).length, 20_000);
  assert.match(heard.join(), /cut short/);
  assert.deepEqual(stream.info.warnings, heard);
});
