// All that the viewer shows, apart from the camera. Times are nanoseconds on the trace's `ts` axis.
import type { Progress } from '../lib/bindings/pump.js';
import type { ItemDetails, Range } from '../lib/store/store-model.js';
import type { Comparison } from './comparison.js';
import type { TraceSource } from './trace-files.js';
import type { LoadOptions, Trace } from './worker/trace-host.js';

export type Status = 'empty' | 'loading' | 'ready' | 'error';

export type Load =
  | { phase: 'empty' }
  | { phase: 'failed'; error: string }
  // New files have given no event yet, so what was on screen still is, in the phase `beneath`.
  | { phase: 'trying'; title: string; progress: Progress | undefined; beneath: Load }
  | { phase: 'reading'; progress: Progress | undefined }
  | { phase: 'ready' }
  // The files are read again in another way, while the trace stays on screen.
  | { phase: 'rereading'; progress: Progress | undefined };

export interface Selection extends Range {
  /** The ids of the tracks that it covers; all if left out. */
  tracks?: number[] | undefined;
}

/** The part of the view that decides how the files are read. */
export interface Reading {
  /** Span rules, which stay in force for later traces. */
  spans?: Uint8Array | undefined;
  /** The name of the value that answers are about, unless it is the trace's own choice. */
  value?: string | undefined;
  /** Whether several recordings start together or keep their clocks, unless the viewer is to decide. */
  align?: 'start' | 'clock' | undefined;
}

export interface Settings {
  theme: 'system' | 'light' | 'dark';
  wheelZooms: boolean;
  hasSeenDragHint: boolean;
  /** Of the column of titles, once it has been changed. */
  titlesWidth: number | undefined;
}

/** What starts afresh with each trace. */
export interface TraceState {
  source: TraceSource | undefined;
  /** The span rules that came with the source, which a link need not hold. */
  sourceSpans: Uint8Array | undefined;
  title: string;
  /** While loading, what there is so far. */
  trace: Trace | undefined;
  /** Why the files that were dropped last have not replaced the trace. */
  refusal: string | undefined;
  /** A file that is no longer what was read. */
  changedFile: string | undefined;
  /** How far an export has come, while there is one. */
  exporting: Progress | undefined;
  /** The range that was read again in full, for a thinned trace. */
  focus: LoadOptions['focus'];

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
  /** What the tabs have added to the view, by key; see view/choices.ts. */
  choices: ReadonlyMap<string, string>;
  comparison: Comparison | undefined;

  trackFilter: string;
  /** Keys from timeline/tracks.ts. */
  collapsed: ReadonlySet<string>;
  pinned: readonly string[];
  showsUsedInstants: boolean;
}

export interface ViewerState extends TraceState, Settings {
  load: Load;
  reading: Reading;
  isHelpOpen: boolean;
  toast: string | undefined;
}

export const NO_TRACE: TraceState = {
  source: undefined,
  sourceSpans: undefined,
  title: '',
  trace: undefined,
  refusal: undefined,
  changedFile: undefined,
  exporting: undefined,
  focus: undefined,
  selected: undefined,
  selection: undefined,
  isSelecting: false,
  search: '',
  isRegex: false,
  hitCounts: undefined,
  panel: undefined,
  choices: new Map(),
  comparison: undefined,
  trackFilter: '',
  collapsed: new Set(),
  pinned: [],
  showsUsedInstants: false,
};

export function statusOf({ load: { phase } }: ViewerState): Status {
  return phase === 'empty' || phase === 'ready' ? phase : phase === 'failed' ? 'error' : 'loading';
}

/** The phase of what is on screen. */
export function shownLoad({ load }: ViewerState): Load {
  return load.phase === 'trying' ? load.beneath : load;
}

/** Whether the trace on screen has been read to its end, as queries need. */
export function isWhole(state: ViewerState): boolean {
  return ['ready', 'rereading'].includes(shownLoad(state).phase);
}

/** The ids of those whose slices are runs of samples, which stand for no calls. */
export function sampledTracks({ tracks }: Pick<Trace, 'tracks'>): Set<number> {
  return new Set(tracks.filter(({ sampled }) => sampled !== undefined).map(({ id }) => id));
}

/** Answers are about samples, and not about the time in slices. */
export function isSampled({ value, tracks, shelves }: Trace): boolean {
  const sampled = sampledTracks({ tracks });
  const hasOnlySamples = shelves.every(({ kind, track }) => kind !== 'slices' || sampled.has(track));
  return value.name !== 'time' || (sampled.size > 0 && hasOnlySamples);
}

/** Its samples have no times, so there is no timeline to draw. */
export function isUntimed({ recordings, metadata }: Trace): boolean {
  return metadata.axis === 'value' && recordings.slice(1).every((other) => other.metadata.axis === 'value');
}

export function takesSpanRules(trace: Trace | undefined): boolean {
  return trace?.recordings.some(({ format }) => format === 'ctf') ?? false;
}

export function takesSymbols({ missingSymbols, symbolPaths }: Trace): boolean {
  return missingSymbols.length > 0 || symbolPaths.length > 0;
}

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
    titlesWidth: Number(stored.titlesWidth) || undefined,
  };
}

export function saveSettings({ theme, wheelZooms, hasSeenDragHint, titlesWidth }: Settings): void {
  try {
    localStorage.setItem(SETTINGS_KEY, JSON.stringify({ theme, wheelZooms, hasSeenDragHint, titlesWidth }));
  } catch {
    // They then last for this visit.
  }
}
