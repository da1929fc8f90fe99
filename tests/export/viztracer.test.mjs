// Reads our CVF with VizTracer's own VCompressor.
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { convertedBytes, fixturePath, read } from '../support/traces.mjs';
import { compressWithVizTracer, readWithVizTracer } from './consumers.mjs';
import { jsonOf, TRACES } from './inputs.mjs';
import { callsOf, ns, unordered } from './model.mjs';

async function writeCvf(t, source) {
  const path = join(temporaryFolder(t), 'ours.cvf');
  writeFileSync(path, await convertedBytes(source, { to: 'cvf' }));
  return path;
}

const pointsOf = (events) =>
  unordered(
    events
      .filter(({ ph }) => 'iCM'.includes(ph))
      .map(({ ph, name, ts, args }) => [ph, name, ph === 'M' || ns(ts), args]),
  );

const SOURCES = {
  ...TRACES,
  counters: fixturePath('cvf/counters.cvf'),
  'a trace too large to gather at once': sample(130_000, { uniqueNames: true }),
};

for (const [title, source] of Object.entries(SOURCES)) {
  test(`VizTracer reads the calls, args, counters and names of ${title}`, async (t) => {
    const { events } = await read(source);
    const { traceEvents } = readWithVizTracer(await writeCvf(t, source));
    assert.equal(traceEvents.length, events.length);
    assert.deepEqual(callsOf(traceEvents), callsOf(events));
    assert.deepEqual(pointsOf(traceEvents), pointsOf(events));
  });
}

test("VizTracer's own JSON keeps its sources, in a file of about the size that it writes", async (t) => {
  const json = fixturePath('json/viztracer.json');
  const [ours, theirs] = [await writeCvf(t, json), join(temporaryFolder(t), 'theirs.cvf')];
  compressWithVizTracer(json, theirs);
  const original = JSON.parse(readFileSync(json));
  const back = readWithVizTracer(ours);
  assert.ok(Object.keys(original.file_info.files).length > 0);
  assert.deepEqual(back.file_info, original.file_info);
  assert.deepEqual(callsOf(back.traceEvents), callsOf(original.traceEvents));
  assert.ok(statSync(ours).size < 1.1 * statSync(theirs).size);
});

test('VizTracer reads back the events that its own writer rejects or spoils', async (t) => {
  const call = { ph: 'X', name: 'f', cat: 'FEE', pid: 1, tid: 1, ts: 1, dur: 2 };
  const counter = { ph: 'C', name: 'c', pid: 1, tid: 1, ts: 1 };
  const rejected = [
    [{ ph: 'M', name: 'thread_sort_index', pid: 1, tid: 1, args: { sort_index: 2 } }],
    [{ ...call, dur: undefined }],
    [{ ...call, tid: 'GPU' }],
    [{ ...counter, args: { a: 'text', b: true } }],
    [1, 2].map((a) => ({ ...counter, args: { a } })),
    [1, 2].map((a) => ({ ...call, args: { a } })),
  ];
  const folder = temporaryFolder(t);
  for (const traceEvents of rejected) {
    writeFileSync(join(folder, 'in.json'), jsonOf({ traceEvents }));
    assert.throws(() => compressWithVizTracer(join(folder, 'in.json'), join(folder, 'out.cvf')));
  }
  const spoiled = [
    { ...call, name: 'n'.repeat(511) },
    { ...call, name: 'a\0b' },
    { ...call, pid: -1 },
    { ...call, dur: -1 },
    { ...call, cat: 'gc', ts: 1.001 },
    { ...call, ts: 0.29, name: 'n'.repeat(510) },
    { ...call, tts: 5 },
    { ...counter, name: 'k', args: { ['k'.repeat(511)]: 1 } },
  ];
  const events = JSON.parse(jsonOf([...rejected.flat(), ...spoiled]));
  const byKey = (event) => Object.entries(event).sort();
  const { traceEvents } = readWithVizTracer(await writeCvf(t, jsonOf(events)));
  assert.deepEqual(unordered(traceEvents.map(byKey)), unordered(events.map(byKey)));
});
