import { type Args, ArgsReader, type JsonValue } from './args.js';

/** A record of the Trace Event Format. Which members it has depends on its phase. */
export interface TraceEvent {
  /** The phase: `X` for a slice, `i` for an instant, `C` for a counter, `M` for a track's name, and so on. */
  ph: string;
  name?: string;
  cat?: string;
  /** A string only where Trace Event JSON gave one, or the number is beyond 2^53. */
  pid?: number | string;
  tid?: number | string;
  /** Microseconds from `info.originNs`. */
  ts?: number;
  dur?: number;
  args?: Args;
  /** Further members, such as `id` and `s`. */
  [member: string]: JsonValue | undefined;
}

/** A batch's events as one typed array for each member. */
export interface Columns {
  /** Character codes. */
  readonly ph: Uint8Array;
  /** Microseconds; 0 where the event has none. */
  readonly ts: Float64Array;
  readonly dur: Float64Array;
  /** -1 where the event has none. An id that is text has a number to stand in for it. */
  readonly pid: Float64Array;
  readonly tid: Float64Array;
  /** The number of slices around this one, or -1 where unknown. */
  readonly depth: Int32Array;
  /** Indexes into `batch.strings`; 0 where the event has none. */
  readonly name: Uint32Array;
  readonly cat: Uint32Array;
}

/** Some thousands of events. A batch owns its data, so it stays valid for as long as it is kept. */
export interface Batch extends Iterable<TraceEvent> {
  readonly length: number;
  readonly columns: Columns;
  readonly strings: readonly string[];
  /** The args of one event, or `undefined` if it has none. */
  args(index: number): Args | undefined;
}

export interface TrackIds {
  pid?: number | string;
  tid?: number | string;
  pidNumber: number;
  tidNumber: number;
}

/** What a batch's rows refer to. Batches share these lists, in which no entry that a batch uses ever changes. */
export interface Tables {
  strings: string[];
  tracks: TrackIds[];
  sites: { file?: string; line?: number }[];
}

const NO_TS = 1;
const NO_DUR = 2;
const EMPTY_ARGS = 4;
const SLICE = 'X'.charCodeAt(0);

/** A batch whose columns lie one behind the other in a block. */
export class PackedBatch implements Batch {
  readonly strings: readonly string[];
  readonly #tables: Tables;
  readonly #ts: Float64Array;
  readonly #dur: Float64Array;
  readonly #name: Uint32Array;
  readonly #cat: Uint32Array;
  readonly #site: Uint32Array;
  readonly #track: Uint32Array;
  readonly #depth: Int32Array;
  readonly #argsOffset: Uint32Array;
  readonly #ph: Uint8Array;
  readonly #flags: Uint8Array;
  readonly #args: ArgsReader;
  #columns: Columns | undefined;

  constructor(
    readonly length: number,
    block: ArrayBuffer,
    tables: Tables,
  ) {
    this.strings = tables.strings;
    this.#tables = tables;
    this.#ts = new Float64Array(block, 0, length);
    this.#dur = new Float64Array(block, 8 * length, length);
    this.#name = new Uint32Array(block, 16 * length, length);
    this.#cat = new Uint32Array(block, 20 * length, length);
    this.#site = new Uint32Array(block, 24 * length, length);
    this.#track = new Uint32Array(block, 28 * length, length);
    this.#depth = new Int32Array(block, 32 * length, length);
    this.#argsOffset = new Uint32Array(block, 36 * length, length + 1);
    this.#ph = new Uint8Array(block, 40 * length + 4, length);
    this.#flags = new Uint8Array(block, 41 * length + 4, length);
    this.#args = new ArgsReader(new Uint8Array(block, 42 * length + 4));
  }

  get columns(): Columns {
    if (this.#columns) return this.#columns;
    const pid = new Float64Array(this.length);
    const tid = new Float64Array(this.length);
    for (let i = 0; i < this.length; i++) {
      const track = this.#tables.tracks[this.#track[i]!]!;
      pid[i] = track.pidNumber;
      tid[i] = track.tidNumber;
    }
    this.#columns = {
      ph: this.#ph,
      ts: this.#ts,
      dur: this.#dur,
      pid,
      tid,
      depth: this.#depth,
      name: this.#name,
      cat: this.#cat,
    };
    return this.#columns;
  }

  args(index: number): Args | undefined {
    if (!(index >= 0 && index < this.length)) throw new RangeError(`the batch has no event ${index}`);
    return this.#expand(index, {});
  }

  #expand(index: number, fields: Args): Args | undefined {
    const site = this.#site[index]!;
    let args: Args | undefined;
    if (site !== 0) {
      const { file, line } = this.#tables.sites[site]!;
      if (file !== undefined) args = line === undefined ? { file } : { file, line };
      else if (line !== undefined) args = { line };
    }
    const start = this.#argsOffset[index]!;
    const end = this.#argsOffset[index + 1]!;
    if (start < end) args = this.#args.read(start, end, args, fields);
    return args ?? (this.#flags[index]! & EMPTY_ARGS ? {} : undefined);
  }

  #event(index: number): TraceEvent {
    const ph = this.#ph[index]!;
    const flags = this.#flags[index]!;
    const name = this.#name[index]!;
    const cat = this.#cat[index]!;
    const { pid, tid } = this.#tables.tracks[this.#track[index]!]!;
    let event: TraceEvent;
    // A literal gets its shape at once, and nearly all events have this one.
    if (ph === SLICE && !(flags & (NO_TS | NO_DUR)) && name !== 0 && pid !== undefined && tid !== undefined) {
      event = { ph: 'X', name: this.strings[name]!, pid, tid, ts: this.#ts[index]!, dur: this.#dur[index]! };
    } else {
      event = (ph ? { ph: String.fromCharCode(ph) } : {}) as TraceEvent;
      if (name !== 0) event.name = this.strings[name]!;
      if (pid !== undefined) event.pid = pid;
      if (tid !== undefined) event.tid = tid;
      if (!(flags & NO_TS)) event.ts = this.#ts[index]!;
      if (ph === SLICE && !(flags & NO_DUR)) event.dur = this.#dur[index]!;
    }
    if (cat !== 0) event.cat = this.strings[cat]!;
    const args = this.#expand(index, event as Args);
    if (args) event.args = args;
    return event;
  }

  [Symbol.iterator](): IterableIterator<TraceEvent> {
    let index = 0;
    return {
      next: () =>
        index < this.length ? { done: false, value: this.#event(index++) } : { done: true, value: undefined },
      [Symbol.iterator]() {
        return this;
      },
    };
  }
}
