// Rows as programs get them: from `top` and `diff` as JSON or CSV, from analyze(), and as the page's downloads.
import { printable } from '../api/problems.js';
import type { JsonValue } from '../bindings/args.js';
import { NO_FIGURES, PERCENTILES, type Row, type Summing } from '../store/query-model.js';
import type { Kind } from '../store/store-model.js';
import type { Figure } from './changes.js';
import { NANOSECONDS } from './units.js';

export type { Kind };

interface RowIdentity {
  /** With `groupBy`, its values. */
  name: string;
  kind: Kind;
  /** Of the function, where known. */
  file?: string;
  line?: number;
  /** With `groupBy`: each key and its value. */
  group?: Record<string, JsonValue>;
}

type Percent = 50 | 90 | 95 | 99;

/** Members that end in `Ns` are left out unless the chosen value is a time. */
export interface TotalsRow extends RowIdentity, Partial<Record<`p${Percent}Ns`, number>> {
  count: number;
  /** In the chosen value's unit, as is the next. */
  self: number;
  total: number;
  selfNs?: number;
  totalNs?: number;
  meanNs?: number;
  maxNs?: number;
  selfSamples?: number;
  totalSamples?: number;
}

type Sides<Name extends string> = `${Name}${'Before' | 'After' | 'Change'}`;

export interface ChangeRow
  extends RowIdentity,
    Record<Sides<'count' | 'self' | 'total'>, number>,
    Partial<Record<`${Sides<'self' | 'total' | `p${Percent}`>}Ns`, number>> {
  /** With several runs a side: the least and the greatest of the judged figure. */
  spread?: Record<'before' | 'after', [number, number]>;
  /** With enough of them: of the two-sided Mann-Whitney test. */
  p?: number;
}

/** A row's members by key, in the order of CSV's columns. */
export type Members = Record<string, (row: Row) => JsonValue | undefined>;

const IDENTITY: Members = { kind: (row) => row.kind, file: (row) => row.file, line: (row) => row.line };

export function totalsMembers(unit: string, { groupBy = [], percentiles }: Summing): Members {
  const time = (amount: number): number | undefined => (unit === NANOSECONDS ? amount : undefined);
  const members: Members = {
    name: (row) => row.name,
    count: (row) => row.count,
    totalNs: (row) => time(row.total),
    selfNs: (row) => time(row.self),
    meanNs: (row) => time(row.mean),
    maxNs: (row) => time(row.max),
    ...IDENTITY,
    selfSamples: (row) => row.selfSamples,
    totalSamples: (row) => row.totalSamples,
    self: (row) => row.self,
    total: (row) => row.total,
  };
  if (groupBy.length > 0) members.group = (row) => row.group;
  for (const percentile of percentiles ? PERCENTILES : [])
    members[`${percentile}Ns`] = (row) =>
      row.totalSamples === undefined ? (row[percentile] ?? 0) : undefined;
  return members;
}

export function changeMembers(
  unit: string,
  { groupBy = [], percentiles }: Summing,
  hasSeveralRuns = false,
): Members {
  const members: Members = { name: (row) => row.name };
  const addSides = (figure: Figure, suffix: '' | 'Ns'): void => {
    const shown = (amount: number): number | undefined =>
      !suffix || unit === NANOSECONDS ? amount : undefined;
    const before = (row: Row): number => (row.baseline ?? NO_FIGURES)[figure] ?? 0;
    members[`${figure}Before${suffix}`] = (row) => shown(before(row));
    members[`${figure}After${suffix}`] = (row) => shown(row[figure] ?? 0);
    members[`${figure}Change${suffix}`] = (row) => shown((row[figure] ?? 0) - before(row));
  };
  addSides('count', '');
  addSides('total', 'Ns');
  addSides('self', 'Ns');
  Object.assign(members, IDENTITY);
  addSides('total', '');
  addSides('self', '');
  if (groupBy.length > 0) members.group = (row) => row.group;
  for (const percentile of percentiles ? PERCENTILES : []) addSides(percentile, 'Ns');
  if (hasSeveralRuns) Object.assign(members, { spread: (row: Row) => row.spread, p: (row: Row) => row.p });
  return members;
}

export function rowObject<Shape>(members: Members, row: Row): Shape {
  const object: Record<string, JsonValue> = {};
  for (const key in members) {
    const value = members[key]!(row);
    if (value !== undefined) object[key] = value;
  }
  return object as Shape;
}

/** A spreadsheet takes a leading apostrophe to mean text. Tabs and line breaks are escapes by then. */
function csvCell(value: JsonValue | undefined): string {
  if (typeof value === 'number' || value === undefined || value === null) return String(value ?? '');
  return `"${printable(typeof value === 'string' ? value : JSON.stringify(value))
    .replace(/^(?=\s*[=+\-@])/, "'")
    .replaceAll('"', '""')}"`;
}

export function csvLine(cells: readonly (JsonValue | undefined)[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}

/** The header, and a function for the lines of rows. A group gets a column for each of its keys. */
export function csvOf(
  members: Members,
  { groupBy = [] }: Summing,
): { header: string; lines(rows: readonly Row[]): string } {
  const columns = Object.entries(members).flatMap(([key, get]): [string, Members[string]][] =>
    key === 'group' ? groupBy.map((by) => [csvCell(`group.${by}`), (row) => row.group?.[by]]) : [[key, get]],
  );
  return {
    header: `${columns.map(([key]) => key).join(',')}\n`,
    lines: (rows) => rows.map((row) => csvLine(columns.map(([, get]) => get(row)))).join(''),
  };
}
