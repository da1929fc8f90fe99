// The queries of a store, but for its tables.
import { type Pointer, td_instances_wish } from '../bindings/generated.js';
import { Query, type Scope, storeScope } from './query.js';
import {
  type Bookmark,
  bookmarkAfter,
  type Hit,
  type InstanceSummary,
  type Measured,
  type Measuring,
  type SearchResult,
  type SearchTerms,
  type Subject,
} from './query-model.js';
import type { Store } from './store.js';
import type { ItemDetails, Place } from './store-model.js';

const NO_SHELF = -1;

/** Every slice of a scope. */
export class Listing extends Query {
  constructor(store: Store, scope: Scope = {}) {
    super(
      store,
      (instance) => instance.exports.td_create_listing(store.pointer, storeScope(instance, scope)),
      scope,
    );
  }

  /** `null` when there are no more. */
  next(signal?: AbortSignal): Promise<ItemDetails[] | null> {
    return this.run(signal);
  }
}

/** The keys `args.PATH` that a scope can be grouped by. */
export class ArgPaths extends Query {
  constructor(store: Store, scope: Scope = {}) {
    super(
      store,
      (instance) => instance.exports.td_create_arg_paths(store.pointer, storeScope(instance, scope)),
      scope,
    );
  }

  list(signal?: AbortSignal): Promise<string[]> {
    return this.run(signal);
  }
}

export class Instances extends Query {
  /** With no subject, they are all that the scope chooses. */
  constructor(
    store: Store,
    subject: Subject | undefined,
    scope: Scope = {},
    { isByBusyTime, budget = 0, argKey }: Measuring = {},
  ) {
    const isFrames = subject && 'frames' in subject;
    const at = td_instances_wish;
    super(
      store,
      (instance) =>
        instance.exports.td_create_instances(
          store.pointer,
          storeScope(instance, isFrames ? scope : { ...scope, subject }),
          instance.storeStruct(at.sizeof, {
            [at.frames]: isFrames ? subject.frames : NO_SHELF,
            [at.is_by_busy_time]: isByBusyTime,
            [at.budget]: BigInt(Math.round(budget)),
            [at.arg_key]: instance.store(argKey),
          }),
        ),
      scope,
    );
  }

  /** `null` if there is no instance. */
  summary(signal?: AbortSignal): Promise<InstanceSummary | null> {
    return this.run(signal, () => this.exports.td_query_ask_summary(this.pointer));
  }

  /** A page of them, longest first. */
  longest({ maxDur, skip }: Bookmark, signal?: AbortSignal): Promise<Measured[]> {
    return this.run(signal, () => this.exports.td_query_ask_longest(this.pointer, maxDur, skip));
  }

  /** The `limit` longest. */
  async list(limit: number, signal?: AbortSignal): Promise<Measured[]> {
    const items: Measured[] = [];
    for (let from: Bookmark = { maxDur: Infinity, skip: 0 }; items.length < limit; ) {
      const page = await this.longest(from, signal);
      if (page.length === 0) break;
      items.push(...page.slice(0, limit - items.length));
      from = bookmarkAfter(from, page);
    }
    return items;
  }
}

export class Search extends Query {
  /** Once this is there, the store paints all but the hits dimmed, until the search is closed. */
  readonly result: Promise<SearchResult>;

  /** Throws a TraceError that says what is wrong with a regular expression. */
  constructor(store: Store, { text, isRegex }: SearchTerms, signal?: AbortSignal) {
    const bytes = new TextEncoder().encode(text);
    super(store, (instance) =>
      instance.exports.td_create_search(store.pointer, instance.store(bytes), bytes.length, !!isRegex),
    );
    this.result = this.run(signal, undefined, (reply: Pointer) => {
      this.exports.td_query_highlight(this.pointer);
      return this.instance.jsonIn(reply);
    });
  }

  /** The next or previous hit from an item or a time, around the ends of the trace. `null` if there is none. */
  async hit(from: Place | number, isBackward: boolean, signal?: AbortSignal): Promise<Hit | null> {
    await this.result;
    const seek = (origin: Place | number): Promise<Hit | null> => {
      const isTime = typeof origin === 'number';
      const { shelf, depth, index } = isTime ? { shelf: NO_SHELF, depth: 0, index: 0 } : origin;
      return this.run(signal, () =>
        this.exports.td_query_ask_hit(this.pointer, shelf, depth, index, isTime ? origin : 0, isBackward),
      );
    };
    return (await seek(from)) ?? seek(isBackward ? Infinity : -Infinity);
  }
}
