// Real captures, the container, and damage. tracy-events.test.mjs has the rest.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { tracy } from '../../scripts/generators/tracy.mjs';
import { tracyBody } from '../../scripts/generators/tracy-body.mjs';
import { BLOCK_BYTES, tracyContainer } from '../../scripts/generators/tracy-container.mjs';
import { functionName } from '../../scripts/generators/workload.mjs';
import { extents } from '../support/samples.mjs';
import {
  assertChunkingNeverShows,
  expectedIn,
  fixture,
  joined,
  read,
  readInChunks,
  slicesOf,
} from '../support/traces.mjs';

const RECORDED = [
  'v0.8-byond',
  'v0.9',
  'v0.10-zstd',
  'v0.13-crash',
  'v0.13-fibers',
  'v0.13-gpu',
  'v0.13-odd-names',
  'v0.13-on-demand',
  'v0.13-open-zones',
  'v0.13-zstd-level-22',
  'v0.14',
];

const ONE_ZONE = {
  locations: [{ function: 'only' }],
  threads: [{ tid: 1, zones: [{ location: 1, start: 1000, end: 2000 }] }],
};
const packed = (body, streams) => joined(tracyContainer([body], streams));

const nanoseconds = (micros = 0) => Math.round(micros * 1000);

/** One line for each event, sorted, with times counted from the first. */
function lines(events) {
  const first = events.reduce((least, { ts = Infinity }) => Math.min(least, ts), Infinity);
  const line = ({ ph, name, tid = '', ts = first, dur, args = {} }) => {
    const values = ['file', 'line', 'text', 'value', 'message', 'name', ph === 'X' && 'color'].map(
      (key) => args[key],
    );
    return JSON.stringify([ph, name, String(tid), nanoseconds(ts - first), nanoseconds(dur), values]);
  };
  return events.map(line).sort();
}

/** Our events as Tracy's loader lists them: with true thread ids, and without what it has no events for. */
function asTracyListsThem(events) {
  const trueIds = new Map(events.filter((e) => e.ph === 'M' && e.args.id).map((e) => [e.tid, e.args.id]));
  const madeUp = new Set(events.filter(({ cat }) => cat === 'gpu' || cat === 'frame').map(({ tid }) => tid));
  madeUp.delete(undefined);
  const ends = new Map(events.filter(({ ph }) => ph === 'e').map(({ id, ts }) => [id, ts]));
  return events
    .filter(
      ({ ph, cat, tid }) =>
        ph !== 'e' && cat !== 'lock' && cat !== 'memory' && !(ph === 'M' && madeUp.has(tid)),
    )
    .map((event) => (event.ph === 'b' ? { ...event, ph: 'X', dur: ends.get(event.id) - event.ts } : event))
    .map((event) => ({
      ...event,
      tid: madeUp.has(event.tid) ? undefined : (trueIds.get(event.tid) ?? event.tid),
    }));
}

for (const name of RECORDED) {
  test(`${name} gives what Tracy's own loader does`, async () => {
    const { events, info } = await assertChunkingNeverShows(fixture(`tracy/${name}/trace.tracy`));
    const { traceEvents } = expectedIn(`tracy/${name}/expected.json`);
    assert.deepEqual(lines(asTracyListsThem(events)), lines(traceEvents));
    assert.deepEqual(info.warnings, []);
  });
}

test('zstd history is kept as it grows and as it wraps', async () => {
  // tracy-capture 0.13.1 saved these zones: 12 MB in four streams, each with a window of 2 MiB.
  const { events, warnings } = await read(fixture('tracy/long.tracy'));
  const zones = slicesOf(events);
  assert.deepEqual([zones.length, warnings], [450_000, []]);
  let ns = 0;
  const wrong = zones.findIndex(({ name, ts, dur }, i) => {
    const [start, length] = [ns + 10, 1 + ((i % 401) ** 4 % 9_999_991)];
    ns = start + length;
    return (
      name !== `/proc/${functionName((i % 401) % 7)}` ||
      nanoseconds(ts) !== start ||
      nanoseconds(dur) !== length
    );
  });
  assert.equal(wrong, -1);
});

test('a window takes memory only as it fills', async () => {
  // 255 streams that each ask for 128 MiB, which is eight times what WebAssembly can address.
  const body = joined(tracyBody({ extras: [{ text: 'x'.repeat(256 * BLOCK_BYTES) }], ...ONE_ZONE }));
  const pieces = [Buffer.from('tr\xfdP\x01\xff', 'latin1')];
  for (let block = 0; block * BLOCK_BYTES < body.length; block++) {
    const raw = body.subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES);
    const frameHeader = Buffer.from(block < 255 ? '28b52ffd0088' : '', 'hex');
    const head = joined([Buffer.alloc(4), frameHeader, Buffer.alloc(3)]);
    head.writeUInt32LE(head.length - 4 + raw.length);
    head.writeUIntLE(raw.length << 3, head.length - 3, 3);
    pieces.push(head, raw);
  }
  const { events, warnings } = await read(joined(pieces));
  assert.deepEqual([extents(events), warnings], [[['only', 1, 1]], []]);
});

test('the number of LZ4 streams never shows', async () => {
  const zones = Array.from({ length: 20_000 }, (_, i) => ({
    location: 1,
    start: 2000 * i,
    end: 2000 * i + 1000,
  }));
  const body = joined(tracyBody({ ...ONE_ZONE, threads: [{ tid: 1, zones }] }));
  for (const streams of [1, 3, 255]) {
    const { events } = await assertChunkingNeverShows(packed(body, streams));
    assert.deepEqual(
      extents(events),
      zones.map(({ start }) => ['only', start / 1000, 1]),
    );
  }
});

test('a version outside 0.8 to 0.14 is named', async () => {
  for (const version of ['0.7.16', '0.17.0', '1.0.0']) {
    await assert.rejects(read(packed(joined(tracyBody({ version, ...ONE_ZONE })))), {
      code: 'unsupported-version',
      message: new RegExp(`Tracy ${version}; tracedrop reads those of 0.8 to 0.14`),
    });
  }
});

test('a capture of the next two releases is read under a warning, if the newest layout fits it', async () => {
  const zones = Array.from({ length: 5000 }, (_, i) => ({ location: 1, start: 2 * i, end: 2 * i + 1 }));
  for (const version of ['0.15.0', '0.16.3']) {
    const body = joined(tracyBody({ version, ...ONE_ZONE, threads: [{ tid: 1, zones }] }));
    const { events, info } = await assertChunkingNeverShows(packed(body));
    assert.deepEqual([slicesOf(events).length, info.version, info.warnings.length], [5000, version, 1]);
    assert.match(info.warnings[0].message, /newer than tracedrop knows; it fits the layout of 0.14/);
  }
});

test('if it does not fit, it gives the error of its version and no event', async () => {
  const body = joined(tracyBody({ version: '0.15.0', ...ONE_ZONE }));
  const widened = joined([body.subarray(0, -500), Buffer.from([1, 2, 3]), body.subarray(-500)]);
  for (const misfit of [widened, joined([body, Buffer.alloc(8)]), body.subarray(0, -8)]) {
    const { events, error } = await assertChunkingNeverShows(packed(misfit));
    assert.deepEqual(events, []);
    assert.match(
      error,
      /Tracy 0.15.0; tracedrop reads those of 0.8 to 0.14, and this one is laid out otherwise/,
    );
  }
});

test('a wrong container header is an error', async () => {
  const header = (rest) => read(Buffer.from(`tr\xfdP${rest}`, 'latin1'));
  await assert.rejects(header(''), /cut short/);
  await assert.rejects(header('\x02\x01'), /compression method 2/);
  await assert.rejects(header('\x00\x00'), /no streams/);
  await assert.rejects(header('\x00\x01\xff\xff\xff\xff'), /impossible size/);
  await assert.rejects(read(packed(Buffer.from('something else'))), /signature is missing/);
});

test('a body that is cut anywhere is never taken for whole', async () => {
  const body = joined(tracyBody(ONE_ZONE));
  for (let size = 0; size < body.length; size += size < 900 ? 1 : 23) {
    const { error, info } = await readInChunks(packed(body.subarray(0, size)), () => Infinity);
    assert.match(error ?? info.warnings.join(), /cut short inside the .*at byte \d+/, `at ${size}`);
  }
});

test('a cut keeps whole zones, and ends open ones at the last time of their thread', async () => {
  const children = [2000, 4000, 0x123456].map((start) => ({ location: 1, start, end: start + 1000 }));
  const threads = [
    { tid: 1, zones: [{ location: 1, start: 0, end: 900_000 }] },
    { tid: 2, zones: [{ location: 1, start: 1000, end: 2_000_000, children }] },
  ];
  const body = joined(tracyBody({ ...ONE_ZONE, threads }));
  const lastBegin = body.indexOf(Buffer.from(BigInt64Array.of(0x123456n - 5000n).buffer));
  const { events, warnings } = await read(packed(body.subarray(0, lastBegin)));
  assert.deepEqual(
    extents(events).map((zone) => zone.slice(1)),
    [
      [0, 900],
      [2, 1],
      [4, 1],
      [1, 4],
    ],
  );
  assert.match(warnings.join(), /cut short inside the zones/);
});

test('a cut or corrupt block costs only what follows it', async () => {
  const pieces = [...tracy({ slices: 12_000, threads: 1 })];
  const whole = new Set(extents((await read(joined(pieces))).events).map(String));
  const corrupt = Buffer.from(pieces[3]).fill(0xff, 4);
  for (const [last, cause] of [
    [pieces[3].subarray(0, 99), /cut short/],
    [corrupt, /block is corrupt/],
  ]) {
    const { events, info } = await assertChunkingNeverShows(joined([...pieces.slice(0, 3), last]));
    const kept = extents(events).filter((zone) => whole.has(String(zone)));
    assert.ok(kept.length > (2 * BLOCK_BYTES) / 26 - 400 && extents(events).length - kept.length <= 12);
    assert.match(info.warnings.join(), cause);
  }
});

test('a value that points nowhere stops the reading', async () => {
  const [good] = ONE_ZONE.threads[0].zones;
  for (const [wrong, cause] of [
    [{ location: 2 }, /source location is past the end/],
    [{ location: 0xffff }, /source location is past the end/],
    [{ extra: 5 }, /text is past the end/],
    [{ start: 2 ** 47 }, /time is out of range/],
  ]) {
    const threads = [{ tid: 1, zones: [good, { ...good, ...wrong }, good] }];
    const { events, warnings } = await read(packed(joined(tracyBody({ ...ONE_ZONE, threads }))));
    assert.deepEqual(extents(events), [['only', 1, 1]]);
    assert.match(warnings.join(), cause);
  }
});

test('bytes behind the last section get a warning', async () => {
  const body = joined(tracyBody(ONE_ZONE));
  for (const file of [packed(joined([body, Buffer.of(1)])), joined([packed(body), Buffer.of(1)])])
    assert.match((await assertChunkingNeverShows(file)).info.warnings.join(), /bytes follow the end/);
});

test('random damage to a real capture gives the same result in any chunks', async () => {
  const random = seeded(5);
  for (let round = 0; round < 40; round++) {
    const file = Buffer.from(fixture(`tracy/${round % 2 ? 'v0.9' : 'v0.13-gpu'}/trace.tracy`));
    file[random(file.length)] ^= 1 << random(8);
    assert.deepEqual(
      await readInChunks(file, () => 1 + random(3000)),
      await readInChunks(file, () => Infinity),
    );
  }
});
