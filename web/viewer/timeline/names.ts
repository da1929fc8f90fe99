// Names for tracks and shelves that do not depend on the store, so that they hold in links and over a reload.
import type { Outline, Shelf, Track } from '../../lib/store/store-model.js';

/** Gives a function that numbers the names which it has seen before. */
export function numbering(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}~${count}`;
  };
}

function trackName(track: Track, process: Track | undefined): string {
  const pid = process?.ownId ?? '';
  if (track.kind === 'process') return `${pid}`;
  return track.kind === 'thread' ? `${pid}/${track.ownId ?? ''}` : `${pid}/async/${track.name ?? ''}`;
}

const namesByTrace = new WeakMap<Outline, Map<number, string>>();

/** `pid`, `pid/tid` or `pid/async/category`, by the track's id. */
export function trackNames(trace: Outline): ReadonlyMap<number, string> {
  if (!namesByTrace.has(trace)) {
    const byId = new Map(trace.tracks.map((track) => [track.id, track]));
    const unique = numbering();
    const nameOf = (track: Track): string => unique(trackName(track, byId.get(track.process)));
    namesByTrace.set(trace, new Map(trace.tracks.map((track) => [track.id, nameOf(track)])));
  }
  return namesByTrace.get(trace)!;
}

/** What tells a counter's series or a set of frames from the others of its track. */
export function seriesName({ kind, name = '', series = '' }: Shelf): string {
  return kind === 'counter' ? `${name}/${series}` : kind === 'frames' ? name : '';
}
