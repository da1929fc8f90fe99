// Writes .utracy files.
import { ByteWriter } from './byte-writer.mjs';
import { functionName, steps } from './workload.mjs';

export const ZERO_TICKS = 7_000_000_000;
const TICKS_PER_NS = 4;
const PIECE_BYTES = 1 << 20;

/** The header and a table of source locations. @param {number} functions @returns {ByteWriter} */
export function utracyHead(functions) {
  const out = new ByteWriter()
    .bytes('utracydm')
    .u64(2)
    .f64(1 / TICKS_PER_NS)
    .u64(ZERO_TICKS);
  out.padTo(108).bytes('dreamdaemon.exe').padTo(1200).u32(functions);
  for (let callee = 0; callee < functions; callee++) {
    for (const text of ['', `/proc/${functionName(callee)}`, `code/module_${callee % 500}.dm`])
      out.u32(text.length).bytes(text);
    out.u32(10 + callee).u32(0x4444af);
  }
  return out;
}

/**
 * @param {ByteWriter} out @param {number} type @param {number} tid
 * @param {number} value a location or a colour @param {number} ns
 */
export function utracyRecord(out, type, tid, value, ns) {
  return out
    .u64(type)
    .u32(tid)
    .u32(value)
    .u64(ZERO_TICKS + ns * TICKS_PER_NS);
}

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* utracy({ functions = 20_000, threads = 1, ...workload }) {
  const out = utracyHead(functions);
  for (const { isBegin, tid, callee, depth, ns } of steps({ ...workload, functions, threads })) {
    if (isBegin && depth === 0) utracyRecord(out, 64, 0, 0, ns);
    utracyRecord(out, isBegin ? 15 : 17, tid, callee, ns);
    if (out.length >= PIECE_BYTES) yield out.take();
  }
  yield out.take();
}
