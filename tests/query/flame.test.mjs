import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BOTTOM_UP, Flame, Table, TOP_DOWN } from '../../build/wasm/internal.js';
import { begin, end, sample, spallOf } from '../support/samples.mjs';
import { allRows, clipped, loaded, randomTrace, SEEDS, selections, storeOf, sumOf } from './model.mjs';

/** From each path under the focus, as JSON, to `[count, total, self]`. */
function figuresByPath({ boxes: [focus, ...boxes] }, prefix = []) {
  const paths = new Map([[focus.id, prefix]]);
  return new Map(
    boxes.map(({ id, parent, name, count, total, self }) => {
      paths.set(id, [...paths.get(parent), name]);
      return [JSON.stringify(paths.get(id)), [count, total, self]];
    }),
  );
}

function expectedFigures(calls, root) {
  const figures = new Map();
  const add = (path, parts) => {
    const key = JSON.stringify(path);
    figures.set(
      key,
      parts.map((part, i) => part + (figures.get(key)?.[i] ?? 0)),
    );
  };
  for (const { path, dur, self } of calls) {
    if (root === TOP_DOWN) add(path, [1, dur, self]);
    else for (let size = 1; size <= path.length; size++) add(path.toReversed().slice(0, size), [1, self, 0]);
  }
  return figures;
}

const only = (figures, keeps) =>
  new Map([...figures].filter(([key, [, total]]) => keeps(JSON.parse(key), total)));

test('both directions equal the brute-force paths: zoomed in, narrowed down and whole', async () => {
  for (const seed of SEEDS) {
    const trace = randomTrace(seed);
    const store = await storeOf(trace.events);
    for (const selection of selections(trace, store)) {
      const calls = clipped(trace.slices, selection);
      const whole = sumOf(calls, ({ self }) => self);
      const flame = new Flame(store, selection);
      for (const root of [BOTTOM_UP, TOP_DOWN]) {
        const expected = expectedFigures(calls, root);
        const wide = await flame.view(root, 0.02);
        assert.equal(wide.boxes[0].total, whole);
        assert.deepEqual(
          figuresByPath(wide),
          only(expected, (_, total) => total >= 0.02 * whole),
        );
        const focus = wide.boxes[1];
        if (focus) {
          assert.deepEqual(
            figuresByPath(await flame.view(focus.id, 0.01), [focus.name]),
            only(
              expected,
              (path, total) => path.length > 1 && path[0] === focus.name && total >= 0.01 * focus.total,
            ),
          );
        }
        assert.deepEqual(figuresByPath(await flame.view(root, 0)), expected, `seed ${seed}`);
      }
      flame.close();
    }
  }
});

test('the first bottom-up row of a large trace is its table, also after a view was dropped halfway', async () => {
  const store = await loaded(sample(400_000));
  const flame = new Flame(store);
  await flame.view(TOP_DOWN, 1);
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await assert.rejects(flame.view(BOTTOM_UP, 1e-4, controller.signal), { name: 'AbortError' });
  const { boxes, minDur } = await flame.view(BOTTOM_UP, 1e-3);
  assert.equal(minDur, 0);
  assert.deepEqual(
    new Map(
      boxes.filter(({ parent }) => parent === BOTTOM_UP).map((box) => [box.name, [box.count, box.total]]),
    ),
    new Map((await allRows(Table.of(store))).map((row) => [row.name, [row.count, row.self]])),
  );
});

test('with too many paths, short slices count as their callers, and the view says from where', async () => {
  const trace = randomTrace(4, 3000);
  const view = await new Flame(await storeOf(trace.events), {}, 300).view(TOP_DOWN, 0);
  assert.ok(view.minDur > 0 && view.boxes.length > 10 && view.boxes.length <= 301);
  const isKept = ({ dur }) => dur >= view.minDur;
  const kept = trace.slices
    .filter(isKept)
    .map((slice) => ({ ...slice, children: slice.children.filter(isKept) }));
  assert.deepEqual(figuresByPath(view), expectedFigures(clipped(kept, {}), TOP_DOWN));
});

test('a deep stack comes 500 rows at a time', async () => {
  const depths = Array.from({ length: 700 }, (_, depth) => depth);
  const records = [
    ...depths.map((depth) => begin(depth, `f${depth}`)),
    ...depths.map((depth) => end(1000 + depth)),
  ];
  const flame = new Flame(await loaded(spallOf(records)));
  const last = (await flame.view(TOP_DOWN, 0)).boxes.at(-1);
  assert.equal(last.name, 'f498');
  assert.equal((await flame.view(last.id, 0)).boxes.at(-1).name, 'f699');
});
