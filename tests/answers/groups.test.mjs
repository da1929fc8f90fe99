// Groups, percentiles and the other answers of analyze(), against brute force and against `top`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyze } from 'tracedrop';
import { clipped, kindOf, micros, randomTrace, SEEDS, sumOf } from '../query/model.mjs';
import { tracedrop } from '../support/cli.mjs';
import { fixturePath } from '../support/traces.mjs';
import { analyzed } from './traces.mjs';

const jsonOf = ({ events }) => Buffer.from(JSON.stringify(events));
const VALUES = {
  name: (call) => call.name,
  thread: (call) => call.track,
  'args.n': (call) => call.args?.n ?? null,
  'args.text': (call) => call.args?.text ?? null,
  'args.deep.list': (call) => call.args?.deep?.list ?? null,
};

/** By the group as JSON. A call inside another of its group adds nothing to the total. */
function expectedGroups(slices, keys, isChosen) {
  const calls = clipped(slices, {}).filter((call) => kindOf(call) === 'slice' && isChosen(call));
  const groupOf = (call) => JSON.stringify(Object.fromEntries(keys.map((key) => [key, VALUES[key](call)])));
  const holds = (outer, call) =>
    outer.track === call.track &&
    outer.path.length < call.path.length &&
    outer.start <= call.start &&
    call.end <= outer.end;
  return new Map(
    [...new Set(calls.map(groupOf))].map((group) => {
      const own = calls.filter((call) => groupOf(call) === group);
      const durs = own.map(({ dur }) => dur).sort((a, b) => a - b);
      const total = sumOf(own, (call) => (own.some((outer) => holds(outer, call)) ? 0 : call.dur));
      const percentiles = [50, 90, 95, 99].map(
        (percent) => durs[Math.ceil((percent * durs.length) / 100) - 1],
      );
      return [group, [own.length, sumOf(own, ({ self }) => self), total, ...percentiles]];
    }),
  );
}

test('groups and their percentiles equal the brute-force ones, also of chosen names', async () => {
  const groupings = [['name'], ['thread'], ['args.n'], ['args.text', 'thread'], ['name', 'args.deep.list']];
  const choices = [
    [undefined, () => true],
    [{ name: 'x' }, ({ name }) => name.includes('x')],
    [{ exclude: ['x', 'draw'] }, ({ name }) => !/x|draw/.test(name)],
  ];
  for (const seed of SEEDS) {
    const trace = randomTrace(seed);
    await analyzed(jsonOf(trace), {}, async (analysis) => {
      for (const groupBy of groupings) {
        for (const [filter, isChosen] of choices) {
          const rows = await analysis.totals({ groupBy, filter, percentiles: true });
          const figuresOf = (row) => [
            row.count,
            row.self,
            row.total,
            row.p50Ns,
            row.p90Ns,
            row.p95Ns,
            row.p99Ns,
          ];
          assert.deepEqual(
            new Map(
              rows
                .filter(({ kind }) => kind === 'slice')
                .map((row) => [JSON.stringify(row.group), figuresOf(row)]),
            ),
            expectedGroups(trace.slices, groupBy, isChosen),
            `seed ${seed} by ${groupBy}`,
          );
        }
      }
    });
  }
});

test('analyze() gives the rows of top --json', async () => {
  const calls = [
    ['cvf/func-args.cvf', [], {}],
    [
      'json/clang.json.gz',
      ['--group-by', 'args.detail', '--name', 'Source'],
      { groupBy: ['args.detail'], filter: { name: 'Source' } },
    ],
    [
      'tracy/v0.14/trace.tracy',
      ['--percentiles', '--from', '1ms'],
      { percentiles: true, filter: { from: '1ms' } },
    ],
    ['vmprof/lines.prof.gz', ['--group-by', 'name,line'], { groupBy: ['name', 'line'] }],
    ['pprof/go-allocs/allocs.pb.gz', ['--value', 'alloc_objects'], {}, { value: 'alloc_objects' }],
  ];
  for (const [name, flags, question, options] of calls) {
    const { rows } = JSON.parse(tracedrop(['top', fixturePath(name), '--json', ...flags]).stdout);
    assert.ok(rows.length > 1, name);
    assert.deepEqual(
      await analyzed(fixturePath(name), options, (analysis) => analysis.totals(question)),
      rows,
      name,
    );
  }
});

test('slices, instances and call trees are those of the calls', async () => {
  const trace = randomTrace(7);
  const calls = clipped(trace.slices, {}).filter((call) => kindOf(call) === 'slice');
  const analysis = await analyze(jsonOf(trace));
  const slices = [];
  for await (const slice of analysis.slices()) if (slice.kind === 'slice') slices.push(slice);
  const expected = calls.map(({ name, track, start, dur, self, path, args = {} }) => {
    const times = { ts: micros(start), dur: micros(dur), self: micros(self) };
    return {
      name,
      kind: 'slice',
      pid: 1,
      tid: track,
      thread: `${track}`,
      ...times,
      depth: path.length - 1,
      args,
    };
  });
  assert.deepEqual(slices, expected);

  const draws = expected.filter(({ name }) => name === 'draw').sort((a, b) => b.dur - a.dur);
  const longest = await analysis.instances('draw', { limit: 3 });
  assert.deepEqual(
    longest.map(({ dur }) => dur),
    draws.slice(0, 3).map(({ dur }) => dur),
  );

  const selfOf = (wanted) => sumOf(calls, (call) => (wanted(call) ? call.self : 0));
  const [down, up] = [await analysis.callTree(), await analysis.callTree({ inverted: true })];
  assert.deepEqual([down.total, up.total], [selfOf(() => true), selfOf(() => true)]);
  for (const { name, total } of down.children)
    assert.equal(
      total,
      selfOf(({ path }) => path[0] === name),
    );
  for (const { name, total } of up.children)
    assert.equal(
      total,
      selfOf((call) => call.name === name),
    );

  analysis.close();
  await assert.rejects(analysis.totals(), { code: 'invalid-argument', message: /closed/ });
});

test('a wrong key or value is a wrong call, whose message lists what there is', () => {
  const calls = [
    ['json/clang.json.gz', ['--group-by', 'args.detial'], /args\.detail/],
    ['json/clang.json.gz', ['--group-by', 'colour'], /thread, process/],
    ['pprof/go-allocs/allocs.pb.gz', ['--value', 'time'], /alloc_objects/],
  ];
  for (const [name, flags, message] of calls) {
    const { status, stdout, stderr } = tracedrop(['top', fixturePath(name), ...flags]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test("a mistaken key is answered with the args of slices, also where a format's events had them first", () => {
  const { status, stderr } = tracedrop([
    'top',
    fixturePath('ctf/whippet-generational-mmc/trace'),
    '--group-by',
    'args.kind',
  ]);
  assert.equal(status, 2);
  assert.match(stderr, /args\.gc_kind_label/);
});
