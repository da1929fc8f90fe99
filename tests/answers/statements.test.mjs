// What always holds, as docs/answers.md lists it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compare } from 'tracedrop';
import { Flame, openSource, recountTotals, Table, TOP_DOWN } from '../../build/wasm/internal.js';
import { seeded } from '../../scripts/generators/random.mjs';
import { VmprofWriter } from '../../scripts/generators/vmprof.mjs';
import { allRows, itemsIn, loaded, randomTrace, sumOf } from '../query/model.mjs';
import { begin, chunksOf, end, sample, spallOf } from '../support/samples.mjs';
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
      ({ info: { format } }) => format !== first.info.format || !['ctf', 'spall', 'v8'].includes(format),
    );
    const second = others[random(others.length)];
    for (const align of [undefined, 'start']) {
      const { rows } = await streamedRows([...sourceOf(first, 'a/'), ...sourceOf(second, 'b/')], { align });
      same(rows, [...first.rows, ...second.rows], `${first.name} with ${second.name}`);
    }
  }
});

/** CVF counts in ticks of 10 ns, so each slice can move a tick between itself and its caller. */
function assertSameToTicks(actual, expected, message) {
  const negated = expected.map((row) => ({ ...row, self: -row.self }));
  const differences = summed([...actual, ...negated], ['self'], ({ name }) => name);
  const moved = sumOf([...differences.values()], ([self]) => Math.abs(self));
  assert.ok(moved <= 2 * 10 * sumOf(expected, ({ count }) => count), `${message}: ${moved} ns`);
}

test('converting and reading back keeps every total, or the conversion warns', async () => {
  const byName = ({ name }) => name || '(unnamed)';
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
        /async span|the end of|true value|fraction|totals|nesting|sampled frame|value of [\d,]+ sample/.test(
          text,
        ),
      );
      const figures = ['self', 'total'].slice(0, rows.length > new Set(rows.map(byName)).size ? 1 : 2);
      if (!isExcused && to !== 'cvf') same(back.rows, rows, `${name} as ${to}`, figures, byName);
      if (!isExcused && to === 'cvf') assertSameToTicks(back.rows, rows, `${name} as cvf`);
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
      const lanes = Array.from({ length: depth }, (_, row) => [...itemsIn(store, shelf, row)]);
      const slices = lanes.flat();
      // A slice that a fault of the clock has put outside its caller counts as a track of its own.
      const outsideCaller = ({ start, dur }, row) => {
        const caller = lanes[row - 1]?.findLast((other) => other.start <= start);
        return caller ? Math.min(dur, Math.max(0, start + dur - caller.start - caller.dur)) : dur;
      };
      const covered = sumOf(
        lanes.flatMap((lane, row) => lane.map((slice) => outsideCaller(slice, row))),
        Number,
      );
      assert.ok(
        slices.every(({ self, dur }) => self >= 0 && self <= dur),
        name,
      );
      assert.ok(sumOf(slices, ({ self }) => self) <= covered, name);
    }
  }
});

test('a filter on threads chooses the same async spans while reading and in a query', async () => {
  let spans = 0;
  for (const { name, rows, ...trace } of TRACES.filter(({ rows }) =>
    rows.some(({ kind }) => kind === 'async'),
  )) {
    const { tracks } = (await loaded(sourceOf(trace))).outline();
    const tids = tracks
      .filter(({ kind, isMadeUp }) => kind === 'thread' && !isMadeUp)
      .map(({ ownId }) => ownId);
    await analyzed(sourceOf(trace), {}, async (analysis) => {
      for (const thread of tids.filter(Boolean).slice(0, 2)) {
        const asked = await analysis.totals({ filter: { thread } });
        same(asked, (await streamedRows(sourceOf(trace), { filter: { thread } })).rows, `${name}: ${thread}`);
        spans += sumOf(asked, ({ kind, count }) => (kind === 'async' ? count : 0));
      }
    });
  }
  assert.ok(spans > 100);
});

test("a zone that is written inside one that it follows, as Odin's flush is, counts once", async () => {
  const trace = spallOf([
    begin(0, 'main'),
    begin(10, 'descend'),
    begin(21, 'flush'),
    end(30),
    end(20),
    end(100),
  ]);
  for (let size = 1; size <= trace.length; size++) {
    const { rows } = await streamedRows(chunksOf(trace, size));
    const selves = Object.fromEntries(rows.map(({ name, self }) => [name, self / 1000]));
    assert.deepEqual(selves, { main: 81, descend: 10, flush: 9 }, `in chunks of ${size}`);
  }
});

test('a profile with too many call paths to add up at once has exact totals', async () => {
  const random = seeded(1);
  const profile = new VmprofWriter();
  const expected = Array.from({ length: 50 }, (_, id) => ({
    name: `f${id}`,
    selfSamples: 0,
    totalSamples: 0,
  }));
  for (let i = 0; i < 12_000; i++) {
    const stack = [...Array.from({ length: 30 }, () => random(50)), 0];
    profile.sample(
      stack.map((id) => 16 * (id + 1)),
      { thread: 1 + random(3) },
    );
    expected[stack[0]].selfSamples++;
    for (const id of new Set(stack)) expected[id].totalSamples++;
  }
  for (const [id, { name }] of expected.entries()) profile.name(16 * (id + 1), `py:${name}:1:app.py`);
  const { rows } = await streamedRows(profile.trailer().take());
  same(rows, expected, undefined, ['selfSamples', 'totalSamples'], ({ name }) => name);
});
