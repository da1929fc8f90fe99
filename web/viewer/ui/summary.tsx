// What the Details tab says of the whole trace.
import type { JSX } from 'preact';
import { FORMATS } from '../../lib/presentation/formats.js';
import { formatCount } from '../../lib/presentation/units.js';
import type { Trace } from '../worker/trace-host.js';
import { countsOf } from './counts.js';
import { argFacts, Duration, type Fact, Facts } from './facts.js';

export function TraceSummary({ trace }: { trace: Trace }): JSX.Element {
  const facts: Fact[] = [
    ['Format', trace.format && `${FORMATS[trace.format].title} ${trace.version ?? ''}`],
    ['Duration', <Duration key="duration" ns={trace.end - trace.start} />],
    ...countsOf(trace).map(
      ([noun, count]): Fact => [`${noun[0]!.toUpperCase()}${noun.slice(1)}s`, formatCount(count)],
    ),
    ['Threads', formatCount(trace.tracks.filter(({ kind }) => kind === 'thread').length)],
    ['Events', formatCount(trace.events)],
    [
      '',
      <small key="events">
        Events are the records of a JSON export, also those that only name a thread.
      </small>,
    ],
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
