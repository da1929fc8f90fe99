import { formatDuration } from '../../lib/presentation/units.js';
import type { Item } from '../../lib/store/store-model.js';
import type { Viewer } from '../viewer.js';

/** Selects the time from one item's start to another's, and tells the other distances between them. */
export function measure(viewer: Viewer, one: Item, other: Item): void {
  const [first, second] = one.start <= other.start ? [one, other] : [other, one];
  const [firstEnd, secondEnd] = [first.start + first.dur, second.start + second.dur];
  const distances = [
    `${formatDuration(second.start - first.start)} from start to start`,
    first.dur > 0 && second.start >= firstEnd && `${formatDuration(second.start - firstEnd)} in between`,
    second.dur > 0 && `${formatDuration(Math.max(firstEnd, secondEnd) - first.start)} in all`,
  ];
  if (second.start > first.start) viewer.update({ selection: { start: first.start, end: second.start } });
  viewer.toast(`${distances.filter(Boolean).join(', ')}.`);
}
