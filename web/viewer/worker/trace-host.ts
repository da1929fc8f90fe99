import { expandArchives } from '../../lib/archives/index.js';
import type { Args } from '../../lib/args.js';
import type { Format } from '../../lib/core-decoder.js';
import type { Input } from '../../lib/input.js';
import type { Progress } from '../../lib/pump.js';
import { recountTotals } from '../../lib/recount.js';
import { Store, type StoreOptions } from '../../lib/store.js';
import type { Outline } from '../../lib/store-model.js';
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

export interface LoadReport {
  progress: Progress;
  trace: Trace;
}

export type LoadOptions = Pick<StoreOptions, 'spans' | 'memoryBudget' | 'focus'>;

const REPORT_INTERVAL_MS = 100;
/** Slices that come out of order show only at the end. A long wait for that gets a look at the first ones. */
const PREVIEW_AFTER_MS = 300;
const PREVIEW_EVENTS = 150_000;

function traceOf(store: Store): Trace {
  const { format, version, originNs, metadata, warnings } = store.core.info;
  return {
    ...store.outline(),
    format,
    version,
    originNs,
    metadata,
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
  #stopped = new AbortController();

  /** What the page is looking at. Until the load has ended, only part of the trace is in it. */
  get store(): Store {
    const store = this.#preview ?? this.#store;
    if (!store) throw new DOMException('no trace is loaded', 'AbortError');
    return store;
  }

  async open(files: TraceFile[], options: LoadOptions): Promise<Trace> {
    this.files = await inputsOf(files);
    this.inputs = await expandArchives(this.files, {});
    return this.load(options);
  }

  /** Reads the files, also anew. */
  async load(options: LoadOptions): Promise<Trace> {
    this.options = options;
    this.#store = undefined;
    this.#stopped = new AbortController();
    const { signal } = this.#stopped;
    let progress: Progress = { loaded: 0, total: undefined };
    let reportAt = performance.now() + REPORT_INTERVAL_MS / 2;
    const previewAt = performance.now() + PREVIEW_AFTER_MS;
    let hasTriedPreview = false;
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
      report<LoadReport>({ progress, trace: traceOf(this.store) });
      // An outline of very many tracks is slow to make, and must not take over.
      reportAt = performance.now() + Math.max(REPORT_INTERVAL_MS, 10 * (performance.now() - before));
    };
    const store = await Store.open(this.inputs, { ...options, onProgress });
    this.#store = store;
    if (signal.aborted) store.core.stop();
    try {
      await store.load(async () => {
        // A stream of unknown length may stall at any time, so it does not wait for its turn.
        const isDue = performance.now() > previewAt || progress.total === undefined;
        if (!hasTriedPreview && isDue && store.core.eventCount > PREVIEW_EVENTS) {
          hasTriedPreview = true;
          await this.#loadPreview(store, progress);
          if (this.#preview) reportAt = 0;
        }
        reportIfDue();
      });
      this.#preview = undefined;
      await recountTotals(store, this.inputs, { ...options, onProgress, signal });
    } finally {
      clearTimeout(lateReport);
    }
    return traceOf(store);
  }

  async #loadPreview(store: Store, { loaded, total = Infinity }: Progress): Promise<void> {
    const { format } = store.core.info;
    if ((format !== 'json' && format !== 'cvf') || (format === 'json' && loaded > total / 3)) return;
    const preview = await Store.open(this.inputs, this.options);
    await preview.load(() => {
      if (preview.core.eventCount >= PREVIEW_EVENTS) preview.core.stop();
    });
    this.#preview = preview;
  }

  /** Ends the load with what has been read. Returns whether that leaves part of the trace out. */
  stop(): boolean {
    this.#stopped.abort();
    if (this.#store?.core.isDone) return false;
    this.#store?.core.stop();
    return true;
  }
}
