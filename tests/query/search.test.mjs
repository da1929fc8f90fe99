import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Search } from '../../build/wasm/internal.js';
import { seeded } from '../../scripts/generators/random.mjs';
import { utracy } from '../../scripts/generators/utracy.mjs';
import { joined, read, slicesOf } from '../support/traces.mjs';
import { loaded, randomTrace, SEEDS, storeOf } from './model.mjs';

const valuesIn = (value) =>
  typeof value === 'object' ? Object.values(value).flatMap(valuesIn) : [`${value}`];
const storeOfNames = (names) => storeOf(names.map((name, ts) => ({ ph: 'X', name, ts, dur: 1 })));
const inOrder = (a, b) => a.start - b.start || a.shelf - b.shelf || a.depth - b.depth || a.index - b.index;

async function countOf(store, text, isRegex = true) {
  const search = new Search(store, { text, isRegex });
  return (await search.result.finally(() => search.close())).count;
}

test('the hits, their order and their ranks equal the brute-force ones', async () => {
  const searches = [
    ['PARSE'],
    ['gRÖ'],
    ['ПУТЬ'],
    ['0.5'],
    ['12'],
    ['text'],
    ['^x\\d$|true', true],
    ['\\bb', true],
  ];
  for (const seed of SEEDS) {
    const { events, slices, instants, random, end } = randomTrace(seed, 200);
    const store = await storeOf(events);
    const outline = store.outline();
    for (const [text, isRegex] of searches) {
      const pattern = new RegExp(isRegex ? text : text.replace('.', '\\.'), 'i');
      const matches = ({ name, args = {} }) => [name, ...valuesIn(args)].some((value) => pattern.test(value));
      const starts = [...slices, ...instants]
        .filter(matches)
        .map(({ start }) => start)
        .sort((a, b) => a - b);
      const histogram = new Array(1024).fill(0);
      for (const start of starts)
        histogram[Math.floor((start - outline.start) * (1024 / (outline.end - outline.start + 1)))]++;
      const search = new Search(store, { text, isRegex });
      assert.deepEqual(await search.result, { count: starts.length, histogram }, `seed ${seed}: ${text}`);

      const hits = [];
      for (const [i, start] of starts.entries()) {
        const hit = await search.hit(hits.at(-1) ?? -Infinity, false);
        assert.deepEqual([hit.rank, hit.start], [i + 1, start]);
        assert.ok(matches(store.describe(hit)) && (i === 0 || inOrder(hits.at(-1), hit) < 0));
        hits.push(hit);
      }
      for (const [i, hit] of hits.entries()) assert.deepEqual(await search.hit(hit, true), hits.at(i - 1));

      const time = random(end);
      const item = store.pick(outline.shelves.find(({ kind }) => kind === 'slices').id, 0, time, Infinity);
      for (const [from, side] of [
        [time, (hit) => hit.start - time + 0.5],
        [item, (hit) => inOrder(hit, item)],
      ]) {
        assert.deepEqual(await search.hit(from, false), hits.find((hit) => side(hit) > 0) ?? hits[0] ?? null);
        assert.deepEqual(
          await search.hit(from, true),
          hits.findLast((hit) => side(hit) < 0) ?? hits.at(-1) ?? null,
        );
      }
      search.close();
    }
  }
});

test('source files are searched, over many steps', async () => {
  const bytes = joined(utracy({ slices: 600_000, functions: 700 }));
  const expected = slicesOf((await read(bytes)).events).filter(({ args }) => args.file.includes('module_4'));
  assert.equal(await countOf(await loaded(bytes), 'MODULE_4', false), expected.length);
});

test('random regular expressions agree with RegExp', async () => {
  const random = seeded(7);
  const any = (choices) => choices[random(choices.length)];
  const atoms =
    String.raw`a b B é Ж 1 _ \. . \d \D \w \W \s \S [ab] [^a] [A-b] [\d_-] [^\W1] [à-ÿ] \x61 \u0416 \t {`.split(
      ' ',
    );
  const quantifiers = ['', '', '', '', '*', '+', '?', '*?', '{2}', '{0}', '{1,}', '{0,2}', '{2,3}'];
  const term = (depth) => {
    if (random(7) === 0) return any(['^', '$', '\\b', '\\B']);
    return (
      (depth > 0 && random(3) === 0 ? `${any(['(', '(?:'])}${choice(depth - 1)})` : any(atoms)) +
      any(quantifiers)
    );
  };
  const several = (least, most, make) => Array.from({ length: least + random(most - least + 1) }, make);
  const choice = (depth) =>
    several(1, 3, () => several(depth > 1 ? 2 : 0, 3, () => term(depth)).join('')).join('|');
  const names = several(150, 150, () => several(0, 6, () => any([...'aAbbéÉж1_ .-\t{'])).join(''));
  const store = await storeOfNames(names);
  const counts = new Set();
  for (let i = 0; i < 1500; i++) {
    const text = choice(2);
    const pattern = new RegExp(text, 'i');
    const count = await countOf(store, text);
    assert.equal(count, names.filter((name) => pattern.test(name)).length, text);
    counts.add(count);
  }
  assert.ok(counts.size > 100);
});

test('letters from each alphabet find their other case, and nothing else', async () => {
  const letters = [...'ZÀÞĀĮĲĹŁŇŐŹŽȘΆΈΌΏΑΩЀЏАЯѠҐӐԱՖḀẠỸ'];
  const store = await storeOfNames([...letters, ...letters.map((letter) => letter.toLowerCase())]);
  for (const letter of letters) {
    for (const text of [letter, letter.toLowerCase()])
      assert.equal(await countOf(store, text, false), 2, text);
  }
});

test('patterns that make RegExp backtrack for ever, or outgrow the automaton, are answered', async () => {
  assert.equal(await countOf(await storeOfNames(['a'.repeat(100_000), 'aab']), '^(a*)*b'), 1);
  const random = seeded(3);
  const names = Array.from({ length: 2000 }, () =>
    Array.from({ length: 60 }, () => 'ab'[random(2)]).join(''),
  );
  assert.equal(
    await countOf(await storeOfNames(names), 'a.{20}$'),
    names.filter((name) => name.at(-21) === 'a').length,
  );

  const store = await storeOfNames([names.join('')]);
  await assert.rejects(countOf(store, 'a.{900}c'), { code: 'limit', message: /takes too long/ });
  assert.equal(await countOf(store, 'ab'), 1);
});

test('a wrong pattern is refused with the reason, and is plain text without the switch', async () => {
  const reasons = {
    '(a': /has no \)/,
    'a)': /has no \(/,
    '[a': /ends inside brackets/,
    'a\\': /after a backslash/,
    '*a': /nothing to repeat/,
    '[z-a]': /out of order/,
    'a{3,2}': /out of order/,
    '(a)\\1': /\\1 is not supported/,
    '(?=a)': /only \(\?: is supported/,
    '\\xg0': /hexadecimal/,
    '(a{999}){99999999999}': /too long/,
    ['('.repeat(200)]: /too many groups/,
  };
  const store = await storeOfNames(Object.keys(reasons).map((text) => `<${text}>`));
  for (const [text, message] of Object.entries(reasons)) {
    await assert.rejects(countOf(store, text), { code: 'invalid-argument', message });
    assert.equal(await countOf(store, `<${text}>`, false), 1);
  }
});

test('all but the hits is painted dimmed, until the search is closed', async () => {
  const store = await storeOfNames(['hit', 'miss']);
  const request = {
    start: 0,
    end: 2000,
    width: 20,
    markWidth: 1,
    labelWidth: 99,
    rows: Uint32Array.of(0, 0, 1),
  };
  const opaque = () => {
    const { strips } = store.paint({ ...request, palette: new Uint32Array(32) });
    return [5, 15].map((x) => strips[4 * x + 3] === 255);
  };
  const older = new Search(store, { text: 'miss' });
  await older.result;
  const search = new Search(store, { text: 'hit' });
  await search.result;
  older.close();
  assert.deepEqual(opaque(), [true, false]);
  search.close();
  assert.deepEqual(opaque(), [true, true]);
});

test('all that Details shows is found: lines, categories, ids, addresses, frame marks and counters', async () => {
  const bytes = joined(utracy({ slices: 2000, functions: 20 }));
  const lines = slicesOf((await read(bytes)).events).map(({ args }) => args.line);
  const count = await countOf(await loaded(bytes), `^${lines[0]}$`);
  assert.equal(count, lines.filter((line) => line === lines[0]).length);

  const store = await storeOf([
    { ph: 'X', name: 'a', cat: 'network', ts: 1, dur: 1, args: { ptr: 0xabcdef } },
    { ph: 'b', name: 'b', cat: 'c', id: 'job-7', ts: 1 },
    { ph: 'e', name: 'b', cat: 'c', id: 'job-7', ts: 2 },
    { ph: 'i', name: 'c', ts: 1, s: 'g' },
    ...[1, 2, 3].map((ts) => ({ ph: 'i', cat: 'frame', name: 'vsync', ts })),
    ...[40, 415].map((heap, ts) => ({ ph: 'C', name: 'memory', ts, args: { heap } })),
  ]);
  const expected = { netw: 1, '0xabcd': 1, 'job-7': 1, vsync: 3, memory: 2, heap: 2, 415: 1, g: 0 };
  for (const [text, hits] of Object.entries(expected))
    assert.equal(await countOf(store, text, false), hits, text);
});
