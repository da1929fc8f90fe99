// Opens traces, each in a worker of its own, and takes `state.load` from phase to phase.
import { TraceError } from '../lib/api/problems.js';
import type { Range } from '../lib/store/store-model.js';
import { Connection, isAbort, type Remote } from '../lib/threads/rpc.js';
import { compareWith } from './comparison.js';
import { splitSpanRules } from './dropped-files.js';
import {
  isWhole,
  type Load,
  NO_TRACE,
  type Reading,
  type Status,
  shownLoad,
  statusOf,
  takesSpanRules,
  takesSymbols,
  type ViewerState,
} from './state.js';
import { type TraceContents, type TraceFile, type TraceSource, titleOf } from './trace-files.js';
import {
  applyView,
  describeView,
  findItem,
  isSameReading,
  type Link,
  readingIn,
  usualPanel,
} from './view/link.js';
import type { Viewer } from './viewer.js';
import { webWorker } from './web-worker.js';
import { sentenceOf, withFullStop } from './words.js';
import type { WorkerMethods } from './worker/main.js';
import type { LoadOptions, Report, Trace } from './worker/trace-host.js';

declare const WORKER_SCRIPT: string;

type TraceWorker = Connection<WorkerMethods, Report>;

let workerUrl: string | undefined;

function startWorker(): TraceWorker {
  workerUrl ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: 'text/javascript' }));
  return new Connection(webWorker(workerUrl));
}

export class Loader {
  memoryBudget: () => number | undefined = () => undefined;

  /** The workers of the trace on screen, of files that are being tried, and for the next ones. */
  #shown: TraceWorker | undefined;
  #tried: TraceWorker | undefined;
  #spare: TraceWorker | undefined;
  /** The view for the trace on screen, until that has been read. */
  #pendingView: Link | undefined;
  #rereading: Promise<void> | undefined;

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
    this.viewer.history.trail.begin(undefined);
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

  /**
   * Closes the trace and opens another. Resolves to the status that this leaves, and rejects if it is `error`.
   * With a link, the history already has an entry for it.
   */
  open(source: TraceSource, link?: Link): Promise<Status> {
    return this.#read(this.#startTrying(false), source, link);
  }

  /** Opens the files of the trace on screen as they are now, with the same view. */
  async reopen(): Promise<void> {
    const { viewer } = this;
    const { source, comparison } = viewer.state;
    await this.open(source!, describeView(viewer)).catch(() => {}); // The page shows the error.
    if (comparison && viewer.state.source === source) await compareWith(viewer, comparison.files);
  }

  /** Has the worker look whether a server's files are still those on screen. */
  revalidate(): void {
    const { load, changedFile } = this.viewer.state;
    if (load.phase === 'ready' && changedFile === undefined) this.worker.revalidate().catch(() => {});
  }

  /** Shows a view of the trace on screen, as soon as that has been read. */
  async showView(link: Link, isForeign: boolean): Promise<void> {
    const { viewer } = this;
    if (viewer.state.load.phase === 'trying') this.cancel();
    if (viewer.state.load.phase === 'reading') this.#pendingView = link;
    else await viewer.history.restore(link, isForeign);
  }

  /**
   * Opens what was dropped or chosen. The trace stays until that has given an event, so a wrong file costs
   * nothing. Span rules apply to this trace and to later ones, and symbol files without a trace to this one.
   */
  async accept(dropped: TraceFile[] | Promise<TraceFile[]>): Promise<void> {
    const worker = this.#startTrying(true);
    const sorting = Promise.resolve(dropped).then(splitSpanRules);
    // What cannot be read fails again in #read, where it is reported.
    const sorted = await sorting.catch(() => undefined);
    if (worker !== this.#tried) return;
    if (sorted?.spans && sorted.files.length === 0) await this.#acceptRules(worker, sorted.spans);
    else await this.#read(worker, { list: () => sorting }, undefined, sorted?.files).catch(() => {});
  }

  /** Whether files that have failed to open are meant to name the addresses of the trace on screen. */
  async #areSymbolsForTrace(worker: TraceWorker, files: TraceFile[], error: unknown): Promise<boolean> {
    const { state } = this.viewer;
    const isNoTrace = error instanceof TraceError && ['unknown-format', 'empty'].includes(error.code);
    if (worker !== this.#tried || !state.trace || !isNoTrace) return false;
    if (isWhole(state) && !takesSymbols(state.trace)) return false;
    return worker.call.hasSymbolFiles(files).catch(() => false);
  }

  async #acceptSymbols(worker: TraceWorker, files: TraceFile[]): Promise<void> {
    const { viewer } = this;
    const shown = this.#shown;
    while (worker === this.#tried && 'progress' in shownLoad(viewer.state)) await viewer.changed();
    const { reading, focus, trace } = viewer.state;
    if (worker !== this.#tried || !trace) return;
    const rereading = this.#reread(reading, focus, files);
    this.#rereading = rereading;
    this.cancel(); // Only now, or listeners would see `ready` before the names are there.
    await rereading;
    const now = viewer.state.trace;
    if (this.#shown !== shown || !now || now === trace || now.missingSymbols.length === 0) return;
    if (JSON.stringify(now.missingSymbols) === JSON.stringify(trace.missingSymbols))
      viewer.toast('These files name no further addresses of this trace.');
  }

  async #acceptRules(worker: TraceWorker, spans: Uint8Array): Promise<void> {
    const { viewer } = this;
    const reading = { ...viewer.state.reading, spans };
    if (shownLoad(viewer.state).phase === 'ready' && takesSpanRules(viewer.state.trace)) {
      const changing = this.changeReading(reading);
      this.cancel();
      return changing;
    }
    try {
      await worker.call.checkSpans(spans);
      viewer.update({ reading });
      if (viewer.state.trace)
        viewer.toast('These span rules will apply to the next CTF trace that you open.');
    } finally {
      if (worker === this.#tried) this.cancel();
    }
  }

  async #read(worker: TraceWorker, source: TraceSource, link?: Link, dropped?: TraceFile[]): Promise<Status> {
    const { viewer } = this;
    try {
      const contents = await source.list();
      if (worker === this.#tried) await this.#load(worker, source, contents, link);
    } catch (error) {
      if (dropped && (await this.#areSymbolsForTrace(worker, dropped, error)) && worker === this.#tried)
        await this.#acceptSymbols(worker, dropped);
      if (worker !== this.#tried && worker !== this.#shown) return statusOf(viewer.state);
      this.#fail(worker, error as Error);
      if (!link && !this.#shown) viewer.history.trail.begin(undefined);
      throw error;
    }
    return statusOf(viewer.state);
  }

  async #load(worker: TraceWorker, source: TraceSource, contents: TraceContents, link?: Link): Promise<void> {
    const { viewer } = this;
    let title = titleOf(contents.files);
    const earlierSpans = link?.has('spans') ? undefined : viewer.state.reading.spans;
    const given = readingIn(link ?? new URLSearchParams(), contents.spans);
    let changedFile: string | undefined;
    const show = (trace: Trace): void => {
      const reading = { ...given, spans: given.spans ?? (trace.bringsSpans ? undefined : earlierSpans) };
      const load: Load = { phase: 'reading', progress: undefined };
      this.#tried = undefined;
      this.#pendingView = link ?? viewer.history.trail.begin(source);
      const sourceSpans = source.isPermanent ? contents.spans : undefined;
      const symbolPaths = new Set(trace.symbolPaths);
      title = titleOf(contents.files.filter(({ path }) => !symbolPaths.has(path)));
      this.#replace(worker, { source, sourceSpans, title, reading, trace, changedFile, load });
    };
    worker.onReport = (report) => {
      if ('changedFile' in report) changedFile = report.changedFile;
      if (!('progress' in report)) return worker === this.#shown ? viewer.update(report) : undefined;
      const { progress, trace } = report;
      if (worker === this.#tried && trace?.events) show(trace);
      const load = worker === this.#tried ? viewer.state.load : shownLoad(viewer.state);
      if (load.phase === 'trying') viewer.update({ load: { ...load, title, progress } });
      else if ('progress' in load) this.#enter({ ...load, progress }, trace && { trace });
    };
    worker.onReport({ progress: { loaded: 0, total: undefined } });
    const trace = await worker.call.open(
      contents.files,
      { ...given, memoryBudget: this.memoryBudget() },
      earlierSpans,
    );
    if (worker === this.#tried) show(trace);
    viewer.update({ trace, panel: viewer.state.panel ?? usualPanel(trace, false) });
    await this.#checkSelected();
    if (contents.compared?.length && worker === this.#shown)
      viewer.attempt(compareWith(viewer, contents.compared));
    do {
      const view = this.#pendingView;
      if (worker !== this.#shown) return;
      this.#pendingView = undefined;
      // One that says nothing leaves the view as the user has made it meanwhile.
      if (view && [...view.keys()].some((key) => key !== 'url')) await viewer.history.restore(view, true);
      await viewer.stage?.drawn();
    } while (this.#pendingView);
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

  #fail(worker: TraceWorker, error: Error): void {
    const { viewer } = this;
    const message = sentenceOf(error);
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

  /** If that fails or is cancelled, the trace stays as it was. The view stays either way. */
  async #reread(reading: Reading, focus?: LoadOptions['focus'], added?: TraceFile[]): Promise<void> {
    const { viewer } = this;
    const worker = this.#shown!;
    const before = shownLoad(viewer.state);
    this.#enter({ phase: 'rereading', progress: undefined });
    try {
      const trace = await worker.call.reload({ ...reading, focus, memoryBudget: this.memoryBudget() }, added);
      const view = describeView(viewer);
      // The same times would now mean other events.
      if (trace.isAligned !== viewer.state.trace?.isAligned)
        for (const key of ['view', 'range', 'item']) view.delete(key);
      viewer.update({
        trace,
        reading,
        focus,
        selected: undefined,
        selection: undefined,
        hitCounts: undefined,
      });
      const selected = await findItem(viewer, view);
      applyView(viewer, view, selected, false);
      await viewer.stage?.drawn();
    } catch (error) {
      if (error instanceof TraceError)
        viewer.toast(withFullStop(`The trace stays as it was: ${error.message}`));
      else if (!isAbort(error)) return this.#fail(worker, error as Error);
    } finally {
      this.#rereading = undefined;
    }
    if (worker === this.#shown) this.#enter(before);
  }

  /** Reads the files again, unless they have been read in this way. It overtakes an earlier call. */
  async readAs(reading: Reading): Promise<void> {
    while (this.#rereading) await Promise.all([this.worker.stop(), this.#rereading]);
    const { state } = this.viewer;
    if (!state.trace || isSameReading(reading, state.reading, state.trace)) return;
    this.#rereading = this.#reread(reading);
    await this.#rereading;
  }

  /** The same, as a step of the history. */
  changeReading(change: Reading): Promise<void> {
    const { history, state } = this.viewer;
    return history.jump(() => this.readAs({ ...state.reading, ...change }));
  }

  /** For a thinned trace: reads the file again, and keeps all of this range. */
  loadInFull({ start, end }: Range): Promise<void> {
    const { reading, trace } = this.viewer.state;
    this.#rereading = this.#reread(reading, { start, end, minDur: trace?.minDur ?? 0 });
    return this.#rereading;
  }

  /** Gives up what is being read. A trace that was there before stays. */
  cancel(): void {
    const { viewer } = this;
    const { load } = viewer.state;
    if (load.phase === 'trying') {
      this.#giveUpTrying();
      if (this.#shown) viewer.update({ load: load.beneath });
      else this.close();
    } else if (load.phase === 'rereading') {
      viewer.attempt(this.worker.stop());
    } else {
      this.close();
    }
  }
}
