// What a reader has to know about the trace before trusting the picture.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import { isWhole } from '../state.js';
import { formatTime } from '../timeline/ruler.js';
import type { ViewerProps } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { IconButton } from './icons.js';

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

function Thinned({ viewer, trace }: ViewerProps & { trace: Trace }): JSX.Element {
  const { load, selection, focus } = viewer.state;
  const focusText =
    focus &&
    `From ${formatTime(focus.start - trace.start, (focus.end - focus.start) / 100)}, ${formatDuration(focus.end - focus.start)}`;
  return (
    <Notice isWarning stays>
      This trace is thinned to fit in memory: {formatCount(trace.dropped)} events shorter than{' '}
      {formatDuration(trace.minDur)} are left out. Totals by name for the whole trace still count them.{' '}
      {focus &&
        `${focusText} ${trace.minDurInFocus > 0 ? `show down to ${formatDuration(trace.minDurInFocus)}` : 'are in full detail'}. `}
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
  const { axis, samples, periodUs, realDurationUs, discardedEvents, lostPackets } = trace.metadata;
  const real =
    typeof realDurationUs === 'number'
      ? ` The run really took ${formatDuration(realDurationUs * 1000)}.`
      : '';
  const losses = [
    discardedEvents && `discarded ${formatCount(Number(discardedEvents))} events`,
    lostPackets && `lost ${formatCount(Number(lostPackets))} packets`,
  ].filter(Boolean);
  return [
    trace.shelves.length === 0 && 'This trace is valid, and has no events to draw.',
    axis === 'samples' &&
      `The axis counts samples and is not a clock: ${formatCount(Number(samples))} samples of ${formatDuration(Number(periodUs) * 1000)}.${real}`,
    losses.length > 0 && `The tracer ${losses.join(' and ')}. The timeline marks where.`,
    hasOverlaps(trace) &&
      'Some slices overlap others without nesting. They are on rows of their own, below the rest of their thread.',
  ].filter((remark) => typeof remark === 'string');
}

export function Notices({ viewer }: ViewerProps): JSX.Element | null {
  const { trace, refusal } = viewer.state;
  if (!trace) return null;
  return (
    <div class="notices">
      {refusal && (
        <Notice isWarning>
          <strong>Nothing was opened, and this trace stays.</strong> {refusal}
        </Notice>
      )}
      {trace.warnings.length > 0 && (
        <Notice key={trace.warnings.length} isWarning>
          {trace.warnings.map((warning) => (
            <p key={warning}>
              <strong>Warning:</strong> {warning}
            </p>
          ))}
        </Notice>
      )}
      {trace.dropped > 0 && <Thinned viewer={viewer} trace={trace} />}
      {trace.isPartial && (
        <Notice isWarning>Loading was stopped, so this is only the first part of the file.</Notice>
      )}
      {isWhole(viewer.state) && remarksOn(trace).map((remark) => <Notice key={remark}>{remark}</Notice>)}
    </div>
  );
}
