import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { decode } from 'tracedrop';
import { VMPROF_MODE, VmprofWriter, vmprof } from '../../scripts/generators/vmprof.mjs';
import {
  assertChunkingNeverShows,
  fixture,
  fixturePath,
  joined,
  read,
  slicesOf,
} from '../support/traces.mjs';

const PERIOD_US = 1000;
const [MAIN, WORK, LEAF] = [0x7000_0010, 0x7000_0020, 0x7000_0030];

const add = (table, key, amount) => table.set(key, (table.get(key) ?? 0) + amount);

function named(out) {
  return out.name(MAIN, 'py:main:1:a.py').name(WORK, 'py:work:5:a.py').name(LEAF, 'py:leaf:9:b.py');
}

/** Each slice as "name start+length", in periods and by start. */
function outline(events) {
  return slicesOf(events)
    .sort((a, b) => a.ts - b.ts || b.dur - a.dur)
    .map(({ name, ts, dur }) => `${name} ${ts / PERIOD_US}+${dur / PERIOD_US}`);
}

const outlineOf = async (out) => outline((await read(named(out).trailer().take())).events);

/** The samples of each "thread;root;...;leaf", from the slices' self times. */
function foldedStacks(events, periodUs) {
  const trueIds = new Map(events.filter((e) => e.name === 'thread_name').map((e) => [e.tid, e.args.id]));
  const table = new Map();
  const paths = new Map();
  for (const { tid, name, ts, dur } of slicesOf(events).sort((a, b) => a.ts - b.ts || b.dur - a.dur)) {
    const open = (paths.get(tid) ?? []).filter(({ end }) => end > ts);
    const parent = open.at(-1)?.path ?? trueIds.get(tid) ?? tid;
    if (open.length > 0) add(table, parent, -dur / periodUs);
    add(table, `${parent};${name}`, dur / periodUs);
    paths.set(tid, [...open, { path: `${parent};${name}`, end: ts + dur }]);
  }
  return new Map([...table].filter(([, samples]) => samples !== 0));
}

for (const file of readdirSync(fixturePath('vmprof')).filter((name) => name.endsWith('.prof.gz'))) {
  test(`${file} has the stacks, lines and memory that vmprof's reader finds`, async () => {
    const expected = JSON.parse(gunzipSync(fixture(`vmprof/${file.replace('.prof', '.expected.json')}`)));
    const { events, info } = await assertChunkingNeverShows(gunzipSync(fixture(`vmprof/${file}`)));
    assert.deepEqual([info.format, info.warnings], ['vmprof', []]);
    assert.deepEqual((await read(fixture(`vmprof/${file}`))).events, events);

    const stacks = new Map();
    for (const { tid, frames, samples } of expected.stacks)
      if (frames.length > 0) add(stacks, [tid, ...frames].join(';'), samples);
    assert.deepEqual(foldedStacks(events, expected.periodUs), stacks);

    const lines = new Map();
    for (const { name, args } of slicesOf(events))
      for (const [line, samples] of Object.entries(args?.lines ?? {})) add(lines, `${name}:${line}`, samples);
    assert.deepEqual(
      lines,
      new Map(expected.lineSamples?.map((at) => [`${at.frame}:${at.line}`, at.samples])),
    );

    const points = events.filter((event) => event.ph === 'C');
    assert.deepEqual(
      points.map(({ args }) => args.KiB),
      expected.rssKb ?? [],
    );
  });
}

test('every version, word size and byte order gives the same slices', async () => {
  const sizes = [{ wordSize: 4 }, { wordSize: 8 }];
  const layouts = [
    ...sizes,
    ...sizes.map((size) => ({ ...size, isBigEndian: true })),
    { wordSize: 4, addressSize: 8 },
  ];
  for (const layout of layouts) {
    for (let version = 0; version <= 7; version++) {
      const out = new VmprofWriter({ ...layout, version });
      const wide = (id) => BigInt(id) << BigInt(8 * out.addressSize - 32);
      const entry = (id) =>
        version === 2 ? [1, wide(id)] : version === 0 ? [0x401000, wide(id)] : [wide(id)];
      for (const stack of [[WORK, MAIN], [WORK, MAIN], [], [MAIN]]) out.sample(stack.flatMap(entry));
      out.name(wide(MAIN), 'py:main:1:a.py').name(wide(WORK), 'py:work:5:a.py');
      const { events, info, warnings } = await read(out.trailer().bytes('ignored').take());
      assert.deepEqual(
        [outline(events), info.version, warnings],
        [['main 0+2', 'work 0+2', 'main 3+1'], String(version), []],
        JSON.stringify({ ...layout, version }),
      );
    }
  }
});

test('the metadata says that the axis counts samples, beside the real duration', async () => {
  const out = new VmprofWriter({ mode: VMPROF_MODE.native });
  out.u8(6).time(1_700_000_000_250_000).u8(7).text('os').text('linux').sample([MAIN]).sample([MAIN]);
  assert.deepEqual((await read(named(out).trailer(1_700_000_003_000_000).take())).info.metadata, {
    axis: 'samples',
    periodUs: PERIOD_US,
    samples: 2,
    axisDurationUs: 2 * PERIOD_US,
    realDurationUs: 2_750_000,
    startTimeUs: 1_700_000_000_250_000,
    interpreter: 'cpython',
    mode: 'cpu',
    lines: false,
    memory: false,
    native: true,
    meta: { os: 'linux' },
  });
});

test('threads take turns in CPU time, and run side by side in real time', async () => {
  const withThreads = (mode) => {
    const out = new VmprofWriter({ mode });
    for (const thread of [1, 2, 1, 2, ...Array(20).fill(1), 2])
      out.sample([thread === 1 ? MAIN : WORK], { thread });
    return outlineOf(out);
  };
  assert.deepEqual(await withThreads(0), [
    'main 0+1',
    'work 1+1',
    'main 2+1',
    'work 3+1',
    'main 4+20',
    'work 24+1',
  ]);
  assert.deepEqual(await withThreads(VMPROF_MODE.realTime), ['main 0+22', 'work 0+2', 'work 21+1']);
});

test('a stamped sample lasts from one period to one second, and its lines weigh as much', async () => {
  const out = new VmprofWriter({ version: 7, mode: VMPROF_MODE.lines });
  [50, 52.5, 51, 54.5, 9000].forEach((ms, i) => {
    out.sample([i + 1, MAIN], { stamp: ms * 1e6 });
  });
  const [slice] = slicesOf((await read(named(out).trailer().take())).events);
  assert.deepEqual(slice.args, { file: 'a.py', line: 1, lines: { 1: 1, 2: 2.5, 3: 1, 4: 2, 5: 1000 } });
  assert.equal(slice.dur, 1006.5 * PERIOD_US);
});

test("PyPy's tags: a compiled loop is no call of its own, and machine code is no frame", async () => {
  const out = new VmprofWriter({ interpreter: 'pypy', mode: VMPROF_MODE.lines });
  out.sample([7, 0xabc1, 6, 0x1234, 3, LEAF, 3, WORK, 1, WORK, 5, 0, 1, MAIN, 1, MAIN]);
  assert.deepEqual(await outlineOf(out), ['main 0+1', 'main 0+1', 'work 0+1', 'leaf 0+1', '0xabc1 0+1']);
});

test('names are split at their line number, and the greatest of an id wins', async () => {
  const cases = [
    [['n:Shape::area:12:C:\\app\\a.c'], 'Shape::area', { file: 'C:\\app\\a.c', line: 12 }],
    [['n:<native symbol 0x1>:0:-', 'py:b:2:-', 'py:a:1:a.py'], 'b', { line: 2 }],
    [['py:f:-1:a:3:b'], 'f', { file: 'a:3:b' }],
    [['py:cut:12'], 'cut:12', undefined],
  ];
  for (const [stored, name, args] of cases) {
    const out = new VmprofWriter().sample([1]);
    for (const text of stored) out.name(1, text);
    const [slice] = slicesOf((await read(out.trailer().take())).events);
    assert.deepEqual([slice.name, slice.args], [name, args]);
  }
});

test('a cut at any byte keeps the whole samples, and says when names are lost', async () => {
  const out = new VmprofWriter();
  const ends = [MAIN, WORK, LEAF].map((id) => out.sample([id]).length);
  const bytes = named(out).trailer().take();
  for (let size = ends[0]; size < bytes.length; size++) {
    const { events, warnings } = await read(bytes.subarray(0, size));
    assert.equal(slicesOf(events).length, ends.filter((end) => end <= size).length);
    assert.match(warnings[0], /cut short/);
    assert.equal(
      /show as addresses/.test(warnings[1]),
      slicesOf(events).some(({ name }) => name.startsWith('0x')),
    );
  }
  for (let size = 40; size < ends[0]; size++)
    await assert.rejects(read(bytes.subarray(0, size)), /cut short/);
});

test('damage ends the reading, and the samples before it stay', async () => {
  for (const [damage, message] of [
    [(out) => out.u8(0x42), /unknown marker 66/],
    [(out) => out.u8(1).u64(1).u64(65_537), /the depth 65537/],
    [(out) => out.u8(1).u64(0).u64(1), /the count 0/],
    [(out) => out.u8(2).u64(1).u64(-1), /longer than 1 MiB/],
  ]) {
    const out = named(new VmprofWriter()).sample([MAIN]);
    const offset = out.length;
    const { events, info } = await assertChunkingNeverShows(damage(out).sample([WORK]).trailer().take());
    assert.deepEqual(
      [outline(events), info.warnings.map((warning) => warning.offset)],
      [['main 0+1'], [offset]],
    );
    assert.match(info.warnings[0].message, message);
  }
});

test('later versions, the fork and gperftools are refused; a profile with no sample is not', async () => {
  await assert.rejects(read(new VmprofWriter({ version: 8 }).take()), {
    code: 'unsupported-version',
    message: /version 8/,
  });
  const fork = new VmprofWriter({ version: 7 }).u8(7).text('start_time_offset').text('1.5');
  await assert.rejects(read(fork.take()), { code: 'unsupported-version', message: /fork/ });
  const gperftools = new VmprofWriter();
  gperftools.length = 40;
  await assert.rejects(read(gperftools.u64(5).u64(1).u64(MAIN).take()), { code: 'unknown-format' });
  const { events, warnings } = await read(new VmprofWriter().trailer().take());
  assert.deepEqual([events, warnings], [[], []]);
});

test('two profiles get a process each', async () => {
  const data = named(new VmprofWriter().sample([MAIN]))
    .trailer()
    .take();
  const { events } = await read(['a', 'b'].map((path) => ({ path, data })));
  assert.equal(new Set(slicesOf(events).map(({ pid }) => pid)).size, 2);
});

test('the slices of a long profile come in batches of the usual size', async () => {
  const sizes = [];
  for await (const batch of decode(joined(vmprof({ slices: 100_000 })))) sizes.push(batch.length);
  assert.ok(sizes.reduce((sum, size) => sum + size) >= 100_000);
  assert.ok(Math.max(...sizes) < 10_000);
});
