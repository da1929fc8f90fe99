// Reads inputs into a store, and lets the page see how far that has come.
import type { Progress } from '../../lib/bindings/pump.js';
import type { Input } from '../../lib/input/input.js';
import { FORMATS } from '../../lib/presentation/formats.js';
import { recountTotals } from '../../lib/store/recount.js';
import { Store, type StoreOptions } from '../../lib/store/store.js';

export const REPORT_INTERVAL_MS = 100;
/** Each report makes the page draw, which slows the reading where cores are few. So they thin out to this. */
const LONGEST_INTERVAL_MS = 300;
/** Slices that come out of order show only at the end. A long wait for that gets a look at the first ones. */
const PREVIEW_AFTER_MS = 300;
const PREVIEW_EVENTS = 150_000;
const MIN_BYTES_PER_EVENT = 30;

interface Watcher {
  /** Gets each store that is worth a look before the end. With it, a stop keeps what has been read. */
  show?: (store: Store) => void;
  report(progress: Progress): void;
}

/** Calls `report` now and then, and soon after the last `request`. */
class Throttle {
  #dueAt = performance.now() + REPORT_INTERVAL_MS / 2;
  #intervalMs = REPORT_INTERVAL_MS;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly report: () => void) {}

  request(): void {
    const wait = this.#dueAt - performance.now();
    if (wait <= 0) this.now();
    // A slow source may now give nothing for long, and what it has given should show.
    else this.#timer ??= setTimeout(() => this.now(), wait);
  }

  now(): void {
    this.cancel();
    const before = performance.now();
    this.report();
    // An outline of very many tracks is slow to make, and must not take over.
    this.#dueAt = performance.now() + Math.max(this.#intervalMs, 10 * (performance.now() - before));
    this.#intervalMs = Math.min(1.5 * this.#intervalMs, LONGEST_INTERVAL_MS);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

function needsPreview(store: Store, { loaded, total = Infinity }: Progress): boolean {
  const { format } = store.core.info;
  // A small file with that many events is compressed, and most of the work is still to come.
  return (
    !!format &&
    FORMATS[format].hasLooseSlices &&
    (loaded <= total / 3 || loaded < store.core.eventCount * MIN_BYTES_PER_EVENT)
  );
}

async function readPreview(inputs: readonly Input[], options: StoreOptions): Promise<Store> {
  const preview = await Store.open(inputs, options);
  await preview.load(() => {
    if (preview.core.eventCount >= PREVIEW_EVENTS) preview.core.stop();
  });
  return preview;
}

export async function readStore(
  inputs: readonly Input[],
  options: StoreOptions & { signal: AbortSignal },
  { show, report }: Watcher,
): Promise<{ store: Store; isStopped: boolean }> {
  let progress: Progress = { loaded: 0, total: undefined };
  let previewAt: number | undefined = performance.now() + PREVIEW_AFTER_MS;
  let isStopped = false;
  const reports = new Throttle(() => report(progress));
  const onProgress = (now: Progress): void => {
    progress = now;
    reports.request();
  };
  const previewIfDue = async (store: Store): Promise<void> => {
    if (!show || previewAt === undefined || store.core.eventCount <= PREVIEW_EVENTS) return;
    // A stream of unknown length may stall at any time, so it does not wait for its turn.
    if (performance.now() < previewAt && progress.total !== undefined) return;
    previewAt = undefined;
    if (!needsPreview(store, progress)) return;
    show(await readPreview(inputs, options));
    reports.now();
  };

  try {
    const store = await Store.open(inputs, { ...options, onProgress });
    show?.(store);
    try {
      await store.load(async () => {
        await previewIfDue(store);
        reports.request();
      });
    } catch (error) {
      if (!options.signal.aborted || !show) throw error;
      isStopped = !store.core.isDone;
      await store.keepWhatWasRead(() => reports.request());
    }
    show?.(store);
    await recountTotals(store, inputs, { ...options, onProgress });
    return { store, isStopped };
  } finally {
    reports.cancel();
  }
}
