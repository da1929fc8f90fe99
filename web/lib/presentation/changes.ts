// Shares and changes of totals as people read them, for the viewer and the terminal.
import type { Value } from '../bindings/trace-info.js';
import type { Figures, Percentile } from '../store/query-model.js';
import type { FunctionName, Kind } from '../store/store-model.js';
import { formatAmount, NANOSECONDS } from './units.js';

export type Figure = 'self' | 'total' | 'count' | Percentile;

export const FIGURES = ['self', 'total', 'count'] as const;

export const KIND_TITLES: Record<Kind, string> = {
  slice: 'Work on threads',
  sample: 'Samples',
  async: 'Async spans',
  sched: 'On the CPUs',
  summary: "The producer's own totals",
  instant: 'Instants',
};

/** With as much of its path as tells it from its namesakes. */
export function functionTitle({ name, place }: Pick<FunctionName, 'name' | 'place'>): string {
  return place ? `${name} (${place})` : name;
}

/** What self and total are of: "time", or the value's own name. */
export function valueNoun({ name, unit }: Value): string {
  return unit === NANOSECONDS ? 'time' : name;
}

/** `unit` is that of the chosen value. */
export function formatFigure(figure: Figure, amount: number | undefined, unit: string): string {
  return formatAmount(
    amount ?? 0,
    figure === 'count' ? figure : figure === 'self' || figure === 'total' ? unit : NANOSECONDS,
  );
}

export function formatShare(part: number, whole: number): string {
  return `${(whole !== 0 ? (100 * part) / Math.abs(whole) : 0).toFixed(1)}%`;
}

const isAbsent = ({ count, total, totalSamples }: Figures): boolean => !count && !total && !totalSamples;

/** Such as "+1.20 ms (+8.5%)". */
export function formatChange(figure: Figure, before: Figures, after: Figures, unit: string): string {
  const earlier = before[figure] ?? 0;
  const change = (after[figure] ?? 0) - earlier;
  if (change === 0) return '0';
  const sign = change > 0 ? '+' : '-';
  const amount = sign + formatFigure(figure, Math.abs(change), unit);
  if (isAbsent(before) || isAbsent(after)) return `${amount} (${isAbsent(before) ? 'new' : 'gone'})`;
  return earlier > 0 ? `${amount} (${sign}${formatShare(Math.abs(change), earlier)})` : amount;
}
