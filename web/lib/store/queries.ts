// The queries of a store, but for its tables.
import type { Pointer } from '../bindings/generated.js';
import { Query, type Scope, storeScope } from './query.js';
import {
  type Bookmark,
  bookmarkAfter,
  type FlameView,
  type Hit,
  type InstanceSummary,
  type SearchResult,
  type SearchTerms,
  type Subject,
} from './query-model.js';
import type { Store } from './store.js';
import type { Item, ItemDetails, Place } from './store-model.js';

const NO_SHELF = -1;
const MAX_FLAME_PATHS = 1_000_000;

export class Flame extends Query {
  constructor(store: Store, scope: Scope = {}, maxPaths = MAX_FLAME_PATHS) {
    super(store, (instance) =>
      instance.exports.td_create_flame(store.pointer, storeScope(instance, scope), maxPaths),
    );
  }

  /**
   * `focus` is TOP_DOWN, BOTTOM_UP or the id of a box. Boxes under `minShare` of its width are left out, and so
   * are those past what a screen can show if it `isBounded`.
   */
  view(focus: number, minShare: number, signal?: AbortSignal, isBounded = true): Promise<FlameView> {
    return this.run(signal, () => this.exports.td_query_ask_view(this.pointer, focus, minShare, isBounded));
  }
}

/** Every slice of a scope. */
export class Listing extends Query {
  constructor(store: Store, scope: Scope = {}) {
    super(store, (instance) =>
      instance.exports.td_create_listing(store.pointer, storeScope(instance, scope)),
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
    super(store, (instance) =>
      instance.exports.td_create_arg_paths(store.pointer, storeScope(instance, scope)),
    );
  }

  list(signal?: AbortSignal): Promise<string[]> {
    return this.run(signal);
  }
}

export class Instances extends Query {
  /** With no subject, they are all that the scope chooses. */
  constructor(store: Store, subject: Subject | undefined, scope: Scope = {}) {
    const isFrames = subject && 'frames' in subject;
    super(store, (instance) =>
      instance.exports.td_create_instances(
        store.pointer,
        storeScope(instance, isFrames ? scope : { ...scope, subject }),
        isFrames ? subject.frames : NO_SHELF,
      ),
    );
  }

  /** `null` if there is no instance. */
  summary(signal?: AbortSignal): Promise<InstanceSummary | null> {
    return this.run(signal, () => this.exports.td_query_ask_summary(this.pointer));
  }

  /** A page of them, longest first. */
  longest({ maxDur, skip }: Bookmark, signal?: AbortSignal): Promise<Item[]> {
    return this.run(signal, () => this.exports.td_query_ask_longest(this.pointer, maxDur, skip));
  }

  /** The `limit` longest. */
  async list(limit: number, signal?: AbortSignal): Promise<Item[]> {
    const items: Item[] = [];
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
