// Time by thread state: of a slice in Details, and of the selected threads in Totals.
import type { JSX } from 'preact';
import { formatShare } from '../../lib/presentation/changes.js';
import { formatDuration } from '../../lib/presentation/units.js';
import type { StateTimes, ThreadState, ThreadTimes } from '../../lib/store/store-model.js';
import { useAnswer } from '../analysis/answer.js';
import { threadId, trackTitle } from '../timeline/tracks.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import type { Fact } from './facts.js';

/** The last is the time for which a thread has no state. */
type Part = ThreadState | 'unknown';
type Split = Record<Part, number>;

const MAX_THREADS = 100;
const TITLES: Record<Part, string> = {
  running: 'Running',
  runnable: 'Runnable',
  blocked: 'Blocked',
  sleeping: 'Sleeping',
  offCpu: 'Not running',
  uncertain: 'Uncertain',
  unknown: 'Not recorded',
};
const PARTS = Object.keys(TITLES) as Part[];

export const STATE_MEANINGS: Record<ThreadState, string | undefined> = {
  running: undefined,
  runnable: 'Ready to run, and waiting for a CPU.',
  blocked: 'In an uninterruptible wait, mostly for a disk or a lock of the kernel.',
  sleeping: 'Waiting for a lock, a timer, input or the like.',
  offCpu: 'This scheduler does not record why.',
  uncertain: 'Events were lost meanwhile, so the thread may have been woken, or have run.',
};

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const splitOf = (times: StateTimes, whole: number): Split => ({
  ...times,
  unknown: whole - sum(Object.values(times)),
});
const partsIn = (split: Split): Part[] => PARTS.filter((part) => split[part] > 0);

function Title({ part }: { part: Part }): JSX.Element {
  return (
    <>
      <i class="state-key" data-state={part} />
      {TITLES[part]}
    </>
  );
}

function Bar({ split }: { split: Split }): JSX.Element {
  return (
    <div class="state-bar">
      {partsIn(split).map((part) => (
        <i key={part} data-state={part} style={{ flexGrow: split[part] }} />
      ))}
    </div>
  );
}

export function stateFacts(times: StateTimes, dur: number): Fact[] {
  const split = splitOf(times, dur);
  if (split.unknown === dur) return [];
  return [
    ['Its thread', <Bar key="bar" split={split} />],
    ...partsIn(split).map(
      (part): Fact => [
        <Title key={part} part={part} />,
        <>
          <strong>{formatDuration(split[part])}</strong>{' '}
          <span class="muted">{formatShare(split[part], dur)}</span>
        </>,
      ],
    ),
  ];
}

const activeTime = ({ times }: ThreadTimes): number => times.running + times.runnable + times.blocked;

function StateTable({ viewer }: ViewerProps): JSX.Element | null {
  const { selection } = viewer.state;
  const trace = viewer.state.trace!;
  const { start, end } = selection ?? trace;
  const range = { start: Math.max(start, trace.start), end: Math.min(end, trace.end) };
  const { value } = useAnswer(viewer, range, async () => ({
    length: range.end - range.start,
    all: await viewer.worker.stateTimes(range),
  }));
  const chosen = selection?.tracks && new Set(selection.tracks);
  const tracks = new Map(trace.tracks.map((track) => [track.id, track]));
  const rows = (value?.all ?? [])
    .filter(({ track, times }) => (chosen?.has(track) ?? true) && sum(Object.values(times)) > 0)
    .sort((a, b) => activeTime(b) - activeTime(a))
    .map(({ track, times }) => ({ thread: tracks.get(track)!, split: splitOf(times, value!.length) }));
  if (rows.length === 0) return null;
  const total = Object.fromEntries(
    PARTS.map((part) => [part, sum(rows.map(({ split }) => split[part]))]),
  ) as Split;
  const parts = partsIn(total);
  return (
    <details class="state-totals" open={chosen !== undefined}>
      <summary>
        States of {counted(rows.length, 'thread')}
        {parts.map((part) => (
          <span key={part}>
            {' '}
            <Title part={part} /> <strong>{formatDuration(total[part])}</strong>
          </span>
        ))}
      </summary>
      <table class="names">
        <thead>
          <tr>
            {parts.map((part) => (
              <th key={part}>{TITLES[part]}</th>
            ))}
            <th aria-label="Shares" />
            <th>Thread{rows.length > MAX_THREADS && ` (the ${MAX_THREADS} that sleep least)`}</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, MAX_THREADS).map(({ thread, split }) => (
            <tr key={thread.id}>
              {parts.map((part) => (
                <td key={part}>{split[part] > 0 && formatDuration(split[part])}</td>
              ))}
              <td>
                <Bar split={split} />
              </td>
              <td>
                {trackTitle(thread)} <span class="muted">{threadId(thread)}</span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

export function StateTotals({ viewer }: ViewerProps): JSX.Element | null {
  const { trace } = viewer.state;
  if (trace?.lacksStates) return <p class="caveat">The trace was thinned, so its threads have no states.</p>;
  return trace?.shelves.some(({ kind }) => kind === 'states') ? <StateTable viewer={viewer} /> : null;
}
