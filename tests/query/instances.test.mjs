import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bookmarkAfter, Instances } from '../../build/wasm/internal.js';
import {
  clipped,
  isSelected,
  kindOf,
  micros,
  NAMES,
  randomTrace,
  SEEDS,
  selections,
  storeOf,
  sumOf,
} from './model.mjs';

const extents = (items) =>
  items.map(({ start, dur }) => [start, dur]).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
const framesOf = (store) => ({ frames: store.outline().shelves.find(({ kind }) => kind === 'frames').id });

async function assertSummary(instances, expected) {
  const summary = await instances.summary();
  if (expected.length === 0) return assert.equal(summary, null);
  const durs = expected.map(({ dur }) => dur).sort((a, b) => a - b);
  const { histogram, strip, ...figures } = summary;
  assert.deepEqual(figures, {
    count: durs.length,
    mean: Math.round(sumOf(durs, (dur) => dur) / durs.length),
    min: durs[0],
    max: durs.at(-1),
    percentiles: [50, 90, 95, 99].map((percent) => [
      percent,
      durs[Math.ceil((percent * durs.length) / 100) - 1],
    ]),
  });
  assert.equal(histogram[0][0], durs[0]);
  histogram.forEach(([least, count], i) => {
    const next = histogram[i + 1]?.[0] ?? Infinity;
    assert.equal(count, durs.filter((dur) => dur >= least && dur < next).length);
  });

  const starts = extents(expected).map(([start]) => start);
  const columnOf = ({ start }) => Math.floor((start - starts[0]) * (999 / (starts.at(-1) - starts[0] + 1)));
  const longest = new Map();
  for (const item of expected)
    longest.set(columnOf(item), Math.max(item.dur, longest.get(columnOf(item)) ?? 0));
  assert.deepEqual(
    strip.map((item) => [columnOf(item), item.dur]),
    [...longest].sort(([a], [b]) => a - b),
  );
}

async function assertList(store, instances, expected, name) {
  const listed = [];
  for (let from = { maxDur: Infinity, skip: 0 }; ; ) {
    const page = await instances.longest(from);
    if (page.length === 0) break;
    listed.push(...page);
    from = bookmarkAfter(from, page);
  }
  assert.deepEqual(extents(listed), extents(expected));
  assert.ok(listed.every((item, i) => i === 0 || item.dur <= listed[i - 1].dur));
  for (const { measure, ...item } of listed) {
    assert.equal(measure, item.dur);
    assert.deepEqual({ ...store.describe(item), ...item, name }, store.describe(item));
  }
}

test('the instances of names and frames equal the brute-force ones', async () => {
  for (const seed of SEEDS) {
    const trace = randomTrace(seed, 1500);
    const store = await storeOf(trace.events);
    const frames = trace.marks
      .slice(1)
      .map((end, i) => ({ start: trace.marks[i], dur: end - trace.marks[i] }));
    for (const selection of selections(trace, store)) {
      const name = NAMES[trace.random(NAMES.length)];
      const cases = [
        [{ name }, trace.slices.filter((slice) => slice.name === name), name],
        [framesOf(store), frames, 'main'],
        [{ name: 'no such name' }, []],
      ];
      for (const [subject, all, shownName] of cases) {
        const expected = all.filter((item) => isSelected(item, selection));
        const instances = new Instances(store, subject, selection);
        await assertSummary(instances, expected);
        await assertList(store, instances, expected, shownName);
        instances.close();
      }
    }
  }
});

test('one slow frame among 100,000 is the first listed, and the tallest of the strip', async () => {
  const frames = [];
  for (let i = 0, start = 0; i <= 100_000; start += frames.at(-1).dur, i++)
    frames.push({ start, dur: i === 73_210 ? 100e6 : 16e6 + ((i * 7919) % 900_001) });
  const store = await storeOf(
    frames.map(({ start }) => ({ ph: 'i', cat: 'frame', name: 'tick', ts: micros(start) })),
  );
  const instances = new Instances(store, framesOf(store));
  await assertSummary(instances, frames.slice(0, -1));
  const [slowest] = await instances.longest({ maxDur: Infinity, skip: 0 });
  assert.deepEqual([slowest.index, slowest.dur], [73_210, 100e6]);
  assert.deepEqual(
    (await instances.summary()).strip.filter(({ dur }) => dur > 17e6),
    [slowest],
  );
});

test('busy times, and the frames over a budget, equal the brute-force ones', async () => {
  for (const seed of SEEDS) {
    const trace = randomTrace(seed);
    const store = await storeOf(trace.events);
    for (const { keys, tracks } of selections(trace, store)) {
      const busy = trace.marks.slice(1).map((end, i) => {
        const inFrame = clipped(trace.slices, { range: { start: trace.marks[i], end }, keys });
        return sumOf(inFrame, (call) => (kindOf(call) === 'slice' && call.path.length === 1 ? call.dur : 0));
      });
      const budget = busy[3] + 1;
      const instances = new Instances(store, framesOf(store), { tracks }, { isByBusyTime: true, budget });
      const { overBudget, max } = await instances.summary();
      assert.deepEqual([overBudget, max], [busy.filter((time) => time > budget).length, Math.max(...busy)]);
      const listed = await instances.list(Infinity);
      assert.deepEqual(
        listed.map(({ index }) => busy[index]),
        busy.toSorted((a, b) => b - a),
      );
      assert.ok(listed.every(({ index, measure }) => measure === busy[index]));
    }
  }
});

test('a list gives the chosen arg of each instance', async () => {
  const trace = randomTrace(5);
  const store = await storeOf(trace.events);
  const listed = await new Instances(store, { name: 'draw' }, {}, { argKey: 'args.deep.list' }).list(
    Infinity,
  );
  assert.ok(listed.some(({ arg }) => arg) && listed.some(({ arg }) => !arg));
  for (const item of listed) assert.deepEqual(item.arg, store.describe(item).args.deep?.list);
});
