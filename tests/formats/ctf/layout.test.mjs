// Random types, with values written bit by bit, have to read back from both metadata languages.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../../scripts/generators/random.mjs';
import { argsOf, ctf2, integer, structure, tsdl } from '../../support/ctf.mjs';

class BitWriter {
  bytes = [];
  position = 0;

  align(bits) {
    this.position = Math.ceil(this.position / bits) * bits;
  }

  write(value, size, isBig) {
    for (let i = 0; i < size; i++, this.position++) {
      const bit = Number((value >> BigInt(isBig ? size - 1 - i : i)) & 1n);
      this.bytes[this.position >> 3] |= bit << (isBig ? 7 - (this.position % 8) : this.position % 8);
    }
  }
}

const SAFE = 2n ** 53n;
const asArg = (value) => (value > SAFE || value < -SAFE ? String(value) : Number(value));

// A type is its alignment, its declaration in TSDL, its CTF 2 class, and a function that writes a value.
function number(random, isBig, size, isSigned, pick) {
  const alignment = [1, 1, 8, 8, 16, 32, 64][random(7)];
  const order = isBig ? 'be' : 'le';
  return {
    alignment,
    tsdl: (name) =>
      `integer { size = ${size}; align = ${alignment}; signed = ${isSigned}; byte_order = ${order}; } ${name}`,
    ctf2: integer(size, {
      type: `fixed-length-${isSigned ? 'signed' : 'unsigned'}-integer`,
      'byte-order': isBig ? 'big-endian' : 'little-endian',
      alignment,
    }),
    write(out) {
      const bits = pick?.() ?? (BigInt(random(2 ** 32)) << 32n) | BigInt(random(2 ** 32));
      out.align(alignment);
      out.write(bits, size, isBig);
      return asArg(isSigned ? BigInt.asIntN(size, bits) : BigInt.asUintN(size, bits));
    },
  };
}

function text(random, length) {
  return {
    alignment: 8,
    tsdl: (name) => (length ? `integer { size = 8; encoding = UTF8; } ${name}[${length}]` : `string ${name}`),
    ctf2: length ? { type: 'static-length-string', length } : { type: 'null-terminated-string' },
    write(out) {
      const size = length ? random(length + 1) : [0, 7, 8, 247, 248, 255, random(40)][random(7)];
      const value = size >= 2 && random(4) === 0 ? `${'a'.repeat(size - 2)}é` : 'b'.repeat(size);
      const bytes = Buffer.from(`${value}\0${'junk'.repeat(80)}`).subarray(0, length || size + 1);
      out.align(8);
      for (const byte of bytes) out.write(BigInt(byte), 8, false);
      return value;
    },
  };
}

function record(members) {
  const entries = Object.entries(members);
  const alignment = Math.max(1, ...entries.map(([, type]) => type.alignment));
  const body = entries.map(([name, type]) => `${type.tsdl(name)};`).join(' ');
  const classes = Object.fromEntries(entries.map(([name, type]) => [name, type.ctf2]));
  return {
    alignment,
    body,
    classes,
    tsdl: (name) => `struct { ${body} } ${name}`,
    ctf2: structure(classes),
    write(out) {
      out.align(alignment);
      const values = {};
      for (const [name, type] of entries) values[name] = type.write(out, values);
      return values;
    },
  };
}

function sequence(random, isBig, element) {
  return record({
    n: number(random, isBig, 2 + random(15), false, () => BigInt(random(4))),
    items: {
      alignment: element.alignment,
      tsdl: (name) => element.tsdl(`${name}[n]`),
      ctf2: {
        type: 'dynamic-length-array',
        'length-field-location': { path: ['n'] },
        'element-field-class': element.ctf2,
      },
      write(out, { n }) {
        out.align(element.alignment);
        return Array.from({ length: n }, () => element.write(out));
      },
    },
  });
}

function anyType(random, isBig, depth) {
  const kind = random(depth < 3 ? 10 : 7);
  if (kind < 5)
    return number(random, isBig, kind < 3 ? 8 * (1 + random(8)) : 1 + random(64), random(2) === 1);
  if (kind < 7) return text(random, kind === 5 ? 0 : [1, 8, 16, 20, 248, 300][random(6)]);
  if (kind === 7) return sequence(random, isBig, anyType(random, isBig, depth + 1));
  return anyRecord(random, isBig, depth + 1);
}

function anyRecord(random, isBig, depth, last = {}) {
  const member = (_, i) => [`f${i}${'x'.repeat([0, 0, 28, 29][random(4)])}`, anyType(random, isBig, depth)];
  return record({ ...Object.fromEntries(Array.from({ length: random(7) }, member)), ...last });
}

test('random types read back from TSDL and from CTF 2', async () => {
  for (let seed = 1; seed <= 25; seed++) {
    const random = seeded(seed);
    const type = anyRecord(random, seed % 2 === 0, 0, { last: text(random, 1) });
    const out = new BitWriter();
    const values = [type.write(out), type.write(out), type.write(out)];
    const bytes = Uint8Array.from(out.bytes);
    assert.deepEqual(await argsOf(tsdl(type.body, bytes)), values, `TSDL, seed ${seed}`);
    assert.deepEqual(await argsOf(ctf2(type.classes, bytes)), values, `CTF 2, seed ${seed}`);
  }
});
