import { formatShare } from '../../../lib/presentation/changes.js';
import { formatCount, formatDuration } from '../../../lib/presentation/units.js';
import { Table } from '../../../lib/store/queries.js';
import { COLUMNS } from '../../../lib/store/query-model.js';
import { defineCommand } from '../command.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { outputOf, parseChoice, printTable, TABLE_FLAGS } from '../tables.js';

export const command = defineCommand({
  usage: 'top PATH... [--sort COLUMN] [--json | --csv]',
  about: 'Lists where the time goes, by name.',
  flags: {
    sort: { value: 'COLUMN', help: `${COLUMNS.join(', ')} (default: self)` },
    ...TABLE_FLAGS,
    ...READING_FLAGS,
  },
  async run(paths, flags) {
    const order = { column: parseChoice('sort', flags.sort ?? 'self', COLUMNS) };
    const output = outputOf(flags);
    const table = await Table.read(await inputsOf(paths), await readingOptions(flags));
    const { sum } = await table.page(order, 0, 0);
    await printTable(table, order, output, {
      fields: {
        count: (row) => row.count,
        totalNs: (row) => row.total,
        selfNs: (row) => row.self,
        meanNs: (row) => row.mean,
        maxNs: (row) => row.max,
      },
      cells: {
        self: (row) => formatDuration(row.self),
        share: (row) => formatShare(row.self, sum.self),
        total: (row) => formatDuration(row.total),
        count: (row) => formatCount(row.count),
        mean: (row) => formatDuration(row.mean),
        max: (row) => formatDuration(row.max),
      },
      facts: { format: table.core.info.format, slices: sum.count, selfNs: sum.self },
      footer: `${formatCount(sum.count)} slices; ${formatDuration(sum.self)} of self time`,
    });
    return 0;
  },
});
