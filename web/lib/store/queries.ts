// The queries of src/query. They work in short steps, between which the thread can paint and take messages.

import type { DecodeOptions } from '../api/decode.js';
import type { CoreDecoder } from '../bindings/core-decoder.js';
import {
  type Exports,
  type Pointer,
  TD_DONE,
  TD_FAILED,
  TD_ORDER_NESTED,
  TD_QUERY_FLAME,
  TD_QUERY_INSTANCES,
  TD_QUERY_SEARCH,
  TD_QUERY_TABLE,
  td_query,
  type td_query_kind,
} from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { yieldToEventLoop } from '../bindings/pace.js';
import { startSession } from '../bindings/session.js';
import type { Input } from '../input/input.js';
import {
  type Bookmark,
  COLUMN_CODES,
  type FlameView,
  type Hit,
  type InstanceSummary,
  type Order,
  type Page,
  type SearchResult,
  type SearchTerms,
  type Selection,
  type Subject,
} from './query-model.js';
import type { Store } from './store.js';
import type { Item, Place } from './store-model.js';

const NO_SHELF = -1;
const MAX_FLAME_PATHS = 1_000_000;
const ROWS_PER_PAGE = 2000;
/** Steps follow each other for this long, so that small answers need no turn of the event loop. */
const BUSY_MS = 3;

const utf8Encoder = new TextEncoder();

/** Holds memory in the module until it is closed. Its tasks run one after the other. */
abstract class Query {
  readonly core: CoreDecoder;
  protected readonly exports: Exports;
  protected readonly pointer: Pointer;
  readonly #closing = new AbortController();
  #lastTask: Promise<unknown> = Promise.resolve();

  constructor(
    { core, pointer: store }: Pick<Store, 'core' | 'pointer'>,
    kind: td_query_kind,
    { range, tracks }: Selection,
    text = '',
    option = 0,
  ) {
    const { instance } = core;
    this.core = core;
    this.exports = instance.exports;
    const bytes = utf8Encoder.encode(text);
    const textPointer = instance.store(bytes);
    const trackList = instance.store(tracks && new Uint8Array(Uint32Array.from(tracks).buffer));
    this.pointer = this.exports.td_create_query(
      core.pointer,
      store,
      kind,
      range?.start ?? -Infinity,
      range?.end ?? Infinity,
      trackList,
      tracks?.length ?? 0,
      textPointer,
      bytes.length,
      option,
    );
    instance.free(trackList);
    instance.free(textPointer);
    this.check(this.pointer);
  }

  /** Tasks that have not finished fail with an AbortError. */
  close(): void {
    if (!this.#closing.signal.aborted) this.exports.td_query_free(this.pointer);
    this.#closing.abort();
  }

  protected check(succeeded: number | boolean): void {
    if (succeeded) return;
    const error = this.core.instance.error(this.exports.td_query_failure(this.core.pointer));
    // What a step has left half done is of no use to later tasks.
    if (this.pointer) this.exports.td_query_free(this.pointer);
    this.#closing.abort(error);
    throw error;
  }

  /** `ask` sets the task up, and `finish` runs as soon as it is done. */
  protected run<Reply>(
    signal: AbortSignal | undefined,
    ask?: () => void,
    finish?: () => void,
  ): Promise<Reply> {
    const task = this.#lastTask.then(async () => {
      for (let isFirst = true, busySince = performance.now(); ; isFirst = false) {
        signal?.throwIfAborted();
        this.#closing.signal.throwIfAborted();
        if (isFirst) ask?.();
        const status = this.exports.td_query_step(this.pointer, isFirst);
        this.check(status !== TD_FAILED);
        if (status === TD_DONE) break;
        if (performance.now() - busySince < BUSY_MS) continue;
        await yieldToEventLoop();
        busySince = performance.now();
      }
      finish?.();
      return this.core.instance.jsonIn<Reply>(this.pointer, td_query.reply);
    });
    this.#lastTask = task.catch(() => {});
    return task;
  }
}

/** Totals by name. */
export class Table extends Query {
  constructor(store: Pick<Store, 'core' | 'pointer'>, selection: Selection = {}) {
    super(store, TD_QUERY_TABLE, selection);
  }

  /** Of a trace that streams by, in an instance of its own. With `baseline`, it is a comparison with that. */
  static async read(inputs: readonly Input[], options: DecodeOptions, baseline?: Table): Promise<Table> {
    const { core, batches } = await startSession(await Instance.create(), inputs, TD_ORDER_NESTED, options);
    const table = new Table({ core, pointer: 0 });
    for await (const _ of batches) table.check(table.exports.td_query_add_batch(table.pointer));
    if (baseline) await table.#addBaseline(baseline, options.signal);
    return table;
  }

  async #addBaseline(baseline: Table, signal: AbortSignal | undefined): Promise<void> {
    const { instance } = this.core;
    for await (const { rows } of baseline.pages({ column: 'self' }, Infinity, signal)) {
      for (const { name, count, total, self } of rows) {
        const bytes = utf8Encoder.encode(name);
        const text = instance.store(bytes);
        this.check(this.exports.td_query_add_baseline(this.pointer, text, bytes.length, count, total, self));
        instance.free(text);
      }
      await yieldToEventLoop();
    }
  }

  page(
    { column, isReversed = false }: Order,
    first: number,
    count: number,
    signal?: AbortSignal,
  ): Promise<Page> {
    return this.run(signal, () =>
      this.exports.td_query_ask_page(this.pointer, COLUMN_CODES[column], isReversed, first, count),
    );
  }

  /** The first `limit` rows, in at least one page. */
  async *pages(order: Order, limit: number, signal?: AbortSignal): AsyncGenerator<Page> {
    for (let first = 0; ; ) {
      const page = await this.page(order, first, Math.min(ROWS_PER_PAGE, limit - first), signal);
      yield page;
      first += page.rows.length;
      if (first >= Math.min(limit, page.names)) return;
    }
  }
}

export class Flame extends Query {
  constructor(store: Store, selection: Selection = {}, maxPaths = MAX_FLAME_PATHS) {
    super(store, TD_QUERY_FLAME, selection, '', maxPaths);
  }

  /** `focus` is TOP_DOWN, BOTTOM_UP or the id of a box. Boxes under `minShare` of its width are left out. */
  view(focus: number, minShare: number, signal?: AbortSignal): Promise<FlameView> {
    return this.run(signal, () => this.exports.td_query_ask_view(this.pointer, focus, minShare));
  }
}

export class Instances extends Query {
  constructor(store: Store, subject: Subject, selection: Selection = {}) {
    const isName = 'name' in subject;
    super(
      store,
      TD_QUERY_INSTANCES,
      selection,
      isName ? subject.name : '',
      isName ? NO_SHELF : subject.frames,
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
}

export class Search extends Query {
  /** Once this is there, the store paints all but the hits dimmed, until the search is closed. */
  readonly result: Promise<SearchResult>;

  /** Throws a TraceError that says what is wrong with a regular expression. */
  constructor(store: Store, { text, isRegex }: SearchTerms, signal?: AbortSignal) {
    super(store, TD_QUERY_SEARCH, {}, text, isRegex ? 1 : 0);
    this.result = this.run(signal, undefined, () => this.exports.td_query_highlight(this.pointer));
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
