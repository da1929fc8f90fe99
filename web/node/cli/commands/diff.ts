import { printable } from '../../../lib/api/problems.js';
import type { Value } from '../../../lib/bindings/trace-info.js';
import {
  FIGURES,
  type Figure,
  formatChange,
  formatFigure,
  formatShare,
  functionTitle,
  valueNoun,
} from '../../../lib/presentation/changes.js';
import { changeMembers } from '../../../lib/presentation/rows.js';
import { formatCount, NANOSECONDS } from '../../../lib/presentation/units.js';
import {
  type ComparedFigures,
  type Figures,
  type Gate,
  type KindSum,
  NO_FIGURES,
  PERCENTILES,
  type Row,
} from '../../../lib/store/query-model.js';
import { requireOneUnit, type Sheet, Table } from '../../../lib/store/table.js';
import { readTotals, type TotalsInfo } from '../../../lib/threads/shared-totals.js';
import { defineCommand, type Flags, type FlagValues, UsageError } from '../command.js';
import { tellMissingSymbols } from '../missing-symbols.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { type Layout, outputOf, parseChoice, printTable, summingOf, TABLE_FLAGS } from '../tables.js';
import { ClosedPipe, printMessage } from '../terminal.js';

const REGRESSED = 3;
const DEFAULT_NOISE = '1%';
const REGRESSIONS_TOLD = 10;
const JUDGED_FIGURES = [...FIGURES, ...PERCENTILES];

const FLAGS = {
  before: { value: 'PATH', repeats: true, help: 'a run of the baseline, in place of A (repeatable)' },
  after: { value: 'PATH', repeats: true, help: 'a run to compare with it, in place of B (repeatable)' },
  by: { value: 'FIGURE', help: `what to sort and judge by: ${JUDGED_FIGURES.join(', ')} (default: self)` },
  'fail-over': {
    value: 'PERCENT',
    help: `exit with ${REGRESSED} if a name, or all together, grew by more than this, such as 10%`,
  },
  noise: {
    value: 'PERCENT',
    help: `let a name pass whose growth is within this share of all of A (default: ${DEFAULT_NOISE})`,
  },
  ...TABLE_FLAGS,
  ...READING_FLAGS,
} as const satisfies Flags;

const before = (figures: ComparedFigures): Figures => figures.baseline ?? NO_FIGURES;

function parsePercent(flag: string, text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%$/.test(text))
    throw new UsageError(`--${flag} takes a percentage such as 10%, not "${text}"`);
  return Number.parseFloat(text);
}

function runsOf(paths: string[], flags: FlagValues<typeof FLAGS>): [string[], string[]] {
  const isByFlags = flags.before || flags.after;
  if (isByFlags && (paths.length > 0 || !flags.before || !flags.after))
    throw new UsageError('name each run with a --before or an --after of its own, and at least one of each');
  if (!isByFlags && paths.length !== 2)
    throw new UsageError('name two traces: the baseline, and the one to compare with it');
  const sides: [string[], string[]] = [flags.before ?? paths.slice(0, 1), flags.after ?? paths.slice(1)];
  if (sides.flat().filter((path) => path === '-').length > 1)
    throw new UsageError('only one trace can be standard input');
  return sides;
}

function gateOf(flags: FlagValues<typeof FLAGS>): Gate & { column: Figure } {
  const column = parseChoice('by', flags.by ?? 'self', JUDGED_FIGURES);
  const limit = flags['fail-over'];
  if (limit === undefined && flags.noise !== undefined) throw new UsageError('--noise needs --fail-over');
  const noise = parsePercent('noise', flags.noise ?? DEFAULT_NOISE);
  return { column, noise, percent: limit === undefined ? undefined : parsePercent('fail-over', limit) };
}

async function regressedRows(table: Table, column: Figure): Promise<Row[]> {
  const found: Row[] = [];
  for await (const { rows } of table.pages({ column, isOfGrowth: true }, Infinity))
    found.push(...rows.filter((row) => row.isRegression));
  return found;
}

function describe(figures: ComparedFigures, figure: Figure, value: Value): string {
  const [a, b] = [before(figures), figures].map((side) => formatFigure(figure, side[figure], value.unit));
  const title = figure === 'self' || figure === 'total' ? `${figure} ${valueNoun(value)}` : figure;
  return `${title} ${a} to ${b}, ${formatChange(figure, before(figures), figures, value.unit)}`;
}

function tell(sum: ComparedFigures, rows: readonly Row[], figure: Figure, value: Value): void {
  const chance = ({ p }: ComparedFigures): string => (p === undefined ? '' : `, p=${p.toFixed(3)}`);
  const lines = rows.map((row) => `"${functionTitle(row)}": ${describe(row, figure, value)}${chance(row)}`);
  if (sum.isRegression)
    lines.unshift(
      `all names together: ${describe(sum, figure === 'count' ? figure : 'self', value)}${chance(sum)}`,
    );
  for (const line of lines.slice(0, REGRESSIONS_TOLD)) printMessage(`regression: ${printable(line)}`);
  if (lines.length > REGRESSIONS_TOLD)
    printMessage(`regression: and ${formatCount(lines.length - REGRESSIONS_TOLD)} more`);
}

function cellsFor(kind: KindSum, chosen: Figure, unit: string, hasP: boolean): ReturnType<Layout['cells']> {
  const side = (figures: Figures, extremes: [number, number] | undefined): string => {
    const median = figures[chosen] ?? 0;
    const spread =
      extremes && median
        ? ` ±${formatShare(Math.max(median - extremes[0], extremes[1] - median), median)}`
        : '';
    return formatFigure(chosen, median, unit) + spread;
  };
  const cells: ReturnType<Layout['cells']> = {
    [`${chosen} in A`]: (row) => side(before(row), row.spread?.before),
    [`${chosen} in B`]: (row) => side(row, row.spread?.after),
  };
  for (const figure of [chosen, ...FIGURES]) {
    if (figure === 'count' && figure !== chosen && kind.totalSamples !== undefined) continue;
    cells[`${figure} change`] = (row) => formatChange(figure, before(row), row, unit);
    if (hasP) cells.p = (row) => row.p!.toFixed(3);
  }
  return cells;
}

function factsOf(runs: readonly TotalsInfo[], { count, self }: Figures): object {
  const { format, value } = runs[0]!;
  return {
    format,
    slices: count,
    selfNs: value.unit === NANOSECONDS ? self : undefined,
    self,
    runs: runs.length,
  };
}

export const command = defineCommand({
  usage: 'diff A B [--fail-over PERCENT] [--json | --csv | --markdown]',
  about: 'Compares two traces, or two sets of runs.\nA is the baseline. The largest changes come first.',
  flags: FLAGS,
  async run(paths, flags) {
    const runs = runsOf(paths, flags);
    const gate = gateOf(flags);
    const { column } = gate;
    const isGated = gate.percent !== undefined;
    const output = outputOf(flags);
    const summing = summingOf(flags, column);
    const inputs = await Promise.all(runs.map((side) => Promise.all(side.map((path) => inputsOf([path])))));
    const options = await readingOptions(flags);

    const infos: [TotalsInfo[], TotalsInfo[]] = [[], []];
    const sheets: [Sheet[], Sheet[]] = [[], []];
    for (const side of [0, 1] as const) {
      for (const [index, run] of inputs[side]!.entries()) {
        const { table, info } = await readTotals(run, options, summing);
        if (isGated && (await table.page({ column }, 0, 0)).names === 0)
          throw new Error(
            `${runs[side][index]} has no row to judge; check the trace, the filters, --name and --exclude`,
          );
        infos[side].push(info);
        sheets[side].push(await table.sheet());
      }
    }
    const unit = requireOneUnit(infos.flat());
    const { value } = infos[1][0]!;
    const table = await Table.compare(...sheets, gate);
    const { sum, kinds } = await table.page({ column }, 0, 0);
    if (sum.spread && sum.p === undefined)
      printMessage(
        `note: ${runs[0].length} and ${runs[1].length} runs are too few for any change to be significant, so their medians are judged as single runs would be; 4 a side are enough`,
      );
    const regressed = isGated ? await regressedRows(table, column) : [];
    const isSampled = sum.totalSamples !== undefined;
    const totals = describe(sum, 'self', value) + (isSampled ? '' : `; ${describe(sum, 'count', value)}`);
    await printTable(table, { column }, output, {
      members: changeMembers(unit, summing, !!sum.spread),
      summing,
      facts: {
        before: factsOf(infos[0], before(sum)),
        after: factsOf(infos[1], sum),
        value: value.name,
        unit,
        regressions: isGated
          ? [...(sum.isRegression ? [null] : []), ...regressed.map(({ name }) => name)]
          : undefined,
      },
      cells: (kind) => cellsFor(kind, column, unit, sum.p !== undefined),
      summary: () => (kinds.length > 1 ? undefined : totals),
      footer: kinds.length > 1 ? [`All together: ${totals}`] : [],
    }).catch((error) => {
      // `| head` must not hide the verdict.
      if (!(error instanceof ClosedPipe)) throw error;
    });
    tellMissingSymbols(...infos.flat());
    tell(sum, regressed, column, value);
    return sum.isRegression || regressed.length > 0 ? REGRESSED : 0;
  },
});
