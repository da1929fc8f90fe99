// The Totals tab.
import type { JSX } from 'preact';
import { totalsSummary } from '../../lib/presentation/columns.js';
import type { Order, Summing } from '../../lib/store/query-model.js';
import type { Kind } from '../../lib/store/store-model.js';
import { StateTotals } from '../ui/states.js';
import { viewChoice, viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import { Panel, perTrace, thinningNote, useAnswer, wholeTotalsNote } from './answer.js';
import { columnsOf, GroupMenu, useGroupKeys } from './groups.js';
import { CsvButton, NameTable, usePages } from './name-table.js';
import { KindMenu, kindOf, Narrowing, narrowedOf, Toggle } from './narrowing.js';
import type { Narrowed } from './questions.js';

const textChoice = (key: string) => viewChoice({ key, initial: '', parse: (text) => text });
const firstKeyOf = textChoice('group');
const secondKeyOf = textChoice('then');
const excludedOf = textChoice('exclude');
const percentilesOf = viewSwitch('percentiles');
const orderOf = perTrace<{ order: Order }>({ order: { column: 'self' } });

export function Totals({ viewer }: ViewerProps): JSX.Element {
  const { state } = viewer;
  const trace = state.trace!;
  const [[firstKey, setFirstKey], [secondKey, setSecondKey]] = [firstKeyOf(viewer), secondKeyOf(viewer)];
  const [excluded, setExcluded] = excludedOf(viewer);
  const [{ order }, choose] = orderOf(viewer);
  const hasInstants = trace.shelves.some(({ kind }) => kind === 'instants' || kind === 'used-instants');
  const wanted = kindOf(viewer)[0] ?? (hasInstants && trace.slices === 0 ? 'instant' : undefined);
  const isOfInstants = wanted === 'instant';

  const narrowed = narrowedOf(viewer);
  const scope: Narrowed = {
    ...narrowed,
    ...(isOfInstants && { kind: wanted }),
    ...(excluded && { filter: { exclude: excluded } }),
  };
  const groupBy = firstKey ? [...new Set([firstKey, secondKey || firstKey])] : [];
  const summing: Summing = { groupBy, percentiles: percentilesOf(viewer)[0] && !isOfInstants };
  const column = isOfInstants && order.column !== 'name' ? 'count' : order.column;
  const paged = usePages(viewer, {
    place: 'totals',
    source: { scope, summing },
    order: { ...order, column, kind: wanted },
  });
  const page = paged.value;
  const sum = page?.kinds.find(({ kind }) => kind === page.kind);
  const keys = useGroupKeys(viewer, { ...scope, kind: page?.kind });
  // Instants are a table of their own, which knows nothing of the other kinds.
  const { value: kinds = [] } = useAnswer(viewer, [], async (): Promise<Kind[]> => {
    const whole = await viewer.worker.table(
      { place: 'kinds', source: { scope: {}, summing: {} }, order },
      0,
      0,
    );
    return [...whole.kinds.map(({ kind }) => kind), ...(hasInstants ? (['instant'] as const) : [])];
  });
  const offered = kinds.filter(
    (kind) => isOfInstants || kind === 'instant' || page?.kinds.some((there) => there.kind === kind),
  );
  const isFromStoredSlices =
    Object.keys(narrowed).length > 0 || groupBy.length > 0 || summing.percentiles || isOfInstants;

  return (
    <Panel
      answer={paged}
      note={isFromStoredSlices ? thinningNote(state, scope) : wholeTotalsNote(state)}
      bar={
        <>
          <KindMenu viewer={viewer} kind={page?.kind ?? wanted ?? kinds[0] ?? 'slice'} kinds={offered} />
          <GroupMenu label="Group by" none="function" keys={keys} chosen={firstKey} onChoose={setFirstKey} />
          {firstKey && (
            <GroupMenu
              label="then by"
              none="nothing"
              keys={keys}
              chosen={secondKey}
              onChoose={setSecondKey}
            />
          )}
          {!isOfInstants && page?.kind !== 'sample' && (
            <Toggle state={percentilesOf(viewer)}>Percentiles</Toggle>
          )}
          <input
            aria-label="Exclude names"
            placeholder="Exclude names"
            spellcheck={false}
            value={excluded}
            onInput={({ currentTarget }) => setExcluded(currentTarget.value)}
          />
          <Narrowing viewer={viewer} />
          {sum && `${counted(sum.names, firstKey ? 'group' : 'name')}; ${totalsSummary(sum, trace.value)}`}
          <CsvButton viewer={viewer} paged={paged} />
        </>
      }
    >
      <StateTotals viewer={viewer} />
      <NameTable
        paged={paged}
        columns={columnsOf(viewer, page, summing)}
        onOrder={(chosen) => choose({ order: chosen })}
      >
        There is nothing here.
      </NameTable>
    </Panel>
  );
}
