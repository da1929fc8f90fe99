// Seeded traces whose every call is known, and the plainest way to work out their totals.
import { openSource, Store } from '../../build/wasm/internal.js';
import { seeded } from '../../scripts/generators/random.mjs';

export const NAMES = ['main', 'Parse', 'parse_item', 'draw', 'Größe', 'путь', 'a b', '', 'x1', 'x22'];
export const SEEDS = Array.from({ length: 12 }, (_, i) => i + 1);
const ASYNC = 'async';
const THREADS = [1, 2, 3];

export const sumOf = (items, get) => items.reduce((sum, item) => sum + get(item), 0);
export const micros = (ns) => ns / 1000;

export async function loaded(bytes, options = {}) {
  const store = await Store.open(await openSource(bytes), options);
  await store.load();
  return store;
}

export const storeOf = (events, options) => loaded(Buffer.from(JSON.stringify(events)), options);

function randomArgs(random) {
  const choices = [{ n: random(300) }, { text: NAMES[random(NAMES.length)], deep: { list: [0.5, true] } }];
  return choices[random(4)];
}

/** Calls touch and fill each other, recurse, and last no time. Some seeds have durations past 2^32 ns. */
export function randomTrace(seed, slicesWanted = 400) {
  const random = seeded(seed);
  const unit = [1, 977, 40_000_003][seed % 3];
  const slices = [];
  function call(track, start, path) {
    const slice = { track, start, name: NAMES[random(NAMES.length)], args: randomArgs(random), children: [] };
    slice.path = [...path, slice.name];
    slices.push(slice);
    let now = start + unit * random(3);
    while (slice.path.length < 7 && random(5) < 3) {
      slice.children.push(call(track, now, slice.path));
      now = slice.children.at(-1).end + unit * random(2);
    }
    // At the edge of another slice, it would be open to whom a slice of no duration belongs.
    if (slice.children.length === 0 && random(8) === 0) {
      slice.start = now + 1;
      slice.dur = 0;
      return Object.assign(slice, { end: now + 2 });
    }
    slice.end = Math.max(now + unit * random(3), start + 1);
    return Object.assign(slice, { dur: slice.end - start });
  }
  for (const tid of THREADS) {
    const enough = slices.length + slicesWanted / THREADS.length;
    for (let now = random(50); slices.length < enough; ) now = call(tid, now, []).end + unit * random(3);
  }
  const end = slices.reduce((latest, slice) => Math.max(latest, slice.end), 0);
  const events = slices.map(({ track, name, start, dur, args }) => {
    return { ph: 'X', pid: 1, tid: track, name, ts: micros(start), dur: micros(dur), args };
  });

  for (let id = 1; id <= 10; id++) {
    const [name, start, dur] = [NAMES[random(3)], random(end), 1 + random(end / 4)];
    slices.push({ track: ASYNC, name, start, dur, path: [name], children: [] });
    const span = { pid: 1, tid: 1, cat: 'io', id, name };
    events.push({ ...span, ph: 'b', ts: micros(start) }, { ...span, ph: 'e', ts: micros(start + dur) });
  }
  const instants = Array.from({ length: 30 }, () => {
    return { name: NAMES[random(NAMES.length)], start: random(end), dur: 0, args: randomArgs(random) };
  });
  for (const { name, start, args } of instants)
    events.push({ ph: 'i', pid: 1, tid: 2, name, ts: micros(start), args });
  const marks = Array.from({ length: 70 }, () => random(end)).sort((a, b) => a - b);
  for (const ts of marks) events.push({ ph: 'i', pid: 1, cat: 'frame', name: 'main', ts: micros(ts) });
  return { slices, instants, marks, events, end, random };
}

/** The whole trace, and then ranges, some from one slice's edge to another's, with and without tracks. */
export function* selections({ slices, end, random }, store) {
  const { tracks } = store.outline();
  const idOf = (key) =>
    tracks.find((track) =>
      key === ASYNC ? track.kind === key : track.kind === 'thread' && track.ownId === key,
    ).id;
  const edge = () => {
    const { start, dur } = slices[random(slices.length)];
    return [start, start + dur, random(end)][random(3)];
  };
  yield {};
  for (let i = 0; i < 8; i++) {
    const [from, to] = [edge(), edge()].sort((a, b) => a - b);
    const keys = i % 2 === 0 ? [...THREADS, ASYNC].filter(() => random(3) > 0) : undefined;
    yield { range: i > 0 ? { start: from, end: to } : undefined, keys, tracks: keys?.map(idOf) };
  }
}

export function isSelected({ start, dur, track }, { range = { start: -Infinity, end: Infinity }, keys }) {
  if (keys && track && !keys.includes(track)) return false;
  return dur === 0
    ? start >= range.start && start <= range.end
    : Math.min(start + dur, range.end) > Math.max(start, range.start);
}

/** The selected slices as `{ name, path, dur, self }`, clipped. */
export function clipped(slices, selection) {
  const { start = -Infinity, end = Infinity } = selection.range ?? {};
  const inside = (slice) =>
    Math.max(0, Math.min(slice.start + slice.dur, end) - Math.max(slice.start, start));
  const hasTime = start < end;
  return slices
    .filter((slice) => isSelected(slice, selection) && (hasTime || slice.path.length === 1))
    .map((slice) => ({ ...slice, dur: inside(slice), self: inside(slice) - sumOf(slice.children, inside) }));
}

export const kindOf = ({ track }) => (track === ASYNC ? 'async' : 'slice');

export function expectedRows(slices, selection = {}) {
  const calls = clipped(slices, selection);
  const keyOf = (call) => `${kindOf(call)} ${call.name}`;
  return [...new Set(calls.map(keyOf))].map((key) => {
    const own = calls.filter((call) => keyOf(call) === key);
    const { name } = own[0];
    return {
      name,
      kind: kindOf(own[0]),
      count: own.length,
      total: sumOf(own, ({ path, dur }) => (path.indexOf(name) === path.length - 1 ? dur : 0)),
      self: sumOf(own, ({ self }) => self),
      mean: Math.round(sumOf(own, ({ dur }) => dur) / own.length),
      max: own.reduce((max, { dur }) => Math.max(max, dur), 0),
    };
  });
}

const byName = (a, b) =>
  Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)) || b.kind.localeCompare(a.kind);
export const sortedBy = (rows, key) => rows.toSorted((a, b) => key(b) - key(a) || byName(a, b));

export async function allRows(table, order = { column: 'self' }) {
  const all = [];
  for await (const { rows } of table.pages(order, Infinity)) all.push(...rows);
  return all;
}

/** The items of one row of a shelf. */
export function* itemsIn(store, shelf, depth) {
  for (let index = 0; ; index++) {
    const item = store.describeItself({ shelf, depth, index });
    if (!item) return;
    yield item;
  }
}
