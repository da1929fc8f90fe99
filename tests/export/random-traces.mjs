// Small seeded traces on a coarse clock, so that times often meet each other and the edges of a range.
import { utracyHead, utracyRecord } from '../../scripts/generators/utracy.mjs';
import { begin, end, spallOf } from '../support/samples.mjs';

export const NAMES = ['load', 'load mesh', 'draw', 'draw*', 'reload', 'größe'];
const TIDS = [1, 2, 12];
const THREAD_NAMES = { 1: 'main', 2: 'worker 1', 12: 'worker 12' };

export const pick = (random, list) => list[random(list.length)];

/** Begins and ends of one thread, in microseconds. */
function steps(random, tid) {
  const all = [];
  let ts = 100 + random(20);
  for (let depth = 0, left = 5 + random(30); left > 0 || depth > 0; ts += pick(random, [0, 0, 1, 1, 2, 9])) {
    const isBegin = left > 0 && random(6) >= depth;
    all.push({ isBegin, tid, ts, callee: random(NAMES.length) });
    depth += isBegin ? 1 : -1;
    left -= isBegin ? 1 : 0;
  }
  return all;
}

export function randomSpall(random) {
  const recordOf = ({ isBegin, tid, ts, callee }) =>
    isBegin ? begin(ts, NAMES[callee], { tid, args: callee % 2 ? `at ${ts}` : '' }) : end(ts, { tid });
  return spallOf(TIDS.flatMap((tid) => steps(random, tid)).map(recordOf));
}

export function randomUtracy(random) {
  const out = utracyHead(NAMES.length);
  let previous = 0;
  for (const { isBegin, tid, ts, callee } of TIDS.flatMap((id) => steps(random, id)).sort(
    (a, b) => a.ts - b.ts,
  )) {
    if (ts % 5 === 0 && ts > previous) utracyRecord(out, 64, 0, 0, ts * 1000);
    previous = ts;
    utracyRecord(out, isBegin ? 15 : 17, tid, callee, ts * 1000);
  }
  return out.take();
}

function scattered(random, index) {
  const at = { name: pick(random, NAMES), pid: 1, tid: pick(random, TIDS), ts: 100 + random(120) };
  const span = { ...at, cat: 'net', id: index };
  const spanEnd = { ...span, ph: 'e', tid: pick(random, TIDS), ts: at.ts + 1 + random(60) };
  return pick(random, [
    [{ ...at, ph: 'X', tid: 12, dur: random(40), args: { index } }],
    [{ ...at, ph: 'i' }],
    [{ ph: 'i', name: 'Frame', cat: 'frame', pid: 1, ts: at.ts, s: 'p' }],
    [{ ph: 'C', name: at.name, pid: 1, ts: at.ts, args: { value: index } }],
    [{ ...span, ph: 'b' }, spanEnd],
    [spanEnd, { ...span, ph: 'b' }],
    [{ ...span, ph: 'b' }],
  ]);
}

/** Two threads of begins and ends, some never closed; then all else in any order; then the names. */
export function randomJson(random) {
  const eventOf = ({ isBegin, tid, ts, callee }) =>
    isBegin ? { ph: 'B', name: NAMES[callee], pid: 1, tid, ts } : { ph: 'E', pid: 1, tid, ts };
  const events = [
    ...steps(random, 1).map(eventOf),
    ...steps(random, 2).map(eventOf).slice(0, -2),
    ...Array.from({ length: 50 }, (_, index) => scattered(random, index)).flat(),
    ...TIDS.map((tid) => ({ ph: 'M', name: 'thread_name', pid: 1, tid, args: { name: THREAD_NAMES[tid] } })),
  ];
  return Buffer.from(JSON.stringify(events));
}
