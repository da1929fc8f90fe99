// The Instances tab: the slices of one function, or the frames of one set.
import type { JSX } from 'preact';
import { formatShare } from '../../lib/presentation/changes.js';
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import {
  type Bookmark,
  bookmarkAfter,
  type Measured,
  type Measuring,
  type Order,
} from '../../lib/store/query-model.js';
import type { FunctionName, Item } from '../../lib/store/store-model.js';
import { downloadTable } from '../exporting.js';
import { formatTime } from '../timeline/ruler.js';
import { trackTitle } from '../timeline/tracks.js';
import { viewChoice, viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import {
  Empty,
  isSamePlace,
  Panel,
  perTrace,
  shownName,
  thinningNote,
  useAnswer,
  useScoped,
} from './answer.js';
import { columnsOf, GroupMenu, useGroupKeys } from './groups.js';
import { Histogram, Strip } from './instance-charts.js';
import { CsvButton, NameTable, usePages } from './name-table.js';
import { Narrowing, narrowedOf, Toggle } from './narrowing.js';
import type { Narrowed } from './questions.js';
import { frameSetsOf, type Subject, showSubject, subjectOf } from './subject.js';

const FROM_THE_LONGEST: Bookmark = { maxDur: Infinity, skip: 0 };
/** As in src/query/instances.c. */
const PAGE_SIZE = 50;
const CSV_ROWS = 1000;
const MAX_BUDGET_MS = 1e9;

const keyOf = viewChoice({ key: 'instances-by', initial: '', parse: (text) => text });
const busyOf = viewSwitch('busy');
/** In milliseconds: by default a sixtieth of a second, with a little slack for the jitter of frame marks. */
const budgetOf = viewChoice({
  key: 'budget',
  initial: 17,
  parse: (text) => (Number(text) >= 0 && Number(text) < MAX_BUDGET_MS ? Number(text) : undefined),
});
const orderOf = perTrace<{ order: Order }>({ order: { column: 'total' } });

function Groups({
  viewer,
  scope,
  by,
}: ViewerProps & { scope: Narrowed & { subject: FunctionName }; by: string }): JSX.Element {
  const [{ order }, choose] = orderOf(viewer);
  const summing = { groupBy: [by], percentiles: true };
  const { kind } = scope.subject;
  const column = kind === 'instant' && order.column !== 'name' ? 'count' : order.column;
  const paged = usePages(viewer, {
    place: 'groups',
    source: { scope, summing },
    order: { ...order, column, kind },
  });
  const columns = columnsOf(viewer, paged.value, summing).filter(({ title }) => title !== 'Share');
  return (
    <div class="answer groups" aria-busy={paged.isStale}>
      {paged.error && <p role="alert">{paged.error}</p>}
      <NameTable paged={paged} columns={columns} onOrder={(chosen) => choose({ order: chosen })}>
        There is none here.
      </NameTable>
      <CsvButton viewer={viewer} paged={paged} />
    </div>
  );
}

function FrameControls({ viewer }: ViewerProps): JSX.Element {
  const [budget, setBudget] = budgetOf(viewer);
  return (
    <>
      <Toggle state={busyOf(viewer)}>By busy time</Toggle>
      <label>
        <span class="muted">Budget</span>
        <input
          type="number"
          aria-label="Budget in milliseconds"
          min={0}
          step="any"
          value={budget}
          onChange={({ currentTarget }) => setBudget(currentTarget.valueAsNumber || 0)}
        />
        ms
      </label>
    </>
  );
}

function FunctionControls({ viewer, scope }: ViewerProps & { scope: Narrowed }): JSX.Element {
  const [key, setKey] = keyOf(viewer);
  const keys = useGroupKeys(viewer, scope).filter((one) => !['name', 'file', 'line'].includes(one));
  return <GroupMenu label="Group by" none="nothing" keys={keys} chosen={key} onChoose={setKey} />;
}

function SubjectMenu({ viewer, subject }: ViewerProps & { subject: Subject }): JSX.Element {
  return (
    <select
      aria-label="Instances of"
      value={'frames' in subject ? subject.frames : ''}
      onChange={({ currentTarget }) => showSubject(viewer, { frames: Number(currentTarget.value) })}
    >
      {'name' in subject && <option value="">{shownName(subject.name)}</option>}
      {frameSetsOf(viewer.state.trace!).map(({ id, name = '' }) => (
        <option key={id} value={id}>
          Frames: {shownName(name)}
        </option>
      ))}
    </select>
  );
}

function InstancesOf({ viewer, subject }: ViewerProps & { subject: Subject }): JSX.Element {
  const { state } = viewer;
  const trace = state.trace!;
  const scope = narrowedOf(viewer);
  const isFrames = 'frames' in subject;
  const key = isFrames ? '' : keyOf(viewer)[0];
  const measuring: Measuring = isFrames
    ? { isByBusyTime: busyOf(viewer)[0], budget: budgetOf(viewer)[0] * 1e6 }
    : { argKey: key };
  const question = [subject, scope, measuring] as const;
  const answer = useAnswer(viewer, question, () => viewer.worker.instances(...question));
  const [from, setFrom] = useScoped(question, FROM_THE_LONGEST);
  const list = useAnswer(viewer, [question, from], () => viewer.worker.longest(...question, from));
  const summary = answer.value;
  const items = list.value ?? [];
  const hasDurations = isFrames || subject.kind !== 'instant';

  const isSelected = (item: Item): boolean => isSamePlace(item, state.selected);
  const where = (item: Measured): string => {
    const at = `at ${formatTime(item.start - trace.start, 1000)}`;
    if (isFrames) return `frame ${formatCount(item.index)} ${at}`;
    return `${at} on ${trackTitle(trace.tracks.find(({ id }) => id === trace.shelves[item.shelf]!.track)!)}`;
  };
  const reveal = (item: Item): void => viewer.attempt(viewer.reveal(item));
  const figures = summary && [
    ['mean', summary.mean] as const,
    ...summary.percentiles.map(([percent, dur]) => [`p${percent}`, dur] as const),
  ];
  const download = (): Promise<void> =>
    downloadTable(viewer, 'instances', viewer.worker.longestAsCsv(...question, CSV_ROWS));

  return (
    <Panel
      answer={{ ...list, ...answer, isStale: answer.isStale || list.isStale }}
      note={(!isFrames || measuring.isByBusyTime) && thinningNote(state, scope)}
      bar={
        <>
          <SubjectMenu viewer={viewer} subject={subject} />
          {isFrames ? (
            <FrameControls viewer={viewer} />
          ) : (
            <FunctionControls viewer={viewer} scope={{ ...scope, subject }} />
          )}
          <Narrowing viewer={viewer} />
          {summary && <strong>{counted(summary.count, isFrames ? 'frame' : 'instance')}</strong>}
          {summary?.overBudget !== undefined && (
            <span class={summary.overBudget > 0 ? 'worse' : 'better'}>
              {formatCount(summary.overBudget)} over budget ({formatShare(summary.overBudget, summary.count)})
            </span>
          )}
          {hasDurations &&
            figures?.map(([title, dur]) => (
              <span key={title}>
                <span class="muted">{title}</span> {formatDuration(dur)}
              </span>
            ))}
          <button
            type="button"
            class="last"
            title={`Download the ${formatCount(CSV_ROWS)} longest`}
            disabled={!summary}
            onClick={() => viewer.attempt(download())}
          >
            CSV
          </button>
        </>
      }
    >
      {summary === null && <Empty>There is none here.</Empty>}
      {summary && (
        <div class="answer-body instances">
          {!isFrames && key ? (
            <Groups viewer={viewer} scope={{ ...scope, subject }} by={key} />
          ) : (
            hasDurations && (
              <>
                <Strip
                  summary={summary}
                  budget={measuring.budget}
                  selected={[...items, ...summary.strip].find(isSelected)}
                  describe={(item) => `${formatDuration(item.measure)}, ${where(item)}`}
                  onPick={reveal}
                />
                <Histogram summary={summary} onPick={(maxDur) => setFrom({ maxDur, skip: 0 })} />
              </>
            )
          )}
          <div class="longest-list figures" key={JSON.stringify(from)}>
            {from !== FROM_THE_LONGEST && (
              <button type="button" class="link" onClick={() => setFrom(FROM_THE_LONGEST)}>
                Back to the {hasDurations ? 'longest' : 'first'}
              </button>
            )}
            {items.map((item, index) => (
              <button type="button" key={index} aria-pressed={isSelected(item)} onClick={() => reveal(item)}>
                {hasDurations && <strong>{formatDuration(item.measure)}</strong>} {where(item)}
                {item.arg !== undefined && (
                  <span class="muted">
                    {shownName(typeof item.arg === 'string' ? item.arg : JSON.stringify(item.arg))}
                  </span>
                )}
              </button>
            ))}
            {items.length === PAGE_SIZE && (
              <button
                type="button"
                class="link"
                disabled={list.isStale}
                onClick={() => setFrom(bookmarkAfter(from, items))}
              >
                {hasDurations ? 'Shorter ones' : 'More'}
              </button>
            )}
          </div>
        </div>
      )}
    </Panel>
  );
}

export function InstancesPanel({ viewer }: ViewerProps): JSX.Element {
  const [frames] = frameSetsOf(viewer.state.trace!);
  const chosen = subjectOf(viewer);
  const isSampled = chosen && 'kind' in chosen && chosen.kind === 'sample';
  const subject = (isSampled ? undefined : chosen) ?? (frames && { frames: frames.id });
  if (subject) return <InstancesOf viewer={viewer} subject={subject} />;
  return (
    <Empty>
      {isSampled
        ? 'Samples do not say how many calls there were, or how long each took. See the Function tab.'
        : 'Select a slice, or a name under Totals, to see how long each of its instances took.'}
    </Empty>
  );
}
