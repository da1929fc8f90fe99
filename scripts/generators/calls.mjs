// A workload as whole calls, for formats that store a start and a duration.
import { steps } from './workload.mjs';

/** @typedef {{ tid: number, name: string, ns: number, durationNs: number }} Call */

/**
 * In the order of their ends, and named as VizTracer names them.
 * @param {import('./workload.mjs').Workload} workload @returns {Generator<Call>}
 */
export function* calls(workload) {
  /** @type {Map<number, number[]>} */
  const starts = new Map();
  for (const { isBegin, tid, ns, depth, callee, name } of steps(workload)) {
    const open = starts.get(tid) ?? [];
    starts.set(tid, open);
    if (isBegin) {
      open[depth] = ns;
    } else {
      const start = open[depth] ?? 0;
      const place = `/srv/app/module_${callee % 9}.py:${10 + callee}`;
      yield { tid, name: `${name} (${place})`, ns: start, durationNs: ns - start };
    }
  }
}
