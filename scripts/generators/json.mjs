// Writes Trace Event JSON, spaced as VizTracer writes it.
import { calls } from './calls.mjs';

const PID = 4000;
const PIECE_LENGTH = 1 << 20;

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* traceEventJson(workload) {
  let text = `{"traceEvents": [{"ph": "M", "pid": ${PID}, "name": "process_name", "args": {"name": "app"}}`;
  for (const { tid, name, ns, durationNs } of calls(workload)) {
    text += `, {"pid": ${PID}, "tid": ${tid}, "ts": ${ns / 1000}, "ph": "X", "dur": ${durationNs / 1000}, "name": "${name}", "cat": "FEE"}`;
    if (text.length < PIECE_LENGTH) continue;
    yield Buffer.from(text);
    text = '';
  }
  yield Buffer.from(`${text}], "displayTimeUnit": "ns"}`);
}
