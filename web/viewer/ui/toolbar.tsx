import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { OUTPUT_FORMATS, type OutputFormat } from '../../lib/api/output-formats.js';
import type { Progress } from '../../lib/bindings/pump.js';
import { FORMATS } from '../../lib/presentation/formats.js';
import { ICON_URL } from '../../lib/presentation/saved-html.js';
import { formatBytes, formatDuration } from '../../lib/presentation/units.js';
import { SearchBox } from '../analysis/index.js';
import { exportTrace, openInPerfetto, saveAsHtml } from '../exporting.js';
import { isUntimed, isWhole, type Load } from '../state.js';
import type { Step } from '../view/history.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import type { Trace } from '../worker/trace-host.js';
import type { Choosers } from './app.js';
import { countsOf } from './counts.js';
import { IconButton, type IconName } from './icons.js';
import { Menu } from './menu.js';

const MAX_COUNTS = 2;

/** Each shows whole or not at all. */
function TraceFacts({ trace }: { trace: Trace }): JSX.Element {
  const { recordings, start, end } = trace;
  const formats = new Set(recordings.map(({ format }) => FORMATS[format].title));
  const counts = countsOf(trace).map(([noun, count]) => counted(count, noun));
  const facts = [
    [...formats].join(' + '),
    recordings.length > 1 && counted(recordings.length, 'recording'),
    end > start && !isUntimed(trace) && formatDuration(end - start),
    ...counts.slice(0, MAX_COUNTS),
  ];
  return (
    <span class="trace-facts muted figures" title={counts.join(', ')}>
      {facts.map((fact) => fact && <span key={fact}>{fact}</span>)}
    </span>
  );
}

function ExportMenu({ viewer }: ViewerProps): JSX.Element {
  const { selection, exporting, trace, comparison } = viewer.state;
  const [wantsRange, setWantsRange] = useState(true);
  const range = wantsRange ? selection : undefined;
  if (exporting) {
    return (
      <>
        <ProgressBar label="Exporting" progress={exporting} />
        <button type="button" onClick={() => viewer.attempt(viewer.worker.cancelExport())}>
          Cancel export
        </button>
      </>
    );
  }
  return (
    <Menu icon="download" label="Export">
      {(trace!.isPartial || trace!.dropped > 0) && (
        <p class="muted">
          An export reads the file again, so it also holds{' '}
          {trace!.isPartial
            ? 'what comes after the place where loading was stopped'
            : 'the events that were thinned out'}
          .
        </p>
      )}
      {selection && (
        <label>
          <input type="checkbox" checked={wantsRange} onChange={() => setWantsRange(!wantsRange)} />
          Only the selected {formatDuration(selection.end - selection.start)}
          {selection.tracks && ` of ${counted(selection.tracks.length, 'track')}`}
        </label>
      )}
      {Object.entries(OUTPUT_FORMATS).map(([format, { title, extensions }]) => (
        <button
          type="button"
          key={format}
          onClick={() => viewer.attempt(exportTrace(viewer, format as OutputFormat, range))}
        >
          Download {title} <small>{extensions[0]}</small>
        </button>
      ))}
      <button type="button" onClick={() => viewer.attempt(openInPerfetto(viewer, range))}>
        Open in Perfetto <small>new tab</small>
      </button>
      <hr />
      <button type="button" onClick={() => viewer.attempt(saveAsHtml(viewer))}>
        Save as HTML <small>{comparison ? 'both traces' : 'whole trace'} and this view</small>
      </button>
    </Menu>
  );
}

function ProgressBar({ label, progress }: { label: string; progress: Progress | undefined }): JSX.Element {
  const { loaded = 0, total } = progress ?? {};
  const amount = `${formatBytes(loaded)}${total ? ` of ${formatBytes(total)}` : ''}`;
  return (
    <>
      <progress class="loading-bar" aria-label={label} {...(total && { value: loaded / total })} />
      <span class="muted figures wide-only">{loaded === total ? 'Finishing…' : `${label} ${amount}`}</span>
    </>
  );
}

function LoadingControls({
  viewer,
  load,
}: ViewerProps & { load: Extract<Load, { progress: unknown }> }): JSX.Element {
  const { phase, progress } = load;
  return (
    <>
      <ProgressBar label="Loading" progress={progress} />
      {phase === 'reading' && progress?.loaded !== progress?.total && (
        <button
          type="button"
          title="Stop reading, and keep what has been read"
          onClick={() => viewer.attempt(viewer.worker.stop())}
        >
          Stop here
        </button>
      )}
      <button type="button" onClick={() => viewer.loader.cancel()}>
        Cancel
      </button>
    </>
  );
}

function ValueMenu({ viewer, trace }: ViewerProps & { trace: Trace }): JSX.Element {
  return (
    <select
      class="value-menu"
      aria-label="Value"
      title="What the totals and the flame graph add up"
      value={trace.value.name}
      onChange={({ currentTarget }) =>
        viewer.attempt(viewer.loader.changeReading({ value: currentTarget.value }))
      }
    >
      {trace.values.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

function HistoryButtons({ viewer: { history } }: ViewerProps): JSX.Element {
  const button = (step: Step, icon: IconName, label: string): JSX.Element => (
    <IconButton
      icon={icon}
      label={label}
      disabled={!history.trail.canGo(step)}
      onClick={() => history.go(step)}
    />
  );
  return (
    <div class="history">
      {button(-1, 'back', 'Previous view')}
      {button(1, 'forward', 'Next view')}
    </div>
  );
}

export function Toolbar({ viewer, chooseFiles, chooseFolder }: ViewerProps & Choosers): JSX.Element {
  const { load, title, trace, theme } = viewer.state;
  const toggleTheme = (): void => {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    const other = (theme === 'system' ? system : theme) === 'dark' ? 'light' : 'dark';
    viewer.changeSettings({ theme: other === system ? 'system' : other });
  };
  return (
    <header class="toolbar">
      <img class="logo" src={ICON_URL} alt="" />
      <div class="heading">
        <strong title={title}>{title || 'tracedrop'}</strong>
        {trace && <TraceFacts trace={trace} />}
      </div>
      {'progress' in load && <LoadingControls viewer={viewer} load={load} />}
      {isWhole(viewer.state) && trace!.values.length > 1 && <ValueMenu viewer={viewer} trace={trace!} />}
      {load.phase === 'ready' && (
        <>
          <HistoryButtons viewer={viewer} />
          <SearchBox viewer={viewer} />
          <Menu icon="open" label="Open">
            <button type="button" onClick={chooseFiles}>
              Open files…
            </button>
            <button type="button" onClick={chooseFolder}>
              Open a folder…
            </button>
            <hr />
            <button type="button" onClick={() => viewer.loader.close()}>
              Close this trace
            </button>
          </Menu>
          <ExportMenu viewer={viewer} />
        </>
      )}
      <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
      <IconButton icon="help" label="Help and settings" onClick={() => viewer.update({ isHelpOpen: true })} />
    </header>
  );
}
