import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { assertStacksAsExpected, foldedOf } from '../support/stacks.mjs';
import { fixture, fixturePath, read, slicesOf } from '../support/traces.mjs';

const WARNINGS = { 'dwarf-not-unwound': /perf script/, 'wrong-build': /shapes.*build/ };
const SHAPES = fixture('perf/pie-and-library/perf.data');
const DATA_SIZE_AT = 48;
const total = (stacks) => Object.values(stacks).reduce((sum, weight) => sum + weight, 0);

for (const name of readdirSync(fixturePath('perf'))) {
  test(`${name} has the stacks that perf script prints, in chunks of any size`, async () => {
    assert.match((await assertStacksAsExpected(`perf/${name}`)).join(), WARNINGS[name] ?? /^$/);
  });
}

test('the recording of a perf that was killed keeps every sample', async () => {
  const [start, size] = [DATA_SIZE_AT - 8, DATA_SIZE_AT].map((at) => Number(SHAPES.readBigUInt64LE(at)));
  const killed = Buffer.from(SHAPES.subarray(0, start + size));
  killed.writeBigUInt64LE(0n, DATA_SIZE_AT);
  const options = { value: 'samples' };
  assert.deepEqual(await foldedOf(killed, options), await foldedOf(SHAPES, options));
  assert.equal((await read(killed)).warnings.length, 1);
});

test('each event is a value, and the samples are those of all', async () => {
  const source = fixture('perf/pipe-three-events/perf.data');
  const { info } = await read(source);
  assert.equal(info.version, 'pipe');
  assert.equal(info.values.length, 4);
  for (const { name } of info.values) assert.ok(total(await foldedOf(source, { value: name })) > 0, name);
});

test('samples lie at their times, and a thread is idle between bursts', async () => {
  const sample = (time, leaf) =>
    `app 7 ${time}: 1000000 cpu-clock:\n\t1000 ${leaf}+0x1 (/app)\n\t2000 main+0x9 (/app)\n\n`;
  const times = [
    ['5.000000', 'a'],
    ['5.001000', 'a'],
    ['5.002000', 'b'],
    ['5.500000', 'b'],
  ];
  const { events } = await read(Buffer.from(times.map((each) => sample(...each)).join('')));
  const slices = slicesOf(events).map(({ name, ts, dur }) => `${name} ${ts - 5e6}+${dur}`);
  assert.deepEqual(slices.sort(), [
    'a 0+2000',
    'b 2000+1000',
    'b 500000+1000',
    'main 0+3000',
    'main 500000+1000',
  ]);
});

test('a recording of a big-endian machine says what to do', async () => {
  await assert.rejects(read(Buffer.concat([Buffer.from('2ELIFREP'), SHAPES.subarray(8)])), /perf script/);
});
