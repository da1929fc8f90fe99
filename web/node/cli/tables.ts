// Prints rows of totals for a reader, as JSON or as CSV: the output of `top` and `diff`.
import { printable } from '../../lib/api/problems.js';
import { formatCount } from '../../lib/presentation/units.js';
import type { Table } from '../../lib/store/queries.js';
import type { Order, Page, Row } from '../../lib/store/query-model.js';
import { type Flags, type FlagValues, UsageError } from './command.js';
import { print } from './terminal.js';

const ROWS_FOR_A_READER = 25;

export const TABLE_FLAGS = {
  limit: {
    short: 'n',
    value: 'N',
    help: `print N names, or "all" (default: ${ROWS_FOR_A_READER}; all with --json and --csv)`,
  },
  json: { help: 'print JSON' },
  csv: { help: 'print CSV' },
} as const satisfies Flags;

export interface Output {
  style: 'text' | 'json' | 'csv';
  limit: number;
}

export interface Layout {
  /** What programs get of a row besides its name, by key. */
  fields: Record<string, (row: Row) => number>;
  /** What a reader gets, by heading. */
  cells: Record<string, (row: Row) => string>;
  /** The members of the JSON object besides "names" and "rows". */
  facts: object;
  /** The last line for a reader, after the number of names. */
  footer: string;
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

export function outputOf({ limit, json, csv }: FlagValues<typeof TABLE_FLAGS>): Output {
  if (json && csv) throw new UsageError('choose either --json or --csv');
  const style = json ? 'json' : csv ? 'csv' : 'text';
  if (limit === undefined) return { style, limit: style === 'text' ? ROWS_FOR_A_READER : Infinity };
  if (!/^(\d+|all)$/.test(limit)) throw new UsageError(`--limit takes a number or "all", not "${limit}"`);
  return { style, limit: limit === 'all' ? Infinity : Number(limit) };
}

/** JSON.stringify leaves some of the characters that a terminal obeys. */
function jsonText(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (character) =>
    printable(character) === character
      ? character
      : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A spreadsheet takes a leading apostrophe to mean text. Tabs and line breaks are escapes by then. */
function csvText(text: string): string {
  return `"${printable(text)
    .replace(/^(?=\s*[=+\-@])/, "'")
    .replaceAll('"', '""')}"`;
}

async function printJson(pages: AsyncIterable<Page>, { fields, facts }: Layout): Promise<void> {
  const getters = Object.entries(fields);
  let isFirst = true;
  for await (const { names, rows } of pages) {
    const lines = rows.map((row) =>
      jsonText({ name: row.name, ...Object.fromEntries(getters.map(([key, get]) => [key, get(row)])) }),
    );
    const before = isFirst ? `${jsonText({ ...facts, names }).slice(0, -1)},"rows":[` : ',';
    await print(`${before}\n${lines.join(',\n')}`);
    isFirst = false;
  }
  await print('\n]}\n');
}

async function printCsv(pages: AsyncIterable<Page>, { fields }: Layout): Promise<void> {
  const getters = Object.values(fields);
  await print(`name,${Object.keys(fields).join(',')}\n`);
  for await (const { rows } of pages)
    await print(
      rows.map((row) => `${csvText(row.name)},${getters.map((get) => get(row)).join(',')}\n`).join(''),
    );
}

async function printText(pages: AsyncIterable<Page>, { cells, footer }: Layout): Promise<void> {
  const getters = Object.values(cells);
  let widths: number[] | undefined;
  let shown = 0;
  let all = 0;
  for await (const { names, rows } of pages) {
    const lines = rows.map((row) => [...getters.map((get) => get(row)), printable(row.name)]);
    if (!widths && lines.length > 0) lines.unshift([...Object.keys(cells), 'name']);
    // The name comes last, so that it needs no width.
    widths = getters.map((_, i) => Math.max(widths?.[i] ?? 0, ...lines.map((line) => line[i]!.length)));
    await print(
      lines.map((line) => `${line.map((cell, i) => cell.padStart(widths![i] ?? 0)).join('  ')}\n`).join(''),
    );
    shown += rows.length;
    all = names;
  }
  const count = `${shown < all ? `${formatCount(shown)} of ` : ''}${formatCount(all)} name${all === 1 ? '' : 's'}`;
  await print(`${shown > 0 ? '\n' : ''}${count}; ${footer}\n`);
}

export function printTable(table: Table, order: Order, output: Output, layout: Layout): Promise<void> {
  const printers = { text: printText, json: printJson, csv: printCsv };
  return printers[output.style](table.pages(order, output.limit), layout);
}
