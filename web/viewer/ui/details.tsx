// The Details tab: the selected item, or the trace itself when nothing is selected.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Args, JsonValue } from '../../lib/bindings/args.js';
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import type { ItemDetails } from '../../lib/store/store-model.js';
import { ItemActions } from '../analysis/index.js';
import { formatTime } from '../timeline/ruler.js';
import { counterTitle, threadId, trackTitle } from '../timeline/tracks.js';
import type { ViewerProps } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import type { SourceExcerpt } from '../worker/trace-methods.js';
import { FORMAT_TITLES } from './toolbar.js';

const MAX_SHOWN_CHARACTERS = 20_000;
const MAX_SHOWN_ROWS = 500;

type Fact = [label: string, value: ComponentChildren];

function shortened(text: string): string {
  return text.length > MAX_SHOWN_CHARACTERS
    ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}… (${formatCount(text.length)} characters)`
    : text;
}

function argFacts(args: Args = {}): Fact[] {
  const text = (value: JsonValue): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return Object.entries(args).map(([key, value]) => [key, shortened(text(value))]);
}

function Facts({ facts, isData }: { facts: Fact[]; isData?: boolean }): JSX.Element | null {
  const shown = facts.filter(([, value]) => value !== undefined && value !== false);
  if (shown.length === 0) return null;
  return (
    <dl class={`facts ${isData ? 'data' : ''}`}>
      {shown
        .slice(0, MAX_SHOWN_ROWS)
        .flatMap(([label, value], index) => [
          <dt key={`t${index}`}>{label}</dt>,
          <dd key={`d${index}`}>{value}</dd>,
        ])}
      {shown.length > MAX_SHOWN_ROWS && <dt>and {formatCount(shown.length - MAX_SHOWN_ROWS)} more</dt>}
    </dl>
  );
}

/** Rounded for reading, and beside that to the nanosecond. */
function Duration({ ns }: { ns: number }): JSX.Element {
  return (
    <>
      <strong>{formatDuration(ns)}</strong> {ns >= 1000 && <span class="muted">{formatCount(ns)} ns</span>}
    </>
  );
}

function Source({ viewer, name }: ViewerProps & { name: string }): JSX.Element | null {
  const [source, setSource] = useState<SourceExcerpt | undefined>(undefined);
  useEffect(() => viewer.attempt(viewer.worker.source(name).then(setSource)), [viewer, name]);
  if (!source) return null;
  return (
    <figure class="source">
      <figcaption>
        {source.path}:{source.line}
      </figcaption>
      <ol start={source.firstLine}>
        {source.lines.map((text, index) => (
          <li key={index} class={source.firstLine + index === source.line ? 'current' : ''}>
            {shortened(text)}
          </li>
        ))}
      </ol>
    </figure>
  );
}

function ItemPanel({ viewer, trace, item }: ViewerProps & { trace: Trace; item: ItemDetails }): JSX.Element {
  const shelf = trace.shelves[item.shelf];
  const track = trace.tracks.find(({ id }) => id === shelf?.track);
  const process = trace.tracks.find(({ id }) => id === track?.process);
  const name = shelf?.kind === 'counter' ? counterTitle(shelf) : item.name || '(no name)';
  const links = (isOutgoing: boolean): JSX.Element[] | undefined => {
    const flows = item.flows?.filter((flow) => flow.isOutgoing === isOutgoing) ?? [];
    const buttons = flows.map(({ other }, index) => (
      <button
        type="button"
        class="link"
        key={index}
        onClick={() => viewer.attempt(viewer.reveal(other, false))}
      >
        {other.name}
      </button>
    ));
    return buttons.length > 0 ? buttons : undefined;
  };
  const copy = async (): Promise<void> => {
    const { cat, start, dur, self, value, args, fields } = item;
    const record = {
      name: item.name,
      cat,
      ...fields,
      pid: process?.ownId,
      tid: track === process ? undefined : track?.ownId,
      ts: start / 1000,
      dur: dur / 1000,
      self: self && self / 1000,
      value,
      args,
    };
    await navigator.clipboard.writeText(JSON.stringify(record, null, 2));
    viewer.toast('Copied as JSON.');
  };
  const facts: Fact[] = [
    ['Value', item.value],
    ['Duration', (item.dur > 0 || item.self !== undefined) && <Duration ns={item.dur} />],
    ['Self time', item.self !== undefined && <Duration ns={item.self} />],
    ['Start', formatTime(item.start - trace.start)],
    ['Frame', shelf?.kind === 'frames' && formatCount(item.index)],
    ['Category', item.cat],
    ['Thread', track?.kind === 'thread' && `${trackTitle(track)} ${threadId(track)}`],
    ['Process', process && (process.name || process.ownId) ? trackTitle(process) : undefined],
    ['Comes from', links(false)],
    ['Leads to', links(true)],
  ];
  return (
    <div class="details">
      <div class="details-heading">
        <h2>{shortened(name)}</h2>
        <ItemActions viewer={viewer} />
        {isSecureContext && (
          <button type="button" onClick={() => viewer.attempt(copy())}>
            Copy
          </button>
        )}
      </div>
      <div class="details-columns">
        <Facts facts={facts} />
        <Facts
          facts={[...argFacts(item.args), ...argFacts(item.fields).filter(([key]) => key !== 's')]}
          isData
        />
        {(trace.format === 'cvf' || trace.format === 'json') && item.name && (
          <Source viewer={viewer} name={item.name} />
        )}
      </div>
    </div>
  );
}

function TracePanel({ trace }: { trace: Trace }): JSX.Element {
  const facts: Fact[] = [
    ['Format', trace.format && `${FORMAT_TITLES[trace.format]} ${trace.version ?? ''}`],
    ['Duration', <Duration key="duration" ns={trace.end - trace.start} />],
    ['Events', formatCount(trace.events)],
    ['Slices', formatCount(trace.slices)],
    ['Threads', formatCount(trace.tracks.filter(({ kind }) => kind === 'thread').length)],
  ];
  return (
    <div class="details">
      <div class="details-heading">
        <h2>The whole trace</h2>
        <span class="muted">Click a slice for its details, or drag to select a range.</span>
      </div>
      <div class="details-columns">
        <Facts facts={facts} />
        <Facts facts={argFacts(trace.metadata)} isData />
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
    <TracePanel trace={trace} />
  );
}
