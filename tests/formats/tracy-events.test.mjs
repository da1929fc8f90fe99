// What each kind of record becomes, in captures that are written for the purpose.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { TRACY_PID, tracyBody } from '../../scripts/generators/tracy-body.mjs';
import { tracyContainer } from '../../scripts/generators/tracy-container.mjs';
import { extents } from '../support/samples.mjs';
import { fixture, joined, read, slicesOf } from '../support/traces.mjs';

const locations = [
  { function: 'std::mutex queue', file: 'queue.cpp', line: 7 },
  { name: 'draw', function: 'f' },
];
const [WAIT, OBTAIN, RELEASE, WAIT_SHARED, OBTAIN_SHARED, RELEASE_SHARED] = [0, 1, 2, 3, 4, 5];
const ns = (micros) => Math.round(micros * 1000);

async function eventsOf(capture) {
  const { events, warnings } = await read(
    joined(tracyContainer(tracyBody({ locations, lastTime: 9000, ...capture }))),
  );
  // The generator's filler is data that gives no events.
  assert.match(warnings.join(), /^$|^the trace has no slices or samples[^;]*source files \(1\)$/);
  return events;
}

/** Async pairs as `[name, tid, start, end]`. */
function spans(events, category) {
  const ends = new Map(events.filter(({ ph }) => ph === 'e').map((event) => [event.id, event]));
  return events
    .filter(({ ph, cat }) => ph === 'b' && cat === category)
    .map(({ name, tid, ts, id }) => {
      assert.deepEqual([ends.get(id).name, ends.get(id).cat], [name, category]);
      return [name, tid, ns(ts), ns(ends.get(id).ts)];
    });
}

const lockSpans = async (operations, lock) =>
  spans(await eventsOf({ locks: [{ name: 'm', location: 1, tids: [11, 12], operations, ...lock }] }), 'lock');
const counter = (events, name) =>
  events.filter((e) => e.name === name).map(({ ts, args }) => [ns(ts), args.bytes]);
const trackName = (events, tid) => events.find((e) => e.name === 'thread_name' && e.tid === tid).args.name;

test('a contended lock gives waits and holds on each thread', async () => {
  const operations = [
    [10, 0, WAIT],
    [11, 0, OBTAIN],
    [20, 1, WAIT],
    [50, 0, RELEASE],
    [52, 1, OBTAIN],
    [60, 1, RELEASE],
  ];
  assert.deepEqual(await lockSpans(operations), [
    ['Wait: m', 11, 10, 11],
    ['Hold: m', 11, 11, 50],
    ['Wait: m', 12, 20, 52],
    ['Hold: m', 12, 52, 60],
  ]);
  const [first] = await eventsOf({ locks: [{ location: 1, tids: [11, 12], operations }] });
  assert.deepEqual(
    [first.name, first.args],
    ['Wait: std::mutex queue', { file: 'queue.cpp', line: 7, lock: 0 }],
  );
});

test('shared holds overlap', async () => {
  assert.deepEqual(
    await lockSpans([
      [1, 0, WAIT_SHARED],
      [2, 0, OBTAIN_SHARED],
      [3, 1, OBTAIN_SHARED],
      [4, 0, RELEASE_SHARED],
      [5, 1, RELEASE_SHARED],
    ]),
    [
      ['Shared wait: m', 11, 1, 2],
      ['Shared hold: m', 11, 2, 4],
      ['Shared hold: m', 12, 3, 5],
    ],
  );
});

test('a recursive lock is held once, and any thread can release a lock', async () => {
  assert.deepEqual(
    await lockSpans([
      [1, 1, OBTAIN],
      [2, 1, OBTAIN],
      [3, 1, RELEASE],
      [4, 0, RELEASE],
    ]),
    [['Hold: m', 12, 1, 4]],
  );
});

test('a release with no hold is dropped, and open spans end with the lock or the capture', async () => {
  const operations = [
    [1, 0, RELEASE],
    [2, 0, OBTAIN],
    [3, 1, WAIT],
  ];
  assert.deepEqual(await lockSpans(operations), [
    ['Hold: m', 11, 2, 9000],
    ['Wait: m', 12, 3, 9000],
  ]);
  assert.deepEqual(await lockSpans(operations, { terminated: 70 }), [
    ['Hold: m', 11, 2, 70],
    ['Wait: m', 12, 3, 70],
  ]);
});

test('in a real capture, the holds of a mutex never overlap and memory is given back', async () => {
  const { events } = await read(fixture('tracy/v0.14/trace.tracy'));
  const holds = spans(events, 'lock').filter(([name]) => name === 'Hold: std::mutex queueLock');
  assert.equal(holds.length, 400);
  assert.ok(holds.every(([, , start, end], i) => start < end && (i === 0 || holds[i - 1][3] <= start)));
  const arena = counter(events, 'Memory in use: arena');
  assert.deepEqual([arena.length, arena.at(-1)[1]], [800, 0]);
});

test('memory in use follows allocations and frees, for each pool', async () => {
  const events = await eventsOf({
    pools: [
      {
        allocations: [
          [10, 100, 50],
          [20, 7, -1],
          [30, 2 ** 40, 10],
          [40, 1, 0],
        ],
      },
      { name: 'arena', allocations: [[5, 8, 1]] },
    ],
  });
  assert.deepEqual(counter(events, 'Memory in use'), [
    [10, 100],
    [20, 107],
    [30, 2 ** 40 + 107],
    [40, 107],
    [40, 108],
    [40, 107],
    [60, 7],
  ]);
  assert.deepEqual(counter(events, 'Memory in use: arena'), [
    [5, 8],
    [6, 0],
  ]);
  assert.ok(events.every(({ ph, cat }) => ph === 'M' || (ph === 'C' && cat === 'memory')));
});

test('frees come in the order of time, however many are pending', async () => {
  const random = seeded(3);
  const count = 20_000;
  // Every time is different: allocations are at multiples of `count`, and each free has its own remainder.
  const allocations = Array.from({ length: count - 1 }, (_, i) => [
    i * count,
    1 + random(999),
    random(2 * count) * count + i + 1,
  ]);
  const changes = allocations.flatMap(([time, size, lifetime]) => [
    [time, size],
    [time + lifetime, -size],
  ]);
  let inUse = 0;
  const expected = changes
    .sort(([a], [b]) => a - b)
    .map(([time, size]) => {
      inUse += size;
      return [time, inUse];
    });
  assert.deepEqual(counter(await eventsOf({ pools: [{ allocations }] }), 'Memory in use'), expected);
});

const gpuZone = (start, end, ...children) => ({ location: 2, start, end, children });

test('GPU zones need both times, and the outer of two equal ones comes first', async () => {
  const twins = { ...gpuZone(1000, 2000, gpuZone(1000, 2000)), location: 1 };
  const zones = [twins, gpuZone(3000, -1, gpuZone(4000, 5000), gpuZone(-1, -1))];
  const events = await eventsOf({
    threads: [{ tid: 5, name: 'render' }],
    gpu: [{ api: 2, lists: [{ tid: 5, zones }] }],
  });
  assert.deepEqual(extents(events), [
    ['std::mutex queue', 1, 1],
    ['draw', 1, 1],
    ['draw', 4, 1],
  ]);
  assert.equal(trackName(events, slicesOf(events)[0].tid), 'Vulkan context 0: render');
});

test('a cut inside a GPU zone keeps the children that are whole', async () => {
  const children = Array.from({ length: 10_000 }, (_, i) => gpuZone(2 * i, 2 * i + 1));
  const gpu = [{ api: 1, lists: [{ tid: 0, zones: [gpuZone(0, 0x123456 + 19_999, ...children)] }] }];
  const body = joined(tracyBody({ locations, gpu }));
  const cut = body.subarray(0, body.indexOf(Buffer.from(BigInt64Array.of(0x123456n).buffer)));
  const { events, warnings } = await read(joined(tracyContainer([cut])));
  assert.deepEqual(
    extents(events),
    children.map(({ start }) => ['draw', start / 1000, 0.001]),
  );
  assert.match(warnings.join(), /cut short inside the GPU zones/);
});

test('frame sets are named by their key', async () => {
  const events = await eventsOf({
    frameSets: [
      { name: (1n << 63n) | 2n, frames: [[1000]] },
      { name: 'none', frames: [] },
      {
        name: 'audio',
        frames: [
          [2000, 3000],
          [4000, -1],
        ],
      },
    ],
  });
  assert.deepEqual(events[0], { ph: 'i', name: 'Vsync 2', cat: 'frame', pid: TRACY_PID, ts: 1, s: 'p' });
  assert.deepEqual(extents(events), [
    ['audio', 2, 1],
    ['audio', 4, 5],
  ]);
});

test("a thread takes the system's name only where it has none of its own", async () => {
  const threads = [
    { tid: 1, name: 'own', systemName: 'system' },
    { tid: 2, name: '2', systemName: 'system' },
    { tid: 3, systemName: 'system' },
    { tid: 4, name: '4', systemName: 'ntdll.dll' },
    { tid: 5 },
  ];
  const events = await eventsOf({ threads });
  assert.deepEqual(
    threads.map(({ tid }) => trackName(events, tid)),
    ['own', 'system', 'system', '4', '???'],
  );
});

test('a zone past the last source location has no name', async () => {
  const events = await eventsOf({ threads: [{ tid: 1, zones: [{ location: 32767, start: 0, end: 1000 }] }] });
  assert.deepEqual(extents(events), [['???', 0, 1]]);
});

test('texts and messages are found in tables of many pages', async () => {
  const numbers = Array.from({ length: 40_000 }, (_, i) => i);
  const zones = numbers.map((i) => ({ location: 2, start: i, end: i, extra: i + 1 }));
  const messages = numbers.map((i) => ({ time: i, text: `message ${i}` }));
  const events = await eventsOf({
    extras: numbers.map((i) => ({ name: `zone ${i}` })),
    threads: [{ tid: 1, zones, messages }],
  });
  assert.deepEqual(
    events.filter(({ ph }) => ph !== 'M').map(({ name }) => name),
    [...numbers.map((i) => `zone ${i}`), ...messages.map(({ text }) => text)],
  );
});

// Each version at which the layout changes, and the one before it.
const VERSIONS = `0.8.0 0.8.2 0.8.3 0.8.4 0.8.5 0.9.1 0.9.2 0.11.0 0.11.1 0.11.2 0.11.3 0.12.2 0.12.3 0.12.4
  0.13.1 0.13.2 0.13.3 0.13.4 0.13.5 0.14.9`.split(/\s+/);

test('every layout is walked to its last byte', async () => {
  for (const [index, version] of VERSIONS.entries()) {
    const since = (first) => index >= VERSIONS.indexOf(first);
    const messages = [{ time: 3000, text: 'hello', color: 0x102030, severity: 4 }];
    const events = await eventsOf({
      version,
      sections: [{ text: 'intro', start: 500, end: -1 }],
      extras: [{ text: 'note', name: 'own', color: 0xabcdef }],
      threads: [{ tid: 1, zones: [{ location: 1, start: 1000, end: 2000, extra: 1 }], messages }],
      gpu: [{ api: 1, lists: [{ tid: 0, zones: [gpuZone(4000, 5000)] }] }],
      plots: [{ name: 'unused', type: 2, points: [[6000, 0.5]] }],
    });
    const section = [
      ['intro', 0.5, since('0.13.5') ? { category: 'levels' } : undefined],
      ['intro', 9, undefined],
    ];
    assert.deepEqual(
      events.filter(({ ph }) => ph !== 'M').map(({ name, ts, args }) => [name, ts, args]),
      [
        ...(since('0.13.4') ? section : []),
        ['own', 1, { file: 'queue.cpp', line: 7, text: 'note', color: '#abcdef' }],
        ['hello', 3, { color: '#102030', ...(since('0.13.2') && { severity: 'error' }) }],
        ['draw', 4, undefined],
        ['CPU usage', 6, { value: 0.5 }],
      ],
      version,
    );
  }
});
