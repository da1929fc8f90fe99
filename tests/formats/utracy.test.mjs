import assert from 'node:assert/strict';
import { test } from 'node:test';
import { utracyHead, utracyRecord } from '../../scripts/generators/utracy.mjs';
import { functionName } from '../../scripts/generators/workload.mjs';
import { assertAsExpected } from '../support/expected.mjs';
import { extents } from '../support/samples.mjs';
import { assertChunkingNeverShows, fixture, read } from '../support/traces.mjs';

const RECORDED = {
  'long-uptime': /^$/,
  minimal: /^$/,
  'no-events': /^$/,
  'odd-names': /^$/,
  'starts-mid-zone': /^[^,]*zones that never began[^,]*$/,
  'two-threads': /^$/,
  'unknown-records': /^[^,]*unknown type[^,]*$/,
  'zstd-unfinished': /zstd stream cannot be read to its end/,
};

for (const [name, warnings] of Object.entries(RECORDED)) {
  test(`${name} is read as expected`, async () =>
    assert.match((await assertAsExpected(`utracy/${name}`)).join(), warnings));
}

const [BEGIN, END, COLOR, FRAME] = [15, 17, 62, 64];
const [FIRST, SECOND] = [0, 1].map((callee) => `/proc/${functionName(callee)}`);

/** A capture with two source locations. A record is `[type, microseconds, value]`. */
function capture(...records) {
  const out = utracyHead(2);
  for (const [type, micros, value = 0] of records) utracyRecord(out, type, 1, value, micros * 1000);
  return out.take();
}

test('a newer version is named', async () => {
  await assert.rejects(read(fixture('utracy/future-version/trace.utracy')), {
    code: 'unsupported-version',
    message: /version \d+;/,
  });
});

test('a zone has its place in the source, and a colour only after a colour record', async () => {
  const records = [
    [FRAME, 1],
    [BEGIN, 2],
    [COLOR, 0, 0x111111],
    [BEGIN, 2, 1],
    [END, 3],
    [COLOR, 0, 0xaf4444],
    [END, 5],
  ];
  const { events, info } = await assertChunkingNeverShows(capture(...records));
  assert.deepEqual(
    events.toSorted((a, b) => a.name.localeCompare(b.name, 'en')).filter(({ ph }) => ph !== 'M'),
    [
      { ph: 'X', name: SECOND, pid: 0, tid: 1, ts: 2, dur: 1, args: { file: 'code/module_1.dm', line: 11 } },
      {
        ph: 'X',
        name: FIRST,
        pid: 0,
        tid: 1,
        ts: 2,
        dur: 3,
        args: { file: 'code/module_0.dm', line: 10, color: '#af4444' },
      },
      { ph: 'i', name: 'Frame', cat: 'frame', s: 'p', pid: 0, ts: 1 },
    ],
  );
  assert.deepEqual([info.version, info.metadata.program, info.warnings], ['2', 'dreamdaemon.exe', []]);
});

test('garbage in the unused bytes of records means nothing', async () => {
  const clean = capture([FRAME, 1], [BEGIN, 2], [COLOR, 0, 7], [END, 3]);
  const dirty = Buffer.from(clean);
  const unused = [
    [
      [1, 8],
      [12, 16],
    ],
    [[1, 8]],
    [
      [1, 8],
      [16, 24],
    ],
    [
      [1, 8],
      [12, 16],
    ],
  ];
  unused.forEach((ranges, i) => {
    for (const [from, to] of ranges) dirty.subarray(dirty.length - 24 * (4 - i)).fill(0xee, from, to);
  });
  assert.deepEqual((await read(dirty)).events, (await read(clean)).events);
});

test('open zones end at the largest time without a warning, and a backward step gives no duration', async () => {
  const { events, warnings } = await read(capture([BEGIN, 1], [BEGIN, 5, 1], [END, 4], [FRAME, 9]));
  assert.deepEqual(
    [extents(events), warnings],
    [
      [
        [SECOND, 5, 0],
        [FIRST, 1, 8],
      ],
      [],
    ],
  );
});

test('a zone whose location is past the table is kept, with a warning', async () => {
  const { events, warnings } = await read(capture([BEGIN, 1], [BEGIN, 2, 2], [END, 3], [END, 4]));
  assert.deepEqual(extents(events), [
    ['<?>', 2, 1],
    [FIRST, 1, 3],
  ]);
  assert.match(warnings.join(), /source location 2, past the end/);
});

test('a cut says what it goes through', async () => {
  const whole = capture([BEGIN, 1], [END, 2], [BEGIN, 3]);
  await assert.rejects(read(whole.subarray(0, 600)), { code: 'damaged', message: /inside the header/ });
  await assert.rejects(read(whole.subarray(0, 1230)), { code: 'damaged', message: /inside the table/ });
  const { events, info } = await read(whole.subarray(0, -1));
  assert.deepEqual([extents(events), info.warnings[0].offset], [[[FIRST, 1, 1]], whole.length - 24]);
});

test('the counts in the table are not trusted', async () => {
  for (const at of [1200, 1204]) {
    const bytes = capture([BEGIN, 1], [END, 2]);
    bytes.writeUInt32LE(2 ** 32 - 1, at);
    await assert.rejects(read(bytes), { code: 'damaged', message: /inside the table/ });
  }
});

test('a tick that has no positive length is taken as 1 ns', async () => {
  const bytes = capture([BEGIN, 1], [END, 2]);
  bytes.writeDoubleLE(NaN, 16);
  const { events, warnings } = await read(bytes);
  assert.deepEqual(extents(events), [[FIRST, 4, 4]]);
  assert.match(warnings.join(), /1 ns is assumed/);
});

test('skipped records are counted', async () => {
  const records = [
    [END, 1],
    [COLOR, 0],
    [99, 0],
    [END, 2],
    [BEGIN, 3],
    [98, 0],
    [END, 4],
  ];
  const { info } = await assertChunkingNeverShows(capture(...records));
  assert.match(
    info.warnings.join(),
    /never began are skipped \(3\).*unknown type are skipped \(2\); the first has type 99/,
  );
  assert.deepEqual(info.losses, [
    { kind: 'unpaired', name: 'ends with no begin', count: 2 },
    { kind: 'unpaired', name: 'colours with no zone', count: 1 },
    { kind: 'unreadable', name: 'records of unknown type', count: 2 },
  ]);
});
