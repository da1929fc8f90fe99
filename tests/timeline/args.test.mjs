import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyze, Instances, Search, Table } from '../../build/wasm/internal.js';
import { seeded } from '../../scripts/generators/random.mjs';
import { convertedBytes, convertedJson, fixture } from '../support/traces.mjs';
import { jsonBytes, loadStore, shuffled, storedItems } from './support.mjs';

const SLICES = 12_000;
/** Under half of what the args take as they are, and more than enough for them compressed. */
const ROOMY = { memoryBudget: 5e6 };
/** Enough for the slices alone. */
const TIGHT = { memoryBudget: 900_000 };

const random = seeded(19);
const noise = (size) => Array.from({ length: size }, () => String.fromCharCode(33 + random(90))).join('');
const frames = Array.from({ length: 30 }, () => `${noise(30)}.py(${random(999)}): forward; `);

function argsOf(index) {
  if (index % 100 === 1) return { n: index };
  if (index % 100 === 2) return { same: frames.join('') };
  if (index % 3000 === 3) return { large: noise(70_000) };
  const stack = frames.slice(random(10)).join('');
  return { n: index, shape: { dims: [random(9), null], rank: index % 3 }, stack, mark: `mark${index}.` };
}

const events = Array.from({ length: SLICES }, (_, index) => ({
  ph: index % 50 === 7 ? 'i' : 'X',
  pid: 1,
  tid: 1 + (index % 2),
  name: `op${index % 5}`,
  ts: index * 10,
  dur: 1 + random(9),
  tts: index,
  args: argsOf(index),
}));
const json = jsonBytes(shuffled(events, random));
const byStart = (items) => items.toSorted((a, b) => a.start - b.start);
const groups = async (store, scope = {}) =>
  (await Table.of(store, scope, { groupBy: ['args.shape.rank'] }).page({ column: 'name' }, 0, 10)).rows;

test('args that would not fit as they are come back whole, and can be searched and grouped by', async () => {
  const store = await loadStore(json, ROOMY);
  const { dropped, keptArgs } = store.outline();
  assert.deepEqual([dropped, keptArgs], [0, 'all']);
  assert.deepEqual(
    byStart(storedItems(store)).map(({ args, fields }) => [args, fields.tts]),
    events.map(({ args, tts }) => [args, tts]),
  );
  const hit = await new Search(store, { text: 'mark11110.', isRegex: false }).hit(0, false);
  assert.equal(hit.start, 111_100_000);
  const plain = await loadStore(json);
  assert.deepEqual(await groups(store), await groups(plain));
  const longest = (from) => new Instances(from, { name: 'op4' }, {}, { argKey: 'args.mark' }).list(500);
  assert.ok((await longest(store)).every(({ arg }) => arg));
  assert.deepEqual(await longest(store), await longest(plain));
});

test('so do those of a format that records nesting', async () => {
  const spall = await convertedBytes(
    jsonBytes(events.map((event) => ({ ...event, args: { args: frames[0].repeat(4) + event.ts } }))),
    { to: 'spall' },
  );
  assert.deepEqual(
    storedItems(await loadStore(spall, { memoryBudget: 2e6 })),
    storedItems(await loadStore(spall)),
  );
});

test('args are given up before any slice, and nothing answers as if they were there', async () => {
  const store = await loadStore(json, TIGHT);
  const { dropped, keptArgs } = store.outline();
  assert.deepEqual([dropped, keptArgs], [0, 'none']);
  assert.deepEqual(
    byStart(storedItems(store)).map(({ start, args }) => [start, args]),
    events.map(({ ts }) => [ts * 1000, {}]),
  );
  await assert.rejects(groups(store), { code: 'limit', message: /args of this trace do not fit/ });
  assert.match((await analyze(json, TIGHT)).info.warnings.join(), /args of this trace do not fit/);
});

test('a range that is loaded again has its args', async () => {
  const range = { start: 50_000_000, end: 55_000_000 };
  const store = await loadStore(json, { ...TIGHT, focus: { ...range, minDur: 0 } });
  assert.equal(store.outline().keptArgs, 'in-focus');
  assert.deepEqual(
    byStart(storedItems(store))
      .slice(5000, 5500)
      .map(({ args }) => args),
    events.slice(5000, 5500).map(({ args }) => args),
  );
  assert.deepEqual(await groups(store, { range }), await groups(await loadStore(json), { range }));
});

for (const [state, options] of Object.entries({ compressed: ROOMY, 'given up': TIGHT })) {
  test(`flows and async spans keep their ids while args are ${state}`, async () => {
    const late = { pid: 1, tid: 3, cat: 'net', args: { stack: frames.join('') } };
    const at = SLICES * 10;
    const source = jsonBytes([
      ...events,
      { ...late, ph: 'X', name: 'send', ts: at, dur: 1, bind_id: 5, flow_out: true },
      { ...late, ph: 'X', name: 'receive', ts: at + 2, dur: 1, bind_id: 5, flow_in: true },
      ...[1, 2].flatMap((id) => [
        { ...late, ph: 'b', name: 'request', id, ts: at + id },
        { ...late, ph: 'e', name: 'request', id, ts: at + 9 - id },
      ]),
    ]);
    const items = storedItems(await loadStore(source, options));
    assert.equal(items.find(({ name }) => name === 'send').flows[0].other.name, 'receive');
    assert.deepEqual(
      items.filter(({ name }) => name === 'request').map(({ depth, fields }) => [depth, fields.id]),
      [
        [0, 1],
        [0, 2],
      ],
    );
  });

  test(`threads have the same states while args are ${state}`, async () => {
    const { traceEvents } = await convertedJson(fixture('perfetto/traced-deflate/trace.pftrace'));
    const padded = traceEvents.map((event) =>
      event.ph === 'C' ? event : { ...event, args: { ...event.args, pad: frames[0].repeat(2) } },
    );
    const times = async (source, given) => {
      const store = await loadStore(jsonBytes(source), given);
      return store.stateTimes(store.outline()).map((each) => each.times);
    };
    const expected = await times([...events, ...traceEvents]);
    assert.ok(expected.length > 3);
    assert.deepEqual(
      await times([...events, ...padded], { memoryBudget: options.memoryBudget + 5e5 }),
      expected,
    );
  });
}
