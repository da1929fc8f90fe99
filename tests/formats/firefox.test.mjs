import assert from 'node:assert/strict';
import { test } from 'node:test';
import { geckoProfile } from '../../scripts/generators/json-profiles.mjs';
import { backwards, bytesOf, readProfile, threadNames } from '../support/json-profiles.mjs';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import { joined, read, slicesOf } from '../support/traces.mjs';

const table = (columns, data) => ({ schema: Object.fromEntries(columns.map((name, i) => [name, i])), data });
const meta = (startTime) => ({
  version: 34,
  interval: 1,
  startTime,
  stackwalk: 1,
  categories: [{ name: 'Other' }, { name: 'DOM' }],
  sampleUnits: { threadCPUDelta: 'ns' },
  markerSchema: [{ name: 'Hist', data: [{ key: 'id', format: 'unique-string' }] }],
});

function geckoThread({ tid = 2, samples = [], markers = [], strings = ['main', 'work'] }) {
  return {
    name: 'GeckoMain',
    samples: table(['stack', 'time', 'eventDelay', 'threadCPUDelta'], samples),
    markers: table(['name', 'startTime', 'endTime', 'phase', 'category', 'data'], markers),
    pid: 1,
    tid,
    stackTable: table(
      ['prefix', 'frame'],
      strings.map((_, i) => [i > 0 ? i - 1 : null, i]),
    ),
    frameTable: table(
      ['location', 'relevantForJS', 'line'],
      strings.map((_, i) => [i, false]),
    ),
    stringTable: strings,
  };
}

const gecko = (threads, processes = []) => ({
  meta: meta(1700000000000.25),
  threads: threads.map(geckoThread),
  processes,
});
const SAMPLES = [
  [0, 10, 0, 9],
  [1, 11.2, 0, 700],
  [1, 12],
  [null, 13],
  [0, 20, 0, 50],
];
const SLICES = ['main 10000+3000', 'work 11200+1800', 'main 20000+1000'];

test('recorded profiles have the stacks that the Firefox Profiler finds', async () => {
  for (const name of ['gecko-workers', 'processed-v64-weights', 'samply'])
    assert.deepEqual(await assertStacksAsExpected(`firefox/${name}`), [], name);
});

test('a sample lasts until the next, or one interval before a pause, in any order of keys', async () => {
  const profile = gecko([{ samples: SAMPLES }]);
  for (const form of [profile, backwards(profile)]) {
    const { slices, events, warnings, info } = await readProfile(form);
    assert.deepEqual([slices, warnings, info.format, info.version], [SLICES, '', 'firefox', 'Gecko 34']);
    assert.deepEqual(threadNames(events), { '1/2': 'GeckoMain' });
  }
  assert.deepEqual(await foldedOf(bytesOf(profile)), { main: 2, 'main;work': 2 });
  assert.deepEqual(await foldedOf(bytesOf(profile), { value: 'cpu' }), { main: 50, 'main;work': 700 });
});

test("a subprocess has its own clock, and a thread can get an earlier one's id", async () => {
  const child = { meta: meta(1700000000005.5), threads: [geckoThread({ samples: [[0, 1]] })] };
  const profile = gecko([{ samples: [[0, 1]] }], [child]);
  for (const form of [profile, backwards(profile)]) {
    const { slices, events } = await readProfile(form);
    assert.deepEqual(slices, ['main 1000+1000', 'main 6250+1000']);
    assert.equal(Object.keys(threadNames(events)).length, 2);
  }
});

test('processed profiles have the same times, with tables of their own or shared', async () => {
  const samples = { stack: [0, 1, 1, null, 0], timeDeltas: [10, 1.2, 0.8, 1, 7], weight: null, length: 5 };
  const frameTable = { func: [0, 1] };
  const stringArray = ['main', 'work', 'app.js', 'libc.so'];
  const resourceTable = { name: [3] };
  const funcTable = { name: [0, 1], lineNumber: [7, null], resource: [-1, 0] };
  const thread = { name: 'main', pid: '1', tid: '1.1', samples };
  const own = {
    stackTable: { prefix: [null, 0], frame: [0, 1] },
    funcTable: { ...funcTable, fileName: [2, null] },
  };
  const shared = {
    stackTable: { prefixOffset: [0, 1], frame: [0, 1] },
    funcTable: { ...funcTable, source: [0, null] },
    sources: { filename: [2] },
  };
  const common = { frameTable, resourceTable, stringArray };
  const profiles = [
    { meta: { interval: 1, preprocessedProfileVersion: 49 }, threads: [{ ...thread, ...own, ...common }] },
    {
      meta: { interval: 1, preprocessedProfileVersion: 70 },
      shared: { ...shared, ...common },
      threads: [thread],
    },
  ];
  for (const profile of [...profiles, ...profiles.map(backwards)]) {
    const { slices, events, warnings } = await readProfile(profile);
    assert.deepEqual([slices, warnings], [SLICES, '']);
    const argsOf = (wanted) => events.find(({ name }) => name === wanted).args;
    assert.deepEqual([argsOf('main'), argsOf('work')], [{ file: 'app.js', line: 7 }, { file: 'libc.so' }]);
  }
  for (const [weightType, scale] of [
    ['samples', 1],
    ['bytes', 1],
    ['tracing-ms', 1e6],
  ]) {
    const threads = [{ ...thread, samples: { ...samples, weightType, weight: [1, 2, 3, 4, 5] } }];
    assert.deepEqual(
      await foldedOf(bytesOf({ ...profiles[1], threads })),
      { main: 6 * scale, 'main;work': 5 * scale },
      weightType,
    );
  }
  assert.match(
    (await readProfile({ ...profiles[1], meta: { preprocessedProfileVersion: 99 } })).warnings,
    /version 99/,
  );
});

test('a location is taken apart as the profiler does it', async () => {
  const locations = {
    '0x7f00': ['0x7f00'],
    'malloc (in libc.so) + 12': ['malloc', { file: 'libc.so' }],
    'Run(int) (in xul) (a.cpp:4)': ['Run(int)', { file: 'a.cpp' }],
    'get (x) (http://h:80/a.js:12:3)[7]': ['get (x)', { file: 'http://h:80/a.js', line: 12 }],
    'loader.js -> b.js:5': ['(root scope) b.js', { file: 'b.js', line: 5 }],
    'script.js[3]': ['script.js[3]'],
  };
  const strings = Object.keys(locations);
  const { events } = await readProfile(gecko([{ strings, samples: [[strings.length - 1, 1]] }]));
  assert.deepEqual(
    slicesOf(events).map(({ name, args }) => (args ? [name, args] : [name])),
    Object.values(locations),
  );
});

test('markers are instants and slices, with their data', async () => {
  const markers = [
    [0, 1, 0, 0, 1, { type: 'Hist', id: 1, val: 1, stack: { samples: table(['stack'], [[0]]) } }],
    [1, 2, 4, 1, 0],
    [0, 5, 0, 2, 0, { a: 1, b: 1 }],
    [0, 6, null, 2, 0],
    [0, 0, 7, 3, 0],
    [1, 0, 7.5, 3, 0],
    [0, null, 8, 3, 0, { b: 2 }],
    [1, 9, 0, 2, 0],
    [99, 9, 0, 0, 0],
  ];
  const profile = gecko([{ markers, samples: SAMPLES }]);
  const { events, losses, warnings } = await readProfile(profile);
  const own = events.filter(({ tid, ph }) => tid === 2 && ph !== 'M');
  assert.deepEqual(
    own.map(({ ph, name, cat, ts, dur, args }) => [ph, name, cat, ts, dur, args]),
    [
      ['i', 'main', 'DOM', 1000, undefined, { type: 'Hist', id: 'work', val: 1 }],
      ['X', 'work', 'Other', 2000, 2000, undefined],
      ['X', 'main', 'Other', 6000, 1000, undefined],
      ['X', 'main', 'Other', 5000, 3000, { a: 1, b: 2 }],
      ['X', 'work', 'Other', 9000, 11000, own[4].args],
    ],
  );
  assert.deepEqual(losses, {
    'ends with no begin': 1,
    markers: 1,
    'call stacks of markers': 1,
    'samples without a stack': 1,
  });
  assert.match(warnings, /^1 marker is left out/);
  assert.deepEqual(await foldedOf(bytesOf(profile)), { main: 2, 'main;work': 2 });
});

test('a cut file keeps the threads that are whole, and a broken stack costs its samples', async () => {
  const text = JSON.stringify(gecko([{ samples: SAMPLES }, { tid: 3, samples: SAMPLES }]));
  const cut = await readProfile(text.slice(0, text.lastIndexOf('"work"')));
  assert.deepEqual([cut.slices, cut.losses.threads], [SLICES, 1]);
  assert.match(cut.warnings, /^[^\n]*cut short[^\n]*$/);
  assert.match((await readProfile(text.slice(0, text.indexOf('"work"')))).error, /cut short/);

  const forward = await readProfile(text.replace('[[null,0],[0,1]]', '[[null,0],[1,1]]'));
  assert.match(forward.warnings, /^2 samples are left out/);
});

test('rows read the same as Firefox spells them and with white space', async () => {
  const text = String(joined(geckoProfile({ slices: 40_000, threads: 2 })));
  const spaced = await read(bytesOf(JSON.stringify(JSON.parse(text), null, 1)));
  assert.ok(spaced.events.length > 20_000);
  assert.deepEqual((await read(bytesOf(text))).events, spaced.events);
});
