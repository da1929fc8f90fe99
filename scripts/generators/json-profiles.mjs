// Writes a workload as the profiles of V8 and of Firefox. Each call is a node of the call tree, and every fourth is sampled.
import { steps } from './workload.mjs';

const CALLS_PER_SAMPLE = 4;
const ITEMS_PER_PIECE = 10_000;

/** @typedef {import('./workload.mjs').Workload} Workload */

/** The root is node 0. @param {Workload} workload */
function callTree(workload) {
  const nodes = [{ parent: -1, callee: 0, name: '(root)', children: /** @type {number[]} */ ([]) }];
  const open = [0];
  for (const { isBegin, depth, callee, name } of steps({ ...workload, threads: 1 })) {
    if (!isBegin) continue;
    const parent = open[depth] ?? 0;
    open[depth + 1] = nodes.length;
    nodes[parent]?.children.push(nodes.length);
    nodes.push({ parent, callee, name, children: [] });
  }
  const samples = Array.from(
    { length: nodes.length / CALLS_PER_SAMPLE - 1 },
    (_, i) => (i + 1) * CALLS_PER_SAMPLE,
  );
  return { nodes, samples };
}

/** @param {Workload} workload @returns {Generator<Buffer>} */
export function* cpuprofile(workload) {
  const { nodes, samples } = callTree(workload);
  for (let first = 0; first < nodes.length; first += ITEMS_PER_PIECE) {
    const piece = nodes.slice(first, first + ITEMS_PER_PIECE).map(({ name, callee, children }, i) => ({
      id: first + i,
      callFrame: {
        functionName: name,
        scriptId: '86',
        url: first + i > 0 ? 'file:///srv/app/node_modules/engine/lib/index.js' : '',
        lineNumber: 40 * callee,
        columnNumber: 9,
      },
      hitCount: 0,
      children: children.length > 0 ? children : undefined,
    }));
    yield Buffer.from(`${first > 0 ? ',' : '{"nodes":['}${JSON.stringify(piece).slice(1, -1)}`);
  }
  const rest = { startTime: 0, endTime: 1000 * samples.length, samples, timeDeltas: samples.map(() => 1000) };
  yield Buffer.from(`],${JSON.stringify(rest).slice(1)}`);
}

/** @param {string} columns @param {unknown[][]} data */
const table = (columns, data) => ({
  schema: Object.fromEntries(columns.split(' ').map((name, i) => [name, i])),
  data,
});

/** Every thread has the same calls, and two markers for each sample. @param {Workload} workload @returns {Generator<Buffer>} */
export function* geckoProfile({ slices, threads = 4, ...workload }) {
  const { nodes, samples } = callTree({ ...workload, slices: Math.floor(slices / threads) });
  const data = { type: 'DOMEvent', eventType: 'message', latency: 0.0036969999999999998 };
  const thread = {
    name: 'DOM Worker',
    samples: table(
      'stack time',
      samples.map((node, i) => [node, i + 0.125]),
    ),
    markers: table(
      'name startTime endTime phase category data',
      samples.flatMap((_, i) => [
        [0, i + 0.25, 0, 0, 0, data],
        [1, i + 0.5, i + 0.75, 1, 0, data],
      ]),
    ),
    stackTable: table(
      'prefix frame',
      nodes.map(({ parent }, i) => [parent < 0 ? null : parent, i]),
    ),
    frameTable: table(
      'location relevantForJS',
      nodes.map((_, i) => [i, false]),
    ),
    stringTable: nodes.map(({ name, callee }) => `${name} (app.js:${40 * callee}:9)`),
  };
  yield Buffer.from('{"meta":{"version":34,"interval":1,"stackwalk":1,"startTime":0},"threads":[');
  for (let tid = 1; tid <= threads; tid++)
    yield Buffer.from(`${tid > 1 ? ',' : ''}${JSON.stringify({ ...thread, pid: 1, tid })}`);
  yield Buffer.from(']}');
}
