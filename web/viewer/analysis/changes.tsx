// What differs between two sides: as a table, or as a flame graph.
import type { ComponentChildren, JSX } from 'preact';
import {
  FIGURES,
  type Figure,
  formatChange,
  formatFigure,
  valueNoun,
} from '../../lib/presentation/changes.js';
import { formatDuration } from '../../lib/presentation/units.js';
import { type Figures, NO_FIGURES, type Order, type Row } from '../../lib/store/query-model.js';
import type { FunctionName } from '../../lib/store/store-model.js';
import type { ViewerState } from '../state.js';
import { viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { Panel, perTrace, thinningNote, wholeTotalsNote } from './answer.js';
import { bottomUpOf, Directions } from './flame.js';
import { FlameChart, flameNote, Readout, useFlame } from './flame-chart.js';
import { CsvButton, NameTable, nameColumn, type TableColumn, usePages } from './name-table.js';
import { KindMenu, kindOf, Toggle } from './narrowing.js';
import type { Sides } from './questions.js';
import type { NamedSide } from './sides.js';

const TITLES = { self: 'Self', total: 'Total', count: 'Count' };

const onlyGrowthOf = viewSwitch('only-growth');
const orderOf = perTrace<{ order: Order }>({ order: { column: 'self' } });

export interface ChangesProps extends ViewerProps {
  sides: [NamedSide, NamedSide];
  /** What the tab's bar starts with. */
  bar: ComponentChildren;
}

const sourceOf = ([before, after]: ChangesProps['sides']): { sides: Sides } => ({
  sides: [before.side, after.side],
});

function noteOn(state: ViewerState, { sides }: { sides: Sides }, isOfTotals: boolean): string | undefined {
  const notes = sides.map((side) => {
    if (side !== 'other')
      return isOfTotals && !side.range ? wholeTotalsNote(state) : thinningNote(state, side);
    const { warnings, minDur, title } = state.comparison!;
    const isThinned = minDur > 0 && !isOfTotals;
    return isThinned
      ? `${title} was thinned: most events under ${formatDuration(minDur)} are missing here.`
      : warnings[0];
  });
  return notes.find(Boolean);
}

function Change({
  figure,
  before = NO_FIGURES,
  after,
  unit,
}: {
  figure: Figure;
  before: Figures | undefined;
  after: Figures;
  unit: string;
}): JSX.Element {
  const growth = (after[figure] ?? 0) - (before[figure] ?? 0);
  return (
    <span class={growth > 0 ? 'worse' : growth < 0 ? 'better' : 'muted'}>
      {formatChange(figure, before, after, unit)}
    </span>
  );
}

function Heading({
  viewer,
  sides,
  children,
}: Omit<ChangesProps, 'bar'> & { children?: ComponentChildren }): JSX.Element {
  const link = ({ title, visit }: NamedSide): JSX.Element => (
    <button type="button" class="link" title="Go there" onClick={() => viewer.attempt(visit())}>
      {title}
    </button>
  );
  return (
    <p class="answer-bar sides">
      From {link(sides[0])} to {link(sides[1])} {children}
    </p>
  );
}

export function ChangeTable({ viewer, sides, bar }: ChangesProps): JSX.Element {
  const { state } = viewer;
  const { value } = state.trace!;
  const [{ order }, choose] = orderOf(viewer);
  const [isOfGrowth] = onlyGrowthOf(viewer);
  const source = sourceOf(sides);
  const shown = FIGURES.find((figure) => figure === order.column) ?? 'self';
  const [wanted] = kindOf(viewer);
  const paged = usePages(
    viewer,
    {
      place: 'changes',
      source,
      order: {
        ...order,
        ...(isOfGrowth && { column: shown, isOfGrowth }),
        kind: wanted === 'instant' ? undefined : wanted,
      },
    },
    state.comparison?.number,
  );
  const page = paged.value;
  const sum = page?.kinds.find(({ kind }) => kind === page.kind);

  const sideColumn = (
    { title, visit }: NamedSide,
    when: string,
    of: (row: Row) => [Figures | undefined, FunctionName | undefined],
  ): TableColumn => ({
    title: `${TITLES[shown]} ${when}`,
    cell(row) {
      const [figures, subject] = of(row);
      const text = formatFigure(shown, figures?.[shown], value.unit);
      if (!figures?.count && !figures?.total) return text;
      return (
        <button
          type="button"
          class="link side"
          title={`Show it in ${title}`}
          onClick={() => viewer.attempt(visit(subject))}
        >
          {text}
        </button>
      );
    },
  });
  const changeColumn = (figure: (typeof FIGURES)[number]): TableColumn => ({
    title: `${TITLES[figure]} change`,
    sortsBy: figure,
    cell: (row) => <Change figure={figure} before={row.baseline} after={row} unit={value.unit} />,
  });
  const inOpenTrace = (row: Row): Promise<void> =>
    sides[1].side === 'other' ? sides[0].visit(row.formerly ?? row) : sides[1].visit(row);
  const columns = [
    sideColumn(sides[0], 'before', (row) => [row.baseline, row.formerly]),
    sideColumn(sides[1], 'after', (row) => [row, row]),
    ...FIGURES.filter((figure) => figure !== 'count' || page?.kind !== 'sample').map(changeColumn),
    nameColumn('Name', (row) => viewer.attempt(inOpenTrace(row))),
  ];

  return (
    <Panel
      answer={paged}
      note={noteOn(state, source, true)}
      bar={
        <>
          {bar}
          {page && <KindMenu viewer={viewer} kind={page.kind} kinds={page.kinds.map(({ kind }) => kind)} />}
          <Toggle state={onlyGrowthOf(viewer)}>
            {valueNoun(value) === 'time' ? 'Only slower' : 'Only larger'}
          </Toggle>
          <CsvButton viewer={viewer} paged={paged} />
        </>
      }
    >
      <Heading viewer={viewer} sides={sides}>
        {sum && (
          <span>
            self {valueNoun(value)}
            {isOfGrowth && ' of these rows'}:{' '}
            <Change figure="self" before={sum.baseline} after={sum} unit={value.unit} />
          </span>
        )}
      </Heading>
      <NameTable paged={paged} columns={columns} onOrder={(chosen) => choose({ order: chosen })}>
        {isOfGrowth ? 'Nothing has grown.' : 'Neither side has anything to compare.'}
      </NameTable>
    </Panel>
  );
}

export function ChangeFlame({ viewer, sides, bar }: ChangesProps): JSX.Element {
  const source = sourceOf(sides);
  const flame = useFlame(viewer, {
    place: 'change flame',
    source,
    kind: kindOf(viewer)[0],
    isBottomUp: bottomUpOf(viewer)[0],
    version: viewer.state.comparison?.number,
  });
  return (
    <Panel
      answer={flame}
      note={flameNote(flame) ?? noteOn(viewer.state, source, false)}
      bar={
        <>
          {bar}
          {flame.value && <KindMenu viewer={viewer} kind={flame.value.kind} kinds={flame.value.kinds} />}
          <Directions viewer={viewer} flame={flame} />
          <Readout viewer={viewer} flame={flame} />
        </>
      }
    >
      <Heading viewer={viewer} sides={sides}>
        <span class="muted">Red has grown and blue has shrunk. A box is as wide as both sides together.</span>
      </Heading>
      <FlameChart viewer={viewer} flame={flame} label="Differential flame graph" />
    </Panel>
  );
}
