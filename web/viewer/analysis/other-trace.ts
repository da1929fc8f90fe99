// The worker's second trace, which the open one is compared with.
import type { Input } from '../../lib/input/input.js';
import { sideOptions } from '../../lib/input/side-inputs.js';
import { recountTotals } from '../../lib/store/recount.js';
import { Store } from '../../lib/store/store.js';
import { requireOneUnit } from '../../lib/store/table.js';
import type { TraceHost } from '../worker/trace-host.js';

/** Its totals are exact however much it is thinned, and its flame graph shows no short slice anyway. */
const MEMORY_BUDGET = 500e6;

export class OtherTrace {
  /** By the open trace's store, since it has to be read with the same value and rules. */
  #stores = new WeakMap<Store, Store>();
  /** Tells it from those before it. */
  number = 0;

  constructor(readonly host: TraceHost) {}

  async #read(files: Input[], signal: AbortSignal | undefined): Promise<Store> {
    const { spans, value } = this.host.options;
    const inputs = await this.host.comparable(files, signal);
    const options = {
      spans: sideOptions(inputs, {}).options.spans ?? spans,
      value,
      signal,
      memoryBudget: MEMORY_BUDGET,
    };
    const store = await Store.open(inputs, options, { keptArgs: [], ignoresPlacing: true });
    await store.load();
    await recountTotals(store, inputs, options);
    requireOneUnit([this.host.store.core.info, store.core.info]);
    signal?.throwIfAborted();
    return store;
  }

  /** The one that there is stays if this fails. */
  async replace(files: Input[], signal: AbortSignal): Promise<Store> {
    const open = this.host.store;
    const store = await this.#read(files, signal);
    this.#stores = new WeakMap([[open, store]]);
    this.host.compared = files;
    this.number++;
    return store;
  }

  remove(): void {
    this.#stores = new WeakMap();
    this.host.compared = [];
  }

  async store(): Promise<Store> {
    const { store: open, compared } = this.host;
    if (compared.length === 0) throw new DOMException('there is no comparison', 'AbortError');
    const stores = this.#stores;
    if (!stores.has(open)) stores.set(open, await this.#read(compared, undefined));
    return stores.get(open)!;
  }
}
