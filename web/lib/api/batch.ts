import { type Args, ArgsReader } from '../bindings/args.js';
import {
  TD_PACKED_ARGS,
  TD_PACKED_ARGS_OFFSET,
  TD_PACKED_CAT,
  TD_PACKED_DEPTH,
  TD_PACKED_DUR,
  TD_PACKED_FLAGS,
  TD_PACKED_NAME,
  TD_PACKED_PH,
  TD_PACKED_SITE,
  TD_PACKED_TRACK,
  TD_PACKED_TS,
  TD_ROW_EMPTY_ARGS,
  TD_ROW_NO_DUR,
  TD_ROW_NO_TS,
} from '../bindings/generated.js';
import type { DecodedEvent, TraceEvent } from './events.js';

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
export interface Batch extends Iterable<DecodedEvent> {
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

const SLICE = 'X'.charCodeAt(0);
const INSTANT = 'i'.charCodeAt(0);

/** Views of the columns that lie one behind the other in `block`, from each of `starts` to the next. */
function unpack(length: number, block: ArrayBuffer, starts: readonly number[]) {
  function column<View extends Float64Array | Uint32Array | Int32Array | Uint8Array>(
    index: number,
    Type: {
      new (buffer: ArrayBuffer, offset: number, length: number): View;
      new (length: number): View;
      BYTES_PER_ELEMENT: number;
    },
    count = length,
  ): View {
    const start = starts[index]!;
    const view = new Type(block, start, (starts[index + 1]! - start) / Type.BYTES_PER_ELEMENT);
    // One value stands for a column that has no other.
    return view.length < count ? (new Type(count).fill(view[0]!) as View) : view;
  }
  return {
    ts: column(TD_PACKED_TS, Float64Array),
    dur: column(TD_PACKED_DUR, Float64Array),
    name: column(TD_PACKED_NAME, Uint32Array),
    cat: column(TD_PACKED_CAT, Uint32Array),
    site: column(TD_PACKED_SITE, Uint32Array),
    track: column(TD_PACKED_TRACK, Uint32Array),
    depth: column(TD_PACKED_DEPTH, Int32Array),
    argsOffset: column(TD_PACKED_ARGS_OFFSET, Uint32Array, length + 1),
    ph: column(TD_PACKED_PH, Uint8Array),
    flags: column(TD_PACKED_FLAGS, Uint8Array),
    args: new ArgsReader(column(TD_PACKED_ARGS, Uint8Array, 0)),
  };
}

export class PackedBatch implements Batch {
  readonly strings: readonly string[];
  readonly #tables: Tables;
  readonly #block: ArrayBuffer;
  readonly #starts: readonly number[];
  #unpacked: ReturnType<typeof unpack> | undefined;
  #columns: Columns | undefined;

  constructor(
    readonly length: number,
    block: ArrayBuffer,
    starts: readonly number[],
    tables: Tables,
  ) {
    this.strings = tables.strings;
    this.#tables = tables;
    this.#block = block;
    this.#starts = starts;
  }

  /** Not a getter, since V8 calls private ones the slow way. */
  #rows(): ReturnType<typeof unpack> {
    this.#unpacked ??= unpack(this.length, this.#block, this.#starts);
    return this.#unpacked;
  }

  get columns(): Columns {
    if (this.#columns) return this.#columns;
    const rows = this.#rows();
    const pid = new Float64Array(this.length);
    const tid = new Float64Array(this.length);
    for (let i = 0; i < this.length; i++) {
      const track = this.#tables.tracks[rows.track[i]!]!;
      pid[i] = track.pidNumber;
      tid[i] = track.tidNumber;
    }
    this.#columns = {
      ph: rows.ph,
      ts: rows.ts,
      dur: rows.dur,
      pid,
      tid,
      depth: rows.depth,
      name: rows.name,
      cat: rows.cat,
    };
    return this.#columns;
  }

  args(index: number): Args | undefined {
    if (!(index >= 0 && index < this.length)) throw new RangeError(`the batch has no event ${index}`);
    return this.#expand(index, {});
  }

  #expand(index: number, fields: Args): Args | undefined {
    const rows = this.#rows();
    const site = rows.site[index]!;
    let args: Args | undefined;
    if (site !== 0) {
      const { file, line } = this.#tables.sites[site]!;
      if (file !== undefined) args = line === undefined ? { file } : { file, line };
      else if (line !== undefined) args = { line };
    }
    const start = rows.argsOffset[index]!;
    const end = rows.argsOffset[index + 1]!;
    if (start < end) args = rows.args.read(start, end, args, fields);
    return args ?? (rows.flags[index]! & TD_ROW_EMPTY_ARGS ? {} : undefined);
  }

  #event(index: number): DecodedEvent {
    const rows = this.#rows();
    const ph = rows.ph[index]!;
    const flags = rows.flags[index]!;
    const name = rows.name[index]!;
    const cat = rows.cat[index]!;
    const { pid, tid } = this.#tables.tracks[rows.track[index]!]!;
    let event: TraceEvent;
    // A literal gets its shape at once, and nearly all events have one of these.
    const isUsual = !(flags & TD_ROW_NO_TS) && name !== 0 && pid !== undefined && tid !== undefined;
    if (isUsual && ph === SLICE && !(flags & TD_ROW_NO_DUR)) {
      event = { ph: 'X', name: this.strings[name]!, pid, tid, ts: rows.ts[index]!, dur: rows.dur[index]! };
    } else if (isUsual && ph === INSTANT) {
      event = { ph: 'i', name: this.strings[name]!, pid, tid, ts: rows.ts[index]! };
    } else {
      event = (ph ? { ph: String.fromCharCode(ph) } : {}) as TraceEvent;
      if (name !== 0) event.name = this.strings[name]!;
      if (pid !== undefined) event.pid = pid;
      if (tid !== undefined) event.tid = tid;
      if (!(flags & TD_ROW_NO_TS)) event.ts = rows.ts[index]!;
      if (ph === SLICE && !(flags & TD_ROW_NO_DUR)) event.dur = rows.dur[index]!;
    }
    if (cat !== 0) event.cat = this.strings[cat]!;
    const args = this.#expand(index, event as Args);
    if (args) event.args = args;
    return event as DecodedEvent;
  }

  [Symbol.iterator](): IterableIterator<DecodedEvent> {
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
