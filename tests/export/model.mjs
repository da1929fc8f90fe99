// What a list of Trace Events means, worked out plainly, to hold filters and writers against.

export const ns = (micros) => Math.round(micros * 1000);
const byJson = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** For comparing lists whose order is free. */
export const unordered = (rows) => rows.map((row) => JSON.stringify(row)).sort(byJson);

/**
 * Every slice and async span, as `{ name, pid, tid, start, end, isAsync, args }` in nanoseconds and in the
 * order of their first records. Those that never end last as long as the trace.
 */
export function spansOf(events) {
  const timed = events.filter(({ ph, ts }) => ph !== 'M' && ts !== undefined);
  const last = timed.reduce((most, { ts, dur = 0 }) => Math.max(most, ns(ts) + ns(dur)), -Infinity);
  const spans = [];
  const open = new Map();
  for (const [index, event] of [...timed.entries()].sort(([, a], [, b]) => a.ts - b.ts)) {
    const { ph, name, cat, pid, tid, ts, dur = 0, id, id2, args } = event;
    const isAsync = ph === 'b' || ph === 'e';
    const key = JSON.stringify(isAsync ? [pid, cat, name, id, id2] : [pid, tid]);
    if (ph === 'E' || ph === 'e') {
      const begun = open.get(key)?.pop();
      if (begun) begun.end = ns(ts);
    } else if (ph === 'X' || ph === 'B' || ph === 'b') {
      spans[index] = {
        name,
        cat,
        pid,
        tid,
        start: ns(ts),
        end: ph === 'X' ? ns(ts) + ns(dur) : last,
        isAsync,
        args,
      };
      if (ph !== 'X') open.set(key, [...(open.get(key) ?? []), spans[index]]);
    }
  }
  return spans.flat();
}

export const slicesIn = (events) => spansOf(events).filter(({ isAsync }) => !isAsync);

/** The slices as CVF's call records have them: to 10 ns, and always with a pid. */
export function callsOf(events) {
  const units = (time) => Math.floor(time / 10);
  return unordered(
    slicesIn(events).map(({ name, pid = 0, tid, start, end, args }) => [
      name,
      pid,
      tid,
      units(start),
      units(end),
      args,
    ]),
  );
}

/** The self time of each call path, for slices that nest. Of two with one extent, the first is the outer. */
export function selfTimes(slices, nameOf = (slice) => slice.name) {
  const totals = new Map();
  const add = (path, time) => totals.set(path, (totals.get(path) ?? 0) + time);
  const stacks = new Map();
  for (const slice of slices.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const thread = `${slice.pid} ${slice.tid}`;
    const stack = (stacks.get(thread) ?? []).filter(({ end }) => end > slice.start);
    const parent = stack.at(-1);
    const path = parent ? `${parent.path};${nameOf(slice)}` : nameOf(slice);
    add(path, slice.end - slice.start);
    if (parent) add(parent.path, slice.start - slice.end);
    stacks.set(thread, [...stack, { end: slice.end, path }]);
  }
  return new Map([...totals].filter(([, time]) => time !== 0));
}

/** The sum for each path of a file of folded stacks. */
export function parseFolded(bytes) {
  const totals = new Map();
  for (const line of bytes.toString().split('\n').slice(0, -1)) {
    const [, path, time] = /^(.+) (\d+)$/s.exec(line);
    totals.set(path, (totals.get(path) ?? 0) + Number(time));
  }
  return totals;
}
