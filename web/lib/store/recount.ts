import { TraceError } from '../api/problems.js';
import type { Input } from '../input/input.js';
import { DEFAULT_MEMORY_BUDGET, type Store, type StoreOptions } from './store.js';
import { readTable, type Sheet, Table } from './table.js';

/** What the sorter holds of a slice, and as much again for stretches that are busier than others. */
const BYTES_PER_SLICE = 48;
const MAX_PASSES = 8;

/**
 * Slices that come out of order and are thinned go before their nesting is known, which total and self times
 * depend on. This gets those by reading the trace again, one stretch of time at a go; they add up, since
 * slices are clipped. If that fails or is stopped, the store goes on saying that they are not exact.
 */
export async function recountTotals(
  store: Store,
  inputs: readonly Input[],
  options: StoreOptions,
): Promise<void> {
  const { start, end, slices, hasExactSelfTimes } = store.outline();
  if (hasExactSelfTimes || options.filter || options.signal?.aborted) return;
  const passes = Math.min(
    MAX_PASSES,
    Math.ceil((slices * BYTES_PER_SLICE) / (options.memoryBudget ?? DEFAULT_MEMORY_BUDGET)),
  );
  const boundary = (pass: number): string | undefined =>
    pass % passes === 0 ? undefined : `${Math.round(start + ((end - start) * pass) / passes)}ns`;
  const sheets: Sheet[] = [];
  try {
    for (let pass = 0; pass < passes; pass++) {
      const range = { from: boundary(pass), until: boundary(pass + 1), absolute: true };
      const { table } = await readTable(inputs, {
        ...options,
        strict: false,
        onWarning: undefined,
        filter: passes > 1 ? range : undefined,
      });
      sheets.push(await table.sheet());
    }
  } catch (error) {
    if (error instanceof TraceError || options.signal?.aborted) return;
    throw error;
  }
  store.correctTotals(await (await Table.sum(sheets)).sheet());
}
