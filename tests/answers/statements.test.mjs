// What always holds, as docs/answers.md lists it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compare } from 'tracedrop';
import { Flame, openSource, recountTotals, Table, TOP_DOWN } from '../../build/wasm/internal.js';
import { seeded } from '../../scripts/generators/random.mjs';
import { allRows, loaded, randomTrace, sumOf } from '../query/model.mjs';
import { sample } from '../support/samples.mjs';
import { foldedOf } from '../support/stacks.mjs';
import { convertedBytes } from '../support/traces.mjs';
import { analyzed, sourceOf, streamedRows, summed, TRACES } from './traces.mjs';

const FIGURES = ['self', 'total', 'count', 'selfSamples', 'totalSamples'];
const same = (rows, expected, message, figures = FIGURES, key = undefined) =>
  assert.deepEqual(summed(rows, figures, key), summed(expected, figures, key), message);

test('there is a trace of every format to try', () => {
  assert.ok(new Set(TRACES.map(({ info }) => info.format)).size >= 13);
});

test('a filter that passes everything changes no figure', async () => {
  const filters = [
    { thread: '*' },
    { name: '*', minDuration: 0 },
    { exclude: 'there is no such name' },
    { from: 0 },
    { from: '-1000000h', until: '1000000h', absolute: true },
  ];
  for (const { name, rows, ...trace } of TRACES) {
    for (const filter of filters) {
      const message = `${name} with ${JSON.stringify(filter)}`;
      same((await streamedRows(sourceOf(trace), { filter })).rows, rows, message);
    }
    await analyzed(sourceOf(trace), {}, async (analysis) => {
      for (const filter of filters)
        same(await analysis.totals({ filter }), rows, `${name}, asked with a filter`);
    });
  }
});

test('top, the viewer, analyze() and folded output agree, and a trace equals itself', async () => {
  for (const { name, rows, ...trace } of TRACES) {
    const store = await loaded(sourceOf(trace));
    same(await allRows(Table.of(store)), rows, `${name} in the store`);
    const tracks = store.outline().tracks.map(({ id }) => id);
    same(await allRows(Table.of(store, { tracks })), rows, `${name} walked`);
    const { boxes } = await Flame.of(store).view({ focus: TOP_DOWN, minShare: 0, isWhole: true });
    same(boxes.slice(1), rows, `${name} as a flame graph`, ['self']);

    await analyzed(sourceOf(trace), {}, async (analysis) => {
      same(await analysis.totals(), rows, `${name} analyzed`);
      const changed = (await compare(analysis, analysis)).filter((row) => row.selfChange || row.totalChange);
      assert.deepEqual(changed, [], name);
    });

    const leaves = Object.entries(await foldedOf(sourceOf(trace))).map(([path, self]) => {
      return { name: path.split(';').at(-1), self };
    });
    const foldedName = (row) => (row.name || '(unnamed)').replaceAll(';', ',').replace(/[^ -\uffff]/g, ' ');
    same(
      leaves,
      rows.filter(({ kind }) => kind !== 'async'),
      `${name} folded`,
      ['self'],
      foldedName,
    );
  }
});

test('a thinned trace has the same totals, also where slices were dropped before they were nested', async () => {
  const unordered = Buffer.from(JSON.stringify(randomTrace(4, 60_000).events.toReversed()));
  for (const bytes of [sample(150_000), unordered]) {
    const options = { memoryBudget: 3e5 };
    const store = await loaded(bytes, options);
    await recountTotals(store, await openSource(bytes), options);
    const { dropped, hasExactSelfTimes } = store.outline();
    assert.ok(dropped > 0 && hasExactSelfTimes);
    same(await allRows(Table.of(store)), (await streamedRows(bytes)).rows);
  }
});

test('recordings add up', async () => {
  const random = seeded(3);
  const inTime = TRACES.filter(({ info }) => info.value.unit === 'nanoseconds');
  for (const first of inTime) {
    // Parts of one process or one session are one recording, by design.
    const others = inTime.filter(
      ({ format }) => format !== first.format || !['ctf', 'spall', 'v8'].includes(format),
    );
    const second = others[random(others.length)];
    for (const align of [undefined, 'start']) {
      const { rows } = await streamedRows([...sourceOf(first, 'a/'), ...sourceOf(second, 'b/')], { align });
      same(rows, [...first.rows, ...second.rows], `${first.name} with ${second.name}`);
    }
  }
});

test('converting and reading back keeps every total, or the conversion warns', async () => {
  const byName = ({ name }) => name;
  const keptCounts = {};
  for (const { name, rows, info, ...trace } of TRACES) {
    for (const to of ['json', 'jsonl', 'perfetto', 'spall', 'spall-v1', 'cvf', 'pprof']) {
      const known = info.warnings.map(String);
      const warnings = [];
      const onWarning = (warning) => known.includes(String(warning)) || warnings.push(String(warning));
      const written = await convertedBytes(sourceOf(trace), { to, onWarning });
      const back = await streamedRows(written);
      // What is left out and takes no time cannot excuse a changed total.
      const isExcused = warnings.some((text) =>
        /async span|the end of|true value|fraction|totals|rounded|sample/.test(text),
      );
      if (!isExcused)
        same(
          back.rows,
          rows,
          `${name} as ${to}`,
          ['self', 'total'].slice(0, rows.length > new Set(rows.map(byName)).size ? 1 : 2),
          byName,
        );
      keptCounts[to] = (keptCounts[to] ?? 0) + !isExcused;
    }
  }
  for (const [to, count] of Object.entries(keptCounts))
    assert.ok(count > TRACES.length / 3, `${count} as ${to}`);
});

test('the self times of a call stack add up to no more than the time that it covers', async () => {
  for (const { name, ...trace } of TRACES) {
    const store = await loaded(sourceOf(trace));
    for (const { id: shelf, kind, depth } of store.outline().shelves) {
      if (kind !== 'slices') continue;
      const items = [];
      for (let row = 0; row < depth; row++) {
        for (let item = { index: -1 }; item; items.push(item ?? []))
          item = store.describeItself({ shelf, depth: row, index: item.index + 1 });
      }
      const slices = items.flat().sort((a, b) => a.start - b.start);
      let [covered, reached] = [0, -Infinity];
      for (const { start, dur } of slices) {
        covered += Math.max(0, start + dur - Math.max(start, reached));
        reached = Math.max(reached, start + dur);
      }
      assert.ok(
        slices.every(({ self, dur }) => self >= 0 && self <= dur),
        name,
      );
      assert.ok(sumOf(slices, ({ self }) => self) <= covered, name);
    }
  }
});
