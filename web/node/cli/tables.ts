// Prints rows of totals for a reader, as JSON, as CSV or as Markdown: the output of `top` and `diff`.
import { printable } from '../../lib/api/problems.js';
import { functionTitle, KIND_TITLES } from '../../lib/presentation/changes.js';
import { csvOf, type Members, rowObject } from '../../lib/presentation/rows.js';
import { counted, formatCount } from '../../lib/presentation/units.js';
import type { KindSum, Order, Row, Summing } from '../../lib/store/query-model.js';
import type { Table } from '../../lib/store/table.js';
import { type Flags, type FlagValues, UsageError } from './command.js';
import { print } from './terminal.js';

const ROWS_FOR_A_READER = 25;
/** Of each kind but the first. */
const OTHER_ROWS_FOR_A_READER = 5;

export const OUTPUT_FLAGS = {
  limit: {
    short: 'n',
    value: 'N',
    help: `print N rows, or "all" (default: ${ROWS_FOR_A_READER}; all with --json and --csv)`,
  },
  json: { help: 'print JSON' },
  csv: { help: 'print CSV' },
  markdown: { help: 'print a table for a pull request' },
} as const satisfies Flags;

export const TABLE_FLAGS = {
  'group-by': {
    value: 'KEY[,KEY]',
    repeats: true,
    help: 'make rows by name, file, line, cat, thread, process, recording or args.PATH',
  },
  percentiles: { help: 'add p50, p90, p95 and p99' },
  ...OUTPUT_FLAGS,
} as const satisfies Flags;

export interface Output {
  style: 'text' | 'json' | 'csv' | 'markdown';
  /** `undefined` for the style's own. */
  limit: number | undefined;
}

export interface Layout {
  /** What programs get of a row. */
  members: Members;
  summing: Summing;
  /** The members of the JSON object besides "names" and "rows". */
  facts: object;
  /** What a reader gets of a row of this kind, by heading. */
  cells(kind: KindSum): Record<string, (row: Row) => string>;
  /** What follows a kind's rows for a reader, after their number. */
  summary(kind: KindSum): string | undefined;
  /** The last lines for a reader. */
  footer: readonly string[];
}

export function parseChoice<Choice extends string>(
  flag: string,
  text: string,
  choices: readonly Choice[],
): Choice {
  const choice = choices.find((candidate) => candidate === text);
  if (!choice) throw new UsageError(`--${flag} takes one of ${choices.join(', ')}, not "${text}"`);
  return choice;
}

export function outputOf(flags: FlagValues<typeof OUTPUT_FLAGS>): Output {
  const [style = 'text', other] = (['json', 'csv', 'markdown'] as const).filter((name) => flags[name]);
  if (other) throw new UsageError(`choose either --${style} or --${other}`);
  const { limit } = flags;
  if (limit === undefined) return { style, limit };
  if (!/^(\d+|all)$/.test(limit)) throw new UsageError(`--limit takes a number or "all", not "${limit}"`);
  return { style, limit: limit === 'all' ? Infinity : Number(limit) };
}

/** `column` is what rows are sorted by, which can itself be a percentile. */
export function summingOf(flags: FlagValues<typeof TABLE_FLAGS>, column: string): Summing {
  return {
    groupBy: flags['group-by']?.flatMap((keys) => keys.split(',')),
    percentiles: flags.percentiles || /^p\d/.test(column),
  };
}

/** JSON.stringify leaves some of the characters that a terminal obeys. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (character) =>
    printable(character) === character
      ? character
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** In a span of code nothing is markup, a link or a mention. Only the bar of a table needs its escape. */
function markdownText(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 0);
  const fence = '`'.repeat(longest + 1);
  return `${fence} ${text.replace(/\\(?=\\*\|)/g, '\\\\').replaceAll('|', '\\|')} ${fence}`;
}

/** Lays out lines of cells for a reader, a part at a time. The last cell is text from the trace. */
export function lineWriter(
  style: Output['style'],
  headings: readonly string[],
): (lines: string[][]) => string {
  let widths: number[] | undefined;
  return (given) => {
    const isFirst = !widths;
    const lines = given.map((cells) => cells.map(printable));
    widths = headings
      .slice(0, -1)
      .map((heading, i) => Math.max(widths?.[i] ?? heading.length, ...lines.map((line) => line[i]!.length)));
    if (style === 'markdown') {
      const rows = lines.map((cells) =>
        cells.map((cell, i) =>
          i === cells.length - 1 || /[^\w .,%()±µ+=-]/.test(cell) ? markdownText(cell) : cell,
        ),
      );
      if (isFirst)
        rows.unshift(
          headings.map((heading) => heading.replace(/[^\w .,]/g, '_')),
          [...widths.map(() => '--:'), ':--'],
        );
      return rows.map((cells) => `| ${cells.join(' | ')} |\n`).join('');
    }
    if (isFirst) lines.unshift(headings.map(printable));
    // The name comes last, so that it needs no width.
    return lines
      .map((line) => `${line.map((cell, i) => cell.padStart(widths![i] ?? 0)).join('  ')}\n`)
      .join('');
  };
}

async function printJson(
  table: Table,
  order: Order,
  limit: number,
  { members, facts }: Layout,
): Promise<void> {
  let isFirst = true;
  for await (const { names, rows } of table.pages(order, limit)) {
    const before = isFirst ? `${jsonText({ ...facts, names }).slice(0, -1)},"rows":[` : ',';
    await print(`${before}\n${rows.map((row) => jsonText(rowObject(members, row))).join(',\n')}`);
    isFirst = false;
  }
  await print('\n]}\n');
}

async function printCsv(
  table: Table,
  order: Order,
  limit: number,
  { members, summing }: Layout,
): Promise<void> {
  const { header, lines } = csvOf(members, summing);
  await print(header);
  for await (const { rows } of table.pages(order, limit)) await print(lines(rows));
}

async function printKind(
  table: Table,
  order: Order,
  { style, limit = ROWS_FOR_A_READER }: Output,
  layout: Layout,
  kind: KindSum,
): Promise<void> {
  const cells = layout.cells(kind);
  const write = lineWriter(style, [...Object.keys(cells), layout.summing.groupBy?.join(', ') ?? 'name']);
  let shown = 0;
  for await (const { rows } of table.pages({ ...order, kind: kind.kind }, limit)) {
    if (rows.length > 0)
      await print(
        write(rows.map((row) => [...Object.values(cells).map((get) => get(row)), functionTitle(row)])),
      );
    shown += rows.length;
  }
  const count = `${shown < kind.names ? `${formatCount(shown)} of ` : ''}${counted(kind.names, layout.summing.groupBy ? 'group' : 'name')}`;
  const summary = layout.summary(kind);
  await print(`${shown > 0 ? '\n' : ''}${count}${summary ? `; ${printable(summary)}` : ''}\n`);
}

async function printForReader(table: Table, order: Order, output: Output, layout: Layout): Promise<void> {
  const { kinds } = await table.page(order, 0, 0);
  const nothing: KindSum = { kind: 'slice', names: 0, whole: 0, count: 0, total: 0, self: 0 };
  for (const [index, kind] of (kinds.length > 0 ? kinds : [nothing]).entries()) {
    if (index > 0 || !['slice', 'sample'].includes(kind.kind))
      await print(
        `${index > 0 ? '\n' : ''}${KIND_TITLES[kind.kind]}:\n${output.style === 'markdown' ? '\n' : ''}`,
      );
    await printKind(
      table,
      order,
      { ...output, limit: output.limit ?? (index > 0 ? OTHER_ROWS_FOR_A_READER : undefined) },
      layout,
      kind,
    );
  }
  for (const line of layout.footer)
    await print(`${output.style === 'markdown' ? '\n' : ''}${printable(line)}\n`);
}

export function printTable(table: Table, order: Order, output: Output, layout: Layout): Promise<void> {
  if (output.style === 'json') return printJson(table, order, output.limit ?? Infinity, layout);
  if (output.style === 'csv') return printCsv(table, order, output.limit ?? Infinity, layout);
  return printForReader(table, order, output, layout);
}
