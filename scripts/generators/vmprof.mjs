// Writes vmprof profiles, in any version, word size and byte order.
import { ByteWriter } from './byte-writer.mjs';
import { seeded } from './random.mjs';
import { functionName } from './workload.mjs';

export const VMPROF_MODE = { memory: 1, lines: 2, native: 4, tagged: 8, realTime: 16 };
const PIECE_BYTES = 1 << 20;

/** @typedef {number | bigint} Integer */

/**
 * @typedef {object} Layout
 * @property {number} [version]
 * @property {number} [mode]
 * @property {number} [wordSize]
 * @property {number} [addressSize]
 * @property {boolean} [isBigEndian]
 * @property {number} [periodUs]
 * @property {string} [interpreter]
 */

export class VmprofWriter extends ByteWriter {
  /** Starts with the header. @param {Layout} [layout] */
  constructor({
    version = 6,
    mode = 0,
    wordSize = 8,
    addressSize = wordSize,
    isBigEndian = false,
    periodUs = 1000,
    interpreter = 'cpython',
  } = {}) {
    super();
    this.version = version;
    this.wordSize = wordSize;
    this.addressSize = addressSize;
    this.isBigEndian = isBigEndian;
    this.hasRss = version === 3 || (mode & VMPROF_MODE.memory) !== 0;
    for (const word of [0, 3, 0, periodUs, addressSize > wordSize ? 1 : 0]) this.integer(word, wordSize);
    this.bytes(version === 0 ? [4] : version < 4 ? [5, 0, version] : [5, 0, version, mode]);
    this.u8(interpreter.length).bytes(interpreter);
  }

  /** @param {Integer} value @param {number} size */
  integer(value, size) {
    if (size === 8 && !this.isBigEndian) return this.u64(value);
    const bytes = new ByteWriter().u64(value).take().subarray(0, size);
    return this.bytes(this.isBigEndian ? bytes.reverse() : bytes);
  }

  /** @param {string} text */
  text(text) {
    return this.integer(Buffer.byteLength(text), this.wordSize).bytes(text);
  }

  /** @param {number} us since 1970 */
  time(us) {
    return this.integer(Math.floor(us / 1e6), 8)
      .integer(us % 1e6, 8)
      .u64(0);
  }

  /** @param {Integer[]} stack as stored, leaf first @param {{ thread?: Integer, rss?: number, stamp?: Integer }} [fields] */
  sample(stack, { thread = 1, rss = 0, stamp = 0 } = {}) {
    this.u8(1).integer(1, this.wordSize).integer(stack.length, this.wordSize);
    for (const address of stack) this.integer(address, this.addressSize);
    if (this.version >= 1) this.integer(thread, this.addressSize);
    if (this.hasRss) this.integer(rss, this.addressSize);
    return this.version >= 7 ? this.integer(stamp, 8) : this;
  }

  /** @param {Integer} id @param {string} stored */
  name(id, stored) {
    return this.u8(stored.startsWith('n:') ? 8 : 2)
      .integer(id, this.addressSize)
      .text(stored);
  }

  trailer(us = 0) {
    this.u8(3);
    return this.version >= 5 ? this.time(us) : this;
  }
}

/**
 * Deep stacks of which a third, on average, stays from one sample to the next. Names come last, as in CPython.
 * @param {{ slices: number, functions?: number, seed?: number }} workload gives about this many slices
 * @returns {Generator<Buffer>}
 */
export function* vmprof({ slices, functions = 2000, seed = 1 }) {
  const random = seeded(seed);
  /** @param {number} callee */
  const idOf = (callee) => 0x7f00_0000_0000 + 0x140 * callee;
  const out = new VmprofWriter();
  /** @type {number[]} */
  const stack = [];
  for (let opened = 0; opened < slices; ) {
    stack.length = Math.min(stack.length, random(30));
    for (const depth = 30 + random(30); stack.length < depth; opened++) stack.push(idOf(random(functions)));
    out.sample([...stack].reverse());
    if (out.length >= PIECE_BYTES) yield out.take();
  }
  for (let callee = 0; callee < functions; callee++)
    out.name(idOf(callee), `py:${functionName(callee)}:${10 + callee}:/srv/app/module_${callee % 90}.py`);
  yield out.trailer().take();
}
