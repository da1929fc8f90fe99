import { TraceError } from '../lib/api/problems.js';
import type { Item, Place, Range } from '../lib/store/store-model.js';
import { Camera } from './camera.js';
import { splitSpanRules } from './dropped-files.js';
import { Connection, isAbort, type Remote } from './rpc.js';
import {
  loadSettings,
  NO_TRACE,
  type Settings,
  type Status,
  saveSettings,
  type ViewerState,
} from './state.js';
import { type TraceFile, titleOf } from './trace-files.js';
import type { WorkerMethods } from './worker/main.js';
import type { LoadOptions, Report, Trace } from './worker/trace-host.js';

declare const WORKER_SCRIPT: string;

export interface ViewerProps {
  viewer: Viewer;
}

/** The timeline on screen, as far as others need it. */
export interface Stage {
  /** Resolves once what the state and the camera ask for has been drawn in full detail. */
  drawn(): Promise<void>;
  /** Paints again, after a change in the worker such as a new search. */
  repaint(): void;
  /** Opens and scrolls to a row. */
  scrollTo(place: Place): void;
  focus(): void;
}

const TOAST_MS = 6000;
let workerUrl: string | undefined;

/** The state of one viewer, and what can be done to it. The interface only draws this and calls it. */
export class Viewer {
  state: ViewerState = {
    ...NO_TRACE,
    ...loadSettings(),
    status: 'empty',
    isHelpOpen: false,
    toast: undefined,
  };
  readonly camera = new Camera();
  readonly listeners = new Set<(previous: ViewerState) => void>();
  stage: Stage | undefined;
  memoryBudget: () => number | undefined = () => undefined;
  /** Runs once a trace is whole, before it is first drawn as such. */
  onLoaded: (() => Promise<void>) | undefined;

  #connection: Connection<WorkerMethods, Report> | undefined;
  #spare: Connection<WorkerMethods, Report> | undefined;
  #spans: Uint8Array | undefined;
  #loadCount = 0;
  #toastTimer: ReturnType<typeof setTimeout> | undefined;

  /** The worker of the open trace. Calls fail with an AbortError once that is closed. */
  get worker(): Remote<WorkerMethods> {
    if (!this.#connection) throw new DOMException('no trace is open', 'AbortError');
    return this.#connection.call;
  }

  update(change: Partial<ViewerState>): void {
    const previous = this.state;
    this.state = { ...previous, ...change };
    if (change.trace) this.camera.setExtent(change.trace);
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
    work.catch((error: Error) => isAbort(error) || this.toast(error.message));
  }

  #connect(): Connection<WorkerMethods, Report> {
    workerUrl ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: 'text/javascript' }));
    return new Connection(workerUrl, (report) => this.update(report));
  }

  /** Starts a worker ahead of need, so that the first trace finds the decoders compiled. */
  warmUp(): void {
    this.#spare ??= this.#connect();
  }

  /** Drops the trace, and goes straight to this state, so that no listener sees one in between. */
  close(next: Partial<ViewerState> = { status: 'empty' }): void {
    this.#loadCount++;
    this.#connection?.close();
    this.#connection = undefined;
    this.camera.followsTrace = true;
    this.update({ ...NO_TRACE, toast: undefined, ...next });
  }

  dispose(): void {
    this.close();
    this.#spare?.close();
    this.#spare = undefined;
  }

  #options(): LoadOptions {
    return { spans: this.#spans, memoryBudget: this.memoryBudget() };
  }

  /** Resolves to the status that the load left, and rejects if that is `error`. */
  async #load(load: (isCurrent: () => boolean) => Promise<Trace | undefined>): Promise<Status> {
    const number = ++this.#loadCount;
    const isCurrent = (): boolean => number === this.#loadCount;
    this.update({
      status: 'loading',
      progress: undefined,
      error: undefined,
    });
    try {
      const trace = await load(isCurrent);
      if (!trace || !isCurrent()) return this.state.status;
      // A sampled profile has little to say in time order.
      this.update({
        trace,
        panel: this.state.panel ?? (trace.metadata.axis === 'samples' ? 'flame' : undefined),
      });
      await this.#checkSelected();
      if (isCurrent()) await this.onLoaded?.();
      await this.stage?.drawn();
      if (isCurrent()) this.update({ status: 'ready', progress: undefined, isReloading: false });
    } catch (error) {
      if (!isCurrent()) return this.state.status;
      const { title, incoming } = this.state;
      if ((error as TraceError).code === 'invalid-span-rules') this.#spans = undefined;
      this.close({ status: 'error', title, incoming, error: (error as Error).message });
      throw error;
    }
    return this.state.status;
  }

  /** An item that was selected while loading may have moved since, and its flows may have arrived. */
  async #checkSelected(): Promise<void> {
    const { selected } = this.state;
    if (!selected) return;
    const now = await this.worker.describe(selected);
    if (this.state.selected === selected)
      this.update({
        selected: now?.start === selected.start && now.name === selected.name ? now : undefined,
      });
  }

  open(files: TraceFile[] | Promise<TraceFile[]>, spans = this.#spans): Promise<Status> {
    this.close({ status: 'loading' });
    this.#spans = spans;
    return this.#load(async (isCurrent) => {
      const listed = await files;
      if (!isCurrent()) return undefined;
      this.#connection = this.#spare ?? this.#connect();
      this.#spare = undefined;
      this.update({ title: titleOf(listed) });
      return this.worker.open(listed, this.#options());
    });
  }

  /** Opens what was dropped or chosen. Span rules among it apply to this trace and to later ones. */
  async accept(dropped: TraceFile[] | Promise<TraceFile[]>): Promise<void> {
    this.update({ incoming: dropped });
    // What cannot be read fails again in `open`, where it is reported.
    const { files, spans } = await Promise.resolve(dropped)
      .then(splitSpanRules)
      .catch(() => ({ files: dropped, spans: undefined }));
    if (this.state.incoming !== dropped) return;
    const showsError = (): void => {};
    if (!spans || (files as TraceFile[]).length > 0) {
      await this.open(files, spans).catch(showsError);
    } else if (this.state.status === 'ready' && this.state.trace?.format === 'ctf') {
      // Other rules make other tracks.
      const reloading = this.#reload({ spans }, { selection: undefined, pinned: [], collapsed: new Set() });
      this.update({ incoming: undefined });
      await reloading.catch(showsError);
    } else {
      this.update({ incoming: undefined });
      this.attempt(this.#keepForLater(spans));
    }
  }

  async #keepForLater(spans: Uint8Array): Promise<void> {
    this.warmUp();
    await this.#spare!.call.checkSpans(spans);
    this.#spans = spans;
    this.toast('These span rules will apply to the next CTF trace that you open.');
  }

  /** If it fails or is cancelled, the trace stays as it was. Otherwise `change` applies. */
  #reload(options: LoadOptions, change?: Partial<ViewerState>): Promise<Status> {
    return this.#load(async () => {
      this.update({ isReloading: true });
      try {
        const trace = await this.worker.reload({ ...this.#options(), ...options });
        this.#spans = (options.spans as Uint8Array | undefined) ?? this.#spans;
        this.update({
          trace,
          focus: options.focus,
          isPartial: false,
          selected: undefined,
          hitCounts: undefined,
          ...change,
        });
      } catch (error) {
        if (error instanceof TraceError) this.toast(`The trace stays as it was: ${error.message}`);
        else if (!isAbort(error)) throw error;
      }
      return this.state.trace;
    });
  }

  /** For a thinned trace: reads the file again, and keeps all of this range. */
  loadInFull({ start, end }: Range): Promise<Status> {
    return this.#reload({ focus: { start, end, minDur: this.state.trace?.minDur ?? 0 } });
  }

  cancelLoading(): void {
    if (this.state.isReloading) this.attempt(this.worker.stop());
    else this.close();
  }

  /** Ends the load, and keeps what has been read. */
  async stopLoading(): Promise<void> {
    if (await this.worker.stop()) this.update({ isPartial: true });
  }

  /** Selects an item. If no tab is open, or `panel` is given, its details open. */
  async select(place: Place | null | undefined, panel = this.state.panel ?? 'details'): Promise<void> {
    const selected = (place && (await this.worker.describe(place))) ?? undefined;
    this.update(selected ? { selected, panel } : { selected });
  }

  /** After a range has been dragged out: shows its totals, unless another answer is open. */
  finishSelecting(): void {
    const { panel = 'details' } = this.state;
    this.update({ isSelecting: false, selected: undefined, panel: panel === 'details' ? 'totals' : panel });
  }

  /** The time to the nearer of an item's neighbours that start at another time; Infinity without any. */
  async #gapAround(item: Pick<Item, 'start'> & Place): Promise<number> {
    const neighbours = await Promise.all(
      [-1, 1].map((step) => this.worker.describe({ ...item, index: item.index + step })),
    );
    return Math.min(...neighbours.map((other) => (other && Math.abs(other.start - item.start)) || Infinity));
  }

  /** Selects an item and brings it on screen; if it `mayZoom`, at a size that can be read. */
  async reveal(item: Pick<Item, 'start' | 'dur'> & Place, mayZoom = true): Promise<void> {
    const { camera } = this;
    const gap = mayZoom && item.dur === 0 ? await this.#gapAround(item) : Infinity;
    const range = { start: item.start, end: item.start + item.dur };
    const share = item.dur / camera.span;
    const isOffScreen =
      share > 1
        ? range.end < camera.start || range.start > camera.end
        : range.start < camera.start || range.end > camera.end;
    if (mayZoom && item.dur > 0 && (share < 0.06 || share > 1)) camera.frame(range, share > 1 ? 0.8 : 0.2);
    else if (gap / camera.span < 0.01) camera.frame({ start: item.start - gap, end: item.start + gap }, 0.1);
    else if (isOffScreen) camera.moveTo(item.start + (item.dur - camera.span) / 2, camera.span);
    await this.select(item);
    this.stage?.scrollTo(item);
  }
}
