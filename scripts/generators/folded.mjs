// Folded stacks: a line for each of a workload's calls.
import { steps } from './workload.mjs';

const PIECE_CHARACTERS = 1 << 20;

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* folded(workload) {
  /** @type {string[]} */
  const path = [];
  let text = '';
  for (const { isBegin, ns, depth, name } of steps({ ...workload, threads: 1 })) {
    if (!isBegin) continue;
    path.splice(depth, Infinity, name);
    text += `main;${path.join(';')} ${1 + (ns % 997)}\n`;
    if (text.length < PIECE_CHARACTERS) continue;
    yield Buffer.from(text);
    text = '';
  }
  yield Buffer.from(text);
}
