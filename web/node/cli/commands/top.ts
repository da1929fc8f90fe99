import { totalsColumns, totalsSummary } from '../../../lib/presentation/columns.js';
import { totalsMembers } from '../../../lib/presentation/rows.js';
import { NANOSECONDS } from '../../../lib/presentation/units.js';
import { COLUMNS } from '../../../lib/store/query-model.js';
import { readTotals, type TotalsInfo } from '../../../lib/threads/shared-totals.js';
import { defineCommand } from '../command.js';
import { tellMissingSymbols } from '../missing-symbols.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { outputOf, parseChoice, printTable, summingOf, TABLE_FLAGS } from '../tables.js';

function otherValues({ values, value }: TotalsInfo): string[] {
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
    const { table, info } = await readTotals(await inputsOf(paths), await readingOptions(flags), summing);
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
      cells: (kind) =>
        Object.fromEntries(totalsColumns(kind, unit, summing).map(({ title, text }) => [title, text])),
      summary: (kind) => totalsSummary(kind, info.value),
      footer: otherValues(info),
    });
    tellMissingSymbols(info);
    return 0;
  },
});
