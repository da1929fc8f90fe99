import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ByteWriter } from '../../../scripts/generators/byte-writer.mjs';
import { argsOf, readCtf, TSDL_HEAD, tsdl } from '../../support/ctf.mjs';

test('an enumeration shows every label that applies', async () => {
  const colour = 'enum colour : integer { size = 8; signed = 1; } { LOW = -2 ... 1, "O\\x4ee" = 1, TWO };';
  assert.deepEqual(await argsOf(tsdl('enum colour c;', [255, 1, 2, 3], colour)), [
    { c: -1, c_label: 'LOW' },
    { c: 1, c_label: 'LOW | ONe' },
    { c: 2, c_label: 'TWO' },
    { c: 3 },
  ]);
  assert.deepEqual(await argsOf(tsdl('enum colour c[2]; enum colour d; u8 d_label;', [2, 9, 2, 7], colour)), [
    { c: [2, 9], c_label: ['TWO', null], d: 2, d_label: 7 },
  ]);
});

test('names lose one underscore, unless two would then be the same', async () => {
  assert.deepEqual(await argsOf(tsdl('u8 _a; u8 __b; u8 _c; u8 c; u8 s[a];', [1, 2, 3, 4, 5])), [
    { a: 1, _b: 2, _c: 3, c: 4, s: [5] },
  ]);
});

test('contexts become args beside the payload, without taking its keys', async () => {
  const stream = `stream { packet.context := struct { u8 cpu_id; };
    event.context := struct { u8 _vpid; u8 _pid; u8 _vtid; u8 _ip; string _procname; }; };`;
  const { instants, trackOf } = await readCtf(
    tsdl('u8 ip; u8 vtid;', [3, 10, 11, 12, 13, 65, 0, 14, 15], stream),
  );
  const [{ pid, tid, args }] = instants;
  assert.deepEqual([pid, tid, trackOf(instants[0])], [10, 12, 'A']);
  assert.deepEqual(args, { pid: 11, 'context.ip': 13, ip: 14, vtid: 15, cpu_id: 3 });
});

test("a length is not found in another option of the variant, but can be in the event's header", async () => {
  const stream = 'stream { event.header := struct { u8 id; u8 timestamp; }; };';
  const fields = `u8 n; enum : u8 { a, b } tag; variant <tag> { struct { u8 n; } a; struct { u8 x[n]; } b; } v;
    u8 y[stream.event.header.timestamp];`;
  assert.deepEqual(await argsOf(tsdl(fields, [0, 0, 1, 0, 5, 0, 1, 1, 1, 7, 8], stream)), [
    { n: 1, tag: 0, tag_label: 'a', v: { n: 5 }, y: [] },
    { n: 1, tag: 1, tag_label: 'b', v: { x: [7] }, y: [8] },
  ]);
});

test('times are exact for any frequency and offset', async () => {
  const cycles = [0n, 1n, 2n ** 40n + 12345n];
  for (const [frequency, seconds, offset] of [
    [1_000_000_000n, 0n, 1_798_171_983_715_944_595n],
    [1_000_000_000n, 5n, -1_500_000_001n],
    [32_768n, -3n, 70_000n],
    [2n ** 63n + 11n, 1_700_000_000n, 2n ** 63n + 3n],
  ]) {
    const clock = `clock { name = c; freq = ${frequency}; offset_s = ${seconds}; offset = ${offset}; };
      stream { event.header := struct { u64 timestamp; }; };`;
    const bytes = cycles.reduce((out, value) => out.u64(value), new ByteWriter()).take();
    const { instants, info } = await readCtf(tsdl('', bytes, clock));
    const times = cycles.map(
      (value) => (((seconds + 9n) * frequency + offset + value) * 10n ** 9n) / frequency - 9n * 10n ** 9n,
    );
    assert.equal(info.originNs, String(times[0]));
    assert.deepEqual(
      instants.map(({ ts }) => ts),
      times.map((ns) => Number(ns - times[0]) / 1000),
    );
  }
});

test('metadata may have a byte-order mark, CR LF and a final NUL', async () => {
  const { metadata, stream } = tsdl('u8 a; // why\n', [1]);
  const text = `\ufeff${String(metadata).replaceAll('\n', '\r\n')}\0`;
  assert.deepEqual(await argsOf({ metadata: Buffer.from(text), stream }), [{ a: 1 }]);
});

test('a length can be an entry of env, also for text', async () => {
  const declarations =
    'env { rows = 2; size = 3; }; typealias integer { size = 8; encoding = UTF8; } := char;';
  const fields = 'u8 v[env.rows][env.size]; char t[env.rows]; struct { u8 n; } env; u8 w[env.n];';
  assert.deepEqual(await argsOf(tsdl(fields, [1, 2, 3, 4, 5, 6, 104, 105, 1, 9], declarations)), [
    {
      v: [
        [1, 2, 3],
        [4, 5, 6],
      ],
      t: 'hi',
      env: { n: 1 },
      w: [9],
    },
  ]);
});

const aliases = (count, body) =>
  Array.from({ length: count }, (_, i) => `typedef struct { ${body(`t${i}`)} } t${i + 1};`).join('');

for (const [name, text, message] of [
  ['a missing semicolon', 'event {\n  name = e\n};', /line 5, column 1: expected ';', but found '}'/],
  ['a cut', 'event { name', /line 3, column 13: expected '=', but the file ends/],
  ['an open comment', '  /* why', /line 3, column 3: a comment does not end/],
  ['an open string', 'env { a = "b; };', /line 3, column 11: a string does not end/],
  ['a huge number', 'env { a = 18446744073709551616; };', /column 11: expected an integer of up to 64 bits/],
  ['an unknown type', 'struct s { int x; };', /line 3, column 12: no type is called "int"/],
  ['a type out of scope', 'struct s { typedef u8 t; }; struct r { t x; };', /no type is called "t"/],
  ['a repeated member', 'struct s { u8 a, a; };', /column 18: two members are called "a"/],
  ['an odd alignment', 'typealias integer { size = 8; align = 3; } := t;', /power of two/],
  ['an integer without bits', 'typealias integer { size = 0; } := t;', /1 to 4096 bits/],
  [
    'a later length',
    'event { fields := struct { u8 a[n]; u8 n; }; };',
    /column 33: "n" is not an integer that is read earlier/,
  ],
  [
    'a tag that is no enum',
    'event { fields := struct { u8 t; variant <t> { u8 a; } v; }; };',
    /cannot select/,
  ],
  ['a length that is text', 'env { n = "a"; }; struct s { u8 a[env.n]; };', /length has to be an integer/],
  ['a negative length', 'env { n = -1; }; struct s { u8 a[env.n]; };', /not negative/],
  ['a repeated id', 'event { id = 1; }; event { id = 1; };', /column 26: an earlier class has the same id/],
  ['an unknown stream', 'event { stream_id = 4; };', /stream class is not declared/],
  ['a stopped clock', 'clock { name = c; freq = 0; };', /frequency/],
  ['deep structures', 'struct { '.repeat(50_000), /nested more than 100 deep/],
  ['deep enumerations', 'enum : '.repeat(50_000), /nested more than 100 deep/],
  ['deep arrays', `struct s { u8 a${'[1]'.repeat(80_000)}; };`, /nested more than 100 deep/],
  ['deep aliases', `typedef u8 t0; ${aliases(200, (inner) => `${inner} a;`)}`, /nested more than 100 deep/],
  [
    'aliases that double 60 times',
    `typedef struct { } t0; ${aliases(60, (inner) => `${inner} a, b;`)} event { fields := t60; };`,
    /expand to too many fields/,
  ],
]) {
  test(`metadata with ${name} is an error`, async () => {
    const { error } = await readCtf({ metadata: Buffer.from(TSDL_HEAD + text), stream: Buffer.from([1]) });
    assert.match(error, message);
    assert.match(error, /^metadata: /);
  });
}
