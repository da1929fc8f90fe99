import type { Item, Place } from '../../lib/store/store-model.js';
import { isAbort } from '../../lib/threads/rpc.js';
import { prepareCanvas } from '../canvas.js';
import type { ViewerState } from '../state.js';
import { readTheme, type Theme } from '../theme.js';
import type { ScrollPosition, Stage, Viewer } from '../viewer.js';
import { drawTimeline, RULER_HEIGHT } from './draw.js';
import { Minimap } from './minimap.js';
import { Picture, paintRequest, type RowRequest } from './picture.js';
import { ticksOf } from './ruler.js';
import { rowAt, rowKey, type Scene, sceneOf } from './scene.js';
import { type Band, bandsOf, type Layout, layOut, type PlacedBand, ROW_HEIGHT, tracksOf } from './tracks.js';

export interface StageElements {
  scroller: HTMLElement;
  /** As high as all tracks, for the scroll bar's sake. */
  spacer: HTMLElement;
  gutter: HTMLElement;
  canvas: HTMLCanvasElement;
  minimap: HTMLCanvasElement;
  rulerBase: HTMLElement;
}

/** The middle of a row, from the top of the tracks on screen. */
interface Spot {
  band: PlacedBand;
  y: number;
}

const TICK_SPACING = 110;
const PICK_TOLERANCE = 3;
const SNAP_DISTANCE = 6;
const LAYOUT_INPUTS = ['trace', 'showsUsedInstants', 'trackFilter', 'collapsed', 'pinned'] as const;

/** Keeps the timeline's canvases in step with the state: lays out, asks the worker to paint, and draws. */
export class TimelineStage implements Stage {
  scene!: Scene;
  width = 1;
  hovered: Item | undefined;
  onScene: ((scene: Scene) => void) | undefined;

  #bands: Band[] = [];
  #layout!: Layout;
  #frameRow: RowRequest | undefined;
  #height = 1;
  #theme: Theme;
  readonly #picture = new Picture();
  readonly #minimap: Minimap;
  readonly #closed = new AbortController();
  /** Counts the changes after which the same rows and times look different. */
  #version = 0;
  #paintedKey = '';
  #painting: Promise<void> | undefined;
  #animationFrame = 0;

  constructor(
    readonly viewer: Viewer,
    readonly elements: StageElements,
  ) {
    this.#theme = readTheme(elements.canvas);
    this.#minimap = new Minimap(elements.minimap, viewer);
    const { signal } = this.#closed;
    const onCamera = (): void => this.#invalidate();
    const onState = (previous: ViewerState): void => this.#onState(previous);
    const sizes = new ResizeObserver(() => this.#resize());
    viewer.camera.listeners.add(onCamera);
    viewer.listeners.add(onState);
    sizes.observe(elements.scroller);
    sizes.observe(elements.gutter);
    signal.addEventListener('abort', () => {
      viewer.camera.listeners.delete(onCamera);
      viewer.listeners.delete(onState);
      sizes.disconnect();
      cancelAnimationFrame(this.#animationFrame);
    });
    elements.scroller.addEventListener('scroll', () => this.#updateScene(), { signal });
    // A move to another screen can change the pixel ratio and no size.
    addEventListener('resize', () => this.#resize(), { signal });
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#retheme(), { signal });
    this.#arrange(true);
    this.#resize();
  }

  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  get palette(): Uint32Array {
    return this.#theme.palette;
  }

  close(): void {
    this.#closed.abort();
  }

  #onState(previous: ViewerState): void {
    const { state } = this.viewer;
    if (state.theme !== previous.theme) this.#retheme();
    if (state.trace !== previous.trace) this.#version++;
    if (LAYOUT_INPUTS.some((key) => state[key] !== previous[key])) {
      this.#arrange(state.trace !== previous.trace || state.showsUsedInstants !== previous.showsUsedInstants);
    }
    this.#invalidate();
  }

  #retheme(): void {
    this.#theme = readTheme(this.elements.canvas);
    this.repaint();
    this.#updateScene();
  }

  #arrange(hasNewBands: boolean): void {
    const { state } = this.viewer;
    if (hasNewBands && state.trace) {
      this.#bands = bandsOf(state.trace, state.showsUsedInstants);
      const shelf = state.trace.shelves.find(({ kind }) => kind === 'frames');
      this.#frameRow = shelf && { shelf, depth: 0, laneCount: 1 };
    }
    this.#layout = layOut(this.#bands, state);
    this.elements.spacer.style.height = `${this.#layout.height + RULER_HEIGHT + ROW_HEIGHT}px`;
    this.#updateScene();
  }

  #resize(): void {
    const { scroller, gutter } = this.elements;
    this.width = Math.max(1, scroller.clientWidth - gutter.offsetWidth);
    this.#height = Math.max(RULER_HEIGHT, scroller.clientHeight);
    gutter.style.height = `${this.#height}px`;
    this.#updateScene();
    this.#draw();
  }

  #updateScene(): void {
    this.scene = sceneOf(this.#layout, this.elements.scroller.scrollTop, this.#height - RULER_HEIGHT);
    this.onScene?.(this.scene);
    this.viewer.history.trail.touch();
    this.#invalidate();
  }

  #invalidate(): void {
    this.#animationFrame ||= requestAnimationFrame(() => this.#draw());
    this.#painting ??= this.#paintUntilCurrent().catch((error: Error) => {
      this.#painting = undefined;
      if (!isAbort(error)) console.error(error);
    });
  }

  /** One request at a time, always for the latest view, so that a slow worker builds up no queue. */
  async #paintUntilCurrent(): Promise<void> {
    const { viewer } = this;
    await Promise.resolve(); // Gathers the changes of one event.
    for (;;) {
      const { trace } = viewer.state;
      const width = Math.max(1, Math.round(this.width * devicePixelRatio));
      const rows: RowRequest[] = this.#frameRow ? [this.#frameRow, ...this.scene.rows] : this.scene.rows;
      const key = [viewer.camera.start, viewer.camera.end, width, this.#version, ...rows.map(rowKey)].join();
      if (key === this.#paintedKey || !trace || this.signal.aborted) break;
      const request = paintRequest(viewer.camera, width, this.#theme.palette, rows);
      const [painting] = await Promise.all([
        viewer.worker.paint(request),
        this.#minimap.refresh(trace, this.#bands, width, this.#theme, this.#version),
      ]);
      this.#picture.set(request, rows, painting);
      this.#paintedKey = key;
      this.#animationFrame ||= requestAnimationFrame(() => this.#draw());
    }
    // In the same step as the last check, or a change in between would never be painted.
    this.#painting = undefined;
  }

  #draw(): void {
    cancelAnimationFrame(this.#animationFrame);
    this.#animationFrame = 0;
    const { camera, state } = this.viewer;
    if (!state.trace || this.signal.aborted) return;
    const ticks = ticksOf(camera, state.trace.start, this.width / TICK_SPACING);
    if (this.elements.rulerBase.textContent !== (ticks.base ?? ''))
      this.elements.rulerBase.textContent = ticks.base ?? '';
    drawTimeline({
      context: prepareCanvas(this.elements.canvas, this.width, this.#height),
      theme: this.#theme,
      view: camera,
      scene: this.scene,
      picture: this.#picture,
      ticks,
      frameRow: this.#frameRow,
      shelves: state.trace.shelves,
      selected: state.selected,
      hovered: this.hovered,
      selection: state.selection,
    });
    this.#minimap.draw(this.width, this.#theme);
  }

  async drawn(): Promise<void> {
    this.#invalidate();
    await this.#painting;
    this.#draw();
  }

  repaint(): void {
    this.#version++;
    this.#invalidate();
  }

  hover(item: Item | undefined): void {
    if (!item && !this.hovered) return;
    this.hovered = item;
    this.#invalidate();
  }

  focus(): void {
    this.elements.canvas.focus({ preventScroll: true });
  }

  scrollBy(distance: number): void {
    this.elements.scroller.scrollTop += distance;
    this.#updateScene();
  }

  scrollTo({ shelf, depth }: Place): void {
    const { collapsed, trackFilter } = this.viewer.state;
    if (this.viewer.state.trace?.shelves[shelf]?.kind === 'used-instants')
      this.viewer.update({ showsUsedInstants: true });
    const band = this.#bands.find(({ shelves }) => shelves.some(({ id }) => id === shelf));
    if (band && (collapsed.has(band.key) || collapsed.has(band.group))) {
      this.viewer.update({
        collapsed: new Set([...collapsed].filter((key) => key !== band.key && key !== band.group)),
      });
    }
    if (trackFilter && this.scene.rowMiddle(shelf, depth) === undefined)
      this.viewer.update({ trackFilter: '' });
    this.#resize(); // The panel may just have opened.
    this.#bringIntoSight(this.#spotOf({ shelf, depth }));
  }

  #spotOf({ shelf, depth }: Omit<Place, 'index'>): Spot | undefined {
    const band = this.#layout.bands.find(({ shelves }) => shelves.some(({ id }) => id === shelf));
    return band && { band, y: this.scene.rowMiddle(shelf, depth)! };
  }

  /** The row of the selected item, or else the first of the selected range's tracks. */
  #selectedSpot(): Spot | undefined {
    const { selected, selection } = this.viewer.state;
    if (selected) return this.#spotOf(selected);
    const band = this.#layout.bands.find(
      ({ isTrack, track }) => isTrack && selection?.tracks?.includes(track),
    );
    return band && this.#spotOf({ shelf: band.blocks[0]!.shelf.id, depth: 0 });
  }

  #isFixed(band: PlacedBand): boolean {
    return band.top < this.scene.fixedHeight;
  }

  #isInSight({ band, y }: Spot): boolean {
    const top = this.scene.fixedHeight + ROW_HEIGHT / 2;
    return this.#isFixed(band) || (y >= top && y <= this.#height - RULER_HEIGHT - ROW_HEIGHT);
  }

  #bringIntoSight(spot: Spot | undefined): void {
    if (spot && !this.#isInSight(spot))
      this.scrollBy(spot.y - (this.scene.fixedHeight + this.#height - RULER_HEIGHT) / 2);
  }

  get scroll(): ScrollPosition | undefined {
    const { scrollTop } = this.elements.scroller;
    const spot = this.#selectedSpot();
    const seen = spot && this.#isInSight(spot) ? [spot] : [];
    if (scrollTop === 0 && (!spot || seen.length > 0)) return undefined;
    const band = [...seen, ...this.scene.bands].find((candidate) => !this.#isFixed(candidate.band))?.band;
    return band && { band: band.key, y: band.top - scrollTop };
  }

  restoreScroll(position: ScrollPosition | undefined, isForeign: boolean): void {
    this.#resize(); // The panel may just have opened.
    const band = this.#layout.bands.find(({ key }) => key === position?.band);
    this.scrollBy((band ? band.top - position!.y : 0) - this.elements.scroller.scrollTop);
    const spot = this.#selectedSpot();
    if (isForeign && (!band || band === spot?.band)) this.#bringIntoSight(spot);
  }

  /** `x` and `y` are CSS pixels on the canvas. */
  timeAt(x: number): number {
    return this.viewer.camera.start + (x / this.width) * this.viewer.camera.span;
  }

  async itemAt(x: number, y: number): Promise<Item | undefined> {
    const row = rowAt(this.scene, y - RULER_HEIGHT);
    if (!row) return undefined;
    const time = this.timeAt(x);
    const tolerance = (PICK_TOLERANCE / this.width) * this.viewer.camera.span;
    // In a collapsed row the deepest lane is on top.
    for (let depth = row.depth + row.laneCount - 1; depth >= row.depth; depth--) {
      const item = await this.viewer.worker.pick(
        row.shelf.id,
        depth,
        time,
        depth === row.depth ? tolerance : 0,
      );
      if (item) return item;
    }
    return undefined;
  }

  /** The time at `x`, or that of an item's edge close by in the row at `y`. */
  async snappedTimeAt(x: number, y: number): Promise<number> {
    const row = rowAt(this.scene, y - RULER_HEIGHT);
    const time = this.timeAt(x);
    const reach = (SNAP_DISTANCE / this.width) * this.viewer.camera.span;
    const item = row && (await this.viewer.worker.pick(row.shelf.id, row.depth, time, reach));
    const edges = item ? [item.start, item.start + item.dur] : [];
    const [nearest = Infinity] = edges.sort((a, b) => Math.abs(a - time) - Math.abs(b - time));
    return Math.abs(nearest - time) <= reach ? nearest : time;
  }

  /** The tracks between two heights on the canvas; `undefined` where that is all of them. */
  tracksBetween(y0: number, y1: number): number[] | undefined {
    const top = Math.min(y0, y1) - RULER_HEIGHT;
    const bottom = Math.max(y0, y1) - RULER_HEIGHT;
    const isTrack = (band: Band): boolean => band.isTrack === true;
    const covered = this.scene.bands.filter(
      ({ band, y, clipTop }) => isTrack(band) && Math.max(y, clipTop) <= bottom && y + band.height > top,
    );
    const isAll =
      y0 < RULER_HEIGHT || covered.length === 0 || covered.length === this.#bands.filter(isTrack).length;
    return isAll ? undefined : covered.flatMap(({ band }) => tracksOf(band));
  }
}
