// The view as text: for the history, the address's fragment and saved HTML. People keep these, so a key never
// changes its meaning; docs/viewer.md lists them. Nothing is named by an id of the store.
import { bytesFromBase64, toBase64 } from '../../lib/presentation/base64.js';
import type { ItemDetails, Range, Shelf } from '../../lib/store/store-model.js';
import { isSampled, type Reading, takesSpanRules, type ViewerState } from '../state.js';
import { seriesName, trackNames } from '../timeline/names.js';
import { allBandKeys } from '../timeline/tracks.js';
import type { Viewer } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { CHOICE_KEYS } from './choices.js';

export type Link = URLSearchParams;

/** Without the escapes that a fragment does not need. A space is never `+`, which a file's name can have. */
export function linkText(link: Link): string {
  return String(link)
    .replaceAll('+', '%20')
    .replace(/%2C|%2F|%3A/g, decodeURIComponent);
}

function rangeText({ start, end }: Range): string {
  return `${Math.round(start)},${Math.round(end)}`;
}

/** Nothing if it lies outside the trace, since a link may have been made for another file. */
function parseRange(text: string | null, trace: Trace): Range | undefined {
  const [start = Number.NaN, end = Number.NaN] = text?.split(',').map(Number) ?? [];
  const isInTrace = end >= trace.start && start <= trace.end;
  return start < end && Number.isFinite(end - start) && isInTrace ? { start, end } : undefined;
}

/** The tab of a link that names none. A sampled profile has little to say in time order. */
export function usualPanel(trace: Trace, hasItem: boolean): string | undefined {
  return isSampled(trace) ? 'flame' : hasItem ? 'details' : undefined;
}

const spansText = (spans: Uint8Array | undefined): string => (spans ? toBase64(spans) : '');

function writeReading(link: Link, { trace, reading, sourceSpans }: ViewerState): void {
  if (takesSpanRules(trace) && spansText(reading.spans) !== spansText(sourceSpans))
    link.set('spans', spansText(reading.spans));
  if (reading.value !== undefined) link.set('value', reading.value);
  if (reading.align) link.set('align', reading.align);
}

/** How a link wants the files read. `spans` are the rules for one that names none. */
export function readingIn(link: Link, spans: Uint8Array | undefined): Reading {
  const text = link.get('spans');
  const isBase64 = text !== null && text.length % 4 === 0 && /^[a-z\d+/]*={0,2}$/i.test(text);
  return {
    spans: !isBase64 ? spans : text ? bytesFromBase64(text) : undefined,
    value: link.get('value') ?? undefined,
    align: (['start', 'clock'] as const).find((align) => align === link.get('align')),
  };
}

export function isSameReading(a: Reading, b: Reading, trace: Trace): boolean {
  const hasSameRules = !takesSpanRules(trace) || spansText(a.spans) === spansText(b.spans);
  return hasSameRules && a.value === b.value && a.align === b.align;
}

function writeSelection(link: Link, trace: Trace, { selection, selected }: ViewerState): void {
  if (selection) link.set('range', rangeText(selection));
  for (const track of selection?.tracks ?? []) link.append('track', trackNames(trace).get(track)!);
  const shelf = selected && trace.shelves[selected.shelf];
  if (!shelf) return;
  const { start, dur, depth } = selected;
  link.set('item', [start, dur, depth, shelf.kind, trackNames(trace).get(shelf.track)].join());
  if (seriesName(shelf)) link.set('series', seriesName(shelf));
}

function writeTracks(link: Link, trace: Trace, state: ViewerState): void {
  const { trackFilter, pinned, collapsed, showsUsedInstants } = state;
  if (trackFilter) link.set('filter', trackFilter);
  if (showsUsedInstants) link.set('span-events', '1');
  for (const key of pinned) link.append('pin', key);
  // After "Collapse all", thousands of names would not fit an address.
  const all = collapsed.size > 1 ? allBandKeys(trace, showsUsedInstants) : [];
  const expanded = all.filter((key) => !collapsed.has(key));
  const isMost = expanded.length < all.length / 2;
  const implied = new Set(isMost ? all : []);
  if (isMost) link.append('collapse', '*');
  for (const key of collapsed) if (!implied.has(key)) link.append('collapse', key);
  for (const key of isMost ? expanded : []) link.append('expand', key);
}

function tracksIn(link: Link, trace: Trace): Partial<ViewerState> {
  const showsUsedInstants = link.has('span-events');
  const collapsed = new Set(
    link.getAll('collapse').flatMap((key) => (key === '*' ? allBandKeys(trace, showsUsedInstants) : key)),
  );
  for (const key of link.getAll('expand')) collapsed.delete(key);
  const pinned = [...new Set(link.getAll('pin'))];
  return { trackFilter: link.get('filter') ?? '', showsUsedInstants, pinned, collapsed };
}

export function describeView({ state, camera, stage }: Viewer): Link {
  const link = new URLSearchParams();
  const { trace, panel } = state;
  if (!trace) return link;
  if (!camera.followsTrace || state.selection) link.set('view', camera.showsAll ? 'all' : rangeText(camera));
  writeSelection(link, trace, state);
  if (state.search) link.set('search', state.search);
  if (state.search && state.isRegex) link.set('regex', '1');
  if (panel || usualPanel(trace, link.has('item'))) link.set('panel', panel ?? '');
  for (const [key, text] of state.choices) link.set(key, text);
  writeTracks(link, trace, state);
  const scroll = stage?.scroll;
  if (scroll) link.set('scroll', `${Math.round(scroll.y)},${scroll.band}`);
  writeReading(link, state);
  return link;
}

/** Released links name the thread that has no tid by its pid alone. */
function goesBy(trace: Trace, id: number, name: string): boolean {
  const names = trackNames(trace);
  if (!names.get(id)?.startsWith(`${name}/`)) return names.get(id) === name;
  return trace.tracks.some((track) => track.id === id && track.isMadeUp);
}

/** The item that a link has selected, if this trace has it. */
export async function findItem(viewer: Viewer, link: Link): Promise<ItemDetails | undefined> {
  const trace = viewer.state.trace!;
  const [start, dur, depth, kind, ...track] = link.get('item')?.split(',') ?? [];
  const series = link.get('series');
  const isNamed = (shelf: Shelf): boolean =>
    shelf.kind === kind &&
    goesBy(trace, shelf.track, track.join()) &&
    (series === null || series === seriesName(shelf));
  for (const shelf of trace.shelves.filter(isNamed)) {
    // Of those that start at the same time, this finds the last.
    let item = await viewer.worker.pick(shelf.id, Number(depth), Number(start), 0);
    while (item?.start === Number(start) && item.dur !== Number(dur))
      item = await viewer.worker.describe({ ...item, index: item.index - 1 });
    if (item?.start === Number(start)) return (await viewer.worker.describe(item)) ?? undefined;
  }
  return undefined;
}

function moveCamera({ camera, state }: Viewer, text: string | null): void {
  const { trace, selection, selected } = state;
  const view = parseRange(text, trace!);
  if (view) camera.show(view);
  else if (text === 'all') camera.showAll();
  else if (selection) camera.frame(selection, 0.8);
  else camera.goHome();
  if (!text && selected && (selected.start > camera.end || selected.start + selected.dur < camera.start))
    camera.showAll();
}

/**
 * Makes the whole view that of a link, as far as the trace allows; `selected` is what `findItem` gave. A link
 * that `isForeign` was not written in this window, which may be smaller than its sender's.
 */
export function applyView(
  viewer: Viewer,
  link: Link,
  selected: ItemDetails | undefined,
  isForeign: boolean,
): void {
  const trace = viewer.state.trace!;
  const range = parseRange(link.get('range'), trace);
  const wanted = new Set(link.getAll('track'));
  const tracks = [...trackNames(trace)].filter(([, name]) => wanted.has(name)).map(([id]) => id);
  const isUsedInstant = selected && trace.shelves[selected.shelf]?.kind === 'used-instants';
  viewer.update({
    selected,
    selection: range && { ...range, tracks: tracks.length > 0 ? tracks : undefined },
    search: link.get('search') ?? '',
    isRegex: link.has('regex'),
    panel: (link.get('panel') ?? usualPanel(trace, selected !== undefined)) || undefined,
    choices: new Map([...link].filter(([key]) => CHOICE_KEYS.has(key))),
    ...tracksIn(link, trace),
    ...(isForeign && isUsedInstant && { showsUsedInstants: true }),
  });
  moveCamera(viewer, link.get('view'));
  const [, y, band] = /^(-?\d+),(.*)$/s.exec(link.get('scroll') ?? '') ?? [];
  viewer.stage?.restoreScroll(band === undefined ? undefined : { band, y: Number(y) }, isForeign);
}
