import type { Args } from '../../lib/bindings/args.js';
import type { Format } from '../../lib/bindings/generated.js';
import type { Progress } from '../../lib/bindings/pump.js';
import type { TraceInfo } from '../../lib/bindings/trace-info.js';
import { expandArchives } from '../../lib/input/archives/index.js';
import { type Input, symbolFilesAmong, withSymbolFiles } from '../../lib/input/input.js';
import { sideOptions } from '../../lib/input/side-inputs.js';
import type { Store, StoreOptions } from '../../lib/store/store.js';
import type { Outline } from '../../lib/store/store-model.js';
import { report } from '../../lib/threads/rpc.js';
import type { Reading } from '../state.js';
import type { TraceFile } from '../trace-files.js';
import { Changes } from './changes.js';
import { inputsOf, symbolFilesIn } from './inputs.js';
import { readStore } from './reading.js';

/** All that the page knows of a trace. */
export interface Trace
  extends Outline,
    Pick<TraceInfo, 'recordings' | 'losses' | 'values' | 'value' | 'missingSymbols'> {
  format: Format | undefined;
  version: string | undefined;
  originNs: string;
  metadata: Args;
  events: number;
  warnings: string[];
  /** The load ended before the files did. */
  isPartial: boolean;
  /** There are span rules among its files. */
  bringsSpans: boolean;
  /** Those of the programs and maps that it has been given. */
  symbolPaths: string[];
  /** Its recordings have been moved to start together. */
  isAligned: boolean;
}

/** What the worker tells the page unasked. */
export type Report =
  { progress: Progress; trace?: Trace } | { exporting: Progress } | { changedFile: string };

export type LoadOptions = Pick<StoreOptions, 'memoryBudget' | 'focus'> & Reading;

/** What a store was read with. */
type UsedOptions = Omit<LoadOptions, 'align'> & Pick<StoreOptions, 'align'>;

/** `store` is what the page looks at. */
type Load =
  | { phase: 'reading'; stopped: AbortController; store?: Store } // With part of the trace.
  | { phase: 'ready'; store: Store }
  | { phase: 'rereading'; stopped: AbortController; store: Store }; // The old one, which stays if this fails.

/** A trace that was converted to JSON has the facts of its first format in a member of their own. */
function metadataOf(info: TraceInfo): Args {
  const carried = info.format === 'json' && info.extras.metadata;
  const facts = Object.entries(carried instanceof Object ? carried : {});
  return { ...Object.fromEntries(facts.filter(([, value]) => typeof value !== 'object')), ...info.metadata };
}

function traceOf(store: Store, inputs: Input[], options: UsedOptions, isPartial = false): Trace {
  const { info } = store.core;
  const { format, version, originNs, warnings, recordings, losses, values, value } = info;
  return {
    ...store.outline(),
    format,
    version,
    originNs,
    metadata: metadataOf(info),
    events: store.core.eventCount,
    warnings: warnings.map(String),
    recordings,
    losses,
    values,
    value,
    missingSymbols: info.missingSymbols,
    symbolPaths: symbolFilesAmong(inputs).map(({ path }) => path),
    isPartial,
    isAligned: options.align === 'start',
    bringsSpans: sideOptions(inputs, {}).options.spans !== undefined,
  };
}

/** The worker's trace: its files, and the store that they are loaded into. */
export class TraceHost {
  /** As they were given, with archives still packed. */
  files: Input[] = [];
  /** Likewise, those of a trace that it is compared with. */
  compared: Input[] = [];
  inputs: Input[] = [];
  options: UsedOptions = {};
  readonly changes = new Changes((changedFile) => report<Report>({ changedFile }));
  #load: Load | undefined;

  get store(): Store {
    if (!this.#load?.store) throw new DOMException('no trace is loaded', 'AbortError');
    return this.#load.store;
  }

  /** Span rules from before count only for files that bring none. */
  #resolve(given: LoadOptions, earlierSpans?: Uint8Array): UsedOptions {
    const spans = sideOptions(this.inputs, given).options.spans ?? earlierSpans;
    return { ...given, spans, align: given.align === 'start' ? 'start' : undefined };
  }

  async open(files: TraceFile[], given: LoadOptions, earlierSpans?: Uint8Array): Promise<Trace> {
    const load: Load = { phase: 'reading', stopped: new AbortController() };
    this.#load = load;
    this.files = await inputsOf(files, this.changes);
    this.inputs = await expandArchives(this.files, {});
    const options = this.#resolve(given, earlierSpans);
    const { store, isStopped } = await readStore(
      this.inputs,
      { ...options, signal: load.stopped.signal },
      {
        show: (shown) => {
          load.store = shown;
        },
        report: (progress) =>
          report<Report>({ progress, trace: load.store && traceOf(load.store, this.inputs, options) }),
      },
    );
    this.#load = { phase: 'ready', store };
    this.options = options;
    this.changes.isRead = true;
    return traceOf(store, this.inputs, options, isStopped);
  }

  /** `added` are further files, of which the symbol files count. */
  async reload(given: LoadOptions, added: TraceFile[] = []): Promise<Trace> {
    const options = this.#resolve(given);
    const stopped = new AbortController();
    const load: Load = { phase: 'rereading', stopped, store: this.store };
    this.#load = load;
    try {
      const symbolFiles = await symbolFilesIn(added, this.changes, stopped.signal);
      const inputs = withSymbolFiles(this.inputs, symbolFiles);
      const { store } = await readStore(
        inputs,
        { ...options, signal: stopped.signal },
        { report: (progress) => report<Report>({ progress }) },
      );
      stopped.signal.throwIfAborted();
      load.store = store;
      this.inputs = inputs;
      this.options = options;
      return traceOf(store, this.inputs, options);
    } finally {
      this.#load = { phase: 'ready', store: load.store };
    }
  }

  /** The inputs of a trace to compare with. Unless it brings symbol files, it gets those of this one. */
  async comparable(files: readonly Input[], signal: AbortSignal | undefined): Promise<Input[]> {
    const inputs = await expandArchives(files, { signal });
    return symbolFilesAmong(inputs)[0] ? inputs : withSymbolFiles(inputs, symbolFilesAmong(this.inputs));
  }

  /** Ends the load with what has been read, or gives a reload up. */
  stop(): void {
    if (this.#load?.phase !== 'ready') this.#load?.stopped.abort();
  }
}
