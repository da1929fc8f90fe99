// How begins find their ends where the format does not record nesting.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { shapedJson } from '../../scripts/generators/shapes.mjs';
import { expectedRows, micros, randomTrace, SEEDS, sumOf } from '../query/model.mjs';
import { joined } from '../support/traces.mjs';
import { shuffled } from '../timeline/support.mjs';
import { analyzed, streamedRows, summed } from './traces.mjs';

const jsonOf = (events) => Buffer.from(JSON.stringify(events));
const edge = (ph, name, ts, rest) => ({ ph, name, pid: 1, tid: 1, ts, ...rest });
const span = (ph, name, ts, rest) => edge(ph, name, ts, { cat: 'c', id: 1, ...rest });

/** As "name ts+dur at depth", with a "?" if it never ended; and the losses. */
function paired(events) {
  return analyzed(jsonOf(events), {}, async (analysis) => {
    const slices = [];
    for await (const { name, ts, dur, depth, unfinished } of analysis.slices())
      slices.push(`${name} ${ts}+${dur}${unfinished ? '?' : ''} at ${depth}`);
    return [slices.sort(), analysis.info.losses.map(({ name, count }) => `${count} ${name}`)];
  });
}

const CASES = {
  'a named end closes the innermost slice of its name, and those inside it as unfinished': [
    [edge('B', 'a', 0), edge('B', 'a', 1), edge('B', 'b', 2), edge('E', 'a', 5), edge('E', 'a', 9)],
    ['a 0+9 at 0', 'a 1+4 at 1', 'b 2+3? at 2'],
  ],
  'the edges of one instant may come in any order': [
    [
      edge('B', 'a', 0),
      edge('B', 'b', 1),
      edge('B', 'c', 5),
      edge('E', 'a', 5),
      edge('E', 'b', 5),
      edge('E', 'c', 8),
    ],
    ['a 0+5 at 0', 'b 1+4 at 1', 'c 5+3 at 0'],
  ],
  'an end that names no open slice closes nothing, and is counted': [
    [edge('B', 'main', 0), edge('E', 'schedule', 1), edge('E', 'main', 7)],
    ['main 0+7 at 0'],
    ['1 ends that name no open slice'],
  ],
  'ends that never repeat the names of begins pair by position': [
    [edge('B', 'a', 0), edge('B', 'b', 1), edge('E', 'done', 2), edge('E', 'done', 7)],
    ['a 0+7 at 0', 'b 1+1 at 1'],
  ],
  'async spans of one category and id nest, and an end needs no name': [
    [span('b', 'a', 0), span('b', 'b', 1), span('e', undefined, 2), span('e', undefined, 7)],
    ['a 0+7 at 0', 'b 1+1 at 1'],
  ],
  'a plain id is global, but a begin of the same process comes first': [
    [span('b', 'a', 0), span('b', 'a', 1, { pid: 2 }), span('e', 'a', 3), span('e', 'a', 9, { pid: 3 })],
    ['a 0+3 at 0', 'a 1+8 at 0'],
  ],
  'an X with no duration was still running': [
    [edge('X', 'a', 1), edge('X', 'b', 2, { dur: 6 })],
    ['a 1+7? at 0', 'b 2+6 at 1'],
  ],
  'of equal extents the earlier in the file is the outer, also between X and B': [
    [edge('X', 'a', 0, { dur: 5 }), edge('B', 'b', 0), edge('X', 'c', 0, { dur: 5 }), edge('E', 'b', 5)],
    ['a 0+5 at 0', 'b 0+5 at 1', 'c 0+5 at 2'],
  ],
};

for (const [title, [events, slices, losses = []]] of Object.entries(CASES))
  test(title, async () => assert.deepEqual(await paired(events), [slices, losses]));

test('pairs in any order of the file give the totals of their calls, with and without a filter', async () => {
  for (const seed of SEEDS) {
    // With every time stretched and every call drawn in a little, no two edges of a thread meet.
    const stretched = (slice) => {
      const inset = slice.path.length;
      const [start, dur] = [20 * slice.start + inset, 20 * slice.dur - 2 * inset];
      return {
        ...slice,
        start,
        dur,
        children: slice.children.filter((child) => child.dur > 0).map(stretched),
      };
    };
    const calls = randomTrace(seed)
      .slices.filter(({ track, dur }) => track !== 'async' && dur > 0)
      .map(stretched);
    const events = calls.flatMap(({ name, track: tid, start, dur }) => [
      edge('B', name, micros(start), { tid }),
      edge('E', name, micros(start + dur), { tid }),
    ]);
    const figures = ['count', 'self', 'total'];
    for (const filter of [undefined, { from: 0 }]) {
      const { rows } = await streamedRows(jsonOf(shuffled(events, seeded(seed))), { filter });
      assert.deepEqual(summed(rows, figures), summed(expectedRows(calls), figures), `seed ${seed}`);
    }
  }
});

test('more async spans at once than there can be tracks still have their totals', async () => {
  const count = 510_000;
  const lines = ['b', 'e'].flatMap((ph, isEnd) =>
    Array.from(
      { length: count },
      (_, id) => `{"ph":"${ph}","name":"r","cat":"n","pid":1,"id":${id},"ts":${id + isEnd * count}}`,
    ),
  );
  const bytes = Buffer.from(`[${lines.join()}]`);
  const expected = [['r', count, 1000 * count * count]];
  const brief = (rows) => rows.map((row) => [row.name, row.count, row.total]);
  assert.deepEqual(brief((await streamedRows(bytes)).rows), expected);
  assert.deepEqual(brief(await analyzed(bytes, {}, (analysis) => analysis.totals())), expected);
});

test('more async spans open at once than there can be tracks still have their totals', async () => {
  const count = 510_000;
  const { rows, info } = await streamedRows(joined(shapedJson('open async spans', 2 * count)));
  assert.deepEqual(
    [sumOf(rows, (row) => row.count), sumOf(rows, (row) => row.total), info.warnings],
    [count, 1000 * count ** 2, []],
  );
});
