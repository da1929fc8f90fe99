// Files, packets, merging, loss and damage.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ByteWriter } from '../../../scripts/generators/byte-writer.mjs';
import { ctf, lttngMetadata, PacketWriter } from '../../../scripts/generators/ctf.mjs';
import { argsOf, lttng, readCtf, recordedTrace, TSDL_HEAD, tsdl } from '../../support/ctf.mjs';
import { joined, read } from '../../support/traces.mjs';

const LAYOUT = { events: { tick: { n: 'u32' } } };
const metadata = lttngMetadata(LAYOUT);
const ticksOf = ({ instants }) => instants.map(({ args }) => args.n);
const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, bytes]) => [`${folder}/${path}`, bytes]));

/** Packets of two ticks each: at 0 and 1 µs, at 10 and 11 µs, and so on. */
function packets(count, cpu = 0, discarded = []) {
  const out = new PacketWriter(LAYOUT, cpu);
  return Array.from({ length: count }, (_, i) => {
    out.discarded = discarded[i] ?? 0;
    for (const n of [10 * i, 10 * i + 1]) out.event(1000 * n, 'tick', { n });
    return out.packet();
  });
}

test('2,000 streams merge in time order', async () => {
  const files = Object.entries(ctf({ events: 20_000, cpus: 2000 })).map(([path, pieces]) => ({
    path,
    data: joined(pieces),
  }));
  const { events, warnings } = await read(files);
  const times = events.filter(({ ph }) => ph === 'i').map(({ ts }) => ts);
  assert.deepEqual([times.length, warnings], [20_000, []]);
  assert.deepEqual(
    times,
    times.toSorted((a, b) => a - b),
  );
});

test('the files of one stream go by time and not by name, also where times are equal', async () => {
  const out = new PacketWriter(LAYOUT, 0);
  const [c, b, a] = [0, 1, 2].map((n) => out.event(5000, 'tick', { n }).packet());
  const result = await readCtf({ a, b, c, metadata });
  assert.deepEqual([ticksOf(result), result.info.metadata.lostPackets], [[0, 1, 2], 0]);
});

test('a packet in two snapshots counts once, even if one copy is cut short', async () => {
  const [first, second, third] = packets(3);
  const early = within('1', { metadata, stream: joined([first, second.subarray(0, 96)]) });
  const late = within('2', { metadata, stream: joined([second, third]) });
  assert.deepEqual(ticksOf(await readCtf({ ...early, ...late })), [0, 1, 10, 11, 20, 21]);
  assert.deepEqual(ticksOf(await readCtf({ ...late, ...early })), [0, 1, 10, 11, 20, 21]);
});

test('equal packets of two recordings both count', async () => {
  const [one, other] = [1, 2].map((recording) =>
    within(recording, lttng([[0, 'tick', { n: 1 }]], { recording })),
  );
  assert.deepEqual(ticksOf(await readCtf({ ...one, ...other })), [1, 1]);
});

test('losses lie between the packets that tell of them, across files', async () => {
  const [a, b, , , e] = packets(5, 0, [0, 7, 7, 7, 9]);
  const { slices, info, warnings } = await readCtf({ metadata, s_0: a, s_1: joined([b, e]) });
  assert.deepEqual(
    slices.map(({ cat, name, ts, dur, args }) => [cat, name, ts, ts + dur, args.count]),
    [
      ['loss', 'Discarded events', 1, 11, 7],
      ['loss', 'Discarded events', 11, 41, 2],
      ['loss', 'Lost packets', 11, 40, 2],
    ],
  );
  assert.deepEqual([info.metadata.discardedEvents, info.metadata.lostPackets, warnings], [9, 2, []]);
});

test('what a snapshot says was discarded before it is not counted', async () => {
  const { info } = await readCtf({ metadata, stream: joined(packets(3, 0, [0, 50, 51]).slice(1)) });
  assert.deepEqual([info.metadata.discardedEvents, info.metadata.lostPackets], [1, 0]);
});

test('narrow counters wrap', async () => {
  const stream =
    'stream { packet.context := struct { u8 packet_size; u8 packet_seq_num; u8 events_discarded; }; };';
  const { info, events } = await readCtf(tsdl('u8 n;', [32, 255, 250, 1, 32, 1, 4, 2], stream));
  assert.deepEqual([info.metadata.discardedEvents, info.metadata.lostPackets], [10, 1]);
  assert.deepEqual(
    events.filter(({ cat }) => cat === 'loss').map(({ ph, ts }) => [ph, ts]),
    [
      ['i', 1],
      ['i', 1],
    ],
  );
});

for (const [name, damage, message, kept] of [
  ['a cut in an event', (bytes) => bytes.subarray(0, 112 + 96), /^bad: .*cut short.*at byte 206/, 3],
  ['a cut in the padding', (bytes) => bytes.subarray(0, -1), /cut short/, 4],
  ['a cut in a header', (bytes) => bytes.subarray(0, 130), /cut short.*at byte 112/, 2],
  ['a wrong magic number', (bytes) => bytes.fill(0, 112, 113), /is not a packet/, 2],
  ['a wrong UUID', (bytes) => bytes.fill(9, 116, 117), /UUID/, 2],
  ['an unknown stream class', (bytes) => bytes.fill(9, 132, 133), /no stream with id 9/, 2],
  ['more content than packet', (bytes) => bytes.fill(9, 112 + 50, 112 + 51), /sizes are impossible/, 2],
  [
    'content that ends in an event',
    (bytes) => bytes.fill(0x38, 112 + 48, 112 + 49),
    /past the end of its packet/,
    3,
  ],
  ['an unknown event', (bytes) => bytes.fill(9, 112 + 94, 112 + 95), /no event with id 9/, 3],
]) {
  test(`${name} costs only the tail of its own stream`, async () => {
    const { instants, warnings } = await readCtf({
      metadata,
      bad: damage(joined(packets(2))),
      good: joined(packets(3, 1)),
    });
    assert.deepEqual(
      [0, 1].map((cpu) => instants.filter(({ args }) => args.cpu_id === cpu).length),
      [kept, 6],
    );
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], message);
  });
}

const HUGE = new ByteWriter()
  .u64(2n ** 64n - 1n)
  .u64(0)
  .take();

for (const [name, files, message] of [
  ['events of no bits', tsdl('', [1]), /no bits/],
  ['endless empty elements', tsdl('u64 n; struct { } a[n];', HUGE), /too many elements of no bits/],
  ['nested empty elements', tsdl('u8 n; u8 a[60000][60000][60000][n];', [0]), /too many elements of no bits/],
  ['an endless array', tsdl('u64 n; u8 a[n];', HUGE), /cut short/],
  [
    'an endless text',
    tsdl('u64 n; integer { size = 8; encoding = UTF8; } a[n];', HUGE),
    /larger than 64 MiB/,
  ],
  ['a huge alignment', tsdl('u8 n; struct { } align(2147483648) a;', [1]), /larger than 64 MiB/],
]) {
  test(`${name} cannot hang or exhaust memory`, async () =>
    assert.match((await readCtf(files)).error, message));
}

test('a few empty elements, and a partial last byte, are fine', async () => {
  assert.deepEqual(await argsOf(tsdl('u8 n; struct { } a[n];', [2])), [{ n: 2, a: [{}, {}] }]);
  assert.deepEqual(await argsOf(tsdl('integer { size = 3; } n;', [0o21])), [{ n: 1 }, { n: 2 }]);
});

test('indexes and what file managers leave are not streams', async () => {
  const junk = Buffer.from('junk');
  const extras = {
    'a/.DS_Store': junk,
    'a/index/s.idx': junk,
    '__MACOSX/a/._s': junk,
    '__MACOSX/a/metadata': junk,
  };
  const files = within('a', { metadata, s: packets(1)[0], empty: Buffer.alloc(0) });
  assert.equal((await argsOf({ ...extras, ...files })).length, 2);
});

test('one metadata file serves streams that are kept elsewhere', async () => {
  assert.equal((await argsOf({ 'tsdl/metadata': metadata, 'build/capture': packets(1)[0] })).length, 2);
});

test('bad metadata costs only its own trace', async () => {
  const [stream] = packets(1);
  const result = await readCtf({
    ...within('a', { metadata: Buffer.from('?'), stream }),
    ...within('b', { metadata, stream }),
  });
  assert.deepEqual(ticksOf(result), [0, 1]);
  assert.match(result.warnings.join(), /^a\/metadata: .*line 1, column 1/);
});

test('a part of a trace says what to open instead', async () => {
  const [stream] = packets(1);
  const errorOf = async (files) => (await readCtf(files)).error;
  assert.match(
    await errorOf({ stream }),
    /cannot be read without the file called "metadata".*open the whole folder/,
  );
  assert.match(await errorOf({ 'metadata.txt': metadata }), /open the whole folder/);
  assert.match(await errorOf({ stream, metadata: Buffer.alloc(0) }), /metadata is empty/);
  const other = Object.entries(recordedTrace('ust-fields')).find(([path]) => path.endsWith('metadata'))[1];
  assert.match(await errorOf({ stream, metadata: other }), /UUID.*their own recording/);
  assert.match((await readCtf({ metadata })).warnings.join(), /no stream files.*open the whole folder/);
});

test('an id and a timestamp are found in either order and at any alignment', async () => {
  for (const align of [8, 32, 64, 1024, 2048]) {
    const fields = {
      id: 'integer { size = 8; } id;',
      time: `integer { size = 32; align = ${align}; } timestamp;`,
    };
    for (const order of [
      ['id', 'time'],
      ['time', 'id'],
    ]) {
      const text = Buffer.from(`/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };
        stream { event.header := struct { ${order.map((name) => fields[name]).join(' ')} }; };
        event { name = a; id = 0; }; event { name = b; id = 1; };`);
      const bytes = [];
      const pad = () => {
        while (bytes.length % (align / 8)) bytes.push(0);
      };
      for (const i of [0, 1, 2, 3]) {
        pad();
        for (const name of order) {
          if (name === 'time') pad();
          bytes.push(...(name === 'id' ? [i % 2] : [0, i, 0, 0]));
        }
      }
      const { instants, info } = await readCtf({ metadata: text, stream: Buffer.from(bytes) });
      assert.deepEqual(
        [instants.map(({ name, ts }) => `${name} ${ts}`), info.warnings],
        [['a 0', 'b 0.256', 'a 0.512', 'b 0.768'], []],
      );
    }
  }
});

/** Events without packets, as Zephyr writes them to RAM: a time, an id and a number. */
const dumped = (id, ...tail) => ({
  metadata: Buffer.from(`${TSDL_HEAD} typealias integer { size = 32; } := u32;
    stream { event.header := struct { u32 timestamp; u8 id; }; };
    event { name = tick; id = ${id}; fields := struct { u8 n; }; };`),
  stream: joined([Buffer.from([7, 0, 0, 0, id, 1, 0, 1, 0, 0, id, 2]), ...tail]),
});

for (const id of [0, 16]) {
  test(`zeros behind the last event are no events and no damage, where the first id is ${id}`, async () => {
    for (const size of [1, 5, 6, 5000, 70_000]) {
      const result = await readCtf(dumped(id, Buffer.alloc(size)));
      assert.deepEqual([ticksOf(result), result.warnings], [[1, 2], []], `${size} zeros`);
    }
  });

  test(`what follows such zeros is not left out in silence, where the first id is ${id}`, async () => {
    const result = await readCtf(dumped(id, Buffer.alloc(72_000), Buffer.from([9, 1, 0, 0, id, 3])));
    assert.deepEqual(ticksOf(result), [1, 2]);
    assert.match(result.warnings.join(), /zeros stand where an event should.*byte 12/);
  });
}

test('an event of nothing but zeros counts if others follow it', async () => {
  const result = await readCtf(dumped(0, Buffer.alloc(6), Buffer.from([9, 0, 0, 0, 0, 3])));
  assert.deepEqual([ticksOf(result), result.warnings], [[1, 2, 0, 3], []]);
});
