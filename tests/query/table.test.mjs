import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { NO_FIGURES, openSource, readTable, Store, Table } from '../../build/wasm/internal.js';
import { sample } from '../support/samples.mjs';
import { fixture, fixturePath } from '../support/traces.mjs';
import {
  allRows,
  expectedRows,
  loaded,
  randomTrace,
  SEEDS,
  selections,
  sortedBy,
  storeOf,
  sumOf,
} from './model.mjs';

const streamed = async (bytes) => (await readTable(await openSource(bytes), {})).table;
const jsonOf = ({ events }) => Buffer.from(JSON.stringify(events));
/** Naming the tracks keeps the totals that were taken while loading from answering. */
const walked = (store) => Table.of(store, { tracks: store.outline().tracks.map(({ id }) => id) });

test('every figure of every selection equals the brute-force one, in every order', async () => {
  for (const seed of SEEDS) {
    const trace = randomTrace(seed);
    const store = await storeOf(trace.events);
    for (const selection of selections(trace, store)) {
      const expected = expectedRows(trace.slices, selection);
      const table = Table.of(store, selection);
      for (const column of ['self', 'total', 'count', 'mean', 'max', 'name']) {
        const sorted = sortedBy(expected, (row) => (column === 'name' ? 0 : row[column]));
        assert.deepEqual(await allRows(table, { column }), sorted, `seed ${seed} by ${column}`);
        const reversed = await table.page({ column, isReversed: true }, 2, 3);
        assert.deepEqual(reversed.rows, sorted.toReversed().slice(2, 5));
        assert.equal(reversed.names, expected.length);
        assert.equal(
          reversed.sum.self,
          sumOf(expected, ({ self }) => self),
        );
      }
      table.close();
    }
  }
});

test('a streamed trace gives the same rows, and compares with another by the size of the change', async () => {
  for (const seed of SEEDS) {
    const [a, b] = [randomTrace(seed, 6), randomTrace(seed + 99, 6)];
    const [before, after] = [a, b].map(({ slices }) => expectedRows(slices));
    const baseline = await streamed(jsonOf(a));
    assert.deepEqual(
      await allRows(baseline),
      sortedBy(before, ({ self }) => self),
    );

    const keyOf = ({ name, kind }) => `${kind} ${name}`;
    const expected = [...new Set([...before, ...after].map(keyOf))].map((key) => {
      const [old, now] = [before, after].map((rows) => rows.find((row) => keyOf(row) === key));
      const { name, kind } = old ?? now;
      const { name: _, kind: __, ...baseline } = old ?? {};
      return {
        name,
        kind,
        mean: 0,
        max: 0,
        ...NO_FIGURES,
        ...now,
        ...(old && { baseline, formerly: { name, kind } }),
      };
    });
    const comparison = await Table.compare(
      [await Table.of(await storeOf(a.events)).sheet()],
      [await (await streamed(jsonOf(b))).sheet()],
    );
    for (const column of ['self', 'total', 'count']) {
      const size = (row) => Math.abs(row[column] - (row.baseline?.[column] ?? 0));
      assert.deepEqual(await allRows(comparison, { column }), sortedBy(expected, size));
    }
  }
});

test('the totals of vmprof profiles are the sample counts of its own reader', async () => {
  const names = readdirSync(fixturePath('vmprof')).filter((name) => name.endsWith('.prof.gz'));
  assert.ok(names.length > 10);
  for (const name of names) {
    const { periodUs, stacks } = JSON.parse(
      gunzipSync(fixture(`vmprof/${name.replace('.prof', '.expected.json')}`)),
    );
    const time = (wanted) => 1000 * periodUs * sumOf(stacks.filter(wanted), ({ samples }) => samples);
    const expected = [...new Set(stacks.flatMap(({ frames }) => frames))].map((frame) => [
      frame,
      [time(({ frames }) => frames.at(-1) === frame), time(({ frames }) => frames.includes(frame))],
    ]);
    const store = await loaded(fixture(`vmprof/${name}`));
    for (const table of [await streamed(fixture(`vmprof/${name}`)), Table.of(store), walked(store)]) {
      const rows = await allRows(table);
      // Its reader knows only names, so namesakes add up.
      for (const [frame, [self, total]] of expected) {
        const namesakes = rows.filter((row) => row.name === frame);
        assert.equal(
          sumOf(namesakes, (row) => row.self),
          self,
          `${frame} in ${name}`,
        );
        if (namesakes.length === 1) assert.equal(namesakes[0].total, total, `${frame} in ${name}`);
      }
      assert.equal(new Set(rows.map((row) => row.name)).size, expected.length);
    }
    const byName = await allRows(Table.of(store, {}, { groupBy: ['name'] }));
    assert.deepEqual(
      new Map(byName.map((row) => [row.name, [row.self, row.total]])),
      new Map(expected),
      name,
    );
  }
});

test('a table of many steps and pages is whole, also when the store is thinned', async () => {
  const bytes = sample(300_000, { functions: 5000 });
  const expected = await allRows(await streamed(bytes));
  assert.equal(expected.length, 5000);
  assert.equal(
    sumOf(expected, ({ count }) => count),
    300_000,
  );
  const store = await loaded(bytes);
  assert.deepEqual(await allRows(walked(store)), expected);

  const thinned = await loaded(bytes, { memoryBudget: 1e6 });
  assert.ok(thinned.outline().dropped > 0);
  assert.deepEqual(await allRows(Table.of(thinned)), expected);
});

test('a page of very long names ends early, and the next goes on', async () => {
  const events = Array.from({ length: 9 }, (_, i) => ({
    ph: 'X',
    ts: 10 * i,
    dur: 9 - i,
    name: `${i}`.repeat(1e6),
  }));
  const table = Table.of(await storeOf(events));
  assert.equal((await table.page({ column: 'self' }, 0, 9)).rows.length, 5);
  assert.deepEqual((await allRows(table)).map(({ name }) => name[0]).join(''), '012345678');
});

test('a task lets timers run, stops for its signal, and leaves the query fit for the next', async () => {
  const store = await loaded(sample(1_500_000));
  const order = { column: 'count' };
  const table = walked(store);
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await assert.rejects(table.page(order, 0, 5, controller.signal), { name: 'AbortError' });
  assert.deepEqual(await table.page(order, 0, 5), await Table.of(store).page(order, 0, 5));

  const pending = table.page(order, 0, 1);
  table.close();
  await assert.rejects(pending, { name: 'AbortError' });
});

test('closing a query gives its memory back', async () => {
  const store = await loaded(sample(50_000, { uniqueNames: true }));
  const sizes = new Set();
  for (let i = 0; i < 20; i++) {
    const table = walked(store);
    await table.page({ column: 'self' }, 0, 1);
    table.close();
    if (i >= 2) sizes.add(store.core.instance.view.byteLength);
  }
  assert.equal(sizes.size, 1);
});

test('a trace that has not loaded takes no query', async () => {
  const store = await Store.open(await openSource(sample(10)), {});
  assert.throws(() => Table.of(store), /has not finished loading/);
});
