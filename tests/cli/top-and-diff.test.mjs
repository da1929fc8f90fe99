import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { expectedRows, randomTrace, sortedBy } from '../query/model.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { fixturePath } from '../support/traces.mjs';

/** JSON text with one slice after the other, from `{ name: microseconds }`. */
function traceOf(durations) {
  return JSON.stringify(
    Object.entries(durations).map(([name, dur], i) => ({ ph: 'X', name, ts: 1e6 * i, dur })),
  );
}

function top(input, ...flags) {
  const { status, stdout, stderr } = tracedrop(['top', '-', ...flags], { input });
  assert.deepEqual([status, stderr], [0, '']);
  return stdout;
}

function diff(t, before, after, ...flags) {
  const path = join(temporaryFolder(t), 'before.json');
  writeFileSync(path, traceOf(before));
  return tracedrop(['diff', path, '-', ...flags], { input: traceOf(after) });
}

test('top prints a table, with the largest self time first', () => {
  const input = traceOf({ small: 500, large: 1500, tiny: 0 });
  assert.equal(
    top(input, '-n', '2'),
    `   self  share    total  count     mean      max  name
1.50 ms  75.0%  1.50 ms      1  1.50 ms  1.50 ms  large
 500 µs  25.0%   500 µs      1   500 µs   500 µs  small

2 of 3 names; 3 slices; 2.00 ms of self time
`,
  );
  assert.equal(top('[]'), '0 names; 0 slices; 0 ns of self time\n');
  assert.deepEqual(JSON.parse(top('[]', '--json')).rows, []);
});

test('top --json and --csv give the brute-force figures', () => {
  const { events, slices } = randomTrace(2);
  const rows = sortedBy(expectedRows(slices), ({ max }) => max).map(
    ({ name, kind, count, total, self, mean, max }) => {
      return { name, count, totalNs: total, selfNs: self, meanNs: mean, maxNs: max, kind, self, total };
    },
  );
  const { format, names, ...rest } = JSON.parse(top(JSON.stringify(events), '--json', '--sort', 'max'));
  assert.deepEqual([format, names, rest.slices, rest.rows], ['json', rows.length, slices.length, rows]);
  assert.deepEqual(top(JSON.stringify(events), '--csv', '--sort', 'max').trimEnd().split('\n'), [
    'name,count,totalNs,selfNs,meanNs,maxNs,kind,file,line,selfSamples,totalSamples,self,total',
    ...rows.map(
      ({ name, kind, self, total, ...times }) =>
        `"${name}",${Object.values(times)},"${kind}",,,,,${self},${total}`,
    ),
  ]);
});

test('top gives all of many names to programs, and heeds the filters', () => {
  const input = sample(4500, { uniqueNames: true });
  assert.equal(new Set(JSON.parse(top(input, '--json')).rows.map(({ name }) => name)).size, 4500);
  assert.equal(top(input, '--limit', 'all').split('\n').length, 4504);
  const { rows } = JSON.parse(
    top(traceOf({ keep: 50, keepShort: 1, drop: 50 }), '--json', '--name', 'keep', '--min-duration', '2us'),
  );
  assert.deepEqual(
    rows.map(({ name }) => name),
    ['keep'],
  );
});

test('names stay text in a terminal and in a spreadsheet', () => {
  const names = ['=1+1', '+x', '-x', '@x', ' =x', '\t=x', '\r=x', 'a","=b', '\x1b[2J\x9b\u202e\n'];
  const input = traceOf(Object.fromEntries(names.map((name, i) => [name, 100 - i])));
  for (const flags of [[], ['--csv'], ['--json']])
    assert.doesNotMatch(top(input, ...flags).replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
  assert.deepEqual(
    JSON.parse(top(input, '--json')).rows.map(({ name }) => name),
    names,
  );
  assert.deepEqual(
    top(input, '--csv').match(/^"([^"]|"")*"/gm),
    ["'=1+1", "'+x", "'-x", "'@x", "' =x", '\\x09=x', '\\x0d=x', 'a"",""=b', '\\x1b[2J\\x9b\\u202e\\x0a'].map(
      (cell) => `"${cell}"`,
    ),
  );
});

test('diff lists the changes, largest first', (t) => {
  const traces = [
    { same: 5, slower: 100, gone: 70 },
    { same: 5, slower: 125, added: 30 },
  ];
  assert.equal(
    diff(t, ...traces).stdout,
    `self in A  self in B        self change       total change  count change  name
  70.0 µs       0 ns    -70.0 µs (gone)    -70.0 µs (gone)     -1 (gone)  gone
     0 ns    30.0 µs     +30.0 µs (new)     +30.0 µs (new)      +1 (new)  added
   100 µs     125 µs  +25.0 µs (+25.0%)  +25.0 µs (+25.0%)             0  slower
  5.00 µs    5.00 µs                  0                  0             0  same

4 names; self time 175 µs to 160 µs, -15.0 µs (-8.6%); count 3 to 3, 0
`,
  );
  assert.equal(
    diff(t, ...traces, '--csv', '-n', '1').stdout,
    `name,countBefore,countAfter,countChange,totalBeforeNs,totalAfterNs,totalChangeNs,selfBeforeNs,selfAfterNs,selfChangeNs,kind,file,line,totalBefore,totalAfter,totalChange,selfBefore,selfAfter,selfChange
"gone",1,0,-1,70000,0,-70000,70000,0,-70000,"slice",,,70000,0,-70000,70000,0,-70000
`,
  );
});

test('diff --fail-over exits with 3 for a growth past both the limit and the noise', (t) => {
  const before = { big: 9000, small: 990, tiny: 10 };
  const many = (dur) => Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`f${i}`, dur]));
  const cases = [
    [before, [], []],
    [{ ...before, big: 100 }, [], []],
    [{ ...before, big: 9900 }, [], []],
    [{ ...before, big: 9901 }, [], ['big']],
    [{ ...before, big: 5000, small: 1200 }, [], ['small']],
    [{ ...before, tiny: 110 }, [], []],
    [{ ...before, tiny: 12 }, ['--noise', '0%'], ['tiny']],
    [{ ...before, added: 101 }, [], ['added']],
    [{ ...before, ...many(6) }, [], [null]],
    [{ ...before, big: 20_000 }, ['--by', 'count'], []],
    [{ ...before, added: 0 }, ['--by', 'count'], [null, 'added']],
  ];
  for (const [after, flags, regressions] of cases) {
    const { status, stdout, stderr } = diff(
      t,
      before,
      after,
      '--fail-over',
      '10%',
      '--json',
      '-n',
      '0',
      ...flags,
    );
    assert.deepEqual([status, JSON.parse(stdout).regressions], [regressions.length > 0 ? 3 : 0, regressions]);
    assert.equal(stderr.split('regression: ').length - 1, regressions.length);
  }
  assert.equal(
    diff(t, before, { ...before, small: 1980 }, '--fail-over', '50%').stderr,
    'regression: "small": self time 990 µs to 1.98 ms, +990 µs (+100.0%)\n',
  );
});

test('a real trace does not differ from its conversion to another format', (t) => {
  const original = fixturePath('cvf/basic.cvf');
  const converted = join(temporaryFolder(t), 'basic.json');
  assert.equal(tracedrop(['convert', original, '-o', converted]).status, 0);
  const { status, stdout } = tracedrop([
    'diff',
    original,
    converted,
    '--json',
    '--fail-over',
    '0%',
    '--noise',
    '0%',
  ]);
  const { before, after, rows } = JSON.parse(stdout);
  assert.deepEqual([status, before.format, after.format], [0, 'cvf', 'json']);
  assert.ok(
    rows.length > 3 &&
      rows.every((row) => row.countAfter > 0 && row.selfChangeNs === 0 && row.countChange === 0),
  );
});

test('wrong calls exit with 2, and unreadable traces with 1', () => {
  const trace = fixturePath('cvf/basic.cvf');
  const calls = [
    [['top'], 2, /name a trace/],
    [['top', trace, '--sort', 'size'], 2, /one of self, total/],
    [['top', trace, '--json', '--csv'], 2, /either/],
    [['top', trace, '--limit', 'few'], 2, /--limit takes/],
    [['diff', trace], 2, /two traces/],
    [['diff', '-', '-'], 2, /only one trace/],
    [['diff', trace, trace, '--fail-over', '0.1'], 2, /percentage such as 10%/],
    [['diff', trace, trace, '--noise', '1%'], 2, /needs --fail-over/],
    [['diff', trace, 'missing.spall', '--fail-over', '10%'], 1, /missing\.spall/],
  ];
  for (const [args, expected, message] of calls) {
    const { status, stdout, stderr } = tracedrop(args);
    assert.deepEqual([status, stdout], [expected, ''], args.join(' '));
    assert.match(stderr, message);
  }
});
