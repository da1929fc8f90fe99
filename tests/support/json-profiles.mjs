// What the tests of the profiles that are JSON share.
import { assertChunkingNeverShows, slicesOf } from './traces.mjs';

export const bytesOf = (value) => Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));

/** The same value with the keys of every object in the opposite order. */
export function backwards(value) {
  if (Array.isArray(value)) return value.map(backwards);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, inner]) => [key, backwards(inner)])
      .reverse(),
  );
}

/** Reads a profile whole and in chunks. Its `slices` are "name start+duration" in microseconds, by start. */
export async function readProfile(profile, options) {
  const { events, error, info } = await assertChunkingNeverShows(bytesOf(profile), options);
  const slices = slicesOf(events)
    .sort((one, other) => one.ts - other.ts || other.dur - one.dur)
    .map(({ name, ts, dur }) => `${name} ${ts}+${dur}`);
  const losses = Object.fromEntries((info.losses ?? []).map(({ name, count }) => [name, count]));
  return {
    events,
    slices,
    error,
    info,
    losses,
    warnings: info.warnings.map(({ message }) => message.replace(/^trace: /, '')).join('\n'),
  };
}

/** The names of threads, by "pid/tid". */
export function threadNames(events) {
  const names = events.filter(({ name }) => name === 'thread_name');
  return Object.fromEntries(names.map(({ pid, tid, args }) => [`${pid}/${tid}`, args.name]));
}
