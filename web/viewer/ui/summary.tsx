// What the Details tab says of the whole trace.
import type { JSX } from 'preact';
import type { Loss, MissingSymbols, Recording } from '../../lib/bindings/trace-info.js';
import { formatShare } from '../../lib/presentation/changes.js';
import { FORMATS } from '../../lib/presentation/formats.js';
import { formatCount } from '../../lib/presentation/units.js';
import { isUntimed } from '../state.js';
import { titleOf } from '../trace-files.js';
import type { ViewerProps } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { countsOf } from './counts.js';
import { argFacts, Branch, Duration, type Fact, Facts } from './facts.js';

type TraceProps = ViewerProps & { trace: Trace };

const MAX_MODULES = 500;

const LOSS_TITLES: Record<Loss['kind'], string> = {
  unreadable: 'Unreadable',
  unpaired: 'Unpaired',
  unshown: 'Not shown',
};

export const canAlign = (trace: Trace): boolean => trace.recordings.length > 1 && !isUntimed(trace);

export function AlignSwitch({ viewer, trace }: TraceProps): JSX.Element {
  const toggle = (): void =>
    viewer.attempt(viewer.loader.changeReading({ align: trace.isAligned ? 'clock' : 'start' }));
  return (
    <button type="button" disabled={viewer.state.load.phase !== 'ready'} onClick={toggle}>
      {trace.isAligned ? 'Keep their clocks' : 'Start them together'}
    </button>
  );
}

const formatOf = ({ format, version = '' }: Recording): string => `${FORMATS[format].title} ${version}`;

function recordingFact(recording: Recording): Fact {
  const { paths, metadata } = recording;
  return [
    titleOf(paths.map((path) => ({ path }))),
    Object.keys(metadata).length > 0 ? (
      <Branch title={formatOf(recording)} value={metadata} />
    ) : (
      formatOf(recording)
    ),
  ];
}

function lossFacts(losses: readonly Loss[]): Fact[] {
  return Object.entries(LOSS_TITLES).map(([kind, title]) => {
    const lines = losses
      .filter((loss) => loss.kind === kind)
      .map(({ name, count }) => (
        <div key={name}>
          {name}: {formatCount(count)}
        </div>
      ));
    return [title, lines.length > 0 && lines];
  });
}

export function MissingList({ modules }: { modules: readonly MissingSymbols[] }): JSX.Element {
  return (
    <ul class="missing-symbols">
      {modules.slice(0, MAX_MODULES).map(({ path, buildId, needs, share }) => (
        <li key={path + buildId} title={buildId && `Build id ${buildId}`}>
          <span>{formatShare(share, 1)}</span>
          <span>
            {path}: <span class="muted">{needs}</span>
          </span>
        </li>
      ))}
      {modules.length > MAX_MODULES && <li>and {formatCount(modules.length - MAX_MODULES)} more</li>}
    </ul>
  );
}

function factsOf({ viewer, trace }: TraceProps): Fact[] {
  const { recordings, tracks } = trace;
  const threads = tracks.filter(({ kind }) => kind === 'thread');
  const timed: Fact[] = [
    ['Threads', formatCount(threads.length)],
    ['Events', formatCount(trace.events)],
    ['', <small key="events">Records of a JSON export, also those that only name a thread</small>],
  ];
  return [
    ['Format', recordings.length === 1 && formatOf(recordings[0]!)],
    [
      'Recordings',
      recordings.length > 1 && (
        <>
          {formatCount(recordings.length)} {canAlign(trace) && <AlignSwitch viewer={viewer} trace={trace} />}
        </>
      ),
    ],
    ['Duration', !isUntimed(trace) && <Duration ns={trace.end - trace.start} />],
    ['Values', trace.values.length > 1 && trace.values.map(({ name }) => name).join(', ')],
    ...countsOf(trace).map(
      ([noun, count]): Fact => [`${noun[0]!.toUpperCase()}${noun.slice(1)}s`, formatCount(count)],
    ),
    ...(isUntimed(trace) ? [] : timed),
  ];
}

export function TraceSummary(props: TraceProps): JSX.Element {
  const { trace } = props;
  const { missingSymbols } = trace;
  return (
    <div class="details">
      <div class="details-heading">
        <h2>The whole trace</h2>
        {!isUntimed(trace) && (
          <span class="muted">Click a slice for its details, or drag to select a range.</span>
        )}
      </div>
      <div class="details-columns">
        <Facts facts={factsOf(props)} />
        <Facts
          facts={[
            ...lossFacts(trace.losses),
            ['No symbols', missingSymbols.length > 0 && <MissingList key="list" modules={missingSymbols} />],
          ]}
        />
        <Facts
          facts={trace.recordings.length > 1 ? trace.recordings.map(recordingFact) : argFacts(trace.metadata)}
          isData
        />
      </div>
    </div>
  );
}
