// The worker's side of the analysis panels.

import type { TraceInfo } from '../../lib/bindings/trace-info.js';
import { expandArchives } from '../../lib/input/archives/index.js';
import type { Input } from '../../lib/input/input.js';
import { sideOptions } from '../../lib/input/side-inputs.js';
import { Flame, Instances, Search } from '../../lib/store/queries.js';
import type { Bookmark, Order, SearchTerms, Selection, Subject } from '../../lib/store/query-model.js';
import type { Store } from '../../lib/store/store.js';
import type { Place } from '../../lib/store/store-model.js';
import { readTable, requireOneUnit, Table } from '../../lib/store/table.js';
import type { TraceFile } from '../trace-files.js';
import { inputsOf } from '../worker/inputs.js';
import type { TraceHost } from '../worker/trace-host.js';

/** Keeps the last query of one kind for as long as the page asks about the same thing. */
class Slot<Query extends { close(): void }> {
  /** Weak, so that a store which is being replaced can go. */
  readonly #kept = new WeakMap<Store, { key: string; query: Query }>();

  constructor(readonly host: TraceHost) {}

  clear(): void {
    this.#kept.get(this.host.store)?.query.close();
    this.#kept.delete(this.host.store);
  }

  get(subject: unknown, create: (store: Store) => Query): Query {
    const { store } = this.host;
    const key = JSON.stringify(subject);
    if (this.#kept.get(store)?.key !== key) {
      this.clear();
      this.#kept.set(store, { key, query: create(store) });
    }
    return this.#kept.get(store)!.query;
  }
}

export function analysisMethods(host: TraceHost) {
  const tables = new Slot<Table>(host);
  const flames = new Slot<Flame>(host);
  const instanceSets = new Slot<Instances>(host);
  const searches = new Slot<Search>(host);
  /** The other trace's totals, and the store that is their baseline. */
  let comparison: { table: Table; store: WeakRef<Store> } | undefined;

  const running = new Map<string, AbortController>();
  /** Aborts the last call of this kind, and gives the signal for the new one. */
  const overtake = (kind: string): AbortSignal => {
    running.get(kind)?.abort();
    return running.set(kind, new AbortController()).get(kind)!.signal;
  };
  const instances = (subject: Subject, selection: Selection): Instances =>
    instanceSets.get([subject, selection], (store) => new Instances(store, subject, selection));
  const search = (terms: SearchTerms): Search => searches.get(terms, (store) => new Search(store, terms));
  const compare = async (files: Input[], signal: AbortSignal): Promise<TraceInfo> => {
    const { store } = host;
    const inputs = await expandArchives(files, { signal });
    const options = { spans: sideOptions(inputs, {}).options.spans ?? host.options.spans, signal };
    const other = await readTable(inputs, options);
    requireOneUnit([store.core.info, other.info]);
    const baseline = Table.of(store);
    const table = await Table.compare(
      [await baseline.sheet(signal).finally(() => baseline.close())],
      [await other.table.sheet(signal)],
    );
    signal.throwIfAborted();
    comparison = { table, store: new WeakRef(store) };
    host.compared = files;
    return other.info;
  };

  return {
    totals: (selection: Selection, order: Order, first: number, count: number) =>
      tables
        .get(selection, (store) => Table.of(store, selection))
        .page(order, first, count, overtake('totals')),

    flame: (selection: Selection, focus: number, minShare: number) =>
      flames.get(selection, (store) => new Flame(store, selection)).view(focus, minShare, overtake('flame')),

    instances: (subject: Subject, selection: Selection) =>
      instances(subject, selection).summary(overtake('instances')),

    longest: (subject: Subject, selection: Selection, from: Bookmark) =>
      instances(subject, selection).longest(from, overtake('longest')),

    /** An empty text ends the search. */
    search: (terms: SearchTerms) => (terms.text ? search(terms).result : searches.clear()),

    hit: (terms: SearchTerms, from: Place | number, isBackward: boolean) =>
      search(terms).hit(from, isBackward),

    /** Reads another trace, with the open one as its baseline, and gives its warnings. */
    async compareWith(files: TraceFile[]): Promise<string[]> {
      const signal = overtake('compareWith');
      return (await compare(await inputsOf(files), signal)).warnings.map(String);
    },

    cancelComparing: () => void overtake('compareWith'),

    stopComparing(): void {
      overtake('compareWith');
      comparison = undefined;
      host.compared = [];
    },

    async changes(order: Order, first: number, count: number) {
      const signal = overtake('changes');
      if (comparison && comparison.store.deref() !== host.store) await compare(host.compared, signal);
      return comparison?.table.page(order, first, count, signal);
    },
  };
}
