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
export function countsOf({ shelves }: Outline): [noun: string, count: number][] {
  const counts = new Map(Object.values(NOUNS).map((noun) => [noun, 0]));
  for (const { kind, count } of shelves)
    if (kind !== 'states') counts.set(NOUNS[kind], counts.get(NOUNS[kind])! + count);
  return [...counts].filter(([, count]) => count > 0);
}
