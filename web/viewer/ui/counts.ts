import type { Outline, Shelf } from '../../lib/store/store-model.js';

/** States are worked out, and no events. */
const NOUNS: Record<Exclude<Shelf['kind'], 'states'>, string> = {
  slices: 'slice',
  instants: 'instant',
  'used-instants': 'instant',
  frames: 'frame mark',
  counter: 'counter value',
  flows: 'flow point',
};

/** How many of each kind of thing the timeline has, by a noun in the singular. */
export function countsOf({ shelves, tracks }: Outline): [noun: string, count: number][] {
  // Their slices are runs of samples, which stand for no calls.
  const sampled = new Set(tracks.filter((track) => track.sampled !== undefined).map(({ id }) => id));
  const counts = new Map([...Object.values(NOUNS), 'sampled frame'].map((noun) => [noun, 0]));
  for (const { kind, track, count } of shelves) {
    if (kind === 'states') continue;
    const noun = kind === 'slices' && sampled.has(track) ? 'sampled frame' : NOUNS[kind];
    counts.set(noun, counts.get(noun)! + count);
  }
  return [...counts].filter(([, count]) => count > 0);
}
