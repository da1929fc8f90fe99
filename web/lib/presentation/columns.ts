// The columns of totals as people read them, for the viewer and the terminal.
import type { Value } from '../bindings/trace-info.js';
import { type Column, type KindSum, PERCENTILES, type Row, type Summing } from '../store/query-model.js';
import { formatShare } from './changes.js';
import { counted, formatAmount, formatCount, formatDuration } from './units.js';

export interface TextColumn {
  title: string;
  sortsBy?: Column;
  text(row: Row): string;
}

/** A count, a mean and a maximum would say nothing of samples, and no time says anything of instants. */
export function totalsColumns(kind: KindSum, unit: string, { percentiles }: Summing): TextColumn[] {
  const column = (sortsBy: Exclude<Column, 'name'>, format: (amount: number) => string): TextColumn => ({
    title: sortsBy,
    sortsBy,
    text: (row) => format(row[sortsBy] ?? 0),
  });
  if (kind.kind === 'instant') return [column('count', formatCount)];
  const amounts: TextColumn[] = [
    column('self', (amount) => formatAmount(amount, unit)),
    { title: 'share', text: (row) => formatShare(row.self, kind.whole) },
    column('total', (amount) => formatAmount(amount, unit)),
  ];
  if (kind.totalSamples !== undefined)
    return [
      ...amounts,
      { title: 'self samples', text: (row) => formatAmount(row.selfSamples ?? 0, 'count') },
      { title: 'total samples', text: (row) => formatAmount(row.totalSamples ?? 0, 'count') },
    ];
  const durations = ['mean', ...(percentiles ? PERCENTILES : []), 'max'] as const;
  return [...amounts, column('count', formatCount), ...durations.map((name) => column(name, formatDuration))];
}

export function totalsSummary({ kind, count, self, selfSamples }: KindSum, { name, unit }: Value): string {
  if (kind === 'instant') return counted(count, 'instant');
  if (selfSamples === undefined)
    return `${counted(count, 'slice')}; ${formatAmount(self, unit)} of self time`;
  const samples = counted(selfSamples, 'sample');
  if (name === 'samples') return samples;
  return `${samples}; ${formatAmount(self, unit)}${name === unit ? '' : ` of ${name}`}`;
}
