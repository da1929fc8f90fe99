// Takes the compression off seeds. A mutation behind it would hardly ever reach the parser.

import { spawnSync } from 'node:child_process';
import { deflateSync, inflateSync } from 'node:zlib';
import { ByteWriter } from '../generators/byte-writer.mjs';
import { tool } from '../lib/tools.mjs';

const PROGRAM_BY_MAGIC = new Map([
  ['1f8b08', 'gzip'],
  ['28b52f', 'zstd'],
  ['04224d', 'lz4'],
]);
export const WRAPPERS = [...PROGRAM_BY_MAGIC.values()];

/** Whatever it prints, even if it then fails. @param {string} program @param {string[]} args @param {Buffer} input */
export function filtered(program, args, input) {
  return spawnSync(tool(program), args, { input, maxBuffer: 2 ** 28 }).stdout;
}

/** @param {Buffer} bytes @returns {Buffer} */
export function unwrapped(bytes) {
  const program = PROGRAM_BY_MAGIC.get(bytes.toString('hex', 0, 3));
  return program ? filtered(program, ['-dc'], bytes) : bytes;
}

const TRACY_BLOCK_BYTES = 64 << 10;
/** Starts an LZ4 frame of linked blocks, which have their size before them just as Tracy's do. */
const LZ4_FRAME_HEADER = Buffer.from('04224d184040c0', 'hex');

/** The joined blocks of a Tracy capture. @param {Buffer} capture @returns {Buffer} */
export function tracyBody(capture) {
  const hasStreams = capture[1] === 'r'.charCodeAt(0);
  const isZstd = hasStreams ? capture[4] === 1 : capture[1] === 'Z'.charCodeAt(0);
  const count = (hasStreams && capture[5]) || 1;
  const blocks = [];
  for (let at = hasStreams ? 6 : 4; at + 4 <= capture.length; at += 4 + capture.readUInt32LE(at))
    blocks.push(capture.subarray(isZstd ? at + 4 : at, at + 4 + capture.readUInt32LE(at)));
  const streams = [];
  for (let stream = 0; stream < count; stream++) {
    const own = blocks.filter((_, i) => i % count === stream);
    streams.push(unwrapped(Buffer.concat(isZstd ? own : [LZ4_FRAME_HEADER, ...own, Buffer.alloc(4)])));
  }
  const pieces = [];
  for (let at = 0; pieces.length < blocks.length; at += TRACY_BLOCK_BYTES)
    pieces.push(...streams.map((stream) => stream.subarray(at, at + TRACY_BLOCK_BYTES)));
  return Buffer.concat(pieces);
}

/** The same CVF file, with the JSON of its zlib blocks stored as it is. @param {Buffer} file @returns {Buffer} */
export function withStoredBlocks(file) {
  const out = new ByteWriter();
  let copied = 0;
  for (let at = file.indexOf(0x78, 16); at >= 0; at = file.indexOf(0x78, at + 1)) {
    const end = at + Number(file.readBigUInt64LE(at - 8));
    if (at - 8 < copied || end > file.length) continue;
    try {
      const stored = deflateSync(inflateSync(file.subarray(at, end)), { level: 0 });
      out
        .bytes(file.subarray(copied, at - 8))
        .u64(stored.length)
        .bytes(stored);
      copied = end;
    } catch {
      // It only looked like the start of a block.
    }
  }
  return out.bytes(file.subarray(copied)).take();
}

/** CTF metadata as text, whether or not it came in packets. @param {Buffer} metadata @returns {Buffer} */
export function metadataText(metadata) {
  const [MAGIC, CONTENT_BITS_AT, PACKET_BITS_AT, HEADER_BYTES] = [0x75d11d57, 24, 28, 37];
  const pieces = [];
  for (let rest = metadata; rest.length >= HEADER_BYTES && rest.readUInt32LE(0) === MAGIC; ) {
    const isCtf2 = rest[HEADER_BYTES - 2] === 2;
    pieces.push(rest.subarray(isCtf2 ? 44 : HEADER_BYTES, rest.readUInt32LE(CONTENT_BITS_AT) / 8));
    rest = rest.subarray(Math.max(HEADER_BYTES, rest.readUInt32LE(PACKET_BITS_AT) / 8));
  }
  return pieces.length > 0 ? Buffer.concat(pieces) : metadata;
}
