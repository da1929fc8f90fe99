import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openSource, recountTotals, Table } from '../../build/wasm/internal.js';
import { spallV3 } from '../../scripts/generators/spall.mjs';
import { convertedBytes, joined } from '../support/traces.mjs';
import { jsonBytes, loadStore, storedItems } from './support.mjs';

const SLICES = 60_000;
const memoryBudget = 250_000;
const spall = joined(spallV3({ slices: SLICES }));
const all = storedItems(await loadStore(spall));
const identity = ({ name, start, dur, depth, args }) => `${name} ${start} ${dur} ${depth} ${args.args}`;
const byStart = (a, b) => a.start - b.start;

for (const [format, source] of Object.entries({ nested: spall, unordered: await convertedBytes(spall) })) {
  test(`${format}: past the budget only short slices go, and the counts and the extent stay`, async () => {
    const store = await loadStore(source, { memoryBudget });
    const { slices, dropped, minDur, start, end } = store.outline();
    const kept = storedItems(store);
    assert.equal(slices, SLICES);
    assert.equal(kept.length + dropped, SLICES);
    assert.ok(
      kept.length * 16 < memoryBudget && kept.length * 16 > memoryBudget / 8,
      `${kept.length} are kept`,
    );
    assert.deepEqual(
      [start, end],
      [all.toSorted(byStart)[0].start, all.reduce((last, item) => Math.max(last, item.start + item.dur), 0)],
    );

    const original = new Set(all.map(identity));
    const remaining = new Set(kept.map(identity));
    assert.deepEqual(
      kept.filter((item) => !original.has(identity(item))),
      [],
    );
    assert.deepEqual(
      all.filter((item) => item.dur >= minDur && !remaining.has(identity(item))),
      [],
    );
  });

  test(`${format}: a range that is loaded again has all of its slices`, async () => {
    const { minDur, start, end } = (await loadStore(source, { memoryBudget })).outline();
    const focus = { start: start + (end - start) * 0.5, end: start + (end - start) * 0.55, minDur };
    const store = await loadStore(source, { memoryBudget, focus });
    const inFocus = (items) =>
      items
        .filter((item) => item.start <= focus.end && item.start + item.dur >= focus.start)
        .map(identity)
        .sort();
    assert.equal(store.outline().minDurInFocus, 0);
    assert.ok(inFocus(all).length > 2000);
    assert.deepEqual(inFocus(storedItems(store)), inFocus(all));
  });
}

const totalsOf = async (store) => (await Table.of(store).page({ column: 'name' }, 0, 1000)).rows;

for (const to of ['spall', 'json', 'cvf']) {
  test(`${to}: the totals by name of a thinned trace are exact`, async () => {
    const source = await convertedBytes(spall, { to });
    const store = await loadStore(source, { memoryBudget });
    await recountTotals(store, await openSource(source), { memoryBudget });
    assert.ok(store.outline().dropped > 0 && store.outline().hasExactSelfTimes);
    assert.deepEqual(await totalsOf(store), await totalsOf(await loadStore(spall)));
  });
}

test('instants and counters are thinned evenly, so a busy stretch never looks idle', async () => {
  const events = Array.from({ length: 100_000 }, (_, ts) => ({
    ph: ts % 2 ? 'i' : 'C',
    pid: 1,
    tid: 1,
    name: 'e',
    ts,
    args: { n: ts },
  }));
  const store = await loadStore(jsonBytes(events), { memoryBudget });
  const kept = storedItems(store);
  assert.equal(kept.length + store.outline().dropped, events.length);
  assert.ok(kept.length > 1000 && kept.length < memoryBudget / 16, `${kept.length} are kept`);
  for (const [index, item] of kept.entries())
    assert.ok(item.index === 0 || item.start - kept[index - 1].start < 300_000);
});

test('a trace within the budget is not thinned', async () => {
  assert.equal((await loadStore(spall, { memoryBudget: SLICES * 20 })).outline().dropped, 0);
});
