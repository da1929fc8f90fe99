// The Instances tab: the slices of one name, or the frames of one set.
import type { JSX } from 'preact';
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import { type Bookmark, bookmarkAfter, type Subject } from '../../lib/store/query-model.js';
import type { Item } from '../../lib/store/store-model.js';
import { isWhole, type ViewerState } from '../state.js';
import { formatTime } from '../timeline/ruler.js';
import type { Viewer, ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import {
  Empty,
  isSamePlace,
  Panel,
  perTrace,
  Scope,
  selectionOf,
  shownName,
  thinningNote,
  useAnswer,
  useScoped,
} from './answer.js';
import { Histogram, Strip } from './instance-charts.js';

const FROM_THE_LONGEST: Bookmark = { maxDur: Infinity, skip: 0 };
/** As in src/query/instances.c. */
const PAGE_SIZE = 50;

/** `seen` is the selected item that `subject` has already followed, or has been chosen in spite of. */
const choicesOf = perTrace<{ subject?: Subject | undefined; seen?: Item | undefined }>({});

function subjectOfSelected({ trace, selected }: ViewerState): Subject | undefined {
  const kind = selected && trace?.shelves[selected.shelf]?.kind;
  if (kind === 'frames') return { frames: selected!.shelf };
  return kind === 'slices' ? { name: selected!.name ?? '' } : undefined;
}

export function showInstances(viewer: Viewer, subject: Subject): void {
  choicesOf(viewer)[1]({ subject, seen: viewer.state.selected });
  viewer.update({ panel: 'instances' });
}

export function ItemActions({ viewer }: ViewerProps): JSX.Element | null {
  const subject = subjectOfSelected(viewer.state);
  if (!subject || !isWhole(viewer.state)) return null;
  return (
    <button type="button" onClick={() => showInstances(viewer, subject)}>
      {'frames' in subject ? 'All frames' : 'All instances'}
    </button>
  );
}

function InstancesOf({
  viewer,
  subject,
  chooser,
}: ViewerProps & { subject: Subject; chooser: JSX.Element }): JSX.Element {
  const { state } = viewer;
  const selection = selectionOf(state);
  const answer = useAnswer(viewer, [subject, selection], () => viewer.worker.instances(subject, selection));
  const [from, setFrom] = useScoped([subject, selection], FROM_THE_LONGEST);
  const list = useAnswer(viewer, [subject, selection, from], () =>
    viewer.worker.longest(subject, selection, from),
  );
  const summary = answer.value;
  const items = list.value ?? [];
  const isFrames = 'frames' in subject;
  const isSelected = (item: Item): boolean => isSamePlace(item, state.selected);
  const where = (item: Item): string =>
    `${isFrames ? `frame ${formatCount(item.index)} ` : ''}at ${formatTime(item.start - state.trace!.start, 1000)}`;
  const reveal = (item: Item): void => viewer.attempt(viewer.reveal(item));
  const figures = summary && [
    ['mean', summary.mean] as const,
    ...summary.percentiles.map(([percent, dur]) => [`p${percent}`, dur] as const),
  ];

  return (
    <Panel
      answer={{ ...list, ...answer, isStale: answer.isStale || list.isStale }}
      note={!isFrames && thinningNote(state, selection)}
      bar={
        <>
          {chooser}
          <Scope viewer={viewer} />
          {summary && <strong>{counted(summary.count, isFrames ? 'frame' : 'instance')}</strong>}
          {figures?.map(([title, dur]) => (
            <span key={title}>
              <span class="muted">{title}</span> {formatDuration(dur)}
            </span>
          ))}
        </>
      }
    >
      {summary === null && <Empty>There is none here.</Empty>}
      {summary && (
        <div class="answer-body instances">
          <Strip
            summary={summary}
            selected={[...items, ...summary.strip].find(isSelected)}
            describe={(item) => `${formatDuration(item.dur)}, ${where(item)}`}
            onPick={reveal}
          />
          <Histogram summary={summary} onPick={(maxDur) => setFrom({ maxDur, skip: 0 })} />
          <div class="longest-list figures" key={JSON.stringify(from)}>
            {from !== FROM_THE_LONGEST && (
              <button type="button" class="link" onClick={() => setFrom(FROM_THE_LONGEST)}>
                Back to the longest
              </button>
            )}
            {items.map((item, index) => (
              <button type="button" key={index} aria-pressed={isSelected(item)} onClick={() => reveal(item)}>
                <strong>{formatDuration(item.dur)}</strong> {where(item)}
              </button>
            ))}
            {items.length === PAGE_SIZE && (
              <button
                type="button"
                class="link"
                disabled={list.isStale}
                onClick={() => setFrom(bookmarkAfter(from, items))}
              >
                Shorter ones
              </button>
            )}
          </div>
        </div>
      )}
    </Panel>
  );
}

export function InstancesPanel({ viewer }: ViewerProps): JSX.Element {
  const { state } = viewer;
  const [choices] = choicesOf(viewer);
  if (choices.seen !== state.selected) {
    choices.seen = state.selected;
    choices.subject = subjectOfSelected(state) ?? choices.subject;
  }
  const frameSets = state.trace!.shelves.filter(({ kind }) => kind === 'frames');
  const subject = choices.subject ?? (frameSets[0] && { frames: frameSets[0].id });
  if (!subject)
    return <Empty>Select a slice, or a name under Totals, to see how long each of its instances took.</Empty>;
  const chooser = (
    <select
      aria-label="Instances of"
      value={'frames' in subject ? subject.frames : ''}
      onChange={({ currentTarget }) => showInstances(viewer, { frames: Number(currentTarget.value) })}
    >
      {'name' in subject && <option value="">{shownName(subject.name)}</option>}
      {frameSets.map(({ id, name = '' }) => (
        <option key={id} value={id}>
          Frames: {shownName(name)}
        </option>
      ))}
    </select>
  );
  return <InstancesOf viewer={viewer} subject={subject} chooser={chooser} />;
}
