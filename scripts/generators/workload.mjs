// An invented program's calls, which each format's generator writes in its own way.
import { seeded } from './random.mjs';

/**
 * @typedef {object} Workload
 * @property {number} slices
 * @property {number} [threads]
 * @property {number} [functions] how many different ones there are
 * @property {number} [seed]
 * @property {boolean} [uniqueNames] gives every slice a name of its own, where the format can
 */

/**
 * @typedef {object} Step
 * @property {boolean} isBegin
 * @property {number} tid
 * @property {number} ns
 * @property {number} depth
 * @property {number} callee the function's number
 * @property {string} name
 */

const VERBS = ['update', 'load', 'parse', 'draw', 'resolve', 'flush', 'collide', 'emit'];
const NOUNS = ['world', 'mesh', 'path', 'sprite', 'query', 'buffer', 'light', 'packet', 'scene'];
const MAX_DEPTH = 12;
const STEPS_PER_TURN = 2000;
export const FIRST_TID = 101;

/** @param {number} callee @returns {string} */
export function functionName(callee) {
  const round = Math.floor(callee / (VERBS.length * NOUNS.length));
  return `${VERBS[callee % VERBS.length]}_${NOUNS[callee % NOUNS.length]}${round > 0 ? `_${round}` : ''}`;
}

/**
 * Begins and ends, in order within each thread. The threads take turns, as flushed buffers do.
 * @param {Workload} workload
 * @returns {Generator<Step>}
 */
export function* steps({ slices, threads = 4, functions = 72, seed = 1, uniqueNames = false }) {
  const random = seeded(seed);
  const names = Array.from({ length: functions }, (_, callee) => functionName(callee));
  const states = Array.from({ length: threads }, (_, i) => ({
    tid: FIRST_TID + i,
    ns: 1000,
    open: /** @type {Step[]} */ ([]),
  }));
  const turn = Math.min(STEPS_PER_TURN, Math.ceil(slices / threads / 2));
  let begun = 0;
  while (begun < slices || states.some(({ open }) => open.length > 0)) {
    for (const state of states) {
      const { tid, open } = state;
      for (let i = 0; i < turn && (begun < slices || open.length > 0); i++) {
        state.ns += 100 * (1 + (random(50) === 0 ? random(400) : random(8)));
        if (begun < slices && random(MAX_DEPTH) >= open.length) {
          const callee = random(functions);
          const name = uniqueNames ? `${names[callee]} #${begun}` : `${names[callee]}`;
          const begin = { isBegin: true, tid, ns: state.ns, depth: open.length, callee, name };
          begun++;
          open.push(begin);
          yield begin;
        } else {
          const { depth, callee, name } = /** @type {Step} */ (open.pop());
          yield { isBegin: false, tid, ns: state.ns, depth, callee, name };
        }
      }
    }
  }
}
