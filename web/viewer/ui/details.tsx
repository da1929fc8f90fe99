// The Details tab: the selected item, or the trace itself when nothing is selected.
import type { JSX } from 'preact';
import { formatCount } from '../../lib/presentation/units.js';
import type { Flow, ItemDetails, Place, Shelf, Track } from '../../lib/store/store-model.js';
import { ItemActions } from '../analysis/index.js';
import { formatTime } from '../timeline/ruler.js';
import { counterTitle, threadId, trackTitle } from '../timeline/tracks.js';
import type { ViewerProps } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { argFacts, Duration, type Fact, Facts, shortened } from './facts.js';
import { Source } from './source.js';
import { TraceSummary } from './summary.js';

type ItemProps = ViewerProps & { trace: Trace; item: ItemDetails };

/** Tracy counts two frames of its own before the program's first. */
const TRACY_OWN_FRAMES = 2;

function whereIs(
  trace: Trace,
  place: Place,
): { shelf: Shelf | undefined; thread: Track | undefined; process: Track | undefined } {
  const shelf = trace.shelves[place.shelf];
  const track = trace.tracks.find(({ id }) => id === shelf?.track);
  const process = trace.tracks.find(({ id }) => id === track?.process);
  return { shelf, thread: track?.kind === 'thread' ? track : undefined, process };
}

function TrackName({ track, id }: { track: Track; id: string }): JSX.Element {
  return (
    <>
      {trackTitle(track)} {id && <span class="muted">{id}</span>}
    </>
  );
}

function FlowTarget({ viewer, trace, flow }: ViewerProps & { trace: Trace; flow: Flow }): JSX.Element {
  const { thread, process } = whereIs(trace, flow.other);
  const owner = thread ?? process;
  return (
    <div>
      <button type="button" class="link" onClick={() => viewer.attempt(viewer.reveal(flow.other, false))}>
        {flow.other.name || '(no name)'}
      </button>
      <span class="muted">
        {owner && `on ${trackTitle(owner)} `}at {formatTime(flow.otherTime - trace.start)}
      </span>
    </div>
  );
}

function frameText({ metadata: { frameOffset } }: Trace, shelf: Shelf, index: number): string {
  const tracyNumber = shelf.name === 'Frame' ? index + Number(frameOffset) + TRACY_OWN_FRAMES : index + 1;
  return `${formatCount(index)}${frameOffset === undefined ? '' : ` (${formatCount(tracyNumber)} in Tracy)`}`;
}

function factsOf({ viewer, trace, item }: ItemProps): Fact[] {
  const { shelf, thread, process } = whereIs(trace, item);
  const lasts = item.dur > 0 || item.self !== undefined;
  const cpuMicros = item.fields?.tdur;
  const flows = (isOutgoing: boolean): JSX.Element[] | false => {
    const chosen = item.flows?.filter((flow) => flow.isOutgoing === isOutgoing) ?? [];
    return (
      chosen.length > 0 &&
      chosen.map((flow, index) => <FlowTarget key={index} viewer={viewer} trace={trace} flow={flow} />)
    );
  };
  return [
    ['Value', item.value],
    ['Duration', lasts && <Duration ns={item.dur} />],
    ['Self time', item.self !== undefined && <Duration ns={item.self} />],
    ['CPU time', typeof cpuMicros === 'number' && <Duration ns={Math.round(cpuMicros * 1000)} />],
    ['Start', formatTime(item.start - trace.start)],
    ['End', lasts && formatTime(item.start + item.dur - trace.start)],
    ['Frame', shelf?.kind === 'frames' && frameText(trace, shelf, item.index)],
    ['Category', item.cat],
    ['Thread', thread && <TrackName track={thread} id={threadId(thread)} />],
    [
      'Process',
      process && Boolean(process.name || process.ownId) && (
        <TrackName track={process} id={process.name && process.ownId ? `pid ${process.ownId}` : ''} />
      ),
    ],
    ['Comes from', flows(false)],
    ['Leads to', flows(true)],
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
  const fields = argFacts(item.fields).filter(([key]) => key !== 's' && key !== 'tdur');
  return (
    <div class="details">
      <div class="details-heading">
        <h2>{shortened(name)}</h2>
        <ItemActions viewer={viewer} />
        {isSecureContext && (
          <button type="button" onClick={() => viewer.attempt(copyAsJson(props))}>
            Copy
          </button>
        )}
      </div>
      <div class="details-columns">
        <Facts facts={factsOf(props)} />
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
