// Writes .utracy files.
import { ByteWriter } from './byte-writer.mjs';
import { FIRST_TID, functionName, steps } from './workload.mjs';

const ZERO_TICKS = 7_000_000_000;
const TICKS_PER_NS = 4;
const RECORD_BYTES = 24;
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
    if (isBegin && depth === 0 && tid === FIRST_TID) utracyRecord(out, 64, 0, 0, ns);
    utracyRecord(out, isBegin ? 15 : 17, tid, callee, ns);
    if (out.length >= PIECE_BYTES) yield out.take();
  }
  yield out.take();
}

/**
 * The same calls again and again, later each time. It writes as fast as memory, so a billion zones are
 * practical. Each piece is valid until the next.
 * @param {number} slices a multiple of 100,000 @returns {Generator<Buffer>}
 */
export function* repeatedUtracy(slices) {
  const workload = { slices: 100_000, functions: 2000, threads: 4 };
  const head = utracyHead(workload.functions).take();
  const records = Buffer.concat([...utracy(workload)]).subarray(head.length);
  const view = new DataView(records.buffer, records.byteOffset, records.length);
  /** @param {number} at */
  const ticksAt = (at) => view.getUint32(at + 16, true) + view.getUint32(at + 20, true) * 2 ** 32;
  let period = 0;
  for (let at = 0; at < records.length; at += RECORD_BYTES)
    period = Math.max(period, ticksAt(at) - ZERO_TICKS);
  yield head;
  for (let left = slices; left > 0; left -= workload.slices) {
    yield records;
    for (let at = 0; at < records.length; at += RECORD_BYTES) {
      const ticks = ticksAt(at) + period;
      view.setUint32(at + 16, ticks >>> 0, true);
      view.setUint32(at + 20, Math.floor(ticks / 2 ** 32), true);
    }
  }
}
