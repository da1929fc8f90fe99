// The Compare tab: the choice of two sides.
import type { JSX } from 'preact';
import { isAbort } from '../../lib/threads/rpc.js';
import { compareWith, stopComparing } from '../comparison.js';
import { isUntimed } from '../state.js';
import { type TraceFile, titleOf } from '../trace-files.js';
import { viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { sentenceOf } from '../words.js';
import { Empty, Panel, perTrace } from './answer.js';
import { ChangeFlame, ChangeTable } from './changes.js';
import { FileTarget } from './file-target.js';
import { rangeTitle, Toggle } from './narrowing.js';
import { baselineRange, keepBaseline, MODES, type Mode, modeOf, swapOf, useSides } from './sides.js';

const asFlameOf = viewSwitch('change-flame');

/** `reading` is the title of files that will replace the comparison, and `error` is why the last have not. */
const progressOf = perTrace<{ reading?: string | undefined; error?: string | undefined }>({});

export function Compare({ viewer }: ViewerProps): JSX.Element {
  const { comparison, selection, trace } = viewer.state;
  const [{ reading, error }, note] = progressOf(viewer);
  const [mode, setMode] = modeOf(viewer);
  const [isSwapped, setSwapped] = swapOf(viewer);
  const sides = useSides(viewer);
  const baseline = baselineRange(viewer);

  const read = async (listing: TraceFile[] | Promise<TraceFile[]>): Promise<void> => {
    try {
      const files = await listing;
      setMode('trace');
      note({ reading: titleOf(files), error: undefined });
      await compareWith(viewer, files);
      note({ reading: undefined });
    } catch (failure) {
      if (!isAbort(failure)) note({ reading: undefined, error: sentenceOf(failure as Error) });
    }
  };
  const cancel = (): void => {
    note({ reading: undefined });
    viewer.attempt(viewer.worker.cancelComparing());
  };
  const action = (title: string, act: () => void, isDisabled = false): JSX.Element => (
    <button type="button" disabled={isDisabled} onClick={act}>
      {title}
    </button>
  );
  const barWith = (choose: () => void): JSX.Element => (
    <>
      {!isUntimed(trace!) && (
        <select
          aria-label="Compare with"
          value={mode}
          onChange={({ currentTarget }) => setMode(currentTarget.value as Mode)}
        >
          {Object.entries(MODES).map(([key, title]) => (
            <option key={key} value={key}>
              {title}
            </option>
          ))}
        </select>
      )}
      {mode === 'trace' && action('Choose a trace…', choose)}
      {reading && action('Cancel', cancel)}
      {mode === 'trace' &&
        !reading &&
        comparison &&
        action('Remove', () => viewer.attempt(stopComparing(viewer)))}
      {mode === 'range' && action('Use the selection as baseline', () => keepBaseline(viewer), !selection)}
      {sides && action('Swap', () => setSwapped(!isSwapped))}
      {sides && <Toggle state={asFlameOf(viewer)}>As flame graph</Toggle>}
    </>
  );
  const advice: Record<Mode, string> = {
    trace: reading
      ? `Reading ${reading}…`
      : 'Drop a second trace here, of any format, to see what changed for each function.',
    range: baseline
      ? `The baseline is ${rangeTitle(baseline)}. Now drag out the range to compare with it.`
      : 'Drag out a range in the timeline, and use it as the baseline.',
    typical: 'Select a frame or a slice, to see how it differs from the median one of its kind.',
  };
  const Changes = asFlameOf(viewer)[0] ? ChangeFlame : ChangeTable;

  return (
    <FileTarget label="Trace to compare" onFiles={({ listed }) => read(listed())}>
      {(choose) => (
        <>
          {error && mode === 'trace' && <p role="alert">{error}</p>}
          {sides && !reading ? (
            <Changes viewer={viewer} sides={sides} bar={barWith(choose)} />
          ) : (
            <Panel answer={{ isStale: false }} note={undefined} bar={barWith(choose)}>
              <Empty>{advice[mode]}</Empty>
            </Panel>
          )}
        </>
      )}
    </FileTarget>
  );
}
