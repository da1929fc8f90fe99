// A file that is cut gives an error, or events that the whole file has too, and no more samples than that.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { openSource, readTable } from '../../build/wasm/internal.js';
import { unwrapped } from '../../scripts/fuzz/unpack.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import { findTraces } from '../../scripts/lib/traces.mjs';
import { convertedJson, readInChunks } from '../support/traces.mjs';

/** The smallest trace of each format is cut at each of its last bytes, up to this many. */
const EVERY_BYTE_UP_TO = 800;
const RANDOM_CUTS = 24;
const MAX_EVENTS = 50_000;
const DERIVED = ['frame', 'gpu', 'lock', 'memory', 'sample', 'sched', 'span', 'loss'];

/** Spans and threads follow from the events of all streams, so losing some of one can change them. */
function asRecordedInCtf({ pid: _pid, tid: _tid, ...event }) {
  return event.ph === 'i' && !DERIVED.includes(event.cat) ? event : [];
}

/** The kernel writes a thread's markers to the buffers of several CPUs, and the processes can come last. */
function asRecordedByKernel({ pid: _pid, dur: _dur, ...event }) {
  return event.ph === 'e' ? [] : event;
}

/** Runs of samples are laid out and named from the whole file, so they are held by their number. */
const isSampled = ({ cat }) => cat === 'sample';

async function sampleCount(files) {
  const source = Object.entries(files).map(([path, data]) => ({ path, data }));
  const { table } = await readTable(await openSource(source), {});
  return (await table.page({ column: 'self' }, 0, 0)).sum.selfSamples ?? 0;
}

/** All but the names of tracks, of which the last one wins; with exact times on the file's own clock. */
function timedEvents({ events, info }, hasKernel) {
  const clock = (micros) => BigInt(info.originNs) + BigInt(Math.round(micros * 1000));
  return events
    .filter((event) => event.ph !== 'M' && !isSampled(event))
    .flatMap((event) =>
      info.format === 'ctf' ? asRecordedInCtf(event) : hasKernel ? asRecordedByKernel(event) : event,
    )
    .map((event) => (typeof event.ts === 'number' ? { ...event, ts: clock(event.ts) } : event));
}

const placeOf = ({ ph, pid, tid, ts, cat }) => [ph, pid, tid, ts, cat].join();

/** Args that were cut off may be missing. In vmprof, whose names come last, so may those. */
function resembles(whole, { name, args = {} }, format) {
  if (format === 'vmprof') return true;
  // Only a Spall name whose length is wrapped can be cut itself.
  const hasName =
    whole.name === name || (format === 'spall' && whole.name.length > 255 && whole.name.startsWith(name));
  return hasName && Object.entries(args).every(([key, value]) => isDeepStrictEqual(whole.args?.[key], value));
}

function assertPartOf(cut, wholeByPlace, format, hasKernel) {
  const used = new Set();
  const claim = (event, fits) => {
    const candidates = wholeByPlace.get(placeOf(event)) ?? [];
    const match = candidates.find(
      (whole) => !used.has(whole) && fits(whole) && resembles(whole, event, format),
    );
    return match && used.add(match);
  };
  const rest = timedEvents(cut, hasKernel).filter(
    (event) => !claim(event, (whole) => whole.dur === event.dur),
  );
  // What is left was closed early, so on each track all of it ends together.
  const ends = new Map();
  for (const event of rest) {
    const isEnd = event.ph === 'e';
    const track = [event.pid, event.tid, isEnd && event.id].join();
    const end = event.ts + BigInt(Math.round((event.dur ?? 0) * 1000));
    const isClosedEarly =
      (isEnd || (event.ph === 'X' && claim(event, () => true))) && (ends.get(track) ?? end) === end;
    if (!isClosedEarly)
      assert.fail(`the whole file lacks ${JSON.stringify({ ...event, ts: `${event.ts}` })}`);
    ends.set(track, end);
  }
}

const sizeOf = ({ files }) => Object.values(files).reduce((sum, bytes) => sum + bytes.length, 0);
const readWhole = (files) => readInChunks(files, () => Infinity);
const unpacked = (files) =>
  Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, unwrapped(bytes)]));

const readable = [];
for (const found of findTraces()) {
  const files = unpacked(found.files);
  const { events, error } = await readWhole(files);
  if (!error && events.length > 4 && events.length < MAX_EVENTS) readable.push({ ...found, files });
}
readable.sort((one, other) => sizeOf(one) - sizeOf(other));

for (const trace of readable) {
  const { name, format, files } = trace;
  const isSmallest = trace === readable.find((other) => other.format === format);
  test(`${name}, cut`, async () => {
    const whole = await readWhole(files);
    const hasKernel = whole.events.some(({ cat }) => cat === 'sched');
    const samples = whole.events.some(isSampled) ? await sampleCount(files) : 0;
    const wholeByPlace = new Map();
    for (const event of timedEvents(whole, hasKernel)) {
      const place = placeOf(event);
      if (!wholeByPlace.has(place)) wholeByPlace.set(place, []);
      wholeByPlace.get(place).push(event);
    }
    const random = seeded(sizeOf(trace));
    const paths = Object.keys(files);
    const cuts = Array.from({ length: RANDOM_CUTS }, (_, i) => paths[i % paths.length]).map((path) => [
      path,
      random(files[path].length),
    ]);
    for (const path of isSmallest ? paths : []) {
      const { length } = files[path];
      for (let size = Math.max(0, length - EVERY_BYTE_UP_TO / paths.length) | 0; size < length; size++)
        cuts.push([path, size]);
    }
    for (const [i, [path, size]] of cuts.entries()) {
      const cutFiles = { ...files, [path]: files[path].subarray(0, size) };
      const cut = await readWhole(cutFiles);
      try {
        assertPartOf(cut, wholeByPlace, format, hasKernel);
        if (samples && !cut.error && i < RANDOM_CUTS) assert.ok((await sampleCount(cutFiles)) <= samples);
        if (cut.error || i >= 4) continue;
        const json = await convertedJson(paths.map((path) => ({ path, data: cutFiles[path] })));
        assert.equal(json.traceEvents.length, cut.events.length);
      } catch (error) {
        error.message = `with ${path} cut to ${size} bytes: ${error.message}`;
        throw error;
      }
    }
  });
}
