// The Compare tab.
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { FIGURES, type Figure, formatChange, formatFigure } from '../../lib/presentation/changes.js';
import { NANOSECONDS } from '../../lib/presentation/units.js';
import { type ComparedFigures, type Figures, NO_FIGURES, type Order } from '../../lib/store/query-model.js';
import { compareWith, stopComparing } from '../comparison.js';
import { chosenFiles, droppedFiles } from '../dropped-files.js';
import { isAbort } from '../rpc.js';
import { type TraceFile, titleOf } from '../trace-files.js';
import { viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { sentenceOf } from '../words.js';
import { Empty, Panel, perTrace, useAnswer, useScoped, wholeTotalsNote } from './answer.js';
import { NameTable, PAGE_ROWS, type TableColumn } from './name-table.js';

const TITLES = { self: 'Self', total: 'Total', count: 'Count' };

/** The other trace is the earlier one. */
const swapOf = viewSwitch('swap');

/** `reading` is the title of files that will replace the comparison, and `error` is why the last have not. */
const choicesOf = perTrace<{ order: Order; reading?: string | undefined; error?: string | undefined }>({
  order: { column: 'self' },
});

export function Compare({ viewer }: ViewerProps): JSX.Element {
  const [{ order, reading, error }, choose] = choicesOf(viewer);
  const [isSwapped, setSwapped] = swapOf(viewer);
  const other = viewer.state.comparison;
  const fileInput = useRef<HTMLInputElement>(null);
  const [first, setFirst] = useScoped([other?.number, order], 0);
  const answer = useAnswer(viewer, [other?.number, order, first], async () =>
    viewer.worker.changes(order, first, PAGE_ROWS),
  );
  const page = other && answer.value;

  const read = async (listing: TraceFile[] | Promise<TraceFile[]>): Promise<void> => {
    try {
      const files = await listing;
      choose({ reading: titleOf(files), error: undefined });
      await compareWith(viewer, files);
      choose({ reading: undefined });
    } catch (failure) {
      if (!isAbort(failure)) choose({ reading: undefined, error: sentenceOf(failure as Error) });
    }
  };
  const cancel = (): void => {
    choose({ reading: undefined });
    viewer.attempt(viewer.worker.cancelComparing());
  };
  // A drop that went on to the viewer would replace the open trace.
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'drop') read(droppedFiles(event.dataTransfer));
  };
  const onChosen = (): void => {
    const input = fileInput.current!;
    if (input.files?.length) read(chosenFiles(input.files));
    input.value = '';
  };

  const inOrder = <Side,>(open: Side, compared: Side): [Side, Side] =>
    isSwapped ? [compared, open] : [open, compared];
  const sides = (row: ComparedFigures): [Figures, Figures] => inOrder(row.baseline ?? NO_FIGURES, row);
  const change = (figure: Figure, row: ComparedFigures): JSX.Element => {
    const [before, after] = sides(row);
    const growth = (after[figure] ?? 0) - (before[figure] ?? 0);
    return (
      <span class={growth > 0 ? 'worse' : growth < 0 ? 'better' : 'muted'}>
        {formatChange(figure, before, after, NANOSECONDS)}
      </span>
    );
  };
  const shown = FIGURES.find((figure) => figure === order.column) ?? 'self';
  const columns: TableColumn[] = [
    {
      title: `${TITLES[shown]} before`,
      cell: (row) => formatFigure(shown, sides(row)[0][shown], NANOSECONDS),
    },
    {
      title: `${TITLES[shown]} after`,
      cell: (row) => formatFigure(shown, sides(row)[1][shown], NANOSECONDS),
    },
    ...FIGURES.map(
      (figure): TableColumn => ({
        title: `${TITLES[figure]} change`,
        sortsBy: figure,
        cell: (row) => change(figure, row),
      }),
    ),
  ];
  const [before, after] = inOrder(`${viewer.state.title} (open)`, other?.title);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button does what a drop does.
    <div class="compare" onDragOver={onDrag} onDrop={onDrag}>
      <input type="file" multiple hidden ref={fileInput} onChange={onChosen} aria-label="Trace to compare" />
      <Panel
        answer={answer}
        note={page && (other.warnings[0] ?? wholeTotalsNote(viewer.state))}
        bar={
          <>
            <button type="button" onClick={() => fileInput.current!.click()}>
              Choose a trace…
            </button>
            {(reading || other) && (
              <button type="button" onClick={reading ? cancel : () => viewer.attempt(stopComparing(viewer))}>
                {reading ? 'Cancel' : 'Remove'}
              </button>
            )}
            {page && (
              <>
                <button type="button" onClick={() => setSwapped(!isSwapped)}>
                  Swap
                </button>
                <span>
                  From <strong>{before}</strong> to <strong>{after}</strong>, self time:{' '}
                  {change('self', page.sum)}
                </span>
              </>
            )}
          </>
        }
      >
        {error && <p role="alert">{error}</p>}
        {page && !reading ? (
          <NameTable
            viewer={viewer}
            page={page}
            columns={columns}
            order={order}
            first={first}
            onOrder={(chosen) => choose({ order: chosen })}
            onFirst={setFirst}
          />
        ) : (
          <Empty>
            {reading
              ? `Reading ${reading}…`
              : 'Drop a second trace here, of any format, to see what changed for each name.'}
          </Empty>
        )}
      </Panel>
    </div>
  );
}
