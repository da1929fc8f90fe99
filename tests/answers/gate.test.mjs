// `diff` as a gate: what it takes for one function, and what for a regression.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { analyze, compare } from 'tracedrop';
import { seeded } from '../../scripts/generators/random.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { writeTree } from '../support/tools.mjs';

/** One slice after the other, from `[name, microseconds]`. */
const traceOf = (calls) =>
  Buffer.from(JSON.stringify(calls.map(([name, dur], i) => ({ ph: 'X', name, ts: 1e6 * i, dur }))));
const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

function diff(t, before, after, ...flags) {
  const files = Object.entries({ before, after }).flatMap(([side, runs]) =>
    runs.map((calls, i) => [side, `${side}${i}`, traceOf(calls)]),
  );
  const folder = writeTree(
    temporaryFolder(t),
    Object.fromEntries(files.map(([, name, bytes]) => [name, bytes])),
  );
  return tracedrop(['diff', ...files.flatMap(([side, name]) => [`--${side}`, join(folder, name)]), ...flags]);
}

/** Tries every way to split the runs into two sides of these sizes. */
function exactMannWhitney(before, after) {
  const all = [...before, ...after];
  const uOf = (mask) => {
    const [ours, theirs] = [1, 0].map((bit) => all.filter((_, i) => ((mask >> i) & 1) === bit));
    return ours.length === before.length
      ? ours.flatMap((a) => theirs.map((b) => (a > b) + (a === b) / 2)).reduce((a, b) => a + b)
      : [];
  };
  const seen = uOf(2 ** before.length - 1);
  const us = Array.from({ length: 2 ** all.length }, (_, mask) => uOf(mask)).flat();
  const tails = [us.filter((u) => u <= seen), us.filter((u) => u >= seen)].map(
    ({ length }) => length / us.length,
  );
  return Math.min(1, 2 * Math.min(...tails));
}

test('medians, spreads and p equal the brute-force ones, also with ties', async () => {
  const random = seeded(11);
  for (let round = 0; round < 25; round++) {
    const range = round % 2 ? 4 : 1000;
    const sides = [0, random(range)].map((shift) =>
      Array.from({ length: 4 + random(3) }, () => 1 + shift + random(range)),
    );
    const runs = sides.map((durs) => Promise.all(durs.map((dur) => analyze(traceOf([['f', dur]])))));
    const [row] = await compare(...(await Promise.all(runs)));
    const [before, after] = sides.map((durs) => durs.map((dur) => 1000 * dur));
    const extremes = (values) => [Math.min(...values), Math.max(...values)];
    assert.deepEqual(
      [row.selfBefore, row.selfAfter, row.spread],
      [median(before), median(after), { before: extremes(before), after: extremes(after) }],
    );
    assert.ok(Math.abs(row.p - exactMannWhitney(before, after)) < 1e-9, `${sides.join(' to ')}: ${row.p}`);
  }
});

test('with several runs, only growth that is significant fails; with too few, the medians are judged', (t) => {
  const runs = (...durs) => durs.map((dur) => [['f', dur]]);
  const gate = (before, after) => diff(t, before, after, '--fail-over', '10%');
  const steady = runs(100, 101, 102, 103);
  const slower = gate(steady, runs(120, 121, 122, 123));
  assert.equal(slower.status, 3);
  assert.match(slower.stdout, /102 µs ±1\.5% +122 µs ±1\.2% .* 0\.029/);
  assert.equal(gate(steady, runs(90, 130, 140, 150)).status, 0);
  const few = gate(runs(100, 101), runs(99, 150));
  assert.equal(few.status, 3);
  assert.match(few.stderr, /too few/);
});

test('a function is followed to another line or checkout, and namesakes stay apart', async () => {
  const moves = [
    ['parse (/ci/1/app.py:4)', 'parse (/home/me/shop/app.py:9)'],
    ['run (/ci/1/a/job.py:1)', 'run (/home/me/shop/a/job.py:1)'],
    ['run (/ci/1/b/job.py:1)', 'run (/home/me/shop/b/job.py:3)'],
    ['<lambda> (/ci/1/app.py:10)', '<lambda> (/home/me/shop/app.py:20)'],
    ['<lambda> (/ci/1/app.py:20)', '<lambda> (/home/me/shop/app.py:30)'],
    ['/ci/1/model.py(40): forward', '/home/me/shop/model.py(44): forward'],
    ['render /ci/1/ui.js:7:12', 'render /home/me/shop/ui.js:8:14'],
  ];
  const sides = [0, 1].map((side) => [
    ...moves.map((names, i) => [names[side], 10 + i]),
    [`step:${side}`, 1],
  ]);
  const rows = await compare(...(await Promise.all(sides.map((calls) => analyze(traceOf(calls))))));
  assert.deepEqual(
    rows.filter((row) => row.selfChange).map(({ name }) => name),
    ['step:0', 'step:1'],
  );
  assert.deepEqual(
    rows
      .slice(2)
      .map(({ name }) => name)
      .sort(),
    moves.map(([, name]) => name).sort(),
  );
});

test('a gate with nothing to judge fails, and one can judge a percentile', (t) => {
  const calls = (slowest) => [[...Array.from({ length: 9 }, () => ['f', 100]), ['f', slowest]]];
  const mistyped = diff(t, calls(100), calls(100), '--fail-over', '5%', '--name', 'g');
  assert.equal(mistyped.status, 1);
  assert.match(mistyped.stderr, /no row to judge/);
  const statusBy = (figure) => diff(t, calls(100), calls(130), '--fail-over', '5%', '--by', figure).status;
  assert.deepEqual(['p50', 'p90', 'p99', 'self'].map(statusBy), [0, 0, 3, 0]);
});

test('names stay text in a table for a pull request', (t) => {
  const { stdout } = diff(t, [[['a|b', 5]]], [[['`<img src=x>` @all [x](y)', 9]]], '--markdown');
  const names = stdout
    .split('\n')
    .slice(2, 4)
    .map((line) => /\| (`.*`) \|$/.exec(line)[1]);
  assert.deepEqual(names, ['`` `<img src=x>` @all [x](y) ``', '` a\\|b `']);
});

test('slowest lists the longest slices or frames', () => {
  const marks = [0, 10, 50, 70].map((ts) => ({ ph: 'i', cat: 'frame', name: 'Frame', pid: 1, ts }));
  const slices = [3, 9, 5].map((dur, i) => ({ ph: 'X', name: `f${i}`, pid: 1, tid: 4, ts: 10 * i, dur }));
  const slowest = (...flags) =>
    tracedrop(['slowest', '-', '-n', '2', ...flags], { input: JSON.stringify([...marks, ...slices]) }).stdout;
  assert.deepEqual(
    JSON.parse(slowest('--json')).rows.map(({ name, startNs, durNs }) => [name, startNs, durNs]),
    [
      ['f1', 10_000, 9000],
      ['f2', 20_000, 5000],
    ],
  );
  assert.equal(
    slowest('--of', 'frames', '--csv'),
    'name,frame,startNs,durNs\n"Frame",1,10000,40000\n"Frame",2,50000,20000\n',
  );
  assert.match(slowest(), /^duration +self +start +thread +name\n 9\.00 µs +9\.00 µs +0\.000010s +4 +f1\n/);
});
