// The fields of Protocol Buffers messages.

/** @param {number | bigint} value may be negative @returns {number[]} */
export function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return [...bytes, Number(rest)];
}

/**
 * A number becomes a varint. A text, bytes, or the fields of an inner message get a length.
 * @param {number} number @param {number | bigint | string | Uint8Array | Uint8Array[]} value @returns {Buffer}
 */
export function field(number, value) {
  if (typeof value === 'number' || typeof value === 'bigint')
    return Buffer.from([...varint(8 * number), ...varint(value)]);
  const bytes = Array.isArray(value) ? Buffer.concat(value) : Buffer.from(value);
  return Buffer.concat([Buffer.from([...varint(8 * number + 2), ...varint(bytes.length)]), bytes]);
}

/** @param {number} number @param {(number | bigint)[]} values @returns {Buffer} */
export const packed = (number, values) => field(number, Buffer.from(values.flatMap(varint)));
