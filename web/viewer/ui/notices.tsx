// What a reader has to know about the trace before trusting the picture.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatDuration } from '../../lib/presentation/units.js';
import { isWhole, takesSpanRules } from '../state.js';
import { formatTime } from '../timeline/ruler.js';
import type { ViewerProps } from '../viewer.js';
import { counted, withFullStop } from '../words.js';
import type { Trace } from '../worker/trace-host.js';
import type { Choosers } from './app.js';
import { IconButton } from './icons.js';
import { AlignSwitch, canAlign, MissingList } from './summary.js';

function Notice({
  isWarning,
  stays,
  children,
}: {
  isWarning?: boolean;
  stays?: boolean;
  children: ComponentChildren;
}): JSX.Element | null {
  const [isDismissed, setDismissed] = useState(false);
  if (isDismissed) return null;
  return (
    <div class={`notice ${isWarning ? 'warning' : ''}`} role={isWarning ? 'alert' : 'note'}>
      <div>{children}</div>
      {!stays && <IconButton icon="close" label="Dismiss" onClick={() => setDismissed(true)} />}
    </div>
  );
}

function detailInFocus({ minDurInFocus, keptArgs }: Trace): string {
  if (minDurInFocus > 0) return `show down to ${formatDuration(minDurInFocus)}`;
  return keptArgs === 'none' ? 'have every event, and still too many args' : 'are in full detail';
}

function Thinned({ viewer, trace }: ViewerProps & { trace: Trace }): JSX.Element {
  const { load, selection, focus } = viewer.state;
  const focusText =
    focus &&
    `From ${formatTime(focus.start - trace.start, (focus.end - focus.start) / 100)}, ${formatDuration(focus.end - focus.start)}`;
  return (
    <Notice isWarning stays>
      {trace.dropped > 0 &&
        `This trace is thinned to fit in memory: ${counted(trace.dropped, 'event')} shorter than ${formatDuration(trace.minDur)} ${trace.dropped === 1 ? 'is' : 'are'} left out. Totals by name for the whole trace still count them. `}
      {trace.keptArgs !== 'all' &&
        'The args of its events do not fit in memory, so they are neither shown nor searched. '}
      {focus && `${focusText} ${detailInFocus(trace)}. `}
      {load.phase === 'ready' && (
        <button
          type="button"
          onClick={() => viewer.attempt(viewer.loader.loadInFull(selection ?? viewer.camera))}
        >
          Load the {selection ? 'selected' : 'visible'} range in full
        </button>
      )}
    </Notice>
  );
}

function hasOverlaps({ shelves, tracks }: Trace): boolean {
  const asyncTracks = new Set(tracks.filter(({ kind }) => kind === 'async').map(({ id }) => id));
  const owners = shelves
    .filter(({ kind, track }) => kind === 'slices' && !asyncTracks.has(track))
    .map(({ track }) => track);
  return new Set(owners).size < owners.length;
}

function remarksOn(trace: Trace): string[] {
  const facts = [trace.metadata, ...trace.recordings.slice(1).map(({ metadata }) => metadata)];
  const sumOf = (key: string): number =>
    facts.reduce((sum, { [key]: count }) => sum + (Number(count) || 0), 0);
  const [discardedEvents, lostPackets] = [sumOf('discardedEvents'), sumOf('lostPackets')];
  const { axis, samples, periodUs, realDurationUs } = facts.find((fact) => fact.axis === 'samples') ?? {};
  const real =
    typeof realDurationUs === 'number'
      ? ` The run really took ${formatDuration(realDurationUs * 1000)}.`
      : '';
  const losses = [
    discardedEvents && `discarded ${counted(discardedEvents, 'event')}`,
    lostPackets && `lost ${counted(lostPackets, 'packet')}`,
  ].filter(Boolean);
  return [
    trace.shelves.length === 0 && 'This trace is valid, and has no events to draw.',
    axis === 'samples' &&
      `${facts.length > 1 ? 'In a vmprof profile the' : 'The'} axis counts samples and is not a clock: ${counted(Number(samples), 'sample')} of ${formatDuration(Number(periodUs) * 1000)}.${real}`,
    losses.length > 0 && `The tracer ${losses.join(' and ')}. The timeline marks where.`,
    hasOverlaps(trace) &&
      'Some slices overlap others without nesting. They are on rows of their own, below the rest of their thread.',
  ].filter((remark) => typeof remark === 'string');
}

function Changed({ viewer, chooseFiles, path }: ViewerProps & Choosers & { path: string }): JSX.Element {
  const isRemote = viewer.state.source?.isRemote;
  return (
    <Notice isWarning stays>
      <strong>The file has changed.</strong> This is {path} as it was when it was opened.{' '}
      <button type="button" onClick={isRemote ? () => viewer.attempt(viewer.loader.reopen()) : chooseFiles}>
        {isRemote ? 'Reopen' : 'Choose it again…'}
      </button>
    </Notice>
  );
}

function Alignment({ viewer, trace }: ViewerProps & { trace: Trace }): JSX.Element {
  const { reading } = viewer.state;
  const count = counted(trace.recordings.length, 'recording');
  return (
    <Notice>
      {!trace.isAligned
        ? `These are ${count}, each at the time of its own clock.`
        : reading.align
          ? `These ${count} are moved to start together.`
          : `The clocks of these ${count} lie far apart, so they are moved to start together.`}{' '}
      <AlignSwitch viewer={viewer} trace={trace} />
    </Notice>
  );
}

function SpanRules({ viewer }: ViewerProps): JSX.Element | null {
  const { trace, reading, load } = viewer.state;
  const [isShown, setShown] = useState(false);
  if (trace && !takesSpanRules(trace)) return null;
  if (!reading.spans)
    return trace?.bringsSpans ? <Notice>The span rules among this trace’s files apply.</Notice> : null;
  const remove = (): void =>
    trace
      ? viewer.attempt(viewer.loader.changeReading({ spans: undefined }))
      : viewer.update({ reading: { ...reading, spans: undefined } });
  // Rules may be in UTF-16.
  const text = (): string =>
    new TextDecoder(reading.spans!.includes(0) ? 'utf-16' : 'utf-8').decode(reading.spans);
  return (
    <Notice stays>
      Your span rules {trace ? 'apply to this trace' : 'will apply to the next CTF trace'}.{' '}
      <button type="button" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
        {isShown ? 'Hide' : 'Show'} the rules
      </button>{' '}
      <button type="button" disabled={'progress' in load} onClick={remove}>
        Remove the rules
      </button>
      {isShown && <pre>{text()}</pre>}
    </Notice>
  );
}

/** With less, the addresses are listed only among the details. */
const MIN_NOTICED_SHARE = 0.01;
const MODULES_NOTICED = 3;

function MissingNames({ trace, chooseFiles }: Choosers & { trace: Trace }): JSX.Element | null {
  const modules = trace.missingSymbols.filter(({ share }) => share >= MIN_NOTICED_SHARE);
  const others = trace.missingSymbols.length - Math.min(modules.length, MODULES_NOTICED);
  if (modules.length === 0) return null;
  return (
    <Notice>
      <strong>Some addresses have no names.</strong> Drop the files that have them
      {others > 0 && `; Details lists ${counted(others, 'more module')}`}.{' '}
      <button type="button" onClick={chooseFiles}>
        Choose files…
      </button>
      <MissingList modules={modules.slice(0, MODULES_NOTICED)} />
    </Notice>
  );
}

export function Notices({ viewer, ...choosers }: ViewerProps & Choosers): JSX.Element {
  const { trace, refusal, changedFile } = viewer.state;
  if (!trace)
    return (
      <div class="notices">
        <SpanRules viewer={viewer} />
      </div>
    );
  return (
    <div class="notices">
      {refusal && (
        <Notice isWarning>
          <strong>Nothing was opened, and this trace stays.</strong> {refusal}
        </Notice>
      )}
      {changedFile !== undefined && <Changed viewer={viewer} path={changedFile} {...choosers} />}
      {trace.warnings.length > 0 && (
        <Notice key={trace.warnings.length} isWarning>
          {trace.warnings.map((warning) => (
            <p key={warning}>
              <strong>Warning:</strong> {withFullStop(warning)}
            </p>
          ))}
        </Notice>
      )}
      {(trace.dropped > 0 || trace.keptArgs !== 'all') && <Thinned viewer={viewer} trace={trace} />}
      {trace.isPartial && (
        <Notice isWarning>
          Loading was stopped, so this is only the first part of the file. An export holds all of it.
        </Notice>
      )}
      <SpanRules viewer={viewer} />
      {isWhole(viewer.state) && <MissingNames trace={trace} {...choosers} />}
      {isWhole(viewer.state) && canAlign(trace) && <Alignment viewer={viewer} trace={trace} />}
      {isWhole(viewer.state) && remarksOn(trace).map((remark) => <Notice key={remark}>{remark}</Notice>)}
    </div>
  );
}
