// Tracy's call-stack samples, and what a capture holds that gives no events.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tracyBody } from '../../scripts/generators/tracy-body.mjs';
import { tracyContainer } from '../../scripts/generators/tracy-container.mjs';
import { extents } from '../support/samples.mjs';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import { assertChunkingNeverShows, joined, read } from '../support/traces.mjs';

const KERNEL_ID = 0x3fffffff81000010n;
const SAMPLES = { value: 'samples' };
const [IN_WORK, IN_MAIN, IN_KERNEL] = [1, 2, 3];

const bodyOf = (thread) =>
  joined(
    tracyBody({
      samplingPeriod: 1000,
      locations: [{ function: 'zone' }],
      threads: [{ tid: 5, name: 'game', ...thread }],
      stacks: [[7n, 0n], [0n], [KERNEL_ID, 0n]],
      frames: [
        { id: 0n, names: ['main'] },
        { id: 7n, names: ['inlined', 'work'] },
      ],
    }),
  );
const packed = (body) => joined(tracyContainer([body]));
const capture = (thread) => packed(bodyOf(thread));
const lossesOf = ({ losses }) => Object.fromEntries(losses.map(({ name, count }) => [name, count]));

test("a recorded capture has the stacks that Tracy's loader gives", async () =>
  assert.deepEqual(await assertStacksAsExpected('tracy/v0.14-samples'), []));

test('samples lie beside their thread, in the order of their times, and a pause stays a gap', async () => {
  const samples = [
    [1000, IN_WORK],
    [2100, IN_WORK],
    [50_000, IN_MAIN],
    [3000, IN_MAIN],
  ];
  const file = capture({ samples, zones: [{ location: 1, start: 0, end: 9000 }] });
  const { events } = await assertChunkingNeverShows(file);
  const sampled = events.filter(({ cat }) => cat === 'sample');
  assert.deepEqual(extents(sampled).sort(), [
    ['inlined', 1, 2],
    ['main', 1, 3],
    ['main', 50, 1],
    ['work', 1, 2],
  ]);
  const track = events.find(({ name, tid }) => name === 'thread_name' && tid === sampled[0].tid);
  assert.equal(track.args.name, 'game (samples)');
  assert.deepEqual(await foldedOf(file), { zone: 9000 });
  assert.deepEqual(await foldedOf(file, SAMPLES), { 'main;work;inlined': 2, main: 2 });
});

test('samples without times count, and a frame without a name is its address', async () => {
  const file = capture({
    samples: [
      [0, IN_KERNEL],
      [0, IN_KERNEL],
    ],
  });
  assert.deepEqual(await foldedOf(file), { 'main;0xffffffff81000010': 2 });
  assert.equal((await read(file)).info.metadata.axis, 'value');
});

test('samples at context switches, and those without a stack, are left out and counted', async () => {
  const file = capture({
    switchSamples: [[20, IN_WORK]],
    samples: [
      [10, IN_MAIN],
      [20, IN_WORK],
      [30, 99],
    ],
  });
  const { info, warnings } = await read(file);
  assert.deepEqual(await foldedOf(file), { main: 1 });
  assert.deepEqual([lossesOf(info)['samples at context switches'], lossesOf(info).samples], [1, 1]);
  assert.match(warnings.join(), /call stack is not in the file are left out: 1/);
});

test('a capture that is cut before the names of its frames keeps its samples', async () => {
  const body = bodyOf({ samples: [[10, IN_KERNEL]] });
  const cut = packed(body.subarray(0, body.lastIndexOf(Buffer.from([0x10, 0, 0, 0x81])) + 20));
  assert.match((await read(cut)).warnings.join(), /cut short inside the call stacks/);
  assert.deepEqual(await foldedOf(cut), { '0x0;0xffffffff81000010': 1 });
});

test('what gives no events is counted, and warned of if there is nothing else', async () => {
  const { info, warnings } = await read(capture({}));
  assert.deepEqual(lossesOf(info), {
    'call stacks of zones, messages and allocations': 3,
    'texts about the application': 1,
    'frame images': 1,
    'context switches': 1,
    'context switches of CPUs': 3,
    'hardware samples': 6,
    'source files': 1,
  });
  assert.match(warnings.join(), /no slices or samples.*frame images \(1\)/);
});
