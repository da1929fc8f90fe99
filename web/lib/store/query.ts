// What the queries of src/query share. They work in short steps, between which the thread can paint and take messages.

import { storeFilter } from '../api/filter.js';
import {
  type Exports,
  type Pointer,
  TD_DONE,
  TD_FAILED,
  td_bytes,
  td_query,
  td_scope_wish,
} from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { yieldToEventLoop } from '../bindings/pace.js';
import { KIND_CODES, type Selection } from './query-model.js';

/** Steps follow each other for this long, so that small answers need no turn of the event loop. */
const BUSY_MS = 3;
const MAX_NS = 2 ** 62;

/** Where a query lives. */
export interface Host {
  readonly instance: Instance;
  readonly heap: Pointer;
}

/** A selection that a search, which has its result, narrows further. */
export interface Scope extends Selection {
  search?: Query | undefined;
}

const utf8Encoder = new TextEncoder();

/** For queries that need no store. */
export async function newHost(): Promise<Host> {
  const instance = await Instance.create();
  return { instance, heap: instance.checked(instance.exports.td_heap_new(0)) };
}

/** As an array of td_bytes. */
export function storeList(instance: Instance, list: readonly Uint8Array[]): Pointer {
  const words = Uint32Array.from(list.flatMap((bytes) => [instance.store(bytes), bytes.length]));
  return instance.store(new Uint8Array(words.buffer));
}

/** Closes the query once it has answered. */
export async function using<Kept extends Query, Answer>(
  query: Kept,
  ask: (query: Kept) => Promise<Answer>,
): Promise<Answer> {
  try {
    return await ask(query);
  } finally {
    query.close();
  }
}

export function storeScope(
  instance: Instance,
  { range, tracks, root, filter, subject, search, ...rest }: Scope,
): Pointer {
  const at = td_scope_wish;
  const time = (ns = 0): bigint => BigInt(Math.trunc(Math.max(-MAX_NS, Math.min(ns, MAX_NS))));
  const [name, file] = [subject?.name, subject?.file].map((text) =>
    text === undefined ? undefined : utf8Encoder.encode(text),
  );
  const kind = subject?.kind ?? rest.kind;
  return instance.storeStruct(at.sizeof, {
    [at.has_range]: !!range,
    [at.start]: time(range?.start),
    [at.end]: time(range?.end),
    [at.tracks]: instance.store(tracks && new Uint8Array(Uint32Array.from(tracks).buffer)),
    [at.track_count]: tracks?.length,
    [at.filter]: storeFilter(instance, { filter }),
    [at.is_of_instants]: kind === 'instant',
    [at.has_root]: !!root,
    [at.root_shelf]: root?.shelf,
    [at.root_depth]: root?.depth,
    [at.search]: search && instance.u32(search.pointer, td_query.state),
    [at.name + td_bytes.data]: instance.store(name),
    [at.name + td_bytes.size]: name?.length,
    [at.has_kind]: !!kind,
    [at.kind]: kind && KIND_CODES[kind],
    [at.has_place]: !!subject?.kind,
    [at.file + td_bytes.data]: instance.store(file),
    [at.file + td_bytes.size]: file?.length,
    [at.line]: subject?.line,
  });
}

/** Holds memory in the module until it is closed. Its tasks run one after the other. */
export abstract class Query {
  readonly pointer: Pointer;
  protected readonly instance: Instance;
  protected readonly exports: Exports;
  readonly #heap: Pointer;
  readonly #closing = new AbortController();
  #lastTask: Promise<unknown> = Promise.resolve();

  /** It closes with the search that narrows it, which it reads from. */
  constructor({ instance, heap }: Host, create: (instance: Instance) => Pointer, { search }: Scope = {}) {
    if (search) search.#closing.signal.throwIfAborted();
    this.instance = instance;
    this.exports = instance.exports;
    this.#heap = heap;
    this.pointer = instance.briefly(() => create(instance));
    this.check(this.pointer);
    if (search)
      search.#closing.signal.addEventListener('abort', () => this.close(), { signal: this.#closing.signal });
  }

  /** Tasks that have not finished fail with an AbortError. */
  close(): void {
    if (!this.#closing.signal.aborted) this.exports.td_query_free(this.pointer);
    this.#closing.abort();
  }

  protected check(succeeded: number | boolean): void {
    if (succeeded) return;
    const error = this.instance.error(this.exports.td_heap_failure(this.#heap));
    // What a step has left half done is of no use to later tasks.
    if (this.pointer) this.exports.td_query_free(this.pointer);
    this.#closing.abort(error);
    throw error;
  }

  /** `ask` sets the task up, and `read` takes the td_buffer with its reply as soon as it is done. */
  protected run<Reply>(
    signal: AbortSignal | undefined,
    ask: () => void = () => {},
    read = (reply: Pointer): Reply => this.instance.jsonIn(reply),
  ): Promise<Reply> {
    const task = this.#lastTask.then(async () => {
      for (let isFirst = true, busySince = performance.now(); ; isFirst = false) {
        signal?.throwIfAborted();
        this.#closing.signal.throwIfAborted();
        if (isFirst) this.instance.briefly(ask);
        const status = this.exports.td_query_step(this.pointer, isFirst);
        this.check(status !== TD_FAILED);
        if (status === TD_DONE) break;
        if (performance.now() - busySince < BUSY_MS) continue;
        await yieldToEventLoop();
        busySince = performance.now();
      }
      return read((this.pointer >>> 0) + td_query.reply);
    });
    this.#lastTask = task.catch(() => {});
    return task;
  }
}
