// Instances as programs get them: from `slowest` as JSON or CSV, and as the page's download.
import type { JsonValue } from '../bindings/args.js';
import { sliceMaker } from '../store/slices.js';
import type { Store } from '../store/store.js';
import type { Item } from '../store/store-model.js';
import { csvLine } from './rows.js';

export type InstanceRow = Record<string, JsonValue>;

/** Starts count from the start of the trace. */
export function instanceRows(store: Store, items: readonly Item[]): InstanceRow[] {
  const { start, shelves } = store.outline();
  const sliceOf = sliceMaker(store);
  return items.map((item) => {
    const details = store.describeItself(item);
    const { name, thread, args, unfinished } = sliceOf(details);
    const times = { startNs: item.start - start, durNs: item.dur };
    return shelves[item.shelf]!.kind === 'frames'
      ? { name, frame: item.index, ...times }
      : { name, thread, ...times, selfNs: details.self ?? 0, unfinished: !!unfinished, args };
  });
}

export function instancesCsv(rows: readonly InstanceRow[]): string {
  if (rows.length === 0) return '';
  return `${Object.keys(rows[0]!).join(',')}\n${rows.map((row) => csvLine(Object.values(row))).join('')}`;
}
