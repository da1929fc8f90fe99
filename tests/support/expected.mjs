// Holds a fixture's events against what the format's reference reader gave for it.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { assertChunkingNeverShows, convertedJson, expectedIn, fixture, fixturePath } from './traces.mjs';

const EXPECTED = 'expected.json';
const nanoseconds = (micros) => Math.round((micros ?? 0) * 1000);

/** Slices and instants, sorted, with their times counted from the first. */
function timed(events) {
  const rows = events.filter(({ ph }) => ph !== 'M');
  const first = rows.reduce((least, { ts }) => Math.min(least, ts), Infinity);
  return rows
    .map((event) => ({ ...event, ts: nanoseconds(event.ts - first), dur: nanoseconds(event.dur) }))
    .sort(
      (a, b) => (a.tid ?? -1) - (b.tid ?? -1) || a.ts - b.ts || b.dur - a.dur || a.name.localeCompare(b.name),
    );
}

/** The folder has the trace's files beside `expected.json`. Resolves to the messages of the warnings. */
export async function assertAsExpected(folder) {
  const names = readdirSync(fixturePath(folder)).filter((name) => !name.startsWith(EXPECTED));
  const files = Object.fromEntries(names.map((name) => [name, fixture(`${folder}/${name}`)]));
  const { traceEvents } = expectedIn(`${folder}/${EXPECTED}`);
  const { events, error, info } = await assertChunkingNeverShows(files);
  assert.equal(error, undefined);

  const [actual, expected] = [timed(events), timed(traceEvents)];
  assert.equal(actual.length, expected.length);
  expected.forEach(({ ts, dur, args = {}, ...members }, i) => {
    assert.deepEqual({ args: {}, ...actual[i] }, { ...actual[i], ...members, args });
    assert.ok(
      Math.abs(actual[i].ts - ts) <= 1 && Math.abs(actual[i].dur - dur) <= 1,
      `the times of ${members.name}`,
    );
  });
  for (const { name, tid, args } of traceEvents.filter(({ ph }) => ph === 'M'))
    assert.ok(
      events.some(
        (event) =>
          event.name === name &&
          event.args.name === args.name &&
          (name === 'process_name' || event.tid === tid),
      ),
    );
  assert.deepEqual(
    (await convertedJson(names.map((path) => ({ path, data: files[path] })))).traceEvents,
    events,
  );
  return info.warnings.map(String);
}
