// The Function tab: who calls one function, what it calls, and where in it the samples fall.
import type { JSX } from 'preact';
import { formatAmount } from '../../lib/presentation/units.js';
import type { FunctionName } from '../../lib/store/store-model.js';
import { Source } from '../ui/source.js';
import type { ViewerProps } from '../viewer.js';
import { Empty, Panel, shownName, thinningNote } from './answer.js';
import { type Flame, FlameChart, flameNote, Readout, useFlame } from './flame-chart.js';
import { isRoot } from './flame-layout.js';
import { Lines } from './lines.js';
import { placeOf } from './name-table.js';
import { Narrowing, narrowedOf } from './narrowing.js';
import { showSubject, subjectOf } from './subject.js';

function Half({ viewer, title, flame }: ViewerProps & { title: string; flame: Flame }): JSX.Element {
  const { focused } = flame;
  return (
    <section class="answer" aria-label={title}>
      <div class="answer-bar">
        <h3>{title}</h3>
        <Readout viewer={viewer} flame={flame} />
        {focused && focused.row > 1 && (
          <button type="button" class="link" onClick={() => showSubject(viewer, focused, 'function')}>
            Go to this function
          </button>
        )}
      </div>
      <FlameChart viewer={viewer} flame={flame} label={title} />
    </section>
  );
}

function FunctionOf({ viewer, subject }: ViewerProps & { subject: FunctionName }): JSX.Element {
  const { kind, name } = subject;
  const scope = { ...narrowedOf(viewer), subject };
  const callers = useFlame(viewer, {
    place: 'callers',
    source: { scope, part: 'callers' },
    kind,
    isBottomUp: true,
  });
  const callees = useFlame(viewer, {
    place: 'callees',
    source: { scope, part: 'callees' },
    kind,
    isBottomUp: false,
  });
  const root = callees.boxes.find(isRoot);
  return (
    <Panel
      answer={{ ...callers, ...callees, isStale: callers.isStale || callees.isStale }}
      note={
        flameNote(callers) ?? flameNote(callees) ?? (kind !== 'sample' && thinningNote(viewer.state, scope))
      }
      bar={
        <>
          <span class="readout">
            <strong>{shownName(name)}</strong>{' '}
            {root && `total ${formatAmount(root.total, viewer.state.trace!.value.unit)} `}
            <span class="muted">{placeOf(subject)}</span>
          </span>
          <Narrowing viewer={viewer} />
          {kind !== 'sample' && (
            <button type="button" onClick={() => showSubject(viewer, subject, 'instances')}>
              Instances
            </button>
          )}
        </>
      }
    >
      <div class="sandwich">
        <Half viewer={viewer} title="Callers" flame={callers} />
        <Half viewer={viewer} title="Callees" flame={callees} />
        {kind === 'sample' ? (
          <Lines viewer={viewer} scope={scope} whole={root?.total ?? 0} />
        ) : (
          <Source key={name} viewer={viewer} name={name} />
        )}
      </div>
    </Panel>
  );
}

export function FunctionPanel({ viewer }: ViewerProps): JSX.Element {
  const subject = subjectOf(viewer);
  if (!subject || 'frames' in subject || subject.kind === 'instant')
    return <Empty>Select a slice, or a name under Totals, to see its callers and callees.</Empty>;
  return <FunctionOf viewer={viewer} subject={subject} />;
}
