import type { Outline, Shelf } from '../../lib/store/store-model.js';
import { sampledTracks } from '../state.js';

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
  const sampled = sampledTracks({ tracks });
  const counts = new Map([...Object.values(NOUNS), 'sampled frame'].map((noun) => [noun, 0]));
  for (const { kind, track, count } of shelves) {
    if (kind === 'states') continue;
    const noun = kind === 'slices' && sampled.has(track) ? 'sampled frame' : NOUNS[kind];
    counts.set(noun, counts.get(noun)! + count);
  }
  return [...counts].filter(([, count]) => count > 0);
}
