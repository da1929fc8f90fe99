// The view as text, for the address's fragment and for saved HTML. People keep these, so a key never changes
// its meaning; docs/viewer.md lists them. Tracks are named by pid and tid, which do not depend on the store.
import type { Range, Track } from '../lib/store/store-model.js';
import type { Viewer } from './viewer.js';
import type { Trace } from './worker/trace-host.js';

function trackName(tracks: Map<number, Track>, track: Track): string {
  const pid = tracks.get(track.process)?.ownId ?? '';
  return track.kind === 'process'
    ? `${pid}`
    : track.kind === 'thread'
      ? `${pid}/${track.ownId ?? ''}`
      : `${pid}/async/${track.name ?? ''}`;
}

function trackNames(trace: Trace): Map<number, string> {
  const tracks = new Map(trace.tracks.map((track) => [track.id, track]));
  return new Map(trace.tracks.map((track) => [track.id, trackName(tracks, track)]));
}

function rangeText({ start, end }: Range): string {
  return `${Math.round(start)},${Math.round(end)}`;
}

function parseRange(text: string | null): Range | undefined {
  const [start = Number.NaN, end = Number.NaN] = text?.split(',').map(Number) ?? [];
  return start < end && Number.isFinite(end - start) ? { start, end } : undefined;
}

/** Without the escapes that a fragment does not need. */
export function linkText(parameters: URLSearchParams): string {
  return String(parameters).replace(/%2C|%2F|%3A/g, decodeURIComponent);
}

export function describeView({ state, camera }: Viewer): URLSearchParams {
  const link = new URLSearchParams();
  const { trace, selection, selected } = state;
  if (!trace) return link;
  const names = selected || selection?.tracks ? trackNames(trace) : undefined;
  if (!camera.followsTrace) link.set('view', rangeText(camera));
  if (selection) link.set('range', rangeText(selection));
  for (const track of selection?.tracks ?? []) link.append('track', names!.get(track)!);
  const shelf = selected && trace.shelves[selected.shelf];
  if (shelf)
    link.set(
      'item',
      [selected.start, selected.dur, selected.depth, shelf.kind, names!.get(shelf.track)].join(),
    );
  if (state.search) link.set('search', state.search);
  if (state.search && state.isRegex) link.set('regex', '1');
  if (state.panel) link.set('panel', state.panel);
  return link;
}

async function selectItem(
  viewer: Viewer,
  trace: Trace,
  names: Map<number, string>,
  text: string,
): Promise<void> {
  const [start, dur, depth, kind, ...track] = text.split(',');
  for (const shelf of trace.shelves) {
    if (shelf.kind !== kind || names.get(shelf.track) !== track.join()) continue;
    // Of those that start at the same time, this finds the last.
    let item = await viewer.worker.pick(shelf.id, Number(depth), Number(start), 0);
    while (item?.start === Number(start) && item.dur !== Number(dur))
      item = await viewer.worker.describe({ ...item, index: item.index - 1 });
    if (item?.start !== Number(start)) continue;
    await viewer.select(item);
    viewer.stage?.scrollTo(item);
    return;
  }
}

/** Applies what it can: a link may have been made for another file. */
export async function restoreView(viewer: Viewer, link: URLSearchParams): Promise<void> {
  const { trace } = viewer.state;
  if (!trace) return;
  const inTrace = (range: Range | undefined): Range | undefined =>
    range && range.end >= trace.start && range.start <= trace.end ? range : undefined;
  const view = inTrace(parseRange(link.get('view')));
  const range = inTrace(parseRange(link.get('range')));
  const names = trackNames(trace);
  const wanted = new Set(link.getAll('track'));
  const tracks = [...names].filter(([, name]) => wanted.has(name)).map(([id]) => id);
  if (view) viewer.camera.show(view);
  viewer.update({
    selection: range && { ...range, tracks: tracks.length > 0 ? tracks : undefined },
    search: link.get('search') ?? '',
    isRegex: link.has('regex'),
    panel: link.get('panel') ?? viewer.state.panel,
  });
  if (link.has('item')) await selectItem(viewer, trace, names, link.get('item')!);
}
