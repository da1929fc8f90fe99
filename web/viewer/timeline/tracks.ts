// Arranges a trace's shelves into the titled bands that the timeline shows, top to bottom.

import { formatValue } from '../../lib/presentation/units.js';
import type { Outline, Shelf, Track } from '../../lib/store/store-model.js';
import type { TraceState } from '../state.js';
import { numbering, seriesName, trackNames } from './names.js';

export const ROW_HEIGHT = 17;
const COUNTER_HEIGHT = 38;
const STATES_HEIGHT = 14;
const HEADING_HEIGHT = 24;
const MIN_BAND_HEIGHT = 23;
const LINE_HEIGHT = 15;
const PADDING = 3;
/** A collapsed band paints this many depths over each other, so that it still shows what goes on. */
const COLLAPSED_DEPTHS = 6;

/** The rows of one shelf. */
export interface Block {
  shelf: Shelf;
  /** From the band's top. */
  top: number;
  rowCount: number;
  rowHeight: number;
  lanesPerRow: number;
}

export interface Band {
  /** Links name it by this. */
  key: string;
  title: string;
  note: string;
  /** A process's heading, which has no rows. */
  isHeading: boolean;
  /** It stands for a whole process: a heading, or an only thread in its place. */
  isProcess?: true;
  track: number;
  /** It holds the slices and instants of that track, so a range can cover it. */
  isTrack?: true;
  /** The titles of the tracks above it in its process, outermost first. */
  path?: string[];
  /** It stands indented, below the first of those. */
  isChild?: boolean;
  /** The palette's index for a thread's runs on CPUs. */
  color?: number | undefined;
  /** The title of its process, where there are several. */
  process: string;
  /** The key of its process's heading. */
  group: string;
  shelves: Shelf[];
}

export interface PlacedBand extends Band {
  top: number;
  height: number;
  blocks: Block[];
  canCollapse: boolean;
  isCollapsed: boolean;
  isPinned: boolean;
}

export interface Layout {
  /** The pinned ones come first. */
  bands: PlacedBand[];
  height: number;
  pinnedHeight: number;
}

const collator = new Intl.Collator('en', { numeric: true });
/** What the title of a track that the file has named puts behind each of those above it. */
const PATH_SEPARATOR = ' › ';
const SHELF_ORDER = ['frames', 'states', 'instants', 'used-instants', 'slices', 'counter'];

function groupBy<Value>(values: readonly Value[], keyOf: (value: Value) => number): Map<number, Value[]> {
  const groups = new Map<number, Value[]>();
  for (const value of values) groups.get(keyOf(value))?.push(value) ?? groups.set(keyOf(value), [value]);
  return groups;
}

export function trackTitle(track: Track): string {
  if (track.name) return track.name;
  if (track.kind === 'async') return 'Async';
  return `${track.kind === 'process' ? 'Process' : 'Thread'} ${track.ownId ?? ''}`.trim();
}

/** To show beside a thread's name, where it tells something. */
export function threadId({ kind, name, ownId, isMadeUp }: Track): string {
  return kind === 'thread' && name && !isMadeUp ? String(ownId) : '';
}

function byOrder(process: Track | undefined): (a: Track, b: Track) => number {
  const rank = (track: Track): number => {
    if (track.kind !== 'thread') return track.kind === 'async' ? 4 : track.name ? 0 : 0.5;
    return /^(main|Cr\w+Main$)/i.test(track.name ?? '') || track.ownId === process?.ownId ? 1 : 2;
  };
  return (a, b) =>
    rank(a) - rank(b) ||
    a.sortIndex - b.sortIndex ||
    collator.compare(String(a.ownId ?? a.name), String(b.ownId ?? b.name));
}

/** Moves the tracks that belong to a thread behind it. */
function withChildrenInPlace(tracks: Track[]): Track[] {
  const threads = new Set(tracks.filter(({ kind }) => kind === 'thread').map(({ id }) => id));
  const TOP = -1;
  const byParent = groupBy(tracks, ({ parent = TOP }) => (threads.has(parent) ? parent : TOP));
  return byParent.get(TOP)!.flatMap((track) => [track, ...(byParent.get(track.id) ?? [])]);
}

/** The tracks whose events a band has. A thread can have two. */
export function tracksOf({ track, shelves }: Band): number[] {
  return [...new Set([track, ...shelves.map((shelf) => shelf.track)])];
}

function titlesOf(track: Track, isBelowThread: boolean): Pick<Band, 'title' | 'note' | 'path' | 'isChild'> {
  if (track.kind === 'process') return { title: 'Events', note: '' };
  if (track.kind === 'thread') return { title: trackTitle(track), note: threadId(track) };
  if (track.parent === undefined) return { title: trackTitle(track), note: 'async' };
  const path = trackTitle(track).split(PATH_SEPARATOR);
  const title = path.pop()!;
  return {
    title,
    note: path.slice(Number(isBelowThread)).join(PATH_SEPARATOR),
    path,
    isChild: isBelowThread,
  };
}

export function counterTitle({ name = '', series = '' }: Shelf): string {
  return series === 'value' || series === name ? name : `${name} ${series}`.trim();
}

function valueRange({ low, high }: Shelf): string {
  return [...new Set([low, high].filter((value) => value !== undefined).map(formatValue))].join(' to ');
}

function bandsOfTrack(
  track: Track,
  key: string,
  shelves: Shelf[],
  heading: Band,
  isBelowThread: boolean,
): Band[] {
  const common = { isHeading: false, track: track.id, group: heading.key, process: heading.process };
  const standsAlone = ({ kind }: Shelf): boolean => kind === 'frames' || kind === 'counter';
  const alone = shelves.filter(standsAlone).map((shelf) => {
    const title =
      shelf.kind === 'counter' ? counterTitle(shelf) : shelf.name === 'Frame' ? 'Frames' : (shelf.name ?? '');
    return {
      ...common,
      key: `${key}/${shelf.kind}/${seriesName(shelf)}`,
      title,
      note: valueRange(shelf),
      shelves: [shelf],
    };
  });
  const rest = shelves.filter((shelf) => !standsAlone(shelf));
  if (rest.length === 0) return alone;
  const ownKey = track.kind === 'process' ? `${key}/events` : key;
  return [
    ...alone,
    {
      ...common,
      key: ownKey,
      ...titlesOf(track, isBelowThread),
      color: track.color,
      isTrack: true,
      shelves: rest,
    },
  ];
}

/** Frames come before the threads of their process, and counters after them. */
function bandRank({ shelves: [shelf] }: Band): number {
  return Number(shelf!.kind === 'counter') - Number(shelf!.kind === 'frames');
}

/** Every band of a trace, in order. */
export function bandsOf(trace: Outline, showsUsedInstants: boolean): Band[] {
  const { tracks, shelves } = trace;
  const names = trackNames(trace);
  const unique = numbering();
  const shown = shelves.filter(
    ({ kind }) => kind !== 'flows' && (showsUsedInstants || kind !== 'used-instants'),
  );
  shown.sort((a, b) => SHELF_ORDER.indexOf(a.kind) - SHELF_ORDER.indexOf(b.kind));
  const byId = new Map(tracks.map((track) => [track.id, track]));
  const shelvesByTrack = groupBy(shown, ({ track }) => byId.get(track)?.sameAs ?? track);
  const tracksByProcess = groupBy(
    tracks.filter(({ id }) => shelvesByTrack.has(id)),
    (track) => track.process,
  );
  // Beside the programs that were traced, a kernel's trace has all that merely ran meanwhile.
  const bystanders = new Set(tracksByProcess.keys());
  for (const { kind, track } of shown)
    if (kind !== 'states') bystanders.delete(byId.get(byId.get(track)!.sameAs ?? track)!.process);
  const processes = tracks
    .filter(({ id }) => tracksByProcess.has(id))
    .sort(byOrder(undefined))
    .sort((a, b) => Number(bystanders.has(a.id)) - Number(bystanders.has(b.id)));
  return processes.flatMap((process) => {
    const key = unique(names.get(process.id)!);
    const heading: Band = {
      key,
      group: key,
      title: trackTitle(process),
      note: process.name && process.ownId ? String(process.ownId) : '',
      process: processes.length > 1 ? trackTitle(process) : '',
      isHeading: true,
      isProcess: true,
      track: process.id,
      shelves: [],
    };
    const isBelowThread = ({ parent = process.id }: Track): boolean =>
      parent !== process.id && shelvesByTrack.has(parent);
    const bands = withChildrenInPlace(tracksByProcess.get(process.id)!.sort(byOrder(process)))
      .flatMap((track) =>
        bandsOfTrack(
          track,
          names.get(track.id)!,
          shelvesByTrack.get(track.id)!,
          heading,
          isBelowThread(track),
        ),
      )
      .map((band) => ({ ...band, key: unique(band.key) }));
    bands.sort((a, b) => bandRank(a) - bandRank(b));
    // A heading that says no more than its only track does would halve what fits of a kernel trace.
    const [only] = bands;
    const isRepeated =
      bands.length === 1 && only!.title === process.name && only!.note === String(process.ownId);
    if (isRepeated) return [{ ...only!, isProcess: true, process: '' }];
    return processes.length === 1 && !process.name ? bands : [heading, ...bands];
  });
}

/** The keys of all bands that have rows. */
export function allBandKeys(trace: Outline, showsUsedInstants: boolean): string[] {
  return bandsOf(trace, showsUsedInstants).flatMap(({ key, isHeading }) => (isHeading ? [] : key));
}

function matching(bands: Band[], filter: string): Band[] {
  const wanted = filter.trim().toLowerCase();
  if (!wanted) return bands;
  const matches = (band: Band): boolean =>
    [...(band.path ?? []), band.title, band.note].join(' ').toLowerCase().includes(wanted);
  const wholeGroups = new Set(
    bands.filter((band) => band.isHeading && matches(band)).map(({ group }) => group),
  );
  const groupsInUse = new Set(bands.filter(matches).map(({ group }) => group));
  return bands.filter(
    (band) => wholeGroups.has(band.group) || (band.isHeading ? groupsInUse.has(band.group) : matches(band)),
  );
}

/** The ids of the tracks that the filter leaves on screen. */
export function filteredTracks(trace: Outline, { trackFilter, showsUsedInstants }: TraceState): number[] {
  const bands = matching(bandsOf(trace, showsUsedInstants), trackFilter);
  return [...new Set(bands.flatMap(({ shelves }) => shelves.map(({ track }) => track)))];
}

function place(band: Band, top: number, isCollapsed: boolean, isPinned: boolean): PlacedBand {
  const firstSlices = band.shelves.find(({ kind }) => kind === 'slices');
  let height = PADDING;
  const blocks = (
    isCollapsed ? [firstSlices ?? band.shelves[0]].filter((shelf) => shelf !== undefined) : band.shelves
  ).map((shelf) => {
    const rowHeight =
      shelf.kind === 'counter' && !isCollapsed
        ? COUNTER_HEIGHT
        : shelf.kind === 'states'
          ? STATES_HEIGHT
          : ROW_HEIGHT;
    const block = {
      shelf,
      top: height,
      rowHeight,
      rowCount: isCollapsed ? 1 : shelf.depth,
      lanesPerRow: isCollapsed ? Math.min(shelf.depth, COLLAPSED_DEPTHS) : 1,
    };
    height += block.rowCount * rowHeight;
    return block;
  });
  const canCollapse =
    band.shelves.length !== 1 || band.shelves[0]!.depth > 1 || band.shelves[0]!.kind === 'counter';
  // Away from its heading, a band has its process on a second line, as a chart has its range.
  const lines = 1 + Number(isPinned && band.process !== '') + Number(blocks[0]?.rowHeight === COUNTER_HEIGHT);
  height = band.isHeading
    ? HEADING_HEIGHT
    : Math.max(height + PADDING, MIN_BAND_HEIGHT + (lines - 1) * LINE_HEIGHT);
  return { ...band, top, height, blocks, canCollapse, isCollapsed, isPinned };
}

export function layOut(all: Band[], { trackFilter, collapsed, pinned }: TraceState): Layout {
  const layout: Layout = { bands: [], height: 0, pinnedHeight: 0 };
  // A filter shows what it finds, also inside a collapsed process.
  const isFiltered = trackFilter.trim() !== '';
  const add = (band: Band, isPinned: boolean): void => {
    const placed = place(band, layout.height, collapsed.has(band.key), isPinned);
    if (isFiltered && band.isHeading) placed.canCollapse = placed.isCollapsed = false;
    layout.bands.push(placed);
    layout.height += placed.height;
    if (isPinned) layout.pinnedHeight = layout.height;
  };
  for (const key of pinned) for (const band of all) if (band.key === key) add(band, true);
  for (const band of matching(all, trackFilter)) {
    const isHidden = pinned.includes(band.key) || (!isFiltered && collapsed.has(band.group));
    if (band.isHeading || !isHidden) add(band, false);
  }
  return layout;
}
