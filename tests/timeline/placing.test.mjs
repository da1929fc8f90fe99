// Where the store puts events that do not simply nest.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { spallHeader } from '../../scripts/generators/spall.mjs';
import { asEvent, jsonBytes, loadStore, storedItems } from './support.mjs';

const on = { pid: 1, tid: 1 };
const itemsOf = async (events) =>
  storedItems(await loadStore(jsonBytes(events.map((event) => ({ ...on, ...event })))));
const places = (items) =>
  items.map(({ name, shelf, depth, start, dur }) => `${name} ${shelf}.${depth} ${start}+${dur}`);
const linkedNames = (items) =>
  Object.fromEntries(
    items.flatMap(({ name, flows }) => (flows ? [[name, flows.map(({ other }) => other.name)]] : [])),
  );

function assertLanesDoNotOverlap(items) {
  for (const [index, item] of items.entries()) {
    if (item.index > 0)
      assert.ok(items[index - 1].start + items[index - 1].dur <= item.start, JSON.stringify(item));
  }
}

test('a slice that crosses the end of another gets a shelf of its own, on the same track', async () => {
  const items = await itemsOf([
    { ph: 'X', name: 'a', ts: 0, dur: 10 },
    { ph: 'X', name: 'crossing', ts: 5, dur: 10 },
    { ph: 'X', name: 'child', ts: 6, dur: 1 },
  ]);
  assert.deepEqual(places(items), ['a 0.0 0+10000', 'child 0.1 6000+1000', 'crossing 1.0 5000+10000']);
  assert.equal(new Set(items.map(({ track }) => track)).size, 1);
});

test('a callee that rounding makes outlast its caller by 10 ns still nests, with its own duration', async () => {
  const items = await itemsOf([
    { ph: 'X', name: 'callee', ts: 0.5, dur: 0.51 },
    { ph: 'X', name: 'caller', ts: 0, dur: 1 },
    { ph: 'X', name: 'next', ts: 1, dur: 1 },
  ]);
  assert.deepEqual(places(items), ['caller 0.0 0+1000', 'next 0.0 1000+1000', 'callee 0.1 500+510']);
});

test('B and E pair by time, nest outer first when equal, join their args, and end with the trace if open', async () => {
  const items = await itemsOf([
    { ph: 'E', ts: 9, args: { result: 2 } },
    { ph: 'B', name: 'late', ts: 7, args: { input: 1, result: 0 } },
    { ph: 'B', name: 'outer', ts: 1 },
    { ph: 'B', name: 'inner', ts: 1 },
    { ph: 'E', ts: 3 },
    { ph: 'E', ts: 3 },
    { ph: 'E', ts: 4 },
    { ph: 'B', name: 'open', ts: 10 },
    { ph: 'X', name: 'last', ts: 11, dur: 1 },
  ]);
  assert.deepEqual(places(items), [
    'outer 0.0 1000+2000',
    'late 0.0 7000+2000',
    'open 0.0 10000+2000',
    'inner 0.1 1000+2000',
    'last 0.1 11000+1000',
  ]);
  assert.deepEqual(items[1].args, { input: 1, result: 2 });
});

test('async spans pair by id across threads, and lie side by side', async () => {
  const span = { name: 'request', cat: 'net' };
  const items = await itemsOf([
    { ...span, ph: 'b', id: 1, ts: 0 },
    { ...span, ph: 'b', id: 2, ts: 1 },
    { ...span, ph: 'e', id: 1, ts: 5, tid: 2 },
    { ...span, ph: 'e', id: 2, ts: 3 },
  ]);
  assert.deepEqual(places(items), ['request 0.0 0+5000', 'request 1.0 1000+2000']);
});

test('frame marks become frames, which are not counted as slices', async () => {
  const store = await loadStore(
    jsonBytes([30, 0, 10].map((ts) => ({ ph: 'i', cat: 'frame', name: 'Frame', pid: 1, ts }))),
  );
  assert.deepEqual(places(storedItems(store)), [
    'Frame 0.0 0+10000',
    'Frame 0.0 10000+20000',
    'Frame 0.0 30000+0',
  ]);
  assert.equal(store.outline().slices, 0);
});

test('flows link the slices that their points bind to, from the points’ own times', async () => {
  const flow = { name: 'job', cat: 'c', id: 7 };
  const items = await itemsOf([
    { ph: 'X', name: 'post', ts: 0, dur: 10 },
    { ...flow, ph: 's', ts: 2 },
    { ...flow, ph: 'f', ts: 4, tid: 2 },
    { ph: 'X', name: 'run', ts: 5, dur: 1, tid: 2, bind_id: 'x', flow_out: true },
    { ph: 'X', name: 'reply', ts: 20, dur: 1, bind_id: 'x', flow_in: true },
  ]);
  const links = (name) =>
    items
      .find((item) => item.name === name)
      .flows.map(
        ({ isOutgoing, ownTime, other }) => `${ownTime} ${isOutgoing ? 'to' : 'from'} ${other.name}`,
      );
  assert.deepEqual(links('post'), ['2000 to run']);
  assert.deepEqual(links('run'), ['4000 from post', '5000 to reply']);
  assert.deepEqual(links('reply'), ['20000 from run']);
});

test('a flow belongs to an instant at its time, unless a slice begins then', async () => {
  const items = await itemsOf([
    { ph: 'X', name: 'task', ts: 0, dur: 10 },
    { ph: 'i', name: 'send', ts: 2 },
    { ph: 's', id: 1, ts: 2 },
    { ph: 'i', name: 'receive', ts: 4, tid: 2 },
    { ph: 't', id: 1, ts: 4, tid: 2 },
    { ph: 'i', name: 'wake', ts: 20 },
    { ph: 'X', name: 'run', ts: 20, dur: 1 },
    { ph: 'f', id: 1, ts: 20, bp: 'e' },
  ]);
  assert.deepEqual(linkedNames(items), {
    task: [],
    send: ['receive'],
    receive: ['send', 'run'],
    wake: [],
    run: ['receive'],
  });
});

test('flows attach to slices on the rows for overlaps too', async () => {
  const items = await itemsOf([
    { ph: 'X', name: 'first', ts: 0, dur: 10 },
    { ph: 'X', name: 'sender', ts: 5, dur: 10 },
    { ph: 's', id: 1, ts: 2 },
    { ph: 's', id: 2, ts: 7 },
    { ph: 's', id: 3, ts: 12 },
    { ph: 'X', name: 'busy', ts: 20, dur: 10, tid: 2 },
    { ph: 'X', name: 'receiver', ts: 25, dur: 10, tid: 2 },
    { ph: 'X', name: 'later', ts: 40, dur: 1, tid: 2 },
    { ph: 'f', id: 1, ts: 22, tid: 2 },
    { ph: 'f', id: 2, ts: 22, tid: 2, bp: 'e' },
    { ph: 'f', id: 3, ts: 33, tid: 2, bp: 'e' },
  ]);
  assert.deepEqual(linkedNames(items), {
    first: ['receiver'],
    sender: ['busy', 'receiver'],
    busy: ['sender'],
    receiver: ['first', 'sender'],
    later: [],
  });
});

test('slices at random times are all kept, and none hides another', async () => {
  const random = seeded(9);
  const slices = Array.from({ length: 3000 }, (_, index) => ({
    name: `s${index}`,
    start: 100 * random(5000),
    dur: 100 * random(300),
  }));
  const items = storedItems(await loadStore(jsonBytes(slices.map(asEvent))));
  const described = (list) => list.map(({ name, start, dur }) => `${name} ${start} ${dur}`).sort();
  assert.deepEqual(described(items), described(slices));
  assertLanesDoNotOverlap(items);
});

test('a nested format whose clock steps back keeps every slice at its recorded time', async () => {
  const out = spallHeader(1, 1);
  const begin = (name, time) => out.u8(3).u8(0).u32(1).u32(1).f64(time).u8(name.length).u8(0).bytes(name);
  const end = (time) => out.u8(4).u32(1).u32(1).f64(time);
  begin('root', 10);
  for (const [name, time] of [
    ['before', 20],
    ['stepped', 15],
    ['after', 40],
  ]) {
    begin(name, time);
    end(time + 8);
  }
  end(60);
  const items = storedItems(await loadStore(out.take()));
  assert.deepEqual(places(items), [
    'root 0.0 10000+50000',
    'before 0.1 20000+8000',
    'after 0.1 40000+8000',
    'stepped 1.0 15000+8000',
  ]);
});
