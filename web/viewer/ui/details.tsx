// The Details tab: the selected item, or the trace itself when nothing is selected.
import type { JSX } from 'preact';
import { formatCount } from '../../lib/presentation/units.js';
import type { Flow, ItemDetails, Shelf, ThreadState, Track } from '../../lib/store/store-model.js';
import { ItemActions } from '../analysis/index.js';
import { formatTime } from '../timeline/ruler.js';
import { counterTitle, threadId, trackTitle } from '../timeline/tracks.js';
import type { ViewerProps } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { argFacts, Duration, type Fact, Facts, shortened } from './facts.js';
import { Source } from './source.js';
import { STATE_MEANINGS, stateFacts } from './states.js';
import { TraceSummary } from './summary.js';

type ItemProps = ViewerProps & { trace: Trace; item: ItemDetails };

/** Tracy counts two frames of its own before the program's first. */
const TRACY_OWN_FRAMES = 2;

/** Members of a record that have a row of their own, or tell nothing. */
const OMITTED_FIELDS: unknown[] = ['s', 'tdur', 'tid'];

const ROLE_LABELS: Record<NonNullable<Flow['role']>, string> = {
  waker: 'Woken by',
  interrupt: 'Woken by',
  successor: 'Lost its CPU to',
  cpu: 'CPU',
  thread: 'Runs',
  woken: 'Wakes',
};

interface Whereabouts {
  shelf: Shelf | undefined;
  track: Track | undefined;
  /** For an async span, the one that began it or that has its track. */
  thread: Track | undefined;
  process: Track | undefined;
}

function whereIs({ shelves, tracks }: Trace, item: ItemDetails): Whereabouts {
  const find = (id: number | undefined): Track | undefined => {
    const found = tracks.find((track) => track.id === id);
    return found?.sameAs === undefined ? found : find(found.sameAs);
  };
  const shelf = shelves[item.shelf];
  const track = find(shelf?.track);
  const tid = item.fields?.tid;
  const beginner = tracks.find(
    ({ process, ownId, kind }) => kind === 'thread' && process === track?.process && ownId === tid,
  );
  const thread = [track, find(track?.parent), tid === undefined ? undefined : find(beginner?.id)].find(
    (each) => each?.kind === 'thread',
  );
  return { shelf, track, thread, process: find((thread ?? track)?.process) };
}

function TrackName({ track, id }: { track: Track; id: string }): JSX.Element {
  return (
    <>
      {trackTitle(track)} {id && <span class="muted">{id}</span>}
    </>
  );
}

function FlowTarget({ viewer, trace, flow }: ViewerProps & { trace: Trace; flow: Flow }): JSX.Element {
  const { other, role } = flow;
  const { shelf, track, thread, process } = whereIs(trace, other);
  const owner = track?.parent === undefined ? (thread ?? process) : track;
  // A state, or a run on a CPU, stands for its track.
  const isTrack = shelf?.kind === 'states' || role === 'cpu';
  const isBareInterrupt = role === 'interrupt' && shelf?.kind !== 'slices';
  const name = isTrack ? trackTitle(track!) : isBareInterrupt ? 'an interrupt' : other.name || '(no name)';
  const place = isTrack ? threadId(track!) : owner && `on ${trackTitle(owner)}`;
  const isAtOnce = role === 'cpu' || role === 'thread';
  return (
    <div>
      <button type="button" class="link" onClick={() => viewer.attempt(viewer.reveal(other, false))}>
        {name}
      </button>
      <span class="muted">
        {place} {!isAtOnce && `at ${formatTime(flow.otherTime - trace.start)}`}
      </span>
    </div>
  );
}

function flowFacts({ viewer, trace, item }: ItemProps): Fact[] {
  const labelOf = ({ role, isOutgoing }: Flow): string =>
    role ? ROLE_LABELS[role] : isOutgoing ? 'Leads to' : 'Comes from';
  const labels = new Set(['Comes from', 'Leads to', ...Object.values(ROLE_LABELS)]);
  return [...labels].map((label) => {
    const flows = item.flows?.filter((flow) => labelOf(flow) === label) ?? [];
    return [
      label,
      flows.length > 0 &&
        flows.map((flow, index) => <FlowTarget key={index} viewer={viewer} trace={trace} flow={flow} />),
    ];
  });
}

function frameText({ metadata: { frameOffset } }: Trace, shelf: Shelf, index: number): string {
  const tracyNumber = shelf.name === 'Frame' ? index + Number(frameOffset) + TRACY_OWN_FRAMES : index + 1;
  return `${formatCount(index)}${frameOffset === undefined ? '' : ` (${formatCount(tracyNumber)} in Tracy)`}`;
}

function factsOf({ trace, item }: ItemProps): Fact[] {
  const { shelf, track, thread, process } = whereIs(trace, item);
  const lasts = item.dur > 0 || item.self !== undefined;
  const cpuMicros = item.fields?.tdur;
  const end = formatTime(item.start + item.dur - trace.start);
  return [
    ['Value', item.value],
    [
      'Duration',
      lasts && (
        <>
          {item.isUnfinished && 'At least '}
          <Duration ns={item.dur} />
        </>
      ),
    ],
    ['Self time', item.self !== undefined && <Duration ns={item.self} />],
    ['CPU time', typeof cpuMicros === 'number' && <Duration ns={Math.round(cpuMicros * 1000)} />],
    ['Start', formatTime(item.start - trace.start)],
    [
      'End',
      lasts &&
        (item.isUnfinished ? (
          <>
            Not recorded <span class="muted">drawn until {end}</span>
          </>
        ) : (
          end
        )),
    ],
    ['Leaves its CPU', item.ending],
    ['Frame', shelf?.kind === 'frames' && frameText(trace, shelf, item.index)],
    ['Category', shelf?.kind !== 'states' && item.cat],
    ['Track', track?.parent !== undefined && trackTitle(track)],
    ['Thread', thread && <TrackName track={thread} id={threadId(thread)} />],
    [
      'Process',
      process && Boolean(process.name || process.ownId) && (
        <TrackName track={process} id={process.name && process.ownId ? `pid ${process.ownId}` : ''} />
      ),
    ],
  ];
}

async function copyAsJson({ viewer, trace, item }: ItemProps): Promise<void> {
  const { name, cat, start, dur, self, value, args, fields } = item;
  const { thread, process } = whereIs(trace, item);
  const times = { ts: start / 1000, dur: dur / 1000, self: self && self / 1000 };
  const record = { name, cat, ...fields, pid: process?.ownId, tid: thread?.ownId, ...times, value, args };
  await navigator.clipboard.writeText(JSON.stringify(record, null, 2));
  viewer.toast('Copied as JSON.');
}

function ItemPanel(props: ItemProps): JSX.Element {
  const { viewer, trace, item } = props;
  const shelf = trace.shelves[item.shelf];
  const name = shelf?.kind === 'counter' ? counterTitle(shelf) : item.name || '(no name)';
  const fields = argFacts(item.fields).filter(([key]) => !OMITTED_FIELDS.includes(key));
  const meaning = shelf?.kind === 'states' && STATE_MEANINGS[item.cat as ThreadState];
  return (
    <div class="details">
      <div class="details-heading">
        <h2>
          {shortened(name)}
          {meaning && <small class="muted">{meaning}</small>}
        </h2>
        <ItemActions viewer={viewer} />
        {isSecureContext && (
          <button type="button" onClick={() => viewer.attempt(copyAsJson(props))}>
            Copy
          </button>
        )}
      </div>
      <div class="details-columns">
        <Facts facts={factsOf(props)} />
        <Facts facts={[...(item.states ? stateFacts(item.states, item.dur) : []), ...flowFacts(props)]} />
        <Facts key={`args ${name}`} facts={[...argFacts(item.args), ...fields]} isData />
        {item.name && <Source key={`source ${name}`} viewer={viewer} name={item.name} />}
      </div>
    </div>
  );
}

export function Details({ viewer }: ViewerProps): JSX.Element | null {
  const { trace, selected } = viewer.state;
  if (!trace) return null;
  return selected ? (
    <ItemPanel viewer={viewer} trace={trace} item={selected} />
  ) : (
    <TraceSummary viewer={viewer} trace={trace} />
  );
}
