// The samples that Trace Event JSON has of its own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { backwards, bytesOf, readProfile } from '../support/json-profiles.mjs';
import { foldedOf } from '../support/stacks.mjs';

const SAMPLES = { value: 'samples' };
const stackFrames = {
  1: { name: 'root' },
  2: { name: 'layout', parent: 1 },
  x: { name: 'paint', parent: '1' },
};
const sample = (ts, sf) => ({ cpu: '-1', name: '', ts: `${ts}`, pid: 5, tid: '6', weight: '1', sf });
const HERMES = {
  traceEvents: [],
  samples: [sample(1000, 2), sample(2000, 2), sample(3000, 'x'), sample(9000, 1)],
  stackFrames,
};

test('samples have their times, and a pause stays a gap', async () => {
  for (const trace of [HERMES, backwards(HERMES)]) {
    const { slices, warnings, info } = await readProfile(trace, SAMPLES);
    assert.deepEqual(
      [slices, warnings],
      [['root 1000+3000', 'layout 1000+2000', 'paint 3000+1000', 'root 9000+1000'], ''],
    );
    assert.deepEqual(info.extras, { stackFrames });
    assert.deepEqual(await foldedOf(bytesOf(trace)), { 'root;layout': 2, 'root;paint': 1, root: 1 });
  }
});

test('without a value they pass through as they came', async () => {
  const { events, info } = await readProfile(HERMES);
  assert.deepEqual([events, info.extras], [[], { samples: HERMES.samples, stackFrames }]);
});

test('events of the phase P, stacks that are spelled out, weights, and samples without a pid', async () => {
  const trace = {
    traceEvents: [
      { ph: 'M', name: 'thread_name', pid: 5, tid: 6, args: { name: 'js' } },
      { ph: 'P', name: 'tick', pid: 5, tid: 6, ts: 1, sf: 2 },
    ],
    samples: [{ tid: 6, ts: 2, weight: 30, stack: ['0x1', '0x2'] }],
    stackFrames,
  };
  const filter = { thread: 'js' };
  assert.deepEqual(await foldedOf(bytesOf(trace), { filter }), { 'root;layout': 1, '0x1;0x2': 1 });
  assert.deepEqual(await foldedOf(bytesOf(trace), { value: 'weight' }), { 'root;layout': 1, '0x1;0x2': 30 });
});

test('samples that lead nowhere are counted', async () => {
  const broken = await readProfile({ ...HERMES, samples: [sample(1, 2), sample(2, 77)] }, SAMPLES);
  assert.match(broken.warnings, /^1 sample is left out/);
  const bare = await readProfile({ ...HERMES, stackFrames: undefined }, { value: 'time' });
  assert.match(bare.warnings, /does not show: samples without "stackFrames" \(4\)/);
});
