// Trace Event JSON in the shapes that cost a reader most.
const STACK = 'layers.py(112): forward; '.repeat(36);
const EVENTS_PER_PIECE = 1000;

/** The event at a place, among so many. @type {Record<string, (i: number, count: number) => object>} */
export const SHAPES = {
  'args of 1 KB': (i) => ({
    ph: 'X',
    ts: 1000 * i,
    dur: 1 + ((41 * i) % 800),
    args: { id: i, stack: STACK },
  }),
  'open async spans': (i, count) => {
    const id = i % Math.ceil(count / 2);
    return { ph: id === i ? 'b' : 'e', name: `call ${id % 40}`, cat: 'net', id, ts: i };
  },
  'counter series': (i) => ({ ph: 'C', name: 'queues', ts: i, args: { [`queue ${i}`]: i % 1000 } }),
  'unclosed begins': (i) => ({ ph: 'B', ts: i }),
  'overlapping slices': (i) => ({ ph: 'X', ts: i, dur: 1000 }),
};

/** @param {string} shape @param {number} count @returns {Generator<Uint8Array>} */
export function* shapedJson(shape, count) {
  /** @param {number} i */
  const text = (i) =>
    JSON.stringify({ name: `call ${i % 40}`, pid: 1, tid: 1, ...SHAPES[shape]?.(i, count) });
  for (let first = 0; first < count; first += EVENTS_PER_PIECE) {
    const events = Array.from({ length: Math.min(EVENTS_PER_PIECE, count - first) }, (_, i) =>
      text(first + i),
    );
    yield Buffer.from(`${first ? ',' : '['}${events.join(',\n')}`);
  }
  yield Buffer.from(']');
}
