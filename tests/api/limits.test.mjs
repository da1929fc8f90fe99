// Past each limit that all formats share, the refusal is clear, and comes within a cap on memory and time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createDecoder } from 'tracedrop';
import { ByteWriter } from '../../scripts/generators/byte-writer.mjs';
import { utracyHead } from '../../scripts/generators/utracy.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { begin, end, endless, oneSlice, spallOf } from '../support/samples.mjs';
import { compressed, streamedZipOf, tarOf, writeTree } from '../support/tools.mjs';
import { joined, read } from '../support/traces.mjs';

const MIB = 2 ** 20;
const repeated = (bytes, count) => Buffer.alloc(bytes.length * count, bytes);

/** `info` of a file, with the peak memory of its process in MB. Its time is capped by `tracedrop`. */
function infoOf(t, bytes) {
  const cwd = writeTree(temporaryFolder(t), { trace: bytes });
  const env = { NODE_OPTIONS: `--import=${new URL('../../scripts/bench/print-peak.mjs', import.meta.url)}` };
  const { status, stdout, stderr } = tracedrop(['info', '--json', 'trace'], { cwd, env });
  const lines = stderr.trimEnd().split('\n');
  const megabytes = Number(lines.pop()) / 1000;
  return { status, megabytes, messages: lines.join('\n'), events: status === 0 && JSON.parse(stdout).events };
}

function assertRefused(t, bytes, message, megabytes) {
  const result = infoOf(t, bytes);
  assert.match(result.messages, message);
  assert.ok(result.megabytes < megabytes, `${result.megabytes} MB`);
  return result;
}

/** A zstd stream of `head`, and then `mebibytes` of the bytes of `filling` again and again. */
const bomb = (head, filling, mebibytes) =>
  joined([
    compressed('zstd', head),
    repeated(compressed('zstd', repeated(filling, Math.floor((16 * MIB) / filling.length))), mebibytes / 16),
  ]);

test('slices nest a million deep, and no deeper', (t) => {
  const { events } = assertRefused(
    t,
    bomb(spallOf([]), begin(1, 'a'), 4096),
    /^warning: trace: slices nest more than 1000000 deep/,
    250,
  );
  assert.equal(events, 1e6);
});

test('tracks are limited', (t) => {
  const out = new ByteWriter().bytes(oneSlice('first'));
  for (let tid = 0; tid < 600_000; tid++) out.u8(4).u32(1).u32(tid).f64(3);
  assertRefused(t, out.take(), /^warning: trace: .*more than 500000/, 600);
});

test('a record is limited in size', (t) => {
  const head = utracyHead(0).take();
  head.writeUInt32LE(1, 1200);
  const hugeName = new ByteWriter()
    .bytes(head)
    .u32(2 ** 31)
    .take();
  assertRefused(
    t,
    bomb(hugeName, Buffer.from('a'), 4096),
    /^error: trace: a record is larger than 128 MiB/,
    600,
  );
});

test('wrappers hold each other four deep, and no deeper', async () => {
  const wrapped = (times) => (times === 0 ? oneSlice('a') : compressed('gzip', wrapped(times - 1)));
  assert.equal((await read(wrapped(4))).events.length, 1);
  await assert.rejects(read(wrapped(5)), { code: 'limit', message: /compressed more than 4 times/ });
});

test('warnings are limited in number', async () => {
  const { info } = await read([oneSlice('a'), ...Array(300).fill(Buffer.from('junk'))]);
  assert.equal(info.warnings.length, 101);
  assert.match(info.warnings[100].message, /more warnings/);
});

test('archives hold each other three deep, and no deeper', async (t) => {
  const packed = (times) =>
    times === 0
      ? oneSlice('a')
      : (times % 2 ? tarOf : streamedZipOf)(writeTree(temporaryFolder(t), { inner: packed(times - 1) }));
  assert.equal((await read(packed(3))).events.length, 1);
  await assert.rejects(read(packed(4)), { code: 'limit', message: /nested more than 3 deep/ });
});

/** The blocks of one file in a tar, without the archive's end. */
function tarEntry(t, contents, flags = []) {
  const tar = tarOf(writeTree(temporaryFolder(t), { a: contents }), ['-b1', ...flags, 'a']);
  return tar.subarray(0, -1024);
}

/** A header that states another size. */
function resized(entry, size) {
  const header = Buffer.from(entry.subarray(0, 512));
  header.write(size.toString(8).padStart(11, '0'), 124);
  const sum = header.fill(' ', 148, 156).reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return header;
}

test('the entries of a tar are limited in number, and in the size of their names and headers', (t) => {
  const entry = tarEntry(t, '');
  assertRefused(t, bomb(entry, entry, 4096), /^error: trace: the archive has more than 100000 entries$/, 250);
  const longName = tarEntry(t, '', [`--transform=s,a,${'n'.repeat(60_000)},`]);
  assertRefused(t, bomb(entry, longName, 4096), /names in the archive take more than 32 MiB$/, 250);
  assertRefused(
    t,
    bomb(resized(longName, 2 ** 32), Buffer.from('n'), 4096),
    /header in the archive is larger than 8 MiB$/,
    150,
  );
});

test('the entries of a zip are limited in number', (t) => {
  const zip = streamedZipOf(writeTree(temporaryFolder(t), { a: '' }));
  const [directoryAt, endAt] = [zip.indexOf('PK\x01\x02'), zip.indexOf('PK\x05\x06')];
  const directory = repeated(zip.subarray(directoryAt, endAt), 100_001);
  const tail = Buffer.from(zip.subarray(endAt));
  tail.writeUInt32LE(directory.length, 12);
  const refusal = /^error: trace: the archive has more than 100000 entries$/;
  assertRefused(t, joined([zip.subarray(0, directoryAt), directory, tail]), refusal, 200);
});

const PAD = new ByteWriter()
  .u8(7)
  .u32(16 * MIB - 5)
  .padTo(16 * MIB)
  .take();

test('a bomb streams in constant memory, and offsets count past 4 GiB', (t) => {
  const tail = compressed('zstd', joined([begin(5, 'last'), end(6), Buffer.from([99])]));
  const offset = oneSlice('a').length + 4112 * MIB + 41;
  const { events } = assertRefused(
    t,
    joined([bomb(oneSlice('a'), PAD, 4112), tail]),
    new RegExp(`type 99.*at byte ${offset}\\)$`),
    150,
  );
  assert.equal(events, 2);
});

test('a bomb in a tar streams in constant memory', (t) => {
  const slice = oneSlice('a');
  const header = resized(tarEntry(t, ''), slice.length + 1024 * MIB);
  const result = infoOf(
    t,
    joined([bomb(joined([header, slice]), PAD, 1024), compressed('zstd', Buffer.alloc(2048))]),
  );
  assert.deepEqual([result.events, result.messages], [1, '']);
  assert.ok(result.megabytes < 150, `${result.megabytes} MB`);
});

/** Terabytes, in two wrappers. */
const endlessBomb = (head, filling) =>
  joined([
    compressed('gzip', compressed('zstd', head)),
    repeated(compressed('gzip', bomb(filling, filling, 4096)), 1000),
  ]);

test('a bomb that gives no event can be cancelled', async (t) => {
  const inTrace = endlessBomb(spallOf([]), PAD);
  const emptyMembers = endless(
    compressed('gzip', Buffer.alloc(0)),
    repeated(compressed('gzip', Buffer.alloc(0)), 999),
  );
  const inTar = endlessBomb(resized(tarEntry(t, ''), 2 ** 33 - 1), Buffer.alloc(512));
  const inZip = streamedZipOf(writeTree(temporaryFolder(t), { a: inTrace }));
  for (const source of [inTrace, inTar, inZip, emptyMembers.stream]) {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 300);
    await assert.rejects(read(source, { signal: controller.signal }), { name: 'AbortError' });
  }
});

test('a pushed bomb of events is decoded only as far as it is iterated', async () => {
  const decoder = await createDecoder();
  const [batch] = decoder.push(endlessBomb(spallOf([]), joined([begin(1, 'a'), end(2)])));
  assert.ok(batch.length > 0);
  decoder.close();
});
