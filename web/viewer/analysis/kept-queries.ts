// The queries that the worker keeps between questions: one for each place on screen.
import type { Query } from '../../lib/store/query.js';
import type { Store } from '../../lib/store/store.js';
import type { TraceHost } from '../worker/trace-host.js';

interface Kept {
  key: string;
  query: Promise<Query>;
}

export class KeptQueries {
  /** Weak, so that a store which is being replaced can go. */
  readonly #byStore = new WeakMap<Store, Map<string, Kept>>();
  readonly #running = new Map<string, AbortController>();

  constructor(readonly host: TraceHost) {}

  get #byPlace(): Map<string, Kept> {
    const { store } = this.host;
    if (!this.#byStore.has(store)) this.#byStore.set(store, new Map());
    return this.#byStore.get(store)!;
  }

  /** The same query for as long as a place asks about the same subject. One that has failed is made anew. */
  get<Made extends Query>(place: string, subject: unknown, make: () => Made | Promise<Made>): Promise<Made> {
    const byPlace = this.#byPlace;
    const key = JSON.stringify(subject);
    if (byPlace.get(place)?.key !== key) {
      this.drop(place);
      const kept = { key, query: Promise.resolve().then(make) };
      kept.query.catch(() => byPlace.get(place) === kept && byPlace.delete(place));
      byPlace.set(place, kept);
    }
    return byPlace.get(place)!.query as Promise<Made>;
  }

  drop(place: string): void {
    this.#byPlace.get(place)?.query.then(
      (query) => query.close(),
      () => {},
    );
    this.#byPlace.delete(place);
  }

  /** Aborts the last call for a place, and gives the signal for the new one. */
  overtake(place: string): AbortSignal {
    this.#running.get(place)?.abort();
    return this.#running.set(place, new AbortController()).get(place)!.signal;
  }
}
