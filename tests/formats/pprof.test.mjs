import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { PprofFields } from '../../scripts/generators/pprof.mjs';
import { field } from '../../scripts/generators/protobuf.mjs';
import { extents } from '../support/samples.mjs';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import {
  assertChunkingNeverShows,
  fixture,
  fixturePath,
  joined,
  read,
  readInChunks,
  slicesOf,
} from '../support/traces.mjs';

for (const name of readdirSync(fixturePath('pprof'))) {
  test(`${name} has the stacks that pprof gives`, async () =>
    assert.deepEqual(await assertStacksAsExpected(`pprof/${name}`), []));
}

/** The locations 1, 2 and 3 are in `main`, `parse` and `lex`. */
function profile(fieldsOf, types = [['cpu', 'nanoseconds']]) {
  const out = new PprofFields();
  const head = types.map(([name, unit]) => out.type(name, unit));
  const tables = ['main', 'parse', 'lex'].flatMap((name, i) => [
    out.location(i + 1, [[i + 1, 10 * i + 5]]),
    out.function(i + 1, name, { file: 'app.go', line: 10 * i + 1 }),
  ]);
  return joined([...head, ...tables, ...fieldsOf(out), out.strings()]);
}

test('samples are their merged call tree, on an axis of their value', async () => {
  const { events, info } = await assertChunkingNeverShows(
    profile((out) => [out.sample([2, 1], [3000]), out.sample([3, 1], [1000]), out.sample([2, 1], [2000])]),
  );
  assert.deepEqual(extents(events).sort(), [
    ['lex', 5, 1],
    ['main', 0, 6],
    ['parse', 0, 5],
  ]);
  assert.deepEqual(events.find(({ name }) => name === 'parse').args, { file: 'app.go', line: 11 });
  assert.deepEqual([info.format, info.metadata.axis], ['pprof', 'value']);
});

test('the last type is the default, unless the file names another; times are scaled', async () => {
  const types = [
    ['objects', 'count'],
    ['wall', 'milliseconds'],
  ];
  const samples = (out) => [out.sample([1], [7, 2])];
  assert.deepEqual(await foldedOf(profile(samples, types)), { main: 2e6 });
  assert.deepEqual(await foldedOf(profile(samples, types), { value: 'objects' }), { main: 7 });
  assert.deepEqual(
    await foldedOf(profile((out) => [...samples(out), field(14, out.index('objects'))], types)),
    { main: 7 },
  );
  await assert.rejects(foldedOf(profile(samples, types), { value: 'cpu' }), /it has objects, wall/);
});

test('a count called "sample" is the number of samples', async () => {
  const counted = profile(
    (out) => [out.sample([1], [7, 2])],
    [
      ['sample', 'count'],
      ['wall', 'nanoseconds'],
    ],
  );
  assert.deepEqual(await foldedOf(counted, { value: 'samples' }), { main: 7 });
});

test('a difference keeps its signs', async () => {
  const base = { 'pprof::base': 'true' };
  const difference = profile((out) => [
    out.sample([2, 1], [30]),
    out.sample([2, 1], [-50], base),
    out.sample([3, 1], [5]),
  ]);
  assert.deepEqual(await foldedOf(difference), { 'main;parse': -20, 'main;lex': 5 });
});

test('labels are args of the innermost slice', async () => {
  const { events } = await assertChunkingNeverShows(
    profile((out) => {
      const label = (key, ...rest) => field(3, [field(1, out.index(key)), ...rest]);
      const labels = [
        label('tag', field(2, out.index('a'))),
        label('tag', field(2, out.index('b'))),
        label('size', field(3, -4), field(4, out.index('kilobytes'))),
      ];
      return [
        out.sample([2, 1], [1], { user: 'ann', bytes: 64 }),
        field(2, [field(1, 3), field(2, 1), ...labels]),
      ];
    }),
  );
  assert.deepEqual(
    Object.fromEntries(slicesOf(events).map(({ name, args: { file, line, ...labels } }) => [name, labels])),
    {
      main: {},
      parse: { user: 'ann', bytes: 64 },
      lex: { tag: ['a', 'b'], size: -4, size_unit: 'kilobytes' },
    },
  );
});

test('inlined calls are frames, and a location without a name is its address', async () => {
  const named = profile((out) => [
    out.mapping(9, '/lib/libc.so.6'),
    out.function(4, '', { systemName: '_Z1fv' }),
    out.location(4, [
      [3, 1],
      [2, 1],
    ]),
    out.location(5, [], { address: 0xabc0, mapping: 9 }),
    out.location(2n ** 64n - 1n, [[4, 0]]),
    out.sample([2n ** 64n - 1n, 5, 4, 1], [1]),
  ]);
  assert.deepEqual(await foldedOf(named), { 'main;parse;lex;0xabc0;_Z1fv': 1 });
  const { events } = await read(named);
  assert.deepEqual(events.find(({ name }) => name === '0xabc0').args, { file: '/lib/libc.so.6' });
});

test('the facts of a profile are its metadata', async () => {
  const { info } = await read(
    profile((out) => [
      field(9, 1_700_000_000_000_000_001n),
      field(10, 5000),
      field(11, [field(1, out.index('cpu')), field(2, out.index('nanoseconds'))]),
      field(12, 100),
      field(13, out.index('a note')),
    ]),
  );
  assert.deepEqual(info.metadata, {
    startTimeNs: '1700000000000000001',
    durationNs: 5000,
    period: 100,
    periodType: 'cpu',
    periodUnit: 'nanoseconds',
    comments: ['a note'],
  });
});

test('bad samples are counted, and the others kept', async () => {
  const damaged = profile((out) => [
    out.sample([1], [1]),
    out.sample([2], [1, 2]),
    field(2, Buffer.from([10, 9])),
    out.sample([8, 1], [4]),
  ]);
  const { info } = await assertChunkingNeverShows(damaged);
  assert.match(
    info.warnings.join(),
    /are left out: 2, from here on.*does not have, so some names are missing/,
  );
  assert.deepEqual(info.losses, [{ kind: 'unreadable', name: 'samples', count: 2 }]);
  assert.deepEqual(await foldedOf(damaged), { main: 1, 'main;[unknown]': 4 });
});

test('of two profiles that are joined, the first is read', async () => {
  for (const first of [
    profile((out) => [out.sample([1], [1])]),
    gunzipSync(fixture('pprof/go-cpu/cpu.pb.gz')),
  ]) {
    assert.match(
      (await read(joined([first, first]))).warnings.join(),
      /^[^,]*a second profile follows the first/,
    );
    assert.deepEqual(await foldedOf(joined([first, first])), await foldedOf(first));
  }
});

test('a profile that is cut says so, and keeps its total if it has any names', async () => {
  const whole = gunzipSync(fixture('pprof/go-cpu/cpu.pb.gz'));
  const total = async (bytes) => Object.values(await foldedOf(bytes)).reduce((sum, weight) => sum + weight);
  for (let size = 200; size < whole.length; size += 397) {
    const { error, info } = await readInChunks(whole.subarray(0, size), () => 1000);
    assert.match(error ?? info.warnings.join(), /cut short/, `at ${size}`);
  }
  assert.equal(await total(whole.subarray(0, -300)), await total(whole));
});

test('text that parses as varints is no profile', async () => {
  for (const text of ['8'.repeat(100), 'HiHoHiHoHiHoHiHoHiHo', '*'.repeat(3000)])
    await assert.rejects(read(Buffer.from(text)), { code: 'unknown-format' });
});
