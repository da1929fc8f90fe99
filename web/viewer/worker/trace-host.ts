import type { Args } from '../../lib/bindings/args.js';
import type { Format, TraceInfo } from '../../lib/bindings/core-decoder.js';
import type { Progress } from '../../lib/bindings/pump.js';
import { expandArchives } from '../../lib/input/archives/index.js';
import type { Input } from '../../lib/input/input.js';
import { recountTotals } from '../../lib/store/recount.js';
import { Store, type StoreOptions } from '../../lib/store/store.js';
import type { Outline } from '../../lib/store/store-model.js';
import { report } from '../rpc.js';
import type { TraceFile } from '../trace-files.js';
import { inputsOf } from './inputs.js';

/** All that the page knows of a trace. */
export interface Trace extends Outline {
  format: Format | undefined;
  version: string | undefined;
  originNs: string;
  metadata: Args;
  events: number;
  warnings: string[];
}

/** What the worker tells the page unasked. */
export type Report = { progress: Progress; trace?: Trace } | { exporting: Progress };

export type LoadOptions = Pick<StoreOptions, 'spans' | 'memoryBudget' | 'focus'>;

export const REPORT_INTERVAL_MS = 100;
/** Slices that come out of order show only at the end. A long wait for that gets a look at the first ones. */
const PREVIEW_AFTER_MS = 300;
const PREVIEW_EVENTS = 150_000;

/** A trace that was converted to JSON has the facts of its first format in a member of their own. */
function metadataOf(info: TraceInfo): Args {
  const carried = info.format === 'json' && info.extras.metadata;
  const facts = Object.entries(carried instanceof Object ? carried : {});
  return { ...Object.fromEntries(facts.filter(([, value]) => typeof value !== 'object')), ...info.metadata };
}

function traceOf(store: Store): Trace {
  const { info } = store.core;
  const { format, version, originNs, warnings } = info;
  return {
    ...store.outline(),
    format,
    version,
    originNs,
    metadata: metadataOf(info),
    events: store.core.eventCount,
    warnings: warnings.map(String),
  };
}

/** The worker's trace: its files, and the store that they are loaded into. */
export class TraceHost {
  /** As they were given, with archives still packed. */
  files: Input[] = [];
  inputs: Input[] = [];
  options: LoadOptions = {};
  #store: Store | undefined;
  #preview: Store | undefined;
  /** Stays on show while the files are read again, and for good if that fails or is stopped. */
  #previous: Store | undefined;
  #stopped = new AbortController();

  /** What the page is looking at. Until the load has ended, only part of the trace is in it. */
  get store(): Store {
    const store = this.#previous ?? this.#preview ?? this.#store;
    if (!store) throw new DOMException('no trace is loaded', 'AbortError');
    return store;
  }

  async open(files: TraceFile[], options: LoadOptions): Promise<Trace> {
    this.files = await inputsOf(files);
    this.inputs = await expandArchives(this.files, {});
    return this.#load(options);
  }

  async reload(options: LoadOptions): Promise<Trace> {
    this.#previous = this.#store;
    try {
      return await this.#load(options);
    } catch (error) {
      this.#store = this.#previous;
      throw error;
    } finally {
      this.#previous = undefined;
    }
  }

  async #load(options: LoadOptions): Promise<Trace> {
    this.#stopped = new AbortController();
    const { signal } = this.#stopped;
    let progress: Progress = { loaded: 0, total: undefined };
    let reportAt = performance.now() + REPORT_INTERVAL_MS / 2;
    const previewAt = performance.now() + PREVIEW_AFTER_MS;
    let mayPreview = !this.#previous;
    let lateReport: ReturnType<typeof setTimeout> | undefined;
    const onProgress = (now: Progress): void => {
      progress = now;
      reportIfDue();
    };
    const reportIfDue = (): void => {
      const before = performance.now();
      if (before < reportAt) {
        // A slow source may now give nothing for long, and what it has given should show.
        lateReport ??= setTimeout(() => {
          lateReport = undefined;
          reportIfDue();
        }, reportAt - before);
        return;
      }
      report<Report>(this.#previous ? { progress } : { progress, trace: traceOf(this.store) });
      // An outline of very many tracks is slow to make, and must not take over.
      reportAt = performance.now() + Math.max(REPORT_INTERVAL_MS, 10 * (performance.now() - before));
    };
    const store = await Store.open(this.inputs, { ...options, onProgress, signal });
    this.#store = store;
    try {
      await store
        .load(async () => {
          // A stream of unknown length may stall at any time, so it does not wait for its turn.
          const isDue = performance.now() > previewAt || progress.total === undefined;
          if (mayPreview && isDue && store.core.eventCount > PREVIEW_EVENTS) {
            mayPreview = false;
            await this.#loadPreview(store, progress, { ...options, signal });
            if (this.#preview) reportAt = 0;
          }
          reportIfDue();
        })
        .catch((error) => {
          if (!signal.aborted || this.#previous) throw error;
          return store.keepWhatWasRead(reportIfDue);
        });
      this.#preview = undefined;
      await recountTotals(store, this.inputs, { ...options, onProgress, signal });
    } finally {
      clearTimeout(lateReport);
    }
    if (this.#previous) signal.throwIfAborted();
    this.options = options;
    return traceOf(store);
  }

  async #loadPreview(
    store: Store,
    { loaded, total = Infinity }: Progress,
    options: StoreOptions,
  ): Promise<void> {
    const { format } = store.core.info;
    if ((format !== 'json' && format !== 'cvf') || (format === 'json' && loaded > total / 3)) return;
    const preview = await Store.open(this.inputs, options);
    await preview.load(() => {
      if (preview.core.eventCount >= PREVIEW_EVENTS) preview.core.stop();
    });
    this.#preview = preview;
  }

  /** Ends the load with what has been read, or gives a reload up. Returns whether some was still to be read. */
  stop(): boolean {
    this.#stopped.abort();
    return !this.#store?.core.isDone;
  }
}
