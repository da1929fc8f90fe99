import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ByteWriter } from '../../scripts/generators/byte-writer.mjs';
import { PID, spallBuffer, spallHeader, spallV3 } from '../../scripts/generators/spall.mjs';
import { assertAsExpected } from '../support/expected.mjs';
import { begin, end, extents, oneSlice, sample, spallOf } from '../support/samples.mjs';
import { assertChunkingNeverShows, fixture, joined, read } from '../support/traces.mjs';

const RECORDED = {
  'auto-v3-addresses': /^$/,
  'v0-threads': /^$/,
  'v1-clock-steps-back': /^$/,
  'v1-fractional-microseconds': /^$/,
  'v1-hello': /^$/,
  'v1-instant-record': /record type 5 has no known layout.*at byte \d+/,
  'v1-long-and-odd-text': /^$/,
  'v1-pad-skip': /^$/,
  'v3-coarse-clock': /^$/,
  'v3-never-flushed': /^$/,
  'v3-threads-names': /^$/,
  'v3-unbalanced': /^$/,
  'zig-tracer-long-names': /^[^,]*wrapped the length of names[^,]*$/,
  'zig-tracer-threads': /^$/,
};

for (const [name, warnings] of Object.entries(RECORDED)) {
  test(`${name} is read as expected`, async () =>
    assert.match((await assertAsExpected(`spall/${name}`)).join(), warnings));
}

const bytes = () => new ByteWriter();

/** Checks a file's slices and warnings, in any chunking, and gives the rest. */
async function check(pieces, slices, warnings = /^$/) {
  const result = await assertChunkingNeverShows(joined(pieces));
  assert.deepEqual([result.error, extents(result.events)], [undefined, slices]);
  assert.match(result.info.warnings.join('\n'), warnings);
  return result;
}

test('versions 1 and 3 of one workload give the same events', async () => {
  assert.deepEqual(
    (await read(joined(spallV3({ slices: 50_000 })))).events,
    (await read(sample(50_000))).events,
  );
});

test('an unknown version is named', async () => {
  await assert.rejects(read(fixture('spall/unknown-version/trace.spall')), {
    code: 'unsupported-version',
    offset: 8,
  });
  for (const version of [2, 4, 2 ** 32 + 1])
    await assert.rejects(read(spallHeader(version, 1).take()), new RegExp(`version ${version};`));
  for (const version of [0, 4])
    await assert.rejects(read(autoHeader(version)), new RegExp(`auto-tracing file of version ${version};`));
});

test('a unit that is no positive number is taken as 1', async () => {
  for (const unit of [0, -1, NaN, Infinity])
    await check([spallOf([begin(1, 'a'), end(3)], unit)], [['a', 1, 2]], /time unit/);
});

test('a time that is no number ends the file', async () => {
  for (const ticks of [NaN, Infinity])
    await check([oneSlice('a'), begin(ticks, 'b'), end(9)], [['a', 1, 1]], /not a number.*at byte 70/);
});

test('version 0 has Begin, End and the early Complete', async () => {
  const stamp = (type, ticks) => bytes().u8(type).u32(1).u32(1).f64(ticks);
  const records = [stamp(3, 1).u8(2).bytes('a\0'), stamp(2, 2).f64(1.5).u8(1).bytes('b'), stamp(4, 5)];
  const file = [spallHeader(0, 2), ...records].map((writer) => writer.take());
  await check(file, [
    ['b', 4, 3],
    ['a', 2, 8],
  ]);
  await check(
    [...file, Buffer.from([7, 0, 0, 0, 0])],
    [
      ['b', 4, 3],
      ['a', 2, 8],
    ],
    /record type 7/,
  );
});

test('zones pair up by pid and tid, which take any 32 bits', async () => {
  const [one, other] = [
    { pid: 1, tid: 2 ** 32 - 1 },
    { pid: 4222222222, tid: 2 ** 32 - 1 },
  ];
  const file = spallOf([begin(1, 'a', one), begin(2, 'b', other), end(3, one), end(5, other)]);
  const { events } = await check(
    [file],
    [
      ['a', 1, 2],
      ['b', 2, 3],
    ],
  );
  assert.deepEqual(
    events.map(({ pid, tid }) => ({ pid, tid })),
    [one, other],
  );
});

test('stray Ends, backward steps and open zones are no damage', async () => {
  const other = { tid: 2 };
  const file = spallOf([
    end(0),
    begin(5, 'back'),
    end(4),
    begin(6, 'open'),
    begin(7, '', other),
    end(20, other),
  ]);
  await check(
    [file],
    [
      ['back', 5, 0],
      ['', 7, 13],
      ['open', 6, 14],
    ],
  );
});

test('an open zone ends at the last time of its own file', async () => {
  const { events } = await read([
    spallOf([begin(1, 'a'), begin(50, 'b')]),
    spallOf([begin(2, 'c'), begin(3, 'd')]),
  ]);
  assert.deepEqual(extents(events).sort(), [
    ['a', 1, 49],
    ['b', 50, 0],
    ['c', 2, 1],
    ['d', 3, 0],
  ]);
});

test('args stay text, and lose trailing NULs', async () => {
  const { events } = await read(
    spallOf([begin(1, 'a', { args: '{"x":1}\0' }), end(2), begin(3, 'b', { args: '\0' }), end(4)]),
  );
  assert.deepEqual(
    events.map(({ args }) => args),
    [{ args: '{"x":1}' }, undefined],
  );
});

test('a pad is skipped, and a cut inside it is told', async () => {
  const pad = bytes().u8(7).u32(300).bytes(Buffer.alloc(300, 3)).take();
  await check([spallOf([begin(1, 'a'), pad, end(2), pad])], [['a', 1, 1]]);
  await check([oneSlice('a'), pad.subarray(0, -1)], [['a', 1, 1]], /cut short/);
});

test('wrapped name lengths are recovered, with one warning', async () => {
  const names = [256, 257, 511, 512, 5000].map((size) => 'n'.repeat(size));
  const once = /^[^\n]*wrapped the length[^\n]*$/;
  await check(
    [spallOf(names.flatMap((name, i) => [begin(i, name), end(i + 1)]))],
    names.map((name, i) => [name, i, 1]),
    once,
  );
  await check(
    [spallOf([begin(1, names[0]), begin(2, names[1])])],
    [
      [names[1], 2, 0],
      [names[0], 1, 1],
    ],
    once,
  );
  await check(
    [spallOf([begin(1, names[1]), end(2, { tid: 9 })])],
    [['n', 1, 0]],
    /record type 110.*at byte 53/,
  );
});

const begin3 = (ticks, name) => bytes().u8(3).u64(ticks).u8(name.length).u8(0).bytes(name).take();
const end3 = (ticks) => bytes().u8(4).u64(ticks).take();
const name3 = (type, name) => bytes().u8(type).u8(name.length).bytes(name).take();
const buffer3 = (tid, ...records) => spallBuffer(tid, joined(records));
const HEADER_3 = spallHeader(3, 1000).take();

test('version 3: zones span buffers, which may be empty or padded, and the last name wins', async () => {
  const pad = bytes().u8(7).u32(4).u32(0x03030303).take();
  const { events } = await check(
    [
      HEADER_3,
      buffer3(1, name3(9, 'early'), begin3(1, 'a'), pad),
      buffer3(2),
      buffer3(2, name3(8, 'program'), pad, begin3(2, 'b'), end3(3)),
      buffer3(1, end3(4), name3(9, 'late')),
    ],
    [
      ['b', 2, 1],
      ['a', 1, 3],
    ],
  );
  assert.deepEqual(
    events.filter(({ ph }) => ph === 'M'),
    [
      { ph: 'M', name: 'process_name', pid: PID, args: { name: 'program' } },
      { ph: 'M', name: 'thread_name', pid: PID, tid: 1, args: { name: 'late' } },
    ],
  );
});

test('version 3 goes on at the next buffer after a record that it cannot read', async () => {
  const longPad = bytes().u8(7).u32(99).take();
  for (const bad of [
    Buffer.from([5, 3, 3, 3]),
    begin3(3, 'cut').subarray(0, -1),
    longPad,
    Buffer.from([9]),
  ]) {
    const file = [HEADER_3, buffer3(1, begin3(1, 'a'), end3(2), bad), buffer3(1, begin3(4, 'b'), end3(5))];
    await check(
      file,
      [
        ['a', 1, 1],
        ['b', 4, 1],
      ],
      /rest of that buffer is skipped \(at byte 73\)$/,
    );
  }
});

test('version 3 tells of a cut inside a buffer or its header', async () => {
  const whole = [HEADER_3, buffer3(1, begin3(1, 'a'), end3(2))];
  const next = buffer3(1, begin3(3, 'b'), end3(4));
  await check([...whole, next.subarray(0, 7)], [['a', 1, 1]], /inside the header of a buffer/);
  await check(
    [...whole, next.subarray(0, -9)],
    [
      ['a', 1, 1],
      ['b', 3, 0],
    ],
    /inside a buffer/,
  );
});

function autoHeader(version) {
  return bytes().u64(0xabadf00d).u64(version).f64(1000).u64(0x5500).u16(8).bytes('/bin/app').take();
}

for (const version of [2, 3]) {
  test(`the auto format, version ${version}: deltas of each width, running addresses and named zones`, async () => {
    const buffer = (firstTicks, records) =>
      bytes().u32(records.length).u32(7).u64(firstTicks).u32(9).bytes(records.take()).take();
    const first = bytes();
    first.u8(0b00_00_11_01).u8(1).u64(0x7f00_0000_1000n).u16(5);
    first.u8(0b00_01_00_10).u16(300).u8(0xab).u32(6);
    first.u8(0b01_10_0000).u32(70_000);
    first.u8(0b1001_00_1_0).u8(1).u16(300).u8(3).bytes('n'.repeat(300)).bytes('x=1');
    first.u8(0b01_11_0000).u64(2);
    const second = bytes().u8(0b00_00_00_00).u8(0).u8(0x10).u8(0).u8(0x40).u8(1).u8(0x40).u8(1);
    const { events, info } = await check(
      [autoHeader(version), buffer(100, first), buffer(80_000, second)],
      [
        ['0x7f00000010ab', 401, 70_000],
        ['n'.repeat(300), 70_402, 2],
        ['0x10', 80_000, 1],
        ['0x7f0000001000', 101, 79_901],
      ],
    );
    assert.deepEqual([events[1].args, events[1].tid], [{ args: 'x=1' }, 7]);
    assert.deepEqual(info.metadata, { nsPerTick: 1000, executable: '/bin/app', baseAddress: 0x5500 });
  });
}

test('the auto format, version 1: whole times and addresses', async () => {
  const records = bytes()
    .u64((1n << 56n) | 10n)
    .u64(0xbeef)
    .u64(1)
    .u64((2n << 56n) | 15n)
    .take();
  await check([autoHeader(1), bytes().u32(records.length).u32(7).bytes(records).take()], [['0xbeef', 10, 5]]);
});

test('ends with no begin are counted, and warned of only if there is nothing else', async () => {
  const { info, warnings } = await read(spallOf([end(1), end(2), begin(3, 'a'), end(4)]));
  assert.deepEqual(
    [info.losses, warnings],
    [[{ kind: 'unpaired', name: 'ends with no begin', count: 2 }], []],
  );
  assert.match((await read(spallOf([end(1)]))).warnings.join(), /no slices.*ends with no begin \(1\)/);
});
