// Loads traces into the timeline store, and makes random ones.
import { openSource, Store } from '../../build/wasm/internal.js';

export const jsonBytes = (events) => Buffer.from(JSON.stringify(events));

export async function loadStore(source, options = {}) {
  const store = await Store.open(await openSource(source), options);
  await store.load();
  return store;
}

/** Every stored item, with its details and its shelf. */
export function storedItems(store) {
  const items = [];
  for (const shelf of store.outline().shelves) {
    for (let depth = 0; depth < shelf.depth; depth++) {
      for (let index = 0; ; index++) {
        const item = store.describe({ shelf: shelf.id, depth, index });
        if (!item) break;
        items.push({ ...item, kind: shelf.kind, track: shelf.track });
      }
    }
  }
  return items;
}

export function shuffled(values, random) {
  const result = [...values];
  for (let i = result.length - 1; i > 0; i--) {
    const j = random(i + 1);
    [result[i], result[j]] = [result[j], result[i]];
  }
  return result;
}

/** Nested slices of very different sizes, as `{ name, start, dur, depth, self }` in nanoseconds. */
export function randomTree(random, count) {
  const slices = [];
  let now = 1000;
  const pause = () => 20 + random(10 ** random(random(30) === 0 ? 11 : 4));
  const grow = (depth) => {
    const slice = { name: `f${random(12)}`, start: now, depth };
    let inChildren = 0;
    slices.push(slice);
    for (
      let children = depth < 4 ? random(random(6) === 0 ? 12 : 2) : 0;
      children > 0 && slices.length < count;
      children--
    ) {
      now += pause();
      inChildren += grow(depth + 1);
    }
    now += pause();
    slice.dur = now - slice.start;
    slice.self = slice.dur - inChildren;
    return slice.dur;
  };
  while (slices.length < count) {
    grow(0);
    now += pause();
  }
  return slices;
}

export const asEvent = ({ name, start, dur }) => ({
  ph: 'X',
  pid: 1,
  tid: 1,
  name,
  ts: start / 1000,
  dur: dur / 1000,
});
