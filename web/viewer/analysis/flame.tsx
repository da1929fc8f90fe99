// The Flame graph tab.
import type { JSX } from 'preact';
import { viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { Panel, thinningNote } from './answer.js';
import { type Flame, FlameChart, flameNote, HitShare, Readout, useFlame } from './flame-chart.js';
import { isRoot } from './flame-layout.js';
import { KindMenu, kindOf, Narrowing, narrowedOf } from './narrowing.js';
import { showSubject } from './subject.js';

export const bottomUpOf = viewSwitch('bottom-up');

export function Directions({ viewer, flame }: ViewerProps & { flame: Flame }): JSX.Element {
  const [isBottomUp, setBottomUp] = bottomUpOf(viewer);
  const direction = (isUp: boolean, title: string): JSX.Element => (
    <button
      type="button"
      aria-pressed={isUp === isBottomUp}
      onClick={() => (isUp === isBottomUp ? flame.zoomTo() : setBottomUp(isUp))}
    >
      {title}
    </button>
  );
  return (
    <>
      {direction(false, 'Top-down')}
      {direction(true, 'Bottom-up')}
    </>
  );
}

export function FlameGraph({ viewer }: ViewerProps): JSX.Element {
  const scope = narrowedOf(viewer);
  const flame = useFlame(viewer, {
    place: 'flame',
    source: { scope, part: 'whole' },
    kind: kindOf(viewer)[0],
    isBottomUp: bottomUpOf(viewer)[0],
  });
  const { focused, value } = flame;
  const isOfSamples = value?.kind === 'sample';
  const leadTo = (panel: 'function' | 'instances', title: string): JSX.Element => (
    <button
      type="button"
      disabled={!focused || isRoot(focused)}
      onClick={() => showSubject(viewer, focused!, panel)}
    >
      {title}
    </button>
  );
  return (
    <Panel
      answer={flame}
      note={flameNote(flame) ?? (!isOfSamples && thinningNote(viewer.state, scope))}
      bar={
        <>
          {value && <KindMenu viewer={viewer} kind={value.kind} kinds={value.kinds} />}
          <Directions viewer={viewer} flame={flame} />
          <Narrowing viewer={viewer} />
          <HitShare viewer={viewer} flame={flame} />
          <Readout viewer={viewer} flame={flame} />
          {leadTo('function', 'Callers and callees')}
          {!isOfSamples && leadTo('instances', 'Instances')}
        </>
      }
    >
      <FlameChart viewer={viewer} flame={flame} label="Flame graph" />
    </Panel>
  );
}
