// The Flame graph tab. Only the rows in sight are elements.
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatShare } from '../../lib/presentation/changes.js';
import { formatDuration } from '../../lib/presentation/units.js';
import { BOTTOM_UP, type FlameBox, TOP_DOWN } from '../../lib/store/query-model.js';
import { cssColor, readTheme } from '../theme.js';
import { viewSwitch } from '../view/choices.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import { Empty, Panel, Scope, selectionOf, shownName, thinningNote, useAnswer, useScoped } from './answer.js';
import { showInstances } from './instances.js';

const ROW_HEIGHT = 19;
const MIN_BOX_PIXELS = 3;
/** Rows are added and removed this many at a time. */
const ROWS_PER_BAND = 8;

interface PlacedBox extends FlameBox {
  row: number;
  /** Shares of the whole width. */
  left: number;
  width: number;
}

/** The callers of the focus, each across the whole width; then the focus, with its widest children leftmost. */
function layOut(callers: readonly FlameBox[], [focus, ...others]: readonly FlameBox[]): PlacedBox[] {
  const children = new Map<number, FlameBox[]>();
  for (const box of others.toSorted((a, b) => b.total - a.total)) {
    if (!children.get(box.parent)?.push(box)) children.set(box.parent, [box]);
  }
  const placed = [...callers, focus!].map((box, row) => ({ ...box, row, left: 0, width: 1 }));
  for (let next = callers.length; next < placed.length; next++) {
    let { id, row, left } = placed[next]!;
    for (const box of children.get(id) ?? []) {
      const width = box.total / focus!.total;
      placed.push({ ...box, row: row + 1, left, width });
      left += width;
    }
  }
  return placed;
}

const isRoot = ({ id }: FlameBox): boolean => id === TOP_DOWN || id === BOTTOM_UP;
const titleOf = (box: FlameBox): string => (isRoot(box) ? 'all' : shownName(box.name));

function describe(box: FlameBox, root: FlameBox): string {
  const time = `${formatDuration(box.total)} (${formatShare(box.total, root.total)})`;
  if (isRoot(box)) return time;
  return `${time}${root.id === TOP_DOWN ? `, self ${formatDuration(box.self)}` : ''}, ${counted(box.count, 'slice')}`;
}

const bottomUpOf = viewSwitch('bottom-up');

export function FlameGraph({ viewer }: ViewerProps): JSX.Element {
  const selection = selectionOf(viewer.state);
  const [isBottomUp, setBottomUp] = bottomUpOf(viewer);
  const root = isBottomUp ? BOTTOM_UP : TOP_DOWN;
  /** From the root down to the focus. */
  const [path, setPath] = useScoped<FlameBox[]>([selection, root], []);
  const [pointedAt, pointAt] = useState<PlacedBox | undefined>(undefined);
  const [band, setBand] = useState(0);
  const [palette, setPalette] = useState<Uint32Array>(new Uint32Array());
  const body = useRef<HTMLDivElement>(null);
  const focus = path.at(-1)?.id ?? root;
  const answer = useAnswer(viewer, [selection, focus], async () => {
    const { boxes, minDur } = await viewer.worker.flame(selection, focus, MIN_BOX_PIXELS / innerWidth);
    return { minDur, boxes: boxes[0]!.total > 0 ? layOut(path.slice(0, -1), boxes) : [] };
  });
  const { boxes = [], minDur = 0 } = answer.value ?? {};
  const byId = useMemo(() => new Map(boxes.map((box) => [box.id, box])), [boxes]);
  const focused = byId.get(focus);
  useLayoutEffect(() => {
    if (body.current) setPalette(readTheme(body.current).palette);
  }, [viewer.state.theme, answer.value]);
  useLayoutEffect(() => {
    body.current?.scrollTo(0, ((focused?.row ?? 0) - 2) * ROW_HEIGHT);
  }, [answer.value]);

  const zoomTo = (box: FlameBox): void => {
    const callers = [box];
    while (!isRoot(callers[0]!)) callers.unshift(byId.get(callers[0]!.parent)!);
    if (!answer.isStale) setPath(callers);
  };
  const boxElement = (box: PlacedBox): JSX.Element => (
    <button
      type="button"
      key={box.id}
      class={isRoot(box) ? 'root' : ''}
      style={{
        top: `${box.row * ROW_HEIGHT}px`,
        left: `${100 * box.left}%`,
        width: `${100 * box.width}%`,
        opacity: box.row < (focused?.row ?? 0) ? 0.6 : 1,
        backgroundColor: isRoot(box) ? undefined : cssColor(palette[box.color] ?? 0),
      }}
      aria-label={titleOf(box)}
      onClick={() => zoomTo(box)}
      onPointerEnter={() => pointAt(box)}
      onFocus={() => pointAt(box)}
    >
      {box.width * innerWidth > 24 && titleOf(box)}
    </button>
  );
  const direction = (id: number, title: string): JSX.Element => (
    <button
      type="button"
      aria-pressed={root === id}
      onClick={() => (root === id ? setPath([]) : setBottomUp(id === BOTTOM_UP))}
    >
      {title}
    </button>
  );
  const firstRow = (band - 1) * ROWS_PER_BAND;
  const lastRow = firstRow + 2 * ROWS_PER_BAND + innerHeight / ROW_HEIGHT;
  const told = (pointedAt && byId.get(pointedAt.id)) ?? focused;

  return (
    <Panel
      answer={answer}
      note={
        minDur > 0
          ? `There are too many call paths: slices under ${formatDuration(minDur)} count as their callers.`
          : thinningNote(viewer.state, selection)
      }
      bar={
        <>
          {direction(TOP_DOWN, 'Top-down')}
          {direction(BOTTOM_UP, 'Bottom-up')}
          <Scope viewer={viewer} />
          <output class="readout">
            {told && (
              <>
                <strong>{titleOf(told)}</strong> {describe(told, boxes[0]!)}
              </>
            )}
          </output>
          <button
            type="button"
            disabled={!focused || isRoot(focused)}
            onClick={() => showInstances(viewer, { name: focused!.name })}
          >
            Instances
          </button>
        </>
      }
    >
      <div
        class="answer-body"
        ref={body}
        onScroll={() => setBand(Math.floor(body.current!.scrollTop / ROW_HEIGHT / ROWS_PER_BAND))}
        onPointerLeave={() => pointAt(undefined)}
      >
        {answer.value && boxes.length === 0 && <Empty>No slice takes any time here.</Empty>}
        <div class="flame" style={{ height: `${((boxes.at(-1)?.row ?? -1) + 1) * ROW_HEIGHT}px` }}>
          {boxes.filter(({ row }) => row >= firstRow && row <= lastRow).map(boxElement)}
        </div>
      </div>
    </Panel>
  );
}
