// The Totals tab.
import type { JSX } from 'preact';
import { formatShare } from '../../lib/presentation/changes.js';
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import type { Order, Row } from '../../lib/store/query-model.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import {
  Panel,
  perTrace,
  Scope,
  selectionOf,
  thinningNote,
  useAnswer,
  useScoped,
  wholeTotalsNote,
} from './answer.js';
import { NameTable, PAGE_ROWS } from './name-table.js';

const choicesOf = perTrace<{ order: Order }>({ order: { column: 'self' } });

export function Totals({ viewer }: ViewerProps): JSX.Element {
  const { state } = viewer;
  const selection = selectionOf(state);
  const [{ order }, choose] = choicesOf(viewer);
  const [first, setFirst] = useScoped([selection, order], 0);
  const answer = useAnswer(viewer, [selection, order, first], () =>
    viewer.worker.totals(selection, order, first, PAGE_ROWS),
  );
  const page = answer.value;
  const share = (row: Row): JSX.Element => {
    const percent = formatShare(row.self, page!.sum.self);
    return (
      <div class="share" style={{ backgroundSize: `${percent} 100%` }}>
        {percent}
      </div>
    );
  };
  return (
    <Panel
      answer={answer}
      note={selection.range ? thinningNote(state, selection) : wholeTotalsNote(state)}
      bar={
        <>
          <Scope viewer={viewer} />
          {page &&
            `${counted(page.names, 'name')}, ${counted(page.sum.count, 'slice')}, ${formatDuration(page.sum.self)} of self time`}
        </>
      }
    >
      <NameTable
        viewer={viewer}
        page={page}
        columns={[
          { title: 'Self', sortsBy: 'self', cell: (row) => formatDuration(row.self) },
          { title: 'Share', cell: share },
          { title: 'Total', sortsBy: 'total', cell: (row) => formatDuration(row.total) },
          { title: 'Count', sortsBy: 'count', cell: (row) => formatCount(row.count) },
          { title: 'Mean', sortsBy: 'mean', cell: (row) => formatDuration(row.mean) },
          { title: 'Max', sortsBy: 'max', cell: (row) => formatDuration(row.max) },
        ]}
        order={order}
        first={first}
        onOrder={(chosen) => choose({ order: chosen })}
        onFirst={setFirst}
      />
    </Panel>
  );
}
