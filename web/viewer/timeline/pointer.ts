// The timeline's mouse, wheel, trackpad and touch input.
import type { Item } from '../../lib/store/store-model.js';
import type { TimelineStage } from './stage.js';

const DRAG_FROM_PIXELS = 4;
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
  originTime: number;
  pans: boolean;
  isDrag: boolean;
}

export class PointerInput {
  /** Where the mouse is, while it is over the canvas. */
  position: Point | undefined;
  readonly #presses = new Map<number, Press>();
  #isPicking = false;
  /** What the last two clicks hit. */
  #clicked: Promise<Item | undefined>[] = [];

  constructor(
    readonly stage: TimelineStage,
    readonly onHover: HoverListener,
  ) {
    const { canvas, scroller } = stage.elements;
    const { signal } = stage;
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#up(event);
    canvas.onpointerleave = () => {
      this.position = undefined;
      this.#showHover(undefined);
    };
    canvas.ondblclick = () => stage.viewer.attempt(this.#zoomToClicked());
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
    const pans = event.pointerType === 'touch' || event.shiftKey || event.button !== 0;
    this.#presses.set(event.pointerId, {
      ...point,
      origin: point,
      originTime: this.stage.timeAt(point.x),
      pans,
      isDrag: false,
    });
    if (this.#presses.size > 1) for (const press of this.#presses.values()) press.isDrag = true;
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
    press.isDrag ||= Math.hypot(point.x - press.origin.x, point.y - press.origin.y) >= DRAG_FROM_PIXELS;
    if (!press.isDrag) return;
    this.#showHover(undefined);
    const other = [...this.#presses.values()].find((candidate) => candidate !== press);
    if (other) this.#pinch(press, point, other);
    else if (press.pans) this.#pan(press, point);
    else this.#selectRange(press, point);
    Object.assign(press, point);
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

  #selectRange({ origin, originTime }: Press, { x, y }: Point): void {
    const { stage } = this;
    const time = stage.timeAt(Math.max(0, Math.min(stage.width, x)));
    const start = Math.round(Math.min(time, originTime));
    const end = Math.max(start + 1, Math.round(Math.max(time, originTime)));
    stage.viewer.update({
      selection: { start, end, tracks: stage.tracksBetween(origin.y, y) },
      isSelecting: true,
    });
  }

  #up(event: PointerEvent): void {
    const press = this.#presses.get(event.pointerId);
    const { viewer } = this.stage;
    this.#presses.delete(event.pointerId);
    if (press && !press.isDrag && event.type === 'pointerup' && event.button === 0)
      viewer.attempt(this.#click(press));
    if (!viewer.state.isSelecting) return;
    viewer.finishSelecting();
    if (viewer.state.hasSeenDragHint) return;
    viewer.changeSettings({ hasSeenDragHint: true });
    viewer.toast('Dragging selects a range. To pan, hold Shift as you drag, or press A and D.');
  }

  async #click({ x, y }: Point): Promise<void> {
    const { viewer } = this.stage;
    this.#clicked = [...this.#clicked.slice(-1), this.stage.itemAt(x, y)];
    const item = await this.#clicked.at(-1);
    await viewer.select(item, 'details');
    if (item) this.stage.scrollTo(item);
    else viewer.update({ selection: undefined });
  }

  async #zoomToClicked(): Promise<void> {
    // The first click of the two, since the details that it opens may move the rows.
    const item = await this.#clicked[0];
    if (item?.dur) this.stage.viewer.camera.frame({ start: item.start, end: item.start + item.dur }, 0.9);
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
