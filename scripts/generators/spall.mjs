// Writes Spall files of versions 1 and 3.
import { ByteWriter } from './byte-writer.mjs';
import { steps } from './workload.mjs';

export const PID = 100;
const PIECE_BYTES = 1 << 20;

/** @param {number} version @param {number} unit @returns {ByteWriter} */
export function spallHeader(version, unit) {
  return new ByteWriter().u64(0x0badf00d).u64(version).f64(unit).u64(0);
}

/** @param {ByteWriter} out @param {import('./workload.mjs').Step} begin */
function writeTexts(out, { name, callee }) {
  const args = callee % 4 === 0 ? `item=${callee}` : '';
  out.u8(name.length).u8(args.length).bytes(name).bytes(args);
}

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* spallV1(workload) {
  const out = spallHeader(1, 0.1);
  for (const step of steps(workload)) {
    if (step.isBegin) out.u8(3).u8(0);
    else out.u8(4);
    out
      .u32(PID)
      .u32(step.tid)
      .f64(step.ns / 100);
    if (step.isBegin) writeTexts(out, step);
    if (out.length >= PIECE_BYTES) yield out.take();
  }
  yield out.take();
}

/** @param {number} tid @param {Uint8Array} records @returns {Buffer} */
export function spallBuffer(tid, records) {
  return new ByteWriter().u32(records.length).u32(tid).u32(PID).u64(0).bytes(records).take();
}

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* spallV3(workload) {
  yield spallHeader(3, 100).take();
  const records = new ByteWriter();
  let tid = 0;
  for (const step of steps(workload)) {
    if (records.length > 0 && (step.tid !== tid || records.length >= PIECE_BYTES))
      yield spallBuffer(tid, records.take());
    tid = step.tid;
    records.u8(step.isBegin ? 3 : 4).u64(step.ns / 100);
    if (step.isBegin) writeTexts(records, step);
  }
  yield spallBuffer(tid, records.take());
}
