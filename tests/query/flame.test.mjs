import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BOTTOM_UP, Flame, Instances, Table, TOP_DOWN } from '../../build/wasm/internal.js';
import { begin, end, sample, spallOf } from '../support/samples.mjs';
import {
  allRows,
  clipped,
  kindOf,
  loaded,
  NAMES,
  randomTrace,
  SEEDS,
  selections,
  storeOf,
  sumOf,
} from './model.mjs';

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
      const kind = seed % 4 === 0 ? 'async' : 'slice';
      const calls = clipped(trace.slices, selection).filter((call) => kindOf(call) === kind);
      const whole = sumOf(calls, ({ self }) => self);
      const flame = Flame.of(store, { ...selection, kind });
      for (const root of [BOTTOM_UP, TOP_DOWN]) {
        const expected = expectedFigures(calls, root);
        const wide = await flame.view({ focus: root, minShare: 0.02 });
        assert.equal(wide.boxes[0].total, whole);
        assert.deepEqual(
          figuresByPath(wide),
          only(expected, (_, total) => total >= 0.02 * whole),
        );
        const focus = wide.boxes[1];
        if (focus) {
          assert.deepEqual(
            figuresByPath(await flame.view({ focus: focus.id, minShare: 0.01 }), [focus.name]),
            only(
              expected,
              (path, total) => path.length > 1 && path[0] === focus.name && total >= 0.01 * focus.total,
            ),
          );
        }
        assert.deepEqual(
          figuresByPath(await flame.view({ focus: root, minShare: 0 })),
          expected,
          `seed ${seed}`,
        );
      }
      flame.close();
    }
  }
});

test('the first bottom-up row of a large trace is its table, also after a view was dropped halfway', async () => {
  const store = await loaded(sample(400_000));
  const flame = Flame.of(store);
  await flame.view({ focus: TOP_DOWN, minShare: 1 });
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await assert.rejects(flame.view({ focus: BOTTOM_UP, minShare: 1e-4 }, controller.signal), {
    name: 'AbortError',
  });
  const { boxes, minDur } = await flame.view({ focus: BOTTOM_UP, minShare: 1e-3 });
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
  const view = await Flame.of(await storeOf(trace.events), { kind: 'slice' }, 'whole', 300).view({
    focus: TOP_DOWN,
    minShare: 0,
  });
  assert.ok(view.minDur > 0 && view.boxes.length > 10 && view.boxes.length <= 301);
  const isKept = (slice) => slice.dur >= view.minDur && kindOf(slice) === 'slice';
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
  const flame = Flame.of(await loaded(spallOf(records)));
  const last = (await flame.view({ focus: TOP_DOWN, minShare: 0 })).boxes.at(-1);
  assert.equal(last.name, 'f498');
  assert.equal((await flame.view({ focus: last.id, minShare: 0 })).boxes.at(-1).name, 'f699');
});

const ALL = { focus: TOP_DOWN, minShare: 0 };
const onThreads = ({ slices }) => clipped(slices, {}).filter((call) => kindOf(call) === 'slice');
const totalsOnly = (figures) => new Map([...figures].map(([path, [, total]]) => [path, total]));

test('callers, callees and the paths through a function equal the brute-force ones', async () => {
  for (const seed of SEEDS) {
    const trace = randomTrace(seed);
    const store = await storeOf(trace.events);
    const name = NAMES[seed % NAMES.length];
    const scope = { subject: { name, kind: 'slice' } };
    const inside = onThreads(trace).filter(({ path }) => path.includes(name));
    const fromIt = inside.map((call) => ({ ...call, path: call.path.slice(call.path.indexOf(name)) }));
    assert.deepEqual(
      figuresByPath(await Flame.of(store, scope, 'callees').view(ALL)),
      expectedFigures(fromIt, TOP_DOWN),
    );

    const outermost = inside.filter(({ path }) => path.indexOf(name) === path.length - 1);
    const callers = await Flame.of(store, scope, 'callers').view({ focus: BOTTOM_UP, minShare: 0 });
    const whole = outermost.map((call) => ({ ...call, self: call.dur }));
    assert.deepEqual(figuresByPath(callers), expectedFigures(whole, BOTTOM_UP));

    const around = outermost.flatMap((call) =>
      call.path.slice(1).map((_, i) => ({ ...call, path: call.path.slice(0, i + 1) })),
    );
    assert.deepEqual(
      totalsOnly(figuresByPath(await Flame.of(store, scope).view(ALL))),
      totalsOnly(expectedFigures([...inside, ...around], TOP_DOWN)),
    );
  }
});

test('hits count once however they nest, and what gets no box is summed up under its parent', async () => {
  for (const seed of SEEDS) {
    const trace = randomTrace(seed);
    const flame = Flame.of(await storeOf(trace.events), { kind: 'slice' });
    const isHit = (name) => /parse/i.test(name);
    for (const focus of [TOP_DOWN, BOTTOM_UP]) {
      const { boxes, hitTotal } = await flame.view({ focus, minShare: 0.03, sought: { text: 'parse' } });
      assert.equal(
        hitTotal,
        sumOf(onThreads(trace), ({ path, self }) => (path.some(isHit) ? self : 0)),
      );
      assert.ok(boxes.every((box) => !!box.isHit === isHit(box.name)));
      assert.ok(boxes.some(({ rest }) => rest));
      for (const box of focus === TOP_DOWN ? boxes : boxes.slice(0, 1)) {
        const children = boxes.filter((child) => child.parent === box.id && child !== box);
        assert.equal(box.self + sumOf(children, ({ total }) => total) + (box.rest?.total ?? 0), box.total);
      }
    }
  }
});

test('a differential flame graph has every path of either side, with the figures of both', async () => {
  for (const seed of SEEDS) {
    const traces = [randomTrace(seed, 60), randomTrace(seed + 99, 60)];
    const packed = traces.map(async ({ events }) =>
      Flame.of(await storeOf(events), { kind: 'slice' }).pack(),
    );
    const flame = await Flame.compare(...(await Promise.all(packed)));
    for (const focus of [TOP_DOWN, BOTTOM_UP]) {
      const { boxes } = await flame.view({ focus, minShare: 0 });
      const sides = [boxes.map((box) => ({ ...box, ...box.baseline })), boxes];
      for (const [i, side] of sides.entries()) {
        const there = [...figuresByPath({ boxes: side })].filter(([, [count]]) => count > 0);
        assert.deepEqual(new Map(there), expectedFigures(onThreads(traces[i]), focus));
      }
      assert.ok(boxes.every(({ width, total, baseline }) => width === total + baseline.total));
    }
  }
});

test('one call as a scope has itself and what it called, and nothing around it', async () => {
  const trace = randomTrace(1);
  const store = await storeOf(trace.events);
  const call = trace.slices.find(({ path, children }) => path.length === 3 && children.length > 1);
  const item = (await new Instances(store, { name: call.name }).list(Infinity)).find(
    ({ start, dur, depth }) => start === call.start && dur === call.dur && depth === 2,
  );
  const within = (slice) => [slice, ...slice.children.flatMap(within)];
  const expected = clipped(within(call), {}).map((slice) => ({ ...slice, path: slice.path.slice(2) }));
  const scope = { range: { start: call.start, end: call.end }, root: item };
  assert.deepEqual(
    figuresByPath(await Flame.of(store, scope).view(ALL)),
    expectedFigures(expected, TOP_DOWN),
  );
});
