import { printable } from '../../../lib/api/problems.js';
import { FIGURES, type Figure, formatChange, formatFigure } from '../../../lib/presentation/changes.js';
import { formatCount } from '../../../lib/presentation/units.js';
import { Table } from '../../../lib/store/queries.js';
import { type ComparedFigures, type Figures, NO_FIGURES, type Row } from '../../../lib/store/query-model.js';
import { defineCommand, UsageError } from '../command.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { type Layout, outputOf, parseChoice, printTable, TABLE_FLAGS } from '../tables.js';
import { ClosedPipe, printMessage } from '../terminal.js';

const REGRESSED = 3;
const DEFAULT_NOISE = '1%';
const REGRESSIONS_TOLD = 10;

interface Rule {
  figure: Figure;
  /** The growth that is allowed, in percent of a figure's own value in A. */
  percent: number;
  /** The growth that never counts, in percent of all of A. */
  noise: number;
}

/** `name` is null for the sum over all names. */
type Regression = ComparedFigures & { name: string | null };

const before = (figures: ComparedFigures): Figures => figures.baseline ?? NO_FIGURES;
const change = (figures: ComparedFigures, figure: Figure): number =>
  figures[figure] - before(figures)[figure];

function parsePercent(flag: string, text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%$/.test(text))
    throw new UsageError(`--${flag} takes a percentage such as 10%, not "${text}"`);
  return Number.parseFloat(text);
}

/** Totals overlap, so the time of a whole trace is the sum of its self times. */
function wholeFigure(figure: Figure): Figure {
  return figure === 'count' ? figure : 'self';
}

async function findRegressions(table: Table, { figure, percent, noise }: Rule): Promise<Regression[]> {
  const hasGrown = (figures: ComparedFigures, judged: Figure): boolean =>
    100 * change(figures, judged) > percent * before(figures)[judged];
  const { sum } = await table.page({ column: figure }, 0, 0);
  const whole = wholeFigure(figure);
  const found: Regression[] = hasGrown(sum, whole) ? [{ ...sum, name: null }] : [];
  for await (const { rows } of table.pages({ column: figure }, Infinity)) {
    for (const row of rows) {
      // The largest changes come first.
      if (100 * Math.abs(change(row, figure)) <= noise * before(sum)[whole]) return found;
      if (hasGrown(row, figure)) found.push(row);
    }
  }
  return found;
}

function describe(figures: ComparedFigures, figure: Figure): string {
  const [a, b] = [before(figures), figures].map((side) => formatFigure(figure, side[figure]));
  return `${figure === 'count' ? figure : `${figure} time`} ${a} to ${b}, ${formatChange(figure, before(figures), figures)}`;
}

function tell(regressions: readonly Regression[], figure: Figure): void {
  for (const found of regressions.slice(0, REGRESSIONS_TOLD)) {
    printMessage(
      found.name === null
        ? `regression: all names together: ${describe(found, wholeFigure(figure))}`
        : `regression: "${printable(found.name)}": ${describe(found, figure)}`,
    );
  }
  if (regressions.length > REGRESSIONS_TOLD)
    printMessage(`regression: and ${formatCount(regressions.length - REGRESSIONS_TOLD)} more`);
}

function columnsFor(chosen: Figure): Pick<Layout, 'fields' | 'cells'> {
  const fields: Layout['fields'] = {};
  const cells: Layout['cells'] = {
    [`${chosen} in A`]: (row: Row) => formatFigure(chosen, before(row)[chosen]),
    [`${chosen} in B`]: (row: Row) => formatFigure(chosen, row[chosen]),
  };
  for (const figure of FIGURES.toReversed()) {
    const unit = figure === 'count' ? '' : 'Ns';
    fields[`${figure}Before${unit}`] = (row) => before(row)[figure];
    fields[`${figure}After${unit}`] = (row) => row[figure];
    fields[`${figure}Change${unit}`] = (row) => change(row, figure);
  }
  for (const figure of [chosen, ...FIGURES])
    cells[`${figure} change`] = (row) => formatChange(figure, before(row), row);
  return { fields, cells };
}

function factsOf(table: Table, { count, self }: Figures): object {
  return { format: table.core.info.format, slices: count, selfNs: self };
}

export const command = defineCommand({
  usage: 'diff A B [--fail-over PERCENT] [--json | --csv]',
  about: 'Compares two traces by name.\nA is the baseline. The largest changes come first.',
  flags: {
    by: { value: 'FIGURE', help: `what to sort and judge by: ${FIGURES.join(', ')} (default: self)` },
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
  },
  async run(paths, flags) {
    if (paths.length !== 2)
      throw new UsageError('name two traces: the baseline, and the one to compare with it');
    if (paths.every((path) => path === '-')) throw new UsageError('only one trace can be standard input');
    const figure = parseChoice('by', flags.by ?? 'self', FIGURES);
    const limit = flags['fail-over'];
    if (limit === undefined && flags.noise !== undefined) throw new UsageError('--noise needs --fail-over');
    const noise = parsePercent('noise', flags.noise ?? DEFAULT_NOISE);
    const rule =
      limit === undefined ? undefined : { figure, noise, percent: parsePercent('fail-over', limit) };
    const output = outputOf(flags);

    const [a, b] = [await inputsOf(paths.slice(0, 1)), await inputsOf(paths.slice(1))];
    const options = await readingOptions(flags);
    const baseline = await Table.read(a, options);
    const table = await Table.read(b, options, baseline);
    const { sum } = await table.page({ column: figure }, 0, 0);
    const regressions = rule && (await findRegressions(table, rule));
    await printTable(table, { column: figure }, output, {
      ...columnsFor(figure),
      facts: {
        before: factsOf(baseline, before(sum)),
        after: factsOf(table, sum),
        regressions: regressions?.map(({ name }) => name),
      },
      footer: `${describe(sum, 'self')}; ${describe(sum, 'count')}`,
    }).catch((error) => {
      // `| head` must not hide the verdict.
      if (!(error instanceof ClosedPipe)) throw error;
    });
    tell(regressions ?? [], figure);
    return regressions?.length ? REGRESSED : 0;
  },
});
