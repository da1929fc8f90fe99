// A flame graph, for whichever tab shows one. Only the rows in sight are elements.
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatChange, formatShare, functionTitle } from '../../lib/presentation/changes.js';
import { formatAmount, formatCount, formatDuration } from '../../lib/presentation/units.js';
import { BOTTOM_UP, type FlameBox, type FlameView, TOP_DOWN } from '../../lib/store/query-model.js';
import type { Kind } from '../../lib/store/store-model.js';
import { cssColor, readTheme } from '../theme.js';
import type { Viewer, ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import { type Answer, Empty, perTrace, shownName, useAnswer } from './answer.js';
import { isRoot, layOut, neighbourOf, type PlacedBox } from './flame-layout.js';
import { placeOf } from './name-table.js';
import type { FlameSource, OfOneKind } from './questions.js';

const ROW_HEIGHT = 19;
const MIN_BOX_PIXELS = 3;
const MIN_TITLE_PIXELS = 24;
const MIN_PLACE_PIXELS = 160;
/** Rows are added and removed this many at a time. */
const ROWS_PER_BAND = 8;

/** By a graph's place on screen: what it was of, and the boxes from its root down to its focus. */
const zoomsOf = perTrace<Record<string, { key: string; path: FlameBox[] }>>({});

export interface FlameQuestion {
  place: string;
  source: FlameSource;
  kind: Kind | undefined;
  isBottomUp: boolean;
  /** It stands for what else the answer depends on. */
  version?: unknown;
}

export interface Flame extends Answer<Omit<FlameView, 'boxes'> & OfOneKind> {
  boxes: PlacedBox[];
  focused: PlacedBox | undefined;
  /** The box under the pointer or the keyboard, or else the focus. */
  told: PlacedBox | undefined;
  tell(box: PlacedBox | undefined): void;
  /** With no box, it zooms all the way out. */
  zoomTo(box?: FlameBox): void;
}

export function useFlame(viewer: Viewer, question: FlameQuestion): Flame {
  const { place, source, kind, isBottomUp } = question;
  const [zooms, setZoom] = zoomsOf(viewer);
  const key = JSON.stringify(question);
  // The ids of boxes last only as long as the worker's query.
  if (zooms[place]?.key !== key) zooms[place] = { key, path: [] };
  const { path } = zooms[place];
  const focus = path.at(-1)?.id ?? (isBottomUp ? BOTTOM_UP : TOP_DOWN);
  const { search: text, isRegex } = viewer.state;
  const wish = { focus, minShare: MIN_BOX_PIXELS / innerWidth, sought: text ? { text, isRegex } : undefined };
  const answer = useAnswer(viewer, [key, wish], async () => {
    const view = await viewer.worker.flame(place, source, kind, wish);
    return { ...view, boxes: layOut(path.slice(0, -1), view.boxes) };
  });
  const boxes = answer.value?.boxes ?? [];
  const byId = useMemo(() => new Map(boxes.map((box) => [box.id, box])), [answer.value]);
  const [pointedAt, tell] = useState<PlacedBox | undefined>(undefined);
  const focused = byId.get(focus);
  const zoomTo = (box?: FlameBox): void => {
    const callers = box ? [box] : [];
    while (callers[0] && !isRoot(callers[0])) callers.unshift(byId.get(callers[0].parent)!);
    if (!answer.isStale) setZoom({ [place]: { key, path: callers } });
  };
  return { ...answer, boxes, focused, told: (pointedAt && byId.get(pointedAt.id)) ?? focused, tell, zoomTo };
}

export function flameNote({ value }: Flame): string | undefined {
  if (!value?.minDur) return undefined;
  return `There are too many call paths: slices under ${formatDuration(value.minDur)} count as their callers.`;
}

function titleOf(box: PlacedBox): string {
  if (box.isRest) return `${formatCount(box.count)} more`;
  return isRoot(box) ? 'all' : shownName(functionTitle(box));
}

/** Its file's name and its line, unless its title tells them. */
function shortPlace(box: PlacedBox): string {
  const place = placeOf(box).replace(/^.*[/\\]/, '');
  return box.place || box.name.startsWith(`${place}+0x`) ? '' : place;
}

function figuresOf(box: PlacedBox, root: FlameBox, unit: string): string {
  const amount = formatAmount(box.total, unit);
  if (box.baseline)
    return `${formatAmount(box.baseline.total, unit)} to ${amount}, ${formatChange('total', box.baseline, box, unit)}`;
  const total = `${amount} (${formatShare(box.total, root.total)})`;
  if (isRoot(box)) return total;
  if (box.isRest) return `${total}, too narrow or too deep to draw`;
  const self = root.id === TOP_DOWN ? `, self ${formatAmount(box.self, unit)}` : '';
  return `${total}${self}${box.count > 0 ? `, ${counted(box.count, box.kind === 'sample' ? 'sample' : 'slice')}` : ''}`;
}

export function Readout({ viewer, flame: { told, boxes } }: ViewerProps & { flame: Flame }): JSX.Element {
  return (
    <output class="readout">
      {told && (
        <>
          <strong>{titleOf(told)}</strong> {figuresOf(told, boxes[0]!, viewer.state.trace!.value.unit)}{' '}
          <span class="muted">{placeOf(told)}</span>
        </>
      )}
    </output>
  );
}

export function HitShare({
  viewer,
  flame: { value, boxes },
}: ViewerProps & { flame: Flame }): JSX.Element | null {
  if (value?.hitTotal === undefined || !boxes[0]) return null;
  const amount = formatAmount(value.hitTotal, viewer.state.trace!.value.unit);
  return (
    <span class="hit-share">
      Hits: {amount} ({formatShare(value.hitTotal, boxes[0].total)})
    </span>
  );
}

/** Red for growth and blue for the opposite, the deeper the more of the box it is. */
function changeColor({ total, baseline }: FlameBox): string {
  const before = baseline?.total ?? 0;
  const change = (total - before) / (Math.max(Math.abs(total), Math.abs(before)) || 1);
  const depth = Math.min(1, Math.abs(change)) ** 0.7;
  return `hsl(${change > 0 ? 5 : 212} ${Math.min(85, 400 * depth)}% ${88 - 24 * depth}%)`;
}

export function FlameChart({
  viewer,
  flame,
  label,
}: ViewerProps & { flame: Flame; label: string }): JSX.Element {
  const { boxes, focused, tell, zoomTo } = flame;
  const body = useRef<HTMLDivElement>(null);
  const [band, setBand] = useState(0);
  const [palette, setPalette] = useState<Uint32Array>(new Uint32Array());
  const [cursorId, setCursorId] = useState<number | undefined>(undefined);
  const cursor = boxes.find(({ id }) => id === cursorId) ?? focused ?? boxes[0];
  useLayoutEffect(() => setPalette(readTheme(body.current!).palette), [viewer.state.theme, flame.value]);
  useLayoutEffect(() => body.current!.scrollTo(0, ((focused?.row ?? 0) - 2) * ROW_HEIGHT), [focused?.id]);
  useLayoutEffect(() => {
    if (body.current!.matches(':focus-within'))
      body.current!.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
  }, [cursor?.id]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const isZoomed = focused && !isRoot(focused);
    if (event.key.startsWith('Arrow') && cursor)
      setCursorId((neighbourOf(boxes, cursor, event.key) ?? cursor).id);
    else if (event.key === 'Escape' && isZoomed) zoomTo();
    else return;
    event.preventDefault();
  };
  const pick = (box: PlacedBox): void => {
    setCursorId(box.isRest ? box.parent : box.id);
    if (!box.isRest) zoomTo(box);
    // Under the focus, no zoom makes them wider.
    else if (box.parent === focused?.id) viewer.update({ panel: 'totals' });
    else zoomTo(boxes.find(({ id }) => id === box.parent));
  };
  const colorOf = (box: PlacedBox): string | undefined => {
    if (box.isRest || (isRoot(box) && !box.baseline)) return undefined;
    if (box.baseline || box.total < 0) return changeColor(box);
    return cssColor(palette[box.color ?? 0] ?? 0);
  };
  const width = body.current?.clientWidth ?? innerWidth;
  const isSearched = flame.value?.hitTotal !== undefined;
  const boxElement = (box: PlacedBox): JSX.Element => (
    <button
      type="button"
      key={box.id}
      class={[
        box.isRest ? 'rest' : isRoot(box) && !box.baseline && 'root',
        box.isHit ? 'hit' : (isSearched || box.row < (focused?.row ?? 0)) && 'faded',
      ]
        .filter(Boolean)
        .join(' ')}
      style={{
        top: `${box.row * ROW_HEIGHT}px`,
        left: `${100 * box.left}%`,
        width: `${100 * box.share}%`,
        backgroundColor: colorOf(box),
      }}
      tabIndex={box === cursor ? 0 : -1}
      aria-label={titleOf(box)}
      onClick={() => pick(box)}
      onPointerEnter={() => tell(box)}
      onFocus={() => tell(box)}
    >
      {box.share * width > MIN_TITLE_PIXELS && titleOf(box)}
      {box.share * width > MIN_PLACE_PIXELS && shortPlace(box) && <small> {shortPlace(box)}</small>}
    </button>
  );
  const firstRow = (band - 1) * ROWS_PER_BAND;
  const lastRow = firstRow + 2 * ROWS_PER_BAND + innerHeight / ROW_HEIGHT;
  // One that has the keyboard stays until the next has taken it.
  const isDrawn = (box: PlacedBox): boolean =>
    (box.row >= firstRow && box.row <= lastRow) || box === cursor || box === flame.told;

  return (
    <div
      class="answer-body"
      ref={body}
      onScroll={() => setBand(Math.floor(body.current!.scrollTop / ROW_HEIGHT / ROWS_PER_BAND))}
      onPointerLeave={() => tell(undefined)}
    >
      {flame.value && boxes.length === 0 && <Empty>There is nothing to draw here.</Empty>}
      <div
        class="flame"
        role="toolbar"
        aria-label={label}
        style={{ height: `${((boxes.at(-1)?.row ?? -1) + 1) * ROW_HEIGHT}px` }}
        onKeyDown={onKeyDown}
      >
        {boxes.filter(isDrawn).map(boxElement)}
      </div>
    </div>
  );
}
