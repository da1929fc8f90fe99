// Writes .tracy files.
import { tracyBody } from './tracy-body.mjs';
import { tracyContainer } from './tracy-container.mjs';
import { FIRST_TID, functionName, steps } from './workload.mjs';

/** @typedef {import('./tracy-body.mjs').Zone} Zone */

/**
 * One thread's zones. A list starts with its length, so the workload runs twice.
 * @param {import('./workload.mjs').Workload} workload
 * @param {{ name: string }[]} extras gets the zones' own names, if they have any
 * @returns {import('./tracy-body.mjs').List<Zone>}
 */
function threadZones(workload, extras) {
  const firstExtra = extras.length + 1;
  let length = 0;
  for (const { isBegin, depth, name } of steps(workload)) {
    if (isBegin && depth === 0) length++;
    if (isBegin && workload.uniqueNames) extras.push({ name: `${name}.${workload.seed}` });
  }
  return {
    length,
    *[Symbol.iterator]() {
      /** @type {Required<Zone>[]} */
      const open = [];
      let nextExtra = firstExtra;
      for (const { isBegin, callee, ns } of steps(workload)) {
        if (isBegin) {
          const extra = workload.uniqueNames ? nextExtra++ : 0;
          open.push({ location: callee + 1, start: ns, end: -1, extra, children: [] });
          continue;
        }
        const zone = /** @type {Zone} */ (open.pop());
        zone.end = ns;
        if (open.length === 0) yield zone;
        else open.at(-1)?.children.push(zone);
      }
    },
  };
}

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function tracy({ slices, threads = 4, functions = 72, seed = 1, uniqueNames = false }) {
  /** @type {{ name: string }[]} */
  const extras = [];
  const share = { slices: Math.ceil(slices / threads), threads: 1, functions, uniqueNames };
  return tracyContainer(
    tracyBody({
      locations: Array.from({ length: functions }, (_, callee) => ({
        function: functionName(callee),
        file: `src/module_${callee % 12}.cpp`,
        line: 10 + callee,
      })),
      threads: Array.from({ length: threads }, (_, i) => ({
        tid: FIRST_TID + i,
        name: `worker ${i}`,
        zones: threadZones({ ...share, seed: seed + i }, extras),
      })),
      extras,
    }),
  );
}
