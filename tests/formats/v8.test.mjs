import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cpuprofile } from '../../scripts/generators/json-profiles.mjs';
import { tracedrop } from '../support/cli.mjs';
import { backwards, bytesOf, readProfile, threadNames } from '../support/json-profiles.mjs';
import { HOT_FUNCTION, recordNodeProfile } from '../support/node-profile.mjs';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import { joined, read, slicesOf } from '../support/traces.mjs';

const frame = (functionName, url = '', lineNumber = -1) => ({
  functionName,
  scriptId: '1',
  url,
  lineNumber,
  columnNumber: 0,
});
const NODES = [
  { id: 1, callFrame: frame('(root)'), hitCount: 0, children: [7, 4] },
  { id: 7, callFrame: frame('main', 'app.js', 9), hitCount: 3, children: [3] },
  { id: 3, callFrame: frame('', 'app.js', 0), hitCount: 5 },
  { id: 4, callFrame: frame('(idle)'), hitCount: 1 },
];
const PROFILE = {
  nodes: NODES,
  startTime: 1000,
  endTime: 1800,
  samples: [7, 3, 3, 4, 7],
  timeDeltas: [100, 100, 50, 150, 100],
};
const SLICES = ['main 1100+300', '(anonymous) 1200+200', '(idle) 1400+100', 'main 1500+100'];
const COUNTS = { main: 2, 'main;(anonymous)': 2, '(idle)': 1 };
const countsOf = (profile) => foldedOf(bytesOf(profile), { value: 'samples' });

test('recorded profiles have the stacks that DevTools finds', async () => {
  for (const name of ['node', 'node-heap', 'node-workers'])
    assert.deepEqual(await assertStacksAsExpected(`v8/${name}`), [], name);
});

test('a sample lasts until the next, and the last as long as the others on average', async () => {
  for (const profile of [PROFILE, backwards(PROFILE)]) {
    const { slices, events, warnings, info } = await readProfile(profile);
    assert.deepEqual([slices, warnings, info.format], [SLICES, '', 'v8']);
    assert.deepEqual(events.find(({ name }) => name === 'main').args, { file: 'app.js', line: 10 });
  }
  assert.deepEqual(await foldedOf(bytesOf(PROFILE)), {
    main: 200_000,
    'main;(anonymous)': 200_000,
    '(idle)': 100_000,
  });
  assert.deepEqual(await countsOf(PROFILE), COUNTS);
});

test('a negative delta moves one sample, and none of the later ones', async () => {
  const { slices, warnings } = await readProfile({
    ...PROFILE,
    samples: [7, 3, 4, 3, 7],
    timeDeltas: [100, 100, 200, -150, 250],
  });
  assert.deepEqual([slices, warnings], [SLICES, '']);
});

test('nodes can name their parents, or be nested as in the old form', async () => {
  const parents = { 7: 1, 3: 7, 4: 1 };
  const nodes = NODES.map(({ id, callFrame }) => ({ id, callFrame, parent: parents[id] })).reverse();
  assert.deepEqual((await readProfile({ ...PROFILE, nodes })).slices, SLICES);

  const nest = (wanted) => {
    const { id, callFrame, hitCount, children = [] } = NODES.find((node) => node.id === wanted);
    return { ...callFrame, lineNumber: callFrame.lineNumber + 1, hitCount, children: children.map(nest), id };
  };
  const old = {
    head: nest(1),
    startTime: 0.001,
    endTime: 0.0018,
    samples: PROFILE.samples,
    timestamps: [1100, 1200, 1250, 1400, 1500],
  };
  const { slices, events } = await readProfile(old);
  assert.deepEqual(slices, SLICES);
  assert.equal(events.find(({ name }) => name === 'main').args.line, 10);
});

test('hits count only where there are no samples', async () => {
  assert.deepEqual(await foldedOf(bytesOf({ nodes: NODES })), {
    main: 3,
    'main;(anonymous)': 5,
    '(idle)': 1,
  });
});

test('a heap profile weighs bytes, and has no times', async () => {
  const leaf = { callFrame: frame('grow'), selfSize: 4096, id: 3, children: [] };
  const main = { callFrame: frame('main'), selfSize: 16, id: 2, children: [leaf] };
  const heap = {
    head: { callFrame: frame('(root)'), selfSize: 0, id: 1, children: [main] },
    samples: [{ size: 9, nodeId: 8 }],
  };
  for (const profile of [heap, backwards(heap)]) {
    assert.deepEqual(await foldedOf(bytesOf(profile)), { main: 16, 'main;grow': 4096 });
    assert.equal((await readProfile(profile)).info.metadata.axis, 'value');
  }
});

test('the files of one process are its threads, and a second run with its pid stays apart', async () => {
  const names = ['101010.77.0.001', '101011.77.1.002', '121212.77.0.001', '101010.78.0.001'];
  const { events, info } = await read(
    names.map((name) => ({ path: `CPU.20260101.${name}.cpuprofile`, data: bytesOf(PROFILE) })),
  );
  assert.deepEqual(info.recordings.map(({ paths }) => paths.length).sort(), [1, 3]);
  const threads = threadNames(events);
  assert.deepEqual(
    [threads['77/0'], threads['77/1'], threads['78/0'], Object.keys(threads).length],
    ['Main thread', 'Worker 1', 'Main thread', 4],
  );
  assert.equal(slicesOf(events).length, 4 * SLICES.length);
});

test('a cut file keeps the samples that are whole', async () => {
  const text = JSON.stringify(PROFILE);
  const upTo = (mark) => text.slice(0, text.indexOf(mark) + mark.length);
  const spaced = await readProfile(upTo('"timeDeltas":[100,100,'));
  assert.deepEqual(spaced.slices, [
    'main 1100+400',
    '(anonymous) 1200+300',
    '(idle) 1500+150',
    'main 1650+137.5',
  ]);
  assert.match(spaced.warnings, /^[^\n]*cut short[^\n]*$/);
  assert.deepEqual(await foldedOf(bytesOf(upTo('"samples":[7,3,3,'))), { main: 1, 'main;(anonymous)': 2 });
  assert.deepEqual(await foldedOf(bytesOf(upTo('{"id":3,'))), { main: 3 });
  assert.match((await readProfile(upTo('"(root)"'))).error, /cut short/);
});

test('samples of unknown nodes, or of nodes in a circle, are counted', async () => {
  const nodes = [
    ...NODES,
    { id: 8, callFrame: frame('a'), parent: 9 },
    { id: 9, callFrame: frame('b'), parent: 8 },
  ];
  const profile = { ...PROFILE, nodes, samples: [7, 8, 99, 4, 7] };
  const { slices, warnings, losses } = await readProfile(profile);
  assert.deepEqual(slices, ['main 1100+100', '(idle) 1400+100', 'main 1500+100']);
  assert.match(warnings, /^2 samples are left out/);
  assert.equal(losses.samples, 2);
});

test('a heap snapshot is called that', async () => {
  await assert.rejects(read(bytesOf({ snapshot: { meta: {} }, nodes: [1] })), /heap snapshot.*--heap-prof/);
});

const start = (pid, id, source) => ({
  args: { data: { startTime: 990, source } },
  name: 'Profile',
  ph: 'P',
  id,
  pid,
  tid: 5,
  ts: 1000,
});
const chunk = (pid, id, ts, cpuProfile, timeDeltas) => ({
  args: { data: { cpuProfile, timeDeltas } },
  name: 'ProfileChunk',
  ph: 'P',
  id,
  pid,
  tid: 6,
  ts,
});
const pieces = (pid, id = '0x1', source = 'Internal') => [
  start(pid, id, source),
  chunk(pid, id, 1300, { nodes: NODES, samples: [7, 3] }, [100, 100]),
  chunk(pid, id, 1600, { samples: [3, 4, 7] }, [50, 150, 100]),
];

test('profiles inside a trace lie beside their thread, in whatever order their chunks come', async () => {
  const task = { ph: 'X', name: 'task', pid: 1, tid: 5, ts: 1050, dur: 600 };
  const name = { ph: 'M', name: 'thread_name', pid: 1, tid: 5, args: { name: 'Renderer' } };
  for (const order of [pieces(1), pieces(1).reverse()]) {
    const trace = { traceEvents: [task, ...order, name] };
    assert.deepEqual((await readProfile(trace)).events, trace.traceEvents);
    const { slices, events, warnings } = await readProfile(trace, { value: 'samples' });
    assert.deepEqual([slices, warnings], [['task 1050+600', ...SLICES], '']);
    assert.deepEqual(Object.values(threadNames(events)), ['Renderer', 'Renderer (samples)']);
    assert.deepEqual(await foldedOf(bytesOf(trace)), { task: 600_000 });
    assert.deepEqual(await countsOf(trace), COUNTS);
  }
});

test('processes share ids, and of two profilers on a thread one counts', async () => {
  const doubled = { main: 4, 'main;(anonymous)': 4, '(idle)': 2 };
  assert.deepEqual(
    await countsOf([...pieces(1), ...pieces(2)].sort((one, other) => one.ts - other.ts)),
    doubled,
  );
  const inspector = [
    start(1, '0x2', 'Inspector'),
    chunk(1, '0x2', 1300, { nodes: NODES, samples: [4, 4] }, [150, 100]),
  ];
  assert.deepEqual(await countsOf([...inspector, ...pieces(1)]), COUNTS);
  const { losses } = await readProfile([...inspector, ...pieces(1)], { value: 'samples' });
  assert.deepEqual(losses, { 'samples of a second profiler on the same thread': 2 });
});

test('an older trace has a whole profile in one event', async () => {
  const event = {
    ph: 'I',
    name: 'CpuProfile',
    pid: 1,
    tid: 5,
    ts: 2000,
    args: { data: { cpuProfile: PROFILE } },
  };
  assert.deepEqual((await readProfile([event], { value: 'samples' })).slices, SLICES);
});

test('nodes read the same as V8 spells them and with white space', async () => {
  const text = String(joined(cpuprofile({ slices: 2000 })));
  const spaced = await read(bytesOf(JSON.stringify(JSON.parse(text), null, 1)));
  assert.ok(spaced.events.length > 500);
  assert.deepEqual((await read(bytesOf(text))).events, spaced.events);
});

test('top finds the hot function of a program that Node.js has just profiled', (t) => {
  const { stdout, stderr } = tracedrop(['top', recordNodeProfile(t), '--json']);
  assert.equal(stderr, '');
  const [first] = JSON.parse(stdout).rows.sort((one, other) => other.selfSamples - one.selfSamples);
  assert.deepEqual([first.name, first.kind, first.line], [HOT_FUNCTION, 'sample', 2]);
  assert.match(first.file, /app\.js$/);
  assert.ok(first.selfNs > 150e6, `${first.selfNs} ns`);
});

test('samples in quotes are not left out in silence', async () => {
  const nodes = [{ id: 1, callFrame: { functionName: 'a' } }];
  const profile = { nodes, startTime: 0, endTime: 9, samples: [1, '1', '1'], timeDeltas: [1, 1, 1] };
  const { warnings } = await read(Buffer.from(JSON.stringify(profile)));
  assert.match(warnings.join(), /texts in lists of numbers are left out: 2/);
});
