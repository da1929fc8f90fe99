import type { DecodeOptions } from '../api/decode.js';
import { TraceWarning } from '../api/problems.js';
import type { CoreDecoder } from '../bindings/core-decoder.js';
import type { Tuning } from '../bindings/decoder-options.js';
import {
  type Exports,
  type Pointer,
  TD_DESCRIBE_ITSELF,
  TD_DESCRIBE_WITH_FLOWS,
  TD_DONE,
  TD_FAILED,
  TD_ORDER_NESTED,
  td_batch,
  td_bytes,
} from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { Pace } from '../bindings/pace.js';
import { pump } from '../bindings/pump.js';
import { type Session, startSession } from '../bindings/session.js';
import type { Input } from '../input/input.js';
import { formatCount } from '../presentation/units.js';
import type {
  Item,
  ItemDetails,
  Outline,
  Painting,
  PaintRequest,
  Place,
  Range,
  ThreadTimes,
} from './store-model.js';

/** Leaves room in a 4 GiB memory for names, and for thinning itself. */
export const DEFAULT_MEMORY_BUDGET = 2500e6;

export interface StoreOptions extends DecodeOptions {
  /** The bytes that stored events may take before the shortest are dropped. */
  memoryBudget?: number | undefined;
  /** A range to keep in full, at the cost of what is shorter than `minDur` elsewhere. */
  focus?: (Range & { minDur: number }) | undefined;
}

/** A trace in the timeline store. It can be asked things while it loads. */
export class Store {
  readonly core: CoreDecoder;
  readonly instance: Instance;
  readonly heap: Pointer;
  readonly pointer: Pointer;
  readonly #exports: Exports;
  #batches: Session['batches'];

  private constructor(session: Session, { memoryBudget = DEFAULT_MEMORY_BUDGET, focus }: StoreOptions) {
    this.core = session.core;
    this.instance = this.core.instance;
    this.#batches = session.batches;
    this.#exports = this.instance.exports;
    this.heap = this.instance.checked(this.#exports.td_heap_new(0));
    const { minDur, start, end } = focus ?? { minDur: 0, start: Infinity, end: -Infinity };
    this.pointer = this.#check(this.#exports.td_create_store(this.heap, memoryBudget, minDur, start, end));
  }

  /** An empty store, ready to `load`. */
  static async open(inputs: readonly Input[], options: StoreOptions, tuning: Tuning = {}): Promise<Store> {
    const session = await startSession(await Instance.create(), inputs, TD_ORDER_NESTED, options, {
      ...tuning,
      leavesSorting: true,
    });
    return new Store(session, options);
  }

  #check(result: number): number {
    if (!result) throw this.instance.error(this.#exports.td_heap_failure(this.heap));
    return result;
  }

  async load(afterBatch?: () => void | Promise<void>): Promise<void> {
    for await (const _ of this.#batches) {
      const batch = this.core.batchPointer;
      this.#check(this.#exports.td_store_add(this.pointer, batch));
      this.core.keepExtras(this.instance.bytesAt(batch, td_batch.extras));
      await afterBatch?.();
    }
    const pace = new Pace(undefined);
    for (;;) {
      const status = this.#exports.td_store_finish(this.pointer);
      this.#check(Number(status !== TD_FAILED));
      if (status === TD_DONE) break;
      await afterBatch?.();
      if (pace.isDue) await pace.pause();
    }
    const unshelved = Number(this.#exports.td_store_unshelved(this.pointer));
    if (unshelved > 0) {
      const cause = `${formatCount(unshelved)} events would need more rows than the timeline has, and are only in the totals; take a part of the trace with a filter to see them`;
      this.core.warn(new TraceWarning('limit', cause));
    }
  }

  /** For those who give out slices with their args, and have no other way to say that these are missing. */
  warnIfArgsAreGone(): void {
    if (this.outline().keptArgs === 'all') return;
    const cause =
      'the args of this trace do not fit in memory, so they are left out; take a part of it with a filter to see them';
    this.core.warn(new TraceWarning('limit', cause));
  }

  /** After a signal has ended `load`: makes a whole trace of what has been read. */
  keepWhatWasRead(afterBatch?: () => void): Promise<void> {
    this.core.stop();
    this.#batches = pump(this.core, [], {});
    return this.load(afterBatch);
  }

  /** Replaces the times of the whole trace's totals by those of a sheet. They then count as exact. */
  correctTotals(sheet: Uint8Array): void {
    this.instance.briefly(() =>
      this.#check(
        this.#exports.td_store_correct_totals(this.pointer, this.instance.store(sheet), sheet.length),
      ),
    );
  }

  /** Parses the result of a function that goes through td_store_ask. */
  reply<Value>(results: Pointer): Value {
    return this.instance.jsonAt(this.#check(results));
  }

  outline(): Outline {
    return this.reply(this.#exports.td_store_outline(this.pointer));
  }

  paint({ start, end, width, markWidth, labelWidth, palette, rows }: PaintRequest): Painting {
    const { instance } = this;
    const words = new Uint32Array(palette.length + rows.length);
    words.set(palette);
    words.set(rows, palette.length);
    const pointer = instance.store(new Uint8Array(words.buffer));
    const results = this.#exports.td_store_paint(
      this.pointer,
      start,
      end,
      width,
      markWidth,
      labelWidth,
      pointer,
      rows.length / 3,
    );
    instance.free(pointer);
    return {
      labels: this.reply(results),
      strips: new Uint8ClampedArray(new Uint8Array(instance.bytesAt(results, td_bytes.sizeof)).buffer),
    };
  }

  /** The item of a row at a time, or the nearest within `tolerance`. */
  pick(shelf: number, depth: number, time: number, tolerance: number): Item | null {
    return this.reply(this.#exports.td_store_pick(this.pointer, shelf, depth, time, tolerance));
  }

  describe({ shelf, depth, index }: Place): ItemDetails | null {
    return this.reply(
      this.#exports.td_store_describe(this.pointer, shelf, depth, index, TD_DESCRIBE_WITH_FLOWS),
    );
  }

  /** The time in each state, for every thread that has states. */
  stateTimes({ start, end }: Range): ThreadTimes[] {
    return this.reply(this.#exports.td_store_state_times(this.pointer, start, end));
  }

  /** Without its flows, which take long to find. */
  describeItself({ shelf, depth, index }: Item): ItemDetails {
    return this.reply(this.#exports.td_store_describe(this.pointer, shelf, depth, index, TD_DESCRIBE_ITSELF));
  }
}
