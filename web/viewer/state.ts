// All that the viewer shows, apart from the camera. Times are nanoseconds on the trace's `ts` axis.
import type { Progress } from '../lib/bindings/pump.js';
import type { ItemDetails, Range } from '../lib/store/store-model.js';
import type { Trace } from './worker/trace-host.js';

export type Status = 'empty' | 'loading' | 'ready' | 'error';

export interface Selection extends Range {
  /** The ids of the tracks that it covers; all if left out. */
  tracks?: number[] | undefined;
}

export interface Settings {
  theme: 'system' | 'light' | 'dark';
  wheelZooms: boolean;
  hasSeenDragHint: boolean;
}

/** What starts afresh with each trace. */
export interface TraceState {
  /** Files that were dropped or chosen, until it is known whether they replace the trace or are span rules. */
  incoming: object | undefined;
  title: string;
  progress: Progress | undefined;
  error: string | undefined;
  /** While loading, what there is so far. */
  trace: Trace | undefined;
  /** The load was stopped before the end. */
  isPartial: boolean;
  /** The files are being read again, while the trace stays on show. */
  isReloading: boolean;
  /** How far an export has come, while there is one. */
  exporting: Progress | undefined;
  /** The range that was read again in full, for a thinned trace. */
  focus: Range | undefined;

  selected: ItemDetails | undefined;
  selection: Selection | undefined;
  /** The selection is still being dragged out, so there is no use in querying it yet. */
  isSelecting: boolean;
  search: string;
  isRegex: boolean;
  /** The number of search hits in each of some equal parts of the trace, for the minimap. */
  hitCounts: ArrayLike<number> | undefined;
  /** The open tab below the timeline. */
  panel: string | undefined;

  trackFilter: string;
  /** Keys from timeline/tracks.ts. */
  collapsed: ReadonlySet<string>;
  pinned: readonly string[];
  showsUsedInstants: boolean;
}

export interface ViewerState extends TraceState, Settings {
  status: Status;
  isHelpOpen: boolean;
  toast: string | undefined;
}

export const NO_TRACE: TraceState = {
  incoming: undefined,
  title: '',
  progress: undefined,
  error: undefined,
  trace: undefined,
  isPartial: false,
  isReloading: false,
  exporting: undefined,
  focus: undefined,
  selected: undefined,
  selection: undefined,
  isSelecting: false,
  search: '',
  isRegex: false,
  hitCounts: undefined,
  panel: undefined,
  trackFilter: '',
  collapsed: new Set(),
  pinned: [],
  showsUsedInstants: false,
};

const SETTINGS_KEY = 'tracedrop.settings';

export function loadSettings(): Settings {
  let stored: Partial<Settings> = {};
  try {
    stored = JSON.parse(localStorage.getItem(SETTINGS_KEY) ?? '{}') ?? {};
  } catch {
    // Storage can be blocked, and the defaults do.
  }
  return {
    theme: stored.theme === 'light' || stored.theme === 'dark' ? stored.theme : 'system',
    wheelZooms: stored.wheelZooms === true,
    hasSeenDragHint: stored.hasSeenDragHint === true,
  };
}

export function saveSettings({ theme, wheelZooms, hasSeenDragHint }: Settings): void {
  try {
    localStorage.setItem(SETTINGS_KEY, JSON.stringify({ theme, wheelZooms, hasSeenDragHint }));
  } catch {
    // They then last for this visit.
  }
}
