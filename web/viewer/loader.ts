// Opens traces, each in a worker of its own, and takes `state.load` from phase to phase.
import { TraceError } from '../lib/api/problems.js';
import type { Range } from '../lib/store/store-model.js';
import { splitSpanRules } from './dropped-files.js';
import { Connection, isAbort, type Remote } from './rpc.js';
import { type Load, NO_TRACE, type Status, shownLoad, statusOf, type ViewerState } from './state.js';
import { type TraceContents, type TraceFile, type TraceSource, titleOf } from './trace-files.js';
import type { Viewer } from './viewer.js';
import type { WorkerMethods } from './worker/main.js';
import type { LoadOptions, Report, Trace } from './worker/trace-host.js';

declare const WORKER_SCRIPT: string;

type TraceWorker = Connection<WorkerMethods, Report>;

let workerUrl: string | undefined;

function startWorker(): TraceWorker {
  workerUrl ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: 'text/javascript' }));
  return new Connection(workerUrl);
}

export class Loader {
  memoryBudget: () => number | undefined = () => undefined;
  /** Runs once a trace is whole, before it is first drawn as such. */
  onLoaded: (() => Promise<void>) | undefined;

  /** The workers of the trace on screen, of files that are being tried, and for the next ones. */
  #shown: TraceWorker | undefined;
  #tried: TraceWorker | undefined;
  #spare: TraceWorker | undefined;

  constructor(readonly viewer: Viewer) {}

  /** The worker of the open trace. Calls fail with an AbortError once that is closed. */
  get worker(): Remote<WorkerMethods> {
    if (!this.#shown) throw new DOMException('no trace is open', 'AbortError');
    return this.#shown.call;
  }

  /** Starts a worker ahead of need, so that the first trace finds the decoders compiled. */
  warmUp(): void {
    this.#spare ??= startWorker();
  }

  #takeWorker(): TraceWorker {
    const worker = this.#spare ?? startWorker();
    this.#spare = undefined;
    return worker;
  }

  /** Sets the phase of the trace on screen, also while other files are being tried. */
  #enter(phase: Load, change?: Partial<ViewerState>): void {
    const { load } = this.viewer.state;
    this.viewer.update({ ...change, load: load.phase === 'trying' ? { ...load, beneath: phase } : phase });
  }

  /** Drops the trace, and goes straight to this state, so that no listener sees one in between. */
  #replace(worker: TraceWorker | undefined, change: Partial<ViewerState>): void {
    this.#shown?.close();
    this.#shown = worker;
    this.viewer.camera.followsTrace = true;
    this.viewer.update({ ...NO_TRACE, toast: undefined, ...change });
  }

  #giveUpTrying(): void {
    this.#tried?.close();
    this.#tried = undefined;
  }

  close(): void {
    this.#giveUpTrying();
    this.#replace(undefined, { load: { phase: 'empty' } });
  }

  dispose(): void {
    this.close();
    this.#spare?.close();
    this.#spare = undefined;
  }

  #startTrying(keepsTrace: boolean): TraceWorker {
    this.#giveUpTrying();
    const worker = this.#takeWorker();
    this.#tried = worker;
    const isKept = keepsTrace && this.#shown !== undefined;
    const beneath: Load = isKept ? shownLoad(this.viewer.state) : { phase: 'empty' };
    const load: Load = { phase: 'trying', title: '', progress: undefined, beneath };
    if (isKept) this.viewer.update({ load, refusal: undefined });
    else this.#replace(undefined, { load });
    return worker;
  }

  /** Closes the trace and opens another. Resolves to the status that this leaves, and rejects if it is `error`. */
  open(source: TraceSource): Promise<Status> {
    return this.#read(this.#startTrying(false), source);
  }

  /**
   * Opens what was dropped or chosen. The trace stays until that has given an event, so a wrong file costs
   * nothing. Span rules apply to this trace and to later ones.
   */
  async accept(dropped: TraceFile[] | Promise<TraceFile[]>): Promise<void> {
    const worker = this.#startTrying(true);
    const sorting = Promise.resolve(dropped).then(splitSpanRules);
    // What cannot be read fails again in #read, where it is reported.
    const sorted = await sorting.catch(() => undefined);
    if (worker !== this.#tried) return;
    if (sorted?.spans && sorted.files.length === 0) await this.#acceptRules(worker, sorted.spans);
    else await this.#read(worker, { list: () => sorting }).catch(() => {});
  }

  async #acceptRules(worker: TraceWorker, spans: Uint8Array): Promise<void> {
    const { viewer } = this;
    if (shownLoad(viewer.state).phase === 'ready' && viewer.state.trace?.format === 'ctf') {
      // Other rules make other tracks.
      const rereading = this.#reread({ spans }, { selection: undefined, pinned: [], collapsed: new Set() });
      this.cancel();
      return rereading;
    }
    try {
      await worker.call.checkSpans(spans);
      viewer.update({ spans });
      viewer.toast('These span rules will apply to the next CTF trace that you open.');
    } finally {
      if (worker === this.#tried) this.cancel();
    }
  }

  async #read(worker: TraceWorker, source: TraceSource): Promise<Status> {
    const { viewer } = this;
    try {
      const contents = await source.list();
      if (worker === this.#tried) await this.#finish(worker, await this.#load(worker, source, contents));
    } catch (error) {
      if (worker !== this.#tried && worker !== this.#shown) return statusOf(viewer.state);
      this.#fail(worker, error as Error);
      throw error;
    }
    return statusOf(viewer.state);
  }

  async #load(worker: TraceWorker, source: TraceSource, contents: TraceContents): Promise<Trace> {
    const { viewer } = this;
    const title = titleOf(contents.files);
    const spans = contents.spans ?? viewer.state.spans;
    const show = (trace: Trace): void => {
      this.#tried = undefined;
      this.#replace(worker, { source, title, spans, trace, load: { phase: 'reading', progress: undefined } });
    };
    worker.onReport = (report) => {
      if ('exporting' in report) return viewer.update(report);
      const { progress, trace } = report;
      if (worker === this.#tried && trace?.events) show(trace);
      const load = worker === this.#tried ? viewer.state.load : shownLoad(viewer.state);
      if (load.phase === 'trying') viewer.update({ load: { ...load, title, progress } });
      else if ('progress' in load) this.#enter({ ...load, progress }, trace && { trace });
    };
    worker.onReport({ progress: { loaded: 0, total: undefined } });
    const trace = await worker.call.open(contents.files, { spans, memoryBudget: this.memoryBudget() });
    if (worker === this.#tried) show(trace);
    return trace;
  }

  async #finish(worker: TraceWorker, trace: Trace): Promise<void> {
    const { viewer } = this;
    // A sampled profile has little to say in time order.
    const panel = viewer.state.panel ?? (trace.metadata.axis === 'samples' ? 'flame' : undefined);
    viewer.update({ trace, panel });
    await this.#checkSelected();
    if (worker === this.#shown) await this.onLoaded?.();
    await viewer.stage?.drawn();
    if (worker === this.#shown) this.#enter({ phase: 'ready' });
  }

  /** An item that was selected while loading may have moved since, and its flows may have arrived. */
  async #checkSelected(): Promise<void> {
    const { viewer } = this;
    const { selected } = viewer.state;
    if (!selected) return;
    const now = await this.worker.describe(selected);
    const isSame = now?.start === selected.start && now.name === selected.name;
    if (viewer.state.selected === selected) viewer.update({ selected: isSame ? now : undefined });
  }

  #fail(worker: TraceWorker, { message }: Error): void {
    const { viewer } = this;
    if (worker === this.#tried) this.#giveUpTrying();
    if (this.#shown && worker !== this.#shown) {
      viewer.update({ load: shownLoad(viewer.state), refusal: message });
      return;
    }
    const { load } = viewer.state;
    const failed: Load = { phase: 'failed', error: message };
    this.#replace(undefined, {
      load: this.#tried && load.phase === 'trying' ? { ...load, beneath: failed } : failed,
    });
  }

  /** Reads the files again. If that fails or is cancelled, the trace stays as it was. Otherwise `change` applies. */
  async #reread(options: LoadOptions, change?: Partial<ViewerState>): Promise<void> {
    const { viewer } = this;
    const worker = this.#shown!;
    const { spans = viewer.state.spans, focus } = options;
    this.#enter({ phase: 'rereading', progress: undefined });
    try {
      const trace = await worker.call.reload({ spans, focus, memoryBudget: this.memoryBudget() });
      viewer.update({ trace, spans, focus, selected: undefined, hitCounts: undefined, ...change });
      await viewer.stage?.drawn();
    } catch (error) {
      if (error instanceof TraceError) viewer.toast(`The trace stays as it was: ${error.message}`);
      else if (!isAbort(error)) return this.#fail(worker, error as Error);
    }
    if (worker === this.#shown) this.#enter({ phase: 'ready' });
  }

  /** For a thinned trace: reads the file again, and keeps all of this range. */
  loadInFull({ start, end }: Range): Promise<void> {
    return this.#reread({ focus: { start, end, minDur: this.viewer.state.trace?.minDur ?? 0 } });
  }

  /** Gives up what is being read. A trace that was there before stays. */
  cancel(): void {
    const { viewer } = this;
    const { load } = viewer.state;
    if (load.phase === 'trying') {
      this.#giveUpTrying();
      viewer.update({ load: load.beneath });
    } else if (load.phase === 'rereading') {
      viewer.attempt(this.worker.stop());
    } else {
      this.close();
    }
  }
}
