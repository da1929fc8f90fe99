import assert from 'node:assert/strict';
import { test } from 'node:test';
import { backwards, bytesOf, readProfile, threadNames } from '../support/json-profiles.mjs';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import { read, slicesOf } from '../support/traces.mjs';

const frames = [
  { name: 'main', file: 'a.py', line: 3 },
  { name: 'work', file: null, line: null },
  { name: 'main', file: 'a.py', line: 8 },
];
const fileOf = (...profiles) => ({ shared: { frames }, profiles });
const sampled = (unit, samples, weights) => ({ type: 'sampled', name: unit, unit, samples, weights });
/** `list` is such as "O0@1 C0@2". */
function evented(unit, list) {
  const events = list
    .split(' ')
    .map((text) => ({ type: text[0], frame: Number(text[1]), at: Number(text.slice(3)) }));
  return { type: 'evented', name: unit, unit, startValue: 1, endValue: 99, events };
}
const NESTED = 'O0@1 O1@1.5 C1@3 C0@4 O1@6 C1@7';

test('real files have the stacks that speedscope finds', async () => {
  for (const [name, tolerance] of [
    ['time-units', 0],
    ['bytes', 0],
    ['dotnet-layout', 8],
  ])
    assert.deepEqual(await assertStacksAsExpected(`speedscope/${name}`, tolerance), [], name);
});

test('events on a clock are slices at their own times, in any order of keys', async () => {
  const file = fileOf(evented('milliseconds', NESTED));
  for (const form of [file, backwards(file)]) {
    const { slices, events, warnings, info } = await readProfile(form);
    assert.deepEqual([slices, warnings], [['main 1000+3000', 'work 1500+1500', 'work 6000+1000'], '']);
    assert.deepEqual([info.format, threadNames(events)], ['speedscope', { '1/1': 'milliseconds' }]);
  }
});

test('each unit has its value, and the first profile decides the default', async () => {
  const stacks = [[0, 1], [2], [0]];
  const file = bytesOf(
    fileOf(
      evented('bytes', NESTED),
      sampled('seconds', stacks, [5e-5, 1, 1.5e-9]),
      sampled('none', stacks, [2, 3, 4]),
    ),
  );
  assert.deepEqual(await foldedOf(file), { main: 1.5, 'main;work': 1.5, work: 1 });
  assert.deepEqual(await foldedOf(file, { value: 'time' }), { 'main;work': 50_000, main: 1_000_000_002 });
  assert.deepEqual(await foldedOf(file, { value: 'weight' }), { 'main;work': 2, main: 7 });
});

test("a frame's line defines the function only where the producer means that", async () => {
  const argsOf = async (file) => slicesOf((await read(bytesOf(file))).events).map(({ args }) => args);
  assert.deepEqual(await argsOf(fileOf(sampled('none', [[0], [2]], [1, 1]))), [{ file: 'a.py' }]);
  assert.deepEqual(await argsOf({ exporter: 'pyinstrument', ...fileOf(evented('seconds', 'O0@1 C0@2')) }), [
    { file: 'a.py', line: 3 },
  ]);
});

test('damaged events and samples are left out, and counted', async () => {
  const events = await readProfile(fileOf(evented('microseconds', 'O0@1 O9@2 C1@3 O1@4 C1@2 C1@5')));
  assert.deepEqual([events.slices, events.losses], [['main 1+4', 'work 4+1'], { events: 3 }]);
  assert.match(events.warnings, /^3 events are left out.*\n.*never closed \(1\)/);

  const file = fileOf(sampled('none', [[0], [9, 1], [1], [1], null, [0]], [1, 1, -1, 2, 1]));
  assert.deepEqual(await foldedOf(bytesOf(file)), { main: 1, work: 2 });
  assert.match((await readProfile(file)).warnings, /^4 samples are left out/);
});

test('a cut file keeps its whole events if the frames came first', async () => {
  const file = fileOf(evented('microseconds', NESTED));
  const text = JSON.stringify(file);
  const { slices, warnings } = await readProfile(text.slice(0, text.indexOf('"at":4')));
  assert.deepEqual(slices, ['main 1+2', 'work 1.5+1.5']);
  assert.match(warnings, /^[^\n]*cut short[^\n]*$/);
  const late = JSON.stringify({ profiles: file.profiles, shared: file.shared });
  assert.match((await readProfile(late.slice(0, late.indexOf('"frames"')))).error, /cut short/);
});

test('more events than a batch holds', async () => {
  const list = Array.from({ length: 20_000 }, (_, i) => `O1@${2 * i} C1@${2 * i + 1}`).join(' ');
  const file = fileOf(evented('nanoseconds', list));
  for (const form of [file, backwards(file)])
    assert.deepEqual(await foldedOf(bytesOf(form)), { work: 20_000 });
});
