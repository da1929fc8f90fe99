import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { calls } from '../../scripts/generators/calls.mjs';
import { CVF_TAG, CvfWriter, cvf } from '../../scripts/generators/cvf.mjs';
import { requireVizTracer } from '../../scripts/lib/packages.mjs';
import { capture } from '../../scripts/lib/system.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import {
  assertChunkingNeverShows,
  convertedJson,
  fixture,
  joined,
  read,
  slicesOf,
} from '../support/traces.mjs';

const FIXTURES = ['basic', 'counters', 'func-args', 'names-unicode', 'objects-instants', 'split-records'];
const CELL = { absent: 0x21, unchanged: 0x22, integer: 0x23, float: 0x24, long: 0x25 };
const PAIRS = [
  [100, 5],
  [200, 70],
  [20_000, 20_000],
];

const messagesOf = (info) => info.warnings.map((warning) => warning.message).join('\n');

/** What `viztracer --decompress` writes, with wide integers as strings. */
function decompressedByVizTracer(folder, bytes) {
  const [input, output] = [join(folder, 'trace.cvf'), join(folder, 'trace.json')];
  writeFileSync(input, bytes);
  capture(join(requireVizTracer(), 'bin', 'python'), [
    '-m',
    'viztracer',
    '--decompress',
    input,
    '-o',
    output,
  ]);
  const quoteIfWide = (all, digits) => (BigInt(digits) ** 2n > 2n ** 106n ? `: "${digits}"` : all);
  return JSON.parse(readFileSync(output, 'utf8').replace(/: (-?\d{16,})(?=[,}])/g, quoteIfWide));
}

test('convert gives what `viztracer --decompress` gives', async (t) => {
  const folder = temporaryFolder(t);
  const comparable = ({ tid, ...event }) => ({
    ...event,
    ...(event.name === 'process_name' ? {} : { tid }),
    ...(event.dur ? { dur: Number(event.dur.toFixed(3)) } : {}),
  });
  const traces = [...FIXTURES.map((name) => fixture(`cvf/${name}.cvf`)), joined(cvf({ slices: 2000 }))];
  for (const bytes of traces) {
    const theirs = decompressedByVizTracer(folder, bytes);
    const ours = await convertedJson(bytes);
    assert.deepEqual(ours.traceEvents.map(comparable), theirs.traceEvents.map(comparable));
    assert.deepEqual(ours.file_info, theirs.file_info);
  }
});

test('chunking never shows, and the source is in info.extras', async () => {
  for (const name of FIXTURES) {
    const { info, error } = await assertChunkingNeverShows(fixture(`cvf/${name}.cvf`));
    assert.deepEqual([info.format, info.version, info.warnings, error], ['cvf', '1', [], undefined]);
  }
  const { files, functions } = (await read(fixture('cvf/basic.cvf'))).info.extras.file_info;
  const [name, [path, line]] = Object.entries(functions).find(([name]) => !name.startsWith('<'));
  assert.match(
    files[path][0].split('\n')[line - 1],
    new RegExp(`def ${name.split(' ')[0].split('.').at(-1)}`),
  );
});

test('numbers of every width, names of any length, and records with no calls', async () => {
  const name = 'f'.repeat(70_000);
  const durations = [0, 63, 64, 2 ** 14 - 1, 2 ** 14, 2 ** 30 - 1, 2 ** 30, 2 ** 45];
  const pairs = durations.map((duration) => [duration, duration]);
  const out = new CvfWriter().calls(1, 'none', []).calls(1, 'none', [], '[]').calls(1, name, pairs);
  const { events, info } = await assertChunkingNeverShows(out.events().take());
  assert.deepEqual(
    events,
    durations.map((ticks) => ({
      ph: 'X',
      name,
      cat: 'FEE',
      pid: 4000,
      tid: 1,
      ts: ticks / 100,
      dur: ticks / 100,
    })),
  );
  assert.deepEqual(info.warnings, []);
});

test('a counter keeps each value until it is changed or withdrawn', async () => {
  const out = new CvfWriter().head(CVF_TAG.counter, 1, 'c').u64(2).text('a').text([0xff]).u64(5);
  out.u64(1).u8(CELL.integer).u64(-5).u8(CELL.unchanged);
  out.u64(2).u8(CELL.unchanged).u8(CELL.long).text('-100000000000000000000');
  out.u64(3).u8(CELL.absent).u8(CELL.unchanged);
  out.u64(4).u8(CELL.unchanged).u8(CELL.float).f64(NaN);
  out.u64(5).u8(CELL.float).f64(0.5).u8(CELL.unchanged);
  const { events } = await assertChunkingNeverShows(out.events().take());
  const long = { '\ufffd': '-100000000000000000000' };
  assert.deepEqual(
    events.map(({ ts, args }) => [ts, args]),
    [{ a: -5 }, { a: -5, ...long }, long, {}, { a: 0.5 }].map((args, i) => [(i + 1) / 1000, args]),
  );
});

test('a wide thread id is replaced alike in every kind of record, and a negative one is kept', async () => {
  const wide = 2 ** 40;
  const out = new CvfWriter().head(CVF_TAG.threadName, wide, 'worker').calls(wide, 'f', [[1, 1]]);
  out.calls(-1, 'g', [[1, 1]]).events(`[{"ph":"i","pid":4000,"tid":${wide},"ts":1}]`);
  const [call, negative, instant, name, ...others] = (await read(out.take())).events;
  assert.ok(call.tid < 2 ** 31);
  assert.deepEqual([instant.tid, name.tid, negative.tid, others], [call.tid, call.tid, -1, []]);
  assert.deepEqual(name.args, { name: 'worker', id: String(wide) });
});

test('negative times move the origin, and a negative duration becomes 0', async () => {
  const pairs = [[-300, 2n ** 62n - 4n]];
  const { events, info } = await read(new CvfWriter().calls(1, 'f', pairs).events().take());
  assert.equal(BigInt(info.originNs) + BigInt(events[0].ts * 1000), -3000n);
  assert.equal(events[0].dur, 0);
  assert.match(messagesOf(info), /end before they start/);
});

test('a cut at any byte keeps what is whole, and warns once', async () => {
  const out = new CvfWriter().calls(1, 'first', [[1, 1]]);
  const start = out.length;
  out.calls(1, 'plain', PAIRS).calls(1, 'with args', PAIRS, '[{"a":1},{},{"c":3}]');
  out.head(CVF_TAG.counter, 1, 'c').u64(1).text('a').u64(1).u64(7).u8(CELL.integer).u64(1);
  const wholeWithoutSource = out.events('[{"ph":"i","ts":1}]').length;
  const bytes = out.u8(CVF_TAG.fileInfo).block('{"files":{"a.py":["def f(): pass",1]}}').take();
  const all = (await read(bytes)).events;
  const counts = new Set();
  for (let size = start; size < bytes.length; size++) {
    const { events, info } = await assertChunkingNeverShows(bytes.subarray(0, size));
    const withArgs = events.map((event, i) => (all[i].args ? { args: all[i].args, ...event } : event));
    assert.deepEqual(withArgs, all.slice(0, events.length));
    assert.match(messagesOf(info), size === wholeWithoutSource ? /^$/ : /^[^\n]*cut short[^\n]*$/);
    counts.add(events.length);
  }
  assert.equal(counts.size, all.length, 'each event comes as soon as it is whole');
});

test('damage in a block costs only that block', async () => {
  const withArgs = (json) =>
    new CvfWriter()
      .calls(1, 'f', PAIRS, json)
      .calls(1, 'g', [[1, 1]])
      .events()
      .take();
  const badChecksum = new CvfWriter().calls(1, 'f', PAIRS, '[{"a":1},{},{}]').take();
  badChecksum[badChecksum.length - 1] ^= 1;
  const rest = new CvfWriter()
    .calls(1, 'g', [[1, 1]])
    .events()
    .take()
    .subarray(8);
  for (const [bytes, message] of [
    [withArgs('[{"a":1}]'), /fewer args than calls/],
    [withArgs('[{"a":1},{},{},{}]'), /more args than calls/],
    [withArgs('[{"a":1},{"b"}]'), /not valid JSON: expected ':'/],
    [withArgs('[{"a":1},{"b":'), /its JSON is not whole/],
    [Buffer.concat([badChecksum, rest]), /checksum is wrong/],
  ]) {
    const { events, info } = await assertChunkingNeverShows(bytes);
    assert.deepEqual([events.map(({ name }) => name).join(''), events[0].args], ['fffg', { a: 1 }]);
    assert.match(messagesOf(info), message);
  }
});

test('an unknown tag ends the reading, and a file with no record is an error', async () => {
  const out = new CvfWriter().calls(1, 'f', PAIRS);
  const offset = out.length;
  const { events, info } = await read(out.u8(9).calls(1, 'g', PAIRS).take());
  assert.deepEqual([events.length, info.warnings[0].offset], [PAIRS.length, offset]);
  assert.match(messagesOf(info), /unknown tag 0x09/);
  await assert.rejects(read(new CvfWriter().take()), /no events/);
  await assert.rejects(
    read(
      new CvfWriter()
        .head(CVF_TAG.counter, 1, 'c')
        .u64(2 ** 60)
        .take(),
    ),
    { code: 'limit' },
  );
  assert.deepEqual((await read(new CvfWriter().events().take())).warnings, []);
});

test('records and blocks that span many batches', async () => {
  const pairs = Array.from({ length: 30_000 }, (_, i) => [10 * i, 5]);
  const args = pairs.map((_, i) => ({ text: `value ${i}` }));
  const instants = pairs.map((_, ts) => ({ ph: 'i', name: `instant ${ts} ${'.'.repeat(150)}`, ts }));
  const source = { files: { 'a.py': ['# é\n'.repeat(600_000), 1] } };
  const out = new CvfWriter()
    .events(JSON.stringify(instants))
    .u8(CVF_TAG.fileInfo)
    .block(JSON.stringify(source));
  const bytes = out.calls(1, 'f', pairs, JSON.stringify(args)).take();
  const { traceEvents, file_info } = await convertedJson(bytes);
  assert.deepEqual(traceEvents.slice(0, instants.length), instants);
  assert.deepEqual(
    slicesOf(traceEvents).map((event) => event.args),
    args,
  );
  assert.deepEqual(file_info, source);
  await assertChunkingNeverShows(bytes);
});

test('names that are all different', async () => {
  const workload = { slices: 80_000, uniqueNames: true };
  const { events } = await read(joined(cvf(workload)));
  assert.deepEqual(
    slicesOf(events).map(({ name, ts }) => `${name} ${ts}`),
    Array.from(calls(workload), ({ name, ns }) => `${name} ${ns / 1000}`),
  );
});
