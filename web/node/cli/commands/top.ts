import type { TraceInfo } from '../../../lib/bindings/trace-info.js';
import { formatShare } from '../../../lib/presentation/changes.js';
import { totalsMembers } from '../../../lib/presentation/rows.js';
import {
  counted,
  formatAmount,
  formatCount,
  formatDuration,
  NANOSECONDS,
} from '../../../lib/presentation/units.js';
import { COLUMNS, type KindSum, PERCENTILES, type Summing } from '../../../lib/store/query-model.js';
import { readTable } from '../../../lib/store/table.js';
import { defineCommand } from '../command.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { type Layout, outputOf, parseChoice, printTable, summingOf, TABLE_FLAGS } from '../tables.js';

function cellsFor(kind: KindSum, unit: string, { percentiles }: Summing): ReturnType<Layout['cells']> {
  const cells: ReturnType<Layout['cells']> = {
    self: (row) => formatAmount(row.self, unit),
    share: (row) => formatShare(row.self, kind.whole),
    total: (row) => formatAmount(row.total, unit),
  };
  if (kind.totalSamples !== undefined) {
    cells['self samples'] = (row) => formatAmount(row.selfSamples ?? 0, 'count');
    cells['total samples'] = (row) => formatAmount(row.totalSamples ?? 0, 'count');
    return cells;
  }
  cells.count = (row) => formatCount(row.count);
  cells.mean = (row) => formatDuration(row.mean);
  for (const percentile of percentiles ? PERCENTILES : [])
    cells[percentile] = (row) => formatDuration(row[percentile] ?? 0);
  cells.max = (row) => formatDuration(row.max);
  return cells;
}

function summaryOf({ count, self, selfSamples }: KindSum, { value }: TraceInfo): string {
  if (selfSamples === undefined)
    return `${counted(count, 'slice')}; ${formatAmount(self, value.unit)} of self time`;
  const samples = counted(selfSamples, 'sample');
  return value.name === 'samples'
    ? samples
    : `${samples}; ${formatAmount(self, value.unit)} of ${value.name}`;
}

function otherValues({ values, value }: TraceInfo): string[] {
  const others = values.filter(({ name }) => name !== value.name).map(({ name }) => name);
  return others.length > 0 ? [`--value can also be ${others.join(', ')}`] : [];
}

export const command = defineCommand({
  usage: 'top PATH... [--sort COLUMN] [--group-by KEY] [--json | --csv]',
  about: 'Lists where the time goes, by function or by anything else.',
  flags: {
    sort: { value: 'COLUMN', help: `${COLUMNS.join(', ')} (default: self)` },
    ...TABLE_FLAGS,
    ...READING_FLAGS,
  },
  async run(paths, flags) {
    const order = { column: parseChoice('sort', flags.sort ?? 'self', COLUMNS) };
    const output = outputOf(flags);
    const summing = summingOf(flags, order.column);
    const { table, info } = await readTable(await inputsOf(paths), await readingOptions(flags), summing);
    const { sum } = await table.page(order, 0, 0);
    const { name, unit } = info.value;
    await printTable(table, order, output, {
      members: totalsMembers(unit, summing),
      summing,
      facts: {
        format: info.format,
        slices: sum.count,
        selfNs: unit === NANOSECONDS ? sum.self : undefined,
        self: sum.self,
        value: name,
        unit,
        values: info.values,
      },
      cells: (kind) => cellsFor(kind, unit, summing),
      summary: (kind) => summaryOf(kind, info),
      footer: otherValues(info),
    });
    return 0;
  },
});
