// Packs the body of a .tracy file into blocks of LZ4, the only one of its codecs that is short to write.
import { ByteWriter } from './byte-writer.mjs';

export const BLOCK_BYTES = 1 << 16;
const MIN_MATCH = 4;
const MAX_DISTANCE = 0xffff;
/** LZ4 wants a block to end with literals. */
const TAIL_BYTES = 12;

/** @param {ByteWriter} out @param {number} length what a token's four bits had no room for follows it */
function writeLength(out, length) {
  for (let rest = length - 15; rest >= 0; rest -= 255) out.u8(Math.min(rest, 255));
}

/** Greedy LZ4, with matches that reach into the block before. @param {Buffer} previous @param {Buffer} block */
function compress(previous, block) {
  const data = Buffer.concat([previous, block]);
  const seen = new Int32Array(1 << 14).fill(-MAX_DISTANCE - 1);
  const limit = data.length - TAIL_BYTES;
  const out = new ByteWriter();
  let literals = previous.length;
  for (let at = Math.max(0, literals - 4096); at < limit; at++) {
    const slot = Math.imul(data.readInt32LE(at), 0x9e3779b1) >>> 18;
    const match = /** @type {number} */ (seen[slot]);
    seen[slot] = at;
    if (at < literals || at - match > MAX_DISTANCE) continue;
    let size = 0;
    while (at + size < limit && data[match + size] === data[at + size]) size++;
    if (size < MIN_MATCH) continue;
    writeLength(out.u8((Math.min(at - literals, 15) << 4) | Math.min(size - MIN_MATCH, 15)), at - literals);
    writeLength(out.bytes(data.subarray(literals, at)).u16(at - match), size - MIN_MATCH);
    literals = at + size;
    at = literals - 1;
  }
  writeLength(out.u8(Math.min(data.length - literals, 15) << 4), data.length - literals);
  return out.bytes(data.subarray(literals)).take();
}

/** @param {Iterable<Buffer>} pieces @returns {Generator<Buffer>} */
function* blocks(pieces) {
  let rest = Buffer.alloc(0);
  for (const piece of pieces) {
    for (rest = Buffer.concat([rest, piece]); rest.length >= BLOCK_BYTES; rest = rest.subarray(BLOCK_BYTES))
      yield rest.subarray(0, BLOCK_BYTES);
  }
  if (rest.length > 0) yield rest;
}

/** The header, and then one piece for each block. @param {Iterable<Buffer>} body @returns {Generator<Buffer>} */
export function* tracyContainer(body, streams = 4) {
  yield Buffer.from([0x74, 0x72, 0xfd, 0x50, 0, streams]);
  /** @type {Buffer[]} */
  const previous = [];
  let stream = 0;
  for (const block of blocks(body)) {
    const packed = compress(previous[stream] ?? Buffer.alloc(0), block);
    previous[stream] = block;
    stream = (stream + 1) % streams;
    yield new ByteWriter().u32(packed.length).bytes(packed).take();
  }
}
