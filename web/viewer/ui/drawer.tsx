// The tabs below the timeline.
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { PANELS } from '../analysis/index.js';
import { isSampled, isUntimed, isWhole } from '../state.js';
import type { ViewerProps } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { Details } from './details.js';
import { IconButton } from './icons.js';
import { Resizer } from './resizer.js';

const DEFAULT_HEIGHT = 270;

export function Drawer({ viewer, trace }: ViewerProps & { trace: Trace }): JSX.Element {
  // With no timeline, it is all there is.
  const isAlone = isUntimed(trace);
  const { panel = isAlone ? 'flame' : undefined } = viewer.state;
  const body = useRef<HTMLDivElement>(null);
  const [height, setHeight] = useState<number | undefined>(undefined);
  // A sampled profile is read mostly as a flame graph, which needs the room.
  const usualHeight = isSampled(trace) ? '50cqh' : `${DEFAULT_HEIGHT}px`;
  // Queries need the whole trace.
  const tabs = [
    { id: 'details', title: 'Details', Component: Details },
    ...PANELS.filter(({ id }) => isWhole(viewer.state) && !(isAlone && id === 'instances')),
  ];
  const open = panel === undefined ? undefined : (tabs.find(({ id }) => id === panel) ?? tabs[0]);

  return (
    <section class={`drawer ${isAlone ? 'alone' : ''}`} aria-label="Details and answers">
      {open && !isAlone && (
        <Resizer
          label="Height of the panel"
          axis="y"
          size={() => body.current!.offsetHeight}
          onSize={setHeight}
        />
      )}
      <div class="tabs">
        <div role="tablist">
          {tabs.map(({ id, title }) => (
            <button
              type="button"
              role="tab"
              key={id}
              aria-label={title}
              aria-selected={id === open?.id}
              onClick={() => viewer.update({ panel: id })}
            >
              {title.replace(/ .*/, '')}
              <span class="wide-only">{title.replace(/^\S+/, '')}</span>
            </button>
          ))}
        </div>
        {!isAlone && (
          <IconButton
            icon={open ? 'down' : 'up'}
            label={open ? 'Close the panel' : 'Open the panel'}
            onClick={() => viewer.update({ panel: open ? undefined : 'details' })}
          />
        )}
      </div>
      {open && (
        <div
          class="panel"
          role="tabpanel"
          aria-label={open.title}
          ref={body}
          style={isAlone ? {} : { height: height ? `${height}px` : usualHeight }}
        >
          <open.Component key={isWhole(viewer.state) && trace} viewer={viewer} />
        </div>
      )}
    </section>
  );
}
