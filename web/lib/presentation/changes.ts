// Shares and changes of totals as people read them, for the viewer and the terminal.
import type { Figures } from '../store/query-model.js';
import { formatCount, formatDuration } from './units.js';

export type Figure = keyof Figures;

export const FIGURES: readonly Figure[] = ['self', 'total', 'count'];

export function formatFigure(figure: Figure, value: number): string {
  return figure === 'count' ? formatCount(value) : formatDuration(value);
}

export function formatShare(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** Such as "+1.20 ms (+8.5%)". */
export function formatChange(figure: Figure, before: Figures, after: Figures): string {
  const change = after[figure] - before[figure];
  if (change === 0) return '0';
  const sign = change > 0 ? '+' : '-';
  const amount = sign + formatFigure(figure, Math.abs(change));
  if (before.count === 0 || after.count === 0) return `${amount} (${change > 0 ? 'new' : 'gone'})`;
  return before[figure] > 0 ? `${amount} (${sign}${formatShare(Math.abs(change), before[figure])})` : amount;
}
