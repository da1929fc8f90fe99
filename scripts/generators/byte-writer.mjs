/** Collects little-endian values. Each method returns the writer. */
export class ByteWriter {
  #buffer = Buffer.alloc(1024);
  length = 0;

  /** @param {number} size @returns {number} where to write that many bytes */
  #advance(size) {
    if (this.length + size > this.#buffer.length)
      this.#buffer = Buffer.concat([this.#buffer], 2 * (this.length + size));
    this.length += size;
    return this.length - size;
  }

  /** @param {number} value @param {number} size up to 6 */
  uint(value, size) {
    const at = this.#advance(size);
    this.#buffer.writeUIntLE(value, at, size);
    return this;
  }

  /** @param {number} value */
  u8(value) {
    return this.uint(value, 1);
  }

  /** @param {number} value */
  u16(value) {
    return this.uint(value, 2);
  }

  /** @param {number} value */
  u32(value) {
    return this.uint(value, 4);
  }

  /** @param {number | bigint} value may be negative */
  u64(value) {
    if (typeof value === 'number' && value >= 0)
      return this.u32(value % 2 ** 32).u32(Math.floor(value / 2 ** 32));
    const at = this.#advance(8);
    this.#buffer.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), at);
    return this;
  }

  /** @param {number} value */
  f64(value) {
    const at = this.#advance(8);
    this.#buffer.writeDoubleLE(value, at);
    return this;
  }

  /** @param {string | ArrayLike<number>} data text is written as UTF-8 */
  bytes(data) {
    const at = this.#advance(typeof data === 'string' ? Buffer.byteLength(data) : data.length);
    if (typeof data === 'string') this.#buffer.write(data, at);
    else this.#buffer.set(data, at);
    return this;
  }

  /** Adds zeros until the writer holds `length` bytes. @param {number} length */
  padTo(length) {
    return this.bytes(new Uint8Array(length - this.length));
  }

  /** @returns {Buffer} what was written; the writer is then empty */
  take() {
    const bytes = Buffer.from(this.#buffer.subarray(0, this.length));
    this.length = 0;
    return bytes;
  }
}
