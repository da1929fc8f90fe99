import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ByteWriter } from '../../../scripts/generators/byte-writer.mjs';
import { argsOf, ctf2, fragments, integer, PREAMBLE, readCtf, structure } from '../../support/ctf.mjs';

const BYTE = integer(8);
const float = (length) =>
  integer(length, { type: 'fixed-length-floating-point-number', 'byte-order': 'big-endian' });
const hex = (text, size) => Buffer.from(text.padEnd(2 * size, '0'), 'hex');
const valuesOf = async (type, bytes) => (await argsOf(ctf2({ v: type }, bytes))).map(({ v }) => v);
const bytesAt = (...path) => ({ type: 'dynamic-length-blob', 'length-field-location': { path } });

test('the bit order can be the reverse of the usual one', async () => {
  assert.deepEqual(await valuesOf(integer(16, { 'bit-order': 'last-to-first' }), [1, 0]), [32768]);
  const signed = {
    type: 'fixed-length-signed-integer',
    'byte-order': 'big-endian',
    'bit-order': 'first-to-last',
  };
  assert.deepEqual(await valuesOf(integer(16, signed), [0x80, 1]), [-32767]);
});

test('floats have 16, 128 and more bits', async () => {
  assert.deepEqual(await valuesOf(float(16), hex('3e00c0000001', 6)), [1.5, -2, 2 ** -24]);
  assert.deepEqual(await valuesOf(float(128), hex('4000921fb54442d18469898cc51701b8', 16)), [Math.PI]);
  assert.deepEqual(await valuesOf(float(160), hex('c0004', 20)), [-3]);
  assert.deepEqual(await valuesOf(float(256), hex('3ffff8', 32)), [1.5]);
});

test('integers beyond 64 bits keep every digit', async () => {
  const ones = Buffer.alloc(16, 255);
  assert.deepEqual(await valuesOf(integer(128), [...ones, ...hex('07', 16)]), [String(2n ** 128n - 1n), 7]);
  const signed = integer(72, { type: 'fixed-length-signed-integer' });
  assert.deepEqual(await valuesOf(signed, hex(`${'ff'.repeat(9)}${'00'.repeat(8)}80`, 18)), [
    -1,
    String(-(2n ** 71n)),
  ]);
  const leb128 = (sign) => ({ type: `variable-length-${sign}-integer` });
  const long = [...Buffer.alloc(10, 0x80), 0x7f];
  assert.deepEqual(await valuesOf(leb128('unsigned'), [...long, 0x85, ...Buffer.alloc(11, 0x80), 0]), [
    String(127n << 70n),
    5,
  ]);
  assert.deepEqual(await valuesOf(leb128('signed'), [...long, 0x7e]), [String(-(2n ** 70n)), -2]);
});

test('a bit map shows the flags of which any bit is set', async () => {
  const type = integer(8, {
    type: 'fixed-length-bit-map',
    flags: {
      A: [[0, 0]],
      B: [
        [1, 2],
        [7, 7],
      ],
    },
  });
  assert.deepEqual(await argsOf(ctf2({ v: type }, [0x85, 8])), [{ v: 0x85, v_label: 'A | B' }, { v: 8 }]);
});

test('wide strings end at a zero unit, and keep a leading U+FEFF', async () => {
  const type = { type: 'null-terminated-string', encoding: 'utf-16le' };
  const text = Buffer.from('\ufeffA\u0100😀\0x\ud800\0', 'utf16le');
  assert.deepEqual(await valuesOf(type, text), ['\ufeffA\u0100😀', 'x\ufffd']);
  const { error } = await readCtf(
    ctf2({ v: { ...type, type: 'static-length-string', length: 3 } }, [65, 0, 66]),
  );
  assert.match(error, /ends inside a code unit/);
});

test('a location reaches into whichever option was selected, and never takes an old value', async () => {
  const options = [structure({ n: BYTE }), structure({ n: integer(16) }), structure({})];
  const choice = {
    type: 'variant',
    'selector-field-location': { path: ['tag'] },
    options: options.map((type, i) => ({ 'field-class': type, 'selector-field-ranges': [[i, i]] })),
  };
  const members = { tag: BYTE, choice, data: bytesAt('choice', 'n') };
  const { instants, warnings } = await readCtf(ctf2(members, [0, 1, 9, 1, 2, 0, 7, 8, 2, 5, 5]));
  assert.deepEqual(
    instants.map(({ args }) => args.data),
    [[9], [7, 8]],
  );
  assert.match(warnings.join(), /an option that the event does not have \(at byte 8/);
  assert.match((await readCtf(ctf2(members, [3]))).error, /matches none of its options/);
});

test('each null in a path goes up one structure, also after an origin', async () => {
  const absolute = {
    ...bytesAt(),
    'length-field-location': { origin: 'event-record-payload', path: ['a', null, 'n'] },
  };
  const members = {
    n: BYTE,
    a: structure({ n: BYTE, b: structure({ up: bytesAt(null, null, 'n'), absolute }) }),
  };
  assert.deepEqual(await argsOf(ctf2(members, [1, 2, 3, 4])), [
    { n: 1, a: { n: 2, b: { up: [3], absolute: [4] } } },
  ]);
});

const timed = (type, clock) => ({
  before: [{ type: 'clock-class', id: 'c', frequency: 1e6, ...clock }],
  stream: {
    'default-clock-class-id': 'c',
    'event-record-header-field-class': structure({ when: { ...type, roles: ['default-clock-timestamp'] } }),
  },
});

test('a variable-length timestamp replaces 7 bits of the clock for each byte', async () => {
  const { instants } = await readCtf(
    ctf2({}, [0, 0xff, 1, 3, 0x84, 0], timed({ type: 'variable-length-unsigned-integer' })),
  );
  assert.deepEqual(
    instants.map(({ ts }) => ts),
    [0, 255, 259, 16388],
  );
});

test('in one recording, clocks with no common origin are merged with a remark', async () => {
  const warningsOf = async (...clocks) => {
    const traces = clocks.map((clock) => ctf2({}, [1], { ...timed(BYTE, clock), uuid: Array(16).fill(7) }));
    const files = traces.flatMap((trace, i) =>
      Object.entries(trace).map(([path, bytes]) => [`${i}/${path}`, bytes]),
    );
    return (await readCtf(Object.fromEntries(files))).warnings.join();
  };
  assert.equal(await warningsOf({ origin: 'unix-epoch', name: 'a' }, { origin: 'unix-epoch' }), '');
  assert.equal(await warningsOf({ name: 'a', uid: 'b', precision: 1 }, { name: 'a', uid: 'b' }), '');
  assert.match(await warningsOf({ origin: 'unix-epoch' }, {}), /no common origin/);
});

test('the byte order cannot change inside a byte', async () => {
  const { error } = await readCtf(
    ctf2({ a: integer(4), b: integer(4, { 'byte-order': 'big-endian' }) }, [1]),
  );
  assert.match(error, /byte order changes inside a byte/);
});

test('metadata comes in either kind of packet', async () => {
  const { metadata, stream } = ctf2({ v: BYTE }, [4]);
  for (const size of [37, 44]) {
    const packets = [metadata.subarray(0, 50), metadata.subarray(50)].map((text) => {
      const out = new ByteWriter()
        .u32(0x75d11d57)
        .padTo(24)
        .u32(8 * (size + text.length))
        .u32(8 * 1024);
      out.bytes([0, 0, 0, 2, 0]);
      if (size === 44) out.padTo(40).u32(352);
      return out.bytes(text).padTo(1024).take();
    });
    assert.deepEqual(await argsOf({ metadata: Buffer.concat(packets), stream }), [{ v: 4 }]);
    const cut = Buffer.concat(packets).subarray(0, 1100);
    assert.match((await readCtf({ metadata: cut, stream })).error, /packet at byte 1024 is cut short/);
  }
});

test('the only class serves whatever its id, and needs no name', async () => {
  const event = {
    type: 'event-record-class',
    id: 7,
    'data-stream-class-id': 3,
    'payload-field-class': structure({ v: BYTE }),
  };
  const metadata = fragments(
    { ...PREAMBLE, extensions: { empty: {} } },
    { type: 'data-stream-class', id: 3 },
    event,
  );
  assert.equal((await readCtf({ metadata, stream: Buffer.from([1]) })).instants[0].name, 'event 7');
});

const payload = (members) => ctf2(members, []).metadata;
const nested = (depth) => (depth === 0 ? BYTE : structure({ a: nested(depth - 1) }));
const rows = { type: 'static-length-array', length: 1, 'element-field-class': structure({ n: BYTE }) };

for (const [name, metadata, message] of [
  ['bad JSON', Buffer.from(`${fragments(PREAMBLE)}\x1e{\n "type" 1}`), /line 3, column 9/],
  ['no preamble', fragments({ type: 'trace-class' }), /has to be the preamble/],
  ['a later version', fragments({ ...PREAMBLE, version: 3 }), /later version/],
  [
    'an extension',
    fragments({ ...PREAMBLE, extensions: { acme: { zip: null } } }),
    /extension "zip" of "acme"/,
  ],
  [
    'an unknown type',
    payload({ v: { type: 'complex' } }),
    /line 3, column 2: "complex" is not a type of field/,
  ],
  [
    "a draft's clock",
    fragments(PREAMBLE, { type: 'clock-class', name: 'c', frequency: 1 }),
    /draft of CTF 2/,
  ],
  ["a draft's members", payload({ v: { type: 'structure', members: [] } }), /draft of CTF 2/],
  [
    "a draft's enumeration",
    payload({ v: { ...BYTE, type: 'fixed-length-unsigned-enumeration' } }),
    /draft of CTF 2/,
  ],
  [
    "a draft's location",
    payload({ n: BYTE, v: { type: 'dynamic-length-blob', 'length-field-location': ['n'] } }),
    /draft of CTF 2/,
  ],
  ['an unknown alias', payload({ v: 'word' }), /no alias is called "word"/],
  ['no byte order', payload({ v: { ...BYTE, 'byte-order': undefined } }), /"byte-order" is missing/],
  ['a length as text', payload({ v: integer('8') }), /"length" has to be an integer/],
  ['a float of 24 bits', payload({ v: float(24) }), /cannot have 24 bits/],
  ['a backward range', payload({ v: integer(8, { mappings: { a: [[2, 1]] } }) }), /ends below its start/],
  [
    'a path that would need a search',
    payload({ n: BYTE, a: structure({ v: bytesAt('n') }) }),
    /"n" is not an integer/,
  ],
  ['a path into a finished array', payload({ rows, v: bytesAt('rows', 'n') }), /"n" is not an integer/],
  ['a path out of its scope', payload({ n: BYTE, v: bytesAt(null, 'n') }), /"n" is not an integer/],
  ['deep structures', payload({ v: nested(150) }), /nested more than 100 deep/],
]) {
  test(`metadata with ${name} is an error`, async () =>
    assert.match((await readCtf({ metadata, stream: Buffer.from([1]) })).error, message));
}
