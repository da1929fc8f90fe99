// What the Compare tab compares: two traces, two ranges, or a frame or a call with the typical one.
import { formatCount, formatDuration } from '../../lib/presentation/units.js';
import type { FunctionName, Item } from '../../lib/store/store-model.js';
import { exchangeTraces } from '../comparison.js';
import type { Selection, ViewerState } from '../state.js';
import { trackNames } from '../timeline/names.js';
import { formatTime } from '../timeline/ruler.js';
import { viewChoice, viewJson, viewSwitch } from '../view/choices.js';
import type { Viewer } from '../viewer.js';
import { useAnswer } from './answer.js';
import { rangeTitle, selectionOf } from './narrowing.js';
import type { Side } from './questions.js';
import { showSubject, subjectOfSelected } from './subject.js';

export const MODES = { trace: 'Another trace', range: 'Two ranges', typical: 'The typical one' };
export type Mode = keyof typeof MODES;

export const modeOf = viewChoice<Mode>({
  key: 'compare',
  initial: 'trace',
  parse: (text) => (Object.keys(MODES) as Mode[]).find((mode) => mode === text),
});

export const swapOf = viewSwitch('swap');

/** The first of two ranges, with its tracks by name. */
const baselineOf = viewJson('baseline', ({ start, end, tracks }) =>
  typeof start === 'number' && typeof end === 'number' && start <= end
    ? { start, end, tracks: Array.isArray(tracks) ? tracks.map(String) : undefined }
    : undefined,
);

export interface NamedSide {
  side: Side;
  title: string;
  /** Shows this side, and in it a function if one is given. */
  visit(subject?: FunctionName): Promise<void>;
}

/** Keeps the selected range as the earlier side. */
export function keepBaseline(viewer: Viewer): void {
  const { selection, trace } = viewer.state;
  const { start, end, tracks } = selection!;
  baselineOf(viewer)[1]({ start, end, tracks: tracks?.map((id) => trackNames(trace!).get(id)!) });
  viewer.update({ selection: undefined });
}

export function baselineRange(viewer: Viewer): Selection | undefined {
  const [baseline] = baselineOf(viewer);
  const ids = [...trackNames(viewer.state.trace!)].filter(([, name]) => baseline?.tracks?.includes(name));
  return baseline && { ...baseline, tracks: baseline.tracks && ids.map(([id]) => id) };
}

export function hasTypical(state: ViewerState): boolean {
  const subject = subjectOfSelected(state);
  const isCall = subject && ('frames' in subject || !['sample', 'instant'].includes(subject.kind));
  return !!isCall && state.selected!.dur > 0;
}

export function compareWithTypical(viewer: Viewer): void {
  modeOf(viewer)[1]('typical');
  viewer.update({ panel: 'compare' });
}

function rangeSide(viewer: Viewer, selection: Selection, title?: string): NamedSide {
  return {
    side: selectionOf(selection),
    title:
      title ?? `${rangeTitle(selection)} at ${formatTime(selection.start - viewer.state.trace!.start, 1000)}`,
    async visit(subject) {
      await viewer.history.jump(() => {
        if (subject) viewer.update({ selection });
        viewer.camera.frame(selection, 0.8);
      });
      if (subject) showSubject(viewer, subject);
    },
  };
}

function itemSide(viewer: Viewer, item: Item, isTypical: boolean): NamedSide {
  const { shelf, depth, index, start, dur } = item;
  const trace = viewer.state.trace!;
  const { kind, track } = trace.shelves[shelf]!;
  const range = { start, end: start + dur };
  const own =
    kind === 'frames' ? `frame ${formatCount(index)}` : `call at ${formatTime(start - trace.start, 1000)}`;
  const title = `${isTypical ? 'the median ' : kind === 'frames' ? '' : 'the '}${own} (${formatDuration(dur)})`;
  if (kind === 'frames') return rangeSide(viewer, range, title);
  return {
    ...rangeSide(viewer, { ...range, tracks: [track] }, title),
    side: { range, root: { shelf, depth } },
  };
}

function traceSides(viewer: Viewer): NamedSide[] {
  const { title, comparison } = viewer.state;
  const show = async (subject?: FunctionName): Promise<void> => {
    viewer.update({ selection: undefined });
    if (subject) showSubject(viewer, subject);
  };
  const openOther = async (subject?: FunctionName): Promise<void> => {
    const [isSwapped] = swapOf(viewer);
    await exchangeTraces(viewer);
    swapOf(viewer)[1](!isSwapped);
    viewer.update({ panel: 'compare' });
    await show(subject);
  };
  if (!comparison) return [];
  return [
    { side: {}, title: `${title} (open)`, visit: show },
    { side: 'other', title: comparison.title, visit: openOther },
  ];
}

/** The earlier side and the later, once there are both. */
export function useSides(viewer: Viewer): [NamedSide, NamedSide] | undefined {
  const { state } = viewer;
  const [mode] = modeOf(viewer);
  const subject = mode === 'typical' && hasTypical(state) && subjectOfSelected(state);
  const median = useAnswer(viewer, subject, async () =>
    subject ? viewer.worker.median(subject) : undefined,
  );
  const baseline = baselineRange(viewer);
  let sides: NamedSide[] = [];
  if (mode === 'trace') sides = traceSides(viewer);
  else if (mode === 'range' && baseline && state.selection)
    sides = [rangeSide(viewer, baseline), rangeSide(viewer, state.selection)];
  else if (subject && median.value && !median.isStale)
    sides = [itemSide(viewer, median.value, true), itemSide(viewer, state.selected!, false)];
  const [before, after] = swapOf(viewer)[0] ? sides.toReversed() : sides;
  return before && after && [before, after];
}
