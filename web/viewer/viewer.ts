import type { Item, Place } from '../lib/store/store-model.js';
import { isAbort, type Remote } from '../lib/threads/rpc.js';
import { Camera } from './camera.js';
import { Loader } from './loader.js';
import { isUntimed, loadSettings, NO_TRACE, type Settings, saveSettings, type ViewerState } from './state.js';
import { SUBJECT_KEY } from './view/choices.js';
import { ViewHistory } from './view/history.js';
import { sentenceOf } from './words.js';
import type { WorkerMethods } from './worker/main.js';

export interface ViewerProps {
  viewer: Viewer;
}

/** A band's top is `y` pixels below that of the tracks. */
export interface ScrollPosition {
  band: string;
  y: number;
}

/** The timeline on screen, as far as others need it. */
export interface Stage {
  /** Resolves once what the state and the camera ask for has been drawn in full detail. */
  drawn(): Promise<void>;
  /** Paints again, after a change in the worker such as a new search. */
  repaint(): void;
  /** Opens and scrolls to a row. */
  scrollTo(place: Place): void;
  /** None at the top, unless what is selected is then out of sight. */
  readonly scroll: ScrollPosition | undefined;
  /** For another window's position, it also keeps what was selected and in sight there in sight here. */
  restoreScroll(position: ScrollPosition | undefined, isForeign: boolean): void;
  focus(): void;
}

type Located = Pick<Item, 'start' | 'dur'> & Place;

const TOAST_MS = 6000;
const GAPS_ON_SCREEN = 20;

/** The state of one viewer, and what can be done to it. The interface only draws this and calls it. */
export class Viewer {
  state: ViewerState = {
    ...NO_TRACE,
    ...loadSettings(),
    load: { phase: 'empty' },
    reading: {},
    isHelpOpen: false,
    toast: undefined,
  };
  readonly camera = new Camera();
  readonly listeners = new Set<(previous: ViewerState) => void>();
  readonly loader = new Loader(this);
  readonly history = new ViewHistory(this);
  stage: Stage | undefined;

  #toastTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    const touch = (): void => this.history.trail.touch();
    this.listeners.add(touch);
    this.camera.listeners.add(touch);
  }

  /** The worker of the open trace. Calls fail with an AbortError once that is closed. */
  get worker(): Remote<WorkerMethods> {
    return this.loader.worker;
  }

  update(change: Partial<ViewerState>): void {
    const previous = this.state;
    this.state = { ...previous, ...change };
    if (change.trace) this.camera.setExtent(change.trace, change.trace.home);
    for (const listener of this.listeners) listener(previous);
  }

  /** Resolves after the next update. */
  changed(): Promise<void> {
    return new Promise((resolve) => {
      const listener = (): void => {
        this.listeners.delete(listener);
        resolve();
      };
      this.listeners.add(listener);
    });
  }

  changeSettings(change: Partial<Settings>): void {
    this.update(change);
    saveSettings(this.state);
  }

  toast(text: string): void {
    clearTimeout(this.#toastTimer);
    this.update({ toast: text });
    this.#toastTimer = setTimeout(() => this.update({ toast: undefined }), TOAST_MS);
  }

  /** For work that nothing awaits: shows why it failed, unless it was only overtaken. */
  attempt(work: Promise<unknown>): void {
    work.catch((error: Error) => isAbort(error) || this.toast(sentenceOf(error)));
  }

  /** Selects an item. If no tab is open, or `panel` is given, its details open. */
  async select(place: Place | null | undefined, panel = this.state.panel ?? 'details'): Promise<void> {
    if (this.state.trace && isUntimed(this.state.trace)) return;
    const selected = (place && (await this.worker.describe(place))) ?? undefined;
    const choices = new Map([...this.state.choices].filter(([key]) => key !== SUBJECT_KEY));
    this.update(selected ? { selected, panel, choices } : { selected });
  }

  /** After a range has been dragged out: shows its totals, unless another answer is open. */
  finishSelecting(): void {
    const { panel = 'details' } = this.state;
    this.update({ isSelecting: false, selected: undefined, panel: panel === 'details' ? 'totals' : panel });
  }

  /** The time to the nearer of an item's neighbours that start at another time; Infinity without any. */
  async #gapAround(item: Located): Promise<number> {
    const neighbours = await Promise.all(
      [-1, 1].map((step) => this.worker.describe({ ...item, index: item.index + step })),
    );
    return Math.min(...neighbours.map((other) => (other && Math.abs(other.start - item.start)) || Infinity));
  }

  /** Zooms to an item, or for one without a duration until it stands apart from its neighbours. */
  zoomTo(item: Located): Promise<void> {
    const { camera } = this;
    const { start, dur } = item;
    return this.history.jump(async () => {
      if (dur > 0) return camera.frame({ start, end: start + dur }, 0.9);
      const span = Math.min(camera.span, GAPS_ON_SCREEN * (await this.#gapAround(item)));
      camera.frame({ start: start - span / 2, end: start + span / 2 }, 1);
    });
  }

  /** Selects an item and brings it on screen; if it `mayZoom`, at a size that can be read. */
  async moveTo(item: Located, mayZoom = false): Promise<void> {
    const { camera } = this;
    const gap = mayZoom && item.dur === 0 ? await this.#gapAround(item) : Infinity;
    const range = { start: item.start, end: item.start + item.dur };
    const share = item.dur / camera.span;
    const isOffScreen =
      share > 1
        ? range.end < camera.start || range.start > camera.end
        : range.start < camera.start || range.end > camera.end;
    if (mayZoom && item.dur > 0 && (share < 0.06 || share > 1)) camera.frame(range, share > 1 ? 0.8 : 0.2);
    else if (gap / camera.span < 0.01)
      camera.frame({ start: item.start - gap, end: item.start + gap }, 2 / GAPS_ON_SCREEN);
    else if (isOffScreen) camera.moveTo(item.start + (item.dur - camera.span) / 2, camera.span);
    await this.select(item);
    this.stage?.scrollTo(item);
  }

  /** The same, as a step of the history. */
  reveal(item: Located, mayZoom = true): Promise<void> {
    return this.history.jump(() => this.stage && this.moveTo(item, mayZoom));
  }
}
