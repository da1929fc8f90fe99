import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { assertStacksAsExpected, foldedOf, summed } from '../support/stacks.mjs';
import { assertChunkingNeverShows, fixturePath, read } from '../support/traces.mjs';

const text = (...lines) => Buffer.from(lines.join('\n'));

for (const name of readdirSync(fixturePath('folded'))) {
  test(`${name} has the stacks that flamegraph.pl gives`, async () =>
    assert.deepEqual(await assertStacksAsExpected(`folded/${name}`, name === 'fractional' ? 1e-6 : 0), []));
}

test('comments, blank lines, empty stacks and weights of 0 count for nothing', async () => {
  const file = text(
    '# interval: 100',
    '#',
    '',
    ' 7',
    '  a;b c\t 2 \r',
    '#x;y 1',
    'a;z 0',
    'a;b c 5000000000',
  );
  assert.deepEqual(await foldedOf(file), { 'a;b c': 5000000002, '#x;y': 1 });
  assert.deepEqual((await read(file)).warnings, []);
});

test('a first frame in brackets is not JSON', async () => {
  assert.deepEqual(await foldedOf(text('[unknown];main 1', '{closure};f 2')), {
    '[unknown];main': 1,
    '{closure};f': 2,
  });
});

test('small fractions add up', async () => {
  assert.deepEqual(await foldedOf(text(...Array(8).fill('a;b 0.25'))), { 'a;b': 2 });
});

test('there are two columns only if every line has two', async () => {
  const two = text('a;b 1 2', 'a;c 3 0');
  assert.deepEqual(await foldedOf(two), { 'a;b': 2 });
  assert.deepEqual(await foldedOf(two, { value: 'before' }), { 'a;b': 1, 'a;c': 3 });
  assert.deepEqual(await foldedOf(text('a;b 1 2', 'a;c 3')), { 'a;b 1': 2, 'a;c': 3 });
});

test('lines without a weight are counted', async () => {
  const good = Array(30).fill('a;b 1');
  const { info } = await assertChunkingNeverShows(text(...good, 'a;b -1', 'a;b 1e3', 'a;b .5', 'a;'));
  assert.deepEqual(info.warnings.map(String), [
    'trace: 4 lines do not end in a weight, and are left out (at byte 180)',
  ]);
  assert.deepEqual(info.losses, [{ kind: 'unreadable', name: 'lines', count: 4 }]);
});

test('names and numbers are stacks only on request, and source code never', async () => {
  const list = text('free 12', 'used 30');
  await assert.rejects(read(list), { code: 'unknown-format' });
  assert.deepEqual(await foldedOf(list, { format: 'folded' }), { free: 12, used: 30 });
  await assert.rejects(read(text('for(i=0;i<n;i++) x = 1', 'int y;', 'return y;', '')), {
    code: 'unknown-format',
  });
});

test('names that start alike are told apart, in any order', async () => {
  const random = seeded(15);
  const names = ['a', 'ab', 'a b', 'abcdefgh', 'abcdefghi', 'é'.repeat(40)];
  const pairs = Array.from({ length: 4000 }, () => [
    Array.from({ length: 1 + random(5) }, () => names[random(names.length)]).join(';'),
    1 + random(99),
  ]);
  for (const order of [pairs, pairs.toSorted()]) {
    const file = text(...order.map((pair) => pair.join(' ')));
    assert.deepEqual(await foldedOf(file), summed(pairs));
    if (order === pairs) await assertChunkingNeverShows(file);
  }
});
