// The timeline's mouse, wheel, trackpad and touch input.
import type { Item } from '../../lib/store/store-model.js';
import { RULER_HEIGHT } from './draw.js';
import { measure } from './measure.js';
import type { TimelineStage } from './stage.js';

const DRAG_FROM_PIXELS = 4;
/** A finger that rests this long before it moves selects a range. */
const LONG_PRESS_MS = 400;
const LINE_PIXELS = 16;
/** A pinch gives many small deltas and a wheel few large ones, so each step is capped. */
const ZOOM_PER_PIXEL = 0.01;
const MAX_ZOOM_PIXELS = 30;

export interface Point {
  x: number;
  y: number;
}

export type HoverListener = (item: Item | undefined, at: Point) => void;

interface Press extends Point {
  origin: Point;
  pressedAt: number;
  /** Where on the axis a range begins. */
  originTime?: Promise<number>;
  /** Unknown until it has moved. */
  drag?: 'pan' | 'select';
  /** The selection follows the pointer when the worker has found the edges there. */
  selecting?: Promise<void> | undefined;
}

function dragOf({ origin, pressedAt }: Press, event: PointerEvent): Press['drag'] {
  const selects =
    event.pointerType === 'touch'
      ? origin.y < RULER_HEIGHT || event.timeStamp - pressedAt >= LONG_PRESS_MS
      : event.buttons === 1 && !event.shiftKey;
  return selects ? 'select' : 'pan';
}

export class PointerInput {
  /** Where the mouse is, while it is over the canvas. */
  position: Point | undefined;
  readonly #presses = new Map<number, Press>();
  #isPicking = false;
  /** What the last click hit, if it was on the canvas. */
  #clicked: Promise<Item | undefined> | undefined;
  #wasDragged = false;

  constructor(
    readonly stage: TimelineStage,
    readonly onHover: HoverListener,
  ) {
    const { canvas, scroller } = stage.elements;
    const { signal } = stage;
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => stage.viewer.attempt(this.#up(event));
    canvas.onpointerleave = () => {
      this.position = undefined;
      this.#showHover(undefined);
    };
    // The second click of two can land on the panel that the first has opened.
    for (const type of ['mousedown', 'click'])
      canvas
        .getRootNode()
        .addEventListener(type, (event) => this.#onClick(event as MouseEvent), { capture: true, signal });
    canvas.oncontextmenu = (event) => event.preventDefault();
    scroller.addEventListener('wheel', (event) => this.#wheel(event), { passive: false, signal });
    const hideHover = (): void => this.#showHover(undefined);
    stage.viewer.camera.listeners.add(hideHover);
    signal.addEventListener('abort', () => stage.viewer.camera.listeners.delete(hideHover));
  }

  #pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.stage.elements.canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #wheel(event: WheelEvent): void {
    event.preventDefault();
    const { stage } = this;
    const { camera, state } = stage.viewer;
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    const dx = event.deltaX * unit;
    const dy = event.deltaY * unit;
    const { x } = this.#pointOf(event);
    const wheelZooms = state.wheelZooms && x >= 0;
    if (event.ctrlKey || event.metaKey || (wheelZooms && !event.shiftKey && Math.abs(dy) >= Math.abs(dx))) {
      camera.zoom(
        Math.exp(Math.max(-MAX_ZOOM_PIXELS, Math.min(MAX_ZOOM_PIXELS, dy)) * ZOOM_PER_PIXEL),
        Math.max(0, x / stage.width),
      );
    } else if (event.shiftKey ? !wheelZooms : Math.abs(dx) > Math.abs(dy)) {
      camera.pan((dx || dy) / stage.width);
    } else {
      stage.scrollBy(dy || dx);
      this.#showHover(undefined);
    }
  }

  #down(event: PointerEvent): void {
    const point = this.#pointOf(event);
    this.#presses.set(event.pointerId, { ...point, origin: point, pressedAt: event.timeStamp });
    if (this.#presses.size > 1) for (const press of this.#presses.values()) press.drag ??= 'pan';
    this.#wasDragged = false;
    if (event.isTrusted) this.stage.elements.canvas.setPointerCapture(event.pointerId);
    if (event.button === 1) event.preventDefault(); // Or the browser starts scrolling by itself.
  }

  #move(event: PointerEvent): void {
    const point = this.#pointOf(event);
    const press = this.#presses.get(event.pointerId);
    if (event.pointerType !== 'touch') this.position = point;
    if (!press) {
      if (!this.#isPicking) this.stage.viewer.attempt(this.#pickUnderMouse());
      return;
    }
    if (!press.drag && Math.hypot(point.x - press.origin.x, point.y - press.origin.y) < DRAG_FROM_PIXELS)
      return;
    press.drag ??= dragOf(press, event);
    this.#wasDragged = true;
    this.#showHover(undefined);
    const other = [...this.#presses.values()].find((candidate) => candidate !== press);
    if (other) this.#pinch(press, point, other);
    else if (press.drag === 'pan') this.#pan(press, point);
    Object.assign(press, point);
    if (!other && press.drag === 'select') press.selecting ??= this.#followWithRange(press, !event.altKey);
  }

  /** The time under the finger that rests stays there, and the one under the moving finger follows it. */
  #pinch(from: Point, to: Point, resting: Point): void {
    const reach = (point: Point): number => Math.max(20, Math.abs(point.x - resting.x));
    this.stage.viewer.camera.zoom(reach(from) / reach(to), resting.x / this.stage.width);
  }

  #pan(from: Point, to: Point): void {
    this.stage.viewer.camera.pan((from.x - to.x) / this.stage.width);
    this.stage.scrollBy(from.y - to.y);
  }

  /** One request at a time, until the range has caught up with the pointer. */
  async #followWithRange(press: Press, snaps: boolean): Promise<void> {
    const { stage } = this;
    const timeAt = async ({ x, y }: Point): Promise<number> => {
      const inside = Math.max(0, Math.min(stage.width, x));
      return snaps ? stage.snappedTimeAt(inside, y).catch(() => stage.timeAt(inside)) : stage.timeAt(inside);
    };
    stage.viewer.update({ isSelecting: true });
    press.originTime ??= timeAt(press.origin);
    for (let at: Point | undefined; at?.x !== press.x || at.y !== press.y; ) {
      at = { x: press.x, y: press.y };
      const times = await Promise.all([press.originTime, timeAt(at)]);
      if (stage.signal.aborted) return;
      const start = Math.round(Math.min(...times));
      const end = Math.max(start + 1, Math.round(Math.max(...times)));
      stage.viewer.update({ selection: { start, end, tracks: stage.tracksBetween(press.origin.y, at.y) } });
    }
    press.selecting = undefined;
  }

  async #up(event: PointerEvent): Promise<void> {
    const press = this.#presses.get(event.pointerId);
    const { viewer } = this.stage;
    this.#presses.delete(event.pointerId);
    if (press?.drag !== 'select') return;
    await press.selecting;
    if (this.stage.signal.aborted) return;
    viewer.finishSelecting();
    if (viewer.state.hasSeenDragHint || event.pointerType === 'touch') return;
    viewer.changeSettings({ hasSeenDragHint: true });
    viewer.toast('Dragging selects a range. To pan, hold Shift as you drag, or press A and D.');
  }

  #onClick(event: MouseEvent): void {
    const { stage } = this;
    const { viewer } = stage;
    const first = event.detail === 2 && !event.shiftKey ? this.#clicked : undefined;
    if (first) {
      event.preventDefault();
      event.stopPropagation();
      if (event.type === 'click') viewer.attempt(first.then((item) => item && viewer.zoomTo(item)));
    } else if (event.type === 'click') {
      const { x, y } = this.#pointOf(event);
      const isOnCanvas = event.target === stage.elements.canvas && !this.#wasDragged;
      this.#clicked = isOnCanvas ? stage.itemAt(x, y) : undefined;
      if (this.#clicked) viewer.attempt(this.#clicked.then((item) => this.#choose(item, event.shiftKey)));
    }
  }

  async #choose(item: Item | undefined, measures: boolean): Promise<void> {
    const { viewer } = this.stage;
    const { selected } = viewer.state;
    if (measures && selected) return item && measure(viewer, selected, item);
    await viewer.select(item, 'details');
    if (item) this.stage.scrollTo(item);
    else viewer.update({ selection: undefined });
  }

  #showHover(item: Item | undefined): void {
    this.stage.hover(item);
    this.onHover(item, this.position ?? { x: 0, y: 0 });
  }

  async #pickUnderMouse(): Promise<void> {
    this.#isPicking = true;
    try {
      for (let asked: Point | undefined; this.position && this.position !== asked; ) {
        asked = this.position;
        const item = await this.stage.itemAt(asked.x, asked.y);
        if (this.position) this.#showHover(item);
      }
    } finally {
      this.#isPicking = false;
    }
  }
}
