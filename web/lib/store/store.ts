import type { DecodeOptions } from '../api/decode.js';
import type { CoreDecoder } from '../bindings/core-decoder.js';
import { type Exports, type Pointer, TD_ORDER_NESTED, td_bytes } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { pump } from '../bindings/pump.js';
import { type Session, startSession } from '../bindings/session.js';
import type { Input } from '../input/input.js';
import type { Item, ItemDetails, Outline, Painting, PaintRequest, Place, Range } from './store-model.js';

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
  readonly pointer: Pointer;
  readonly #exports: Exports;
  #batches: Session['batches'];

  private constructor(session: Session, { memoryBudget = DEFAULT_MEMORY_BUDGET, focus }: StoreOptions) {
    this.core = session.core;
    this.#batches = session.batches;
    this.#exports = this.core.instance.exports;
    const { minDur, start, end } = focus ?? { minDur: 0, start: Infinity, end: -Infinity };
    this.pointer = this.#exports.td_create_store(this.core.pointer, memoryBudget, minDur, start, end);
    if (!this.pointer) throw this.core.error();
  }

  /** An empty store, ready to `load`. */
  static async open(inputs: readonly Input[], options: StoreOptions): Promise<Store> {
    return new Store(await startSession(await Instance.create(), inputs, TD_ORDER_NESTED, options), options);
  }

  async load(afterBatch?: () => void | Promise<void>): Promise<void> {
    for await (const _ of this.#batches) {
      const extras = this.#exports.td_store_add(this.pointer);
      if (!extras) throw this.core.error();
      this.core.keepExtras(this.core.instance.bytesAt(extras));
      await afterBatch?.();
    }
    if (!this.#exports.td_store_finish(this.pointer)) throw this.core.error();
  }

  /** After a signal has ended `load`: makes a whole trace of what has been read. */
  keepWhatWasRead(afterBatch?: () => void): Promise<void> {
    this.core.stop();
    this.#batches = pump(this.core, [], {});
    return this.load(afterBatch);
  }

  /** Replaces times of the whole trace's totals, which then count as exact. */
  correctTotal(name: string, total: number, self: number): void {
    const { instance } = this.core;
    const bytes = new TextEncoder().encode(name);
    const text = instance.store(bytes);
    this.reply(this.#exports.td_store_correct_total(this.pointer, text, bytes.length, total, self));
    instance.free(text);
  }

  /** Parses the result of a function that goes through td_store_ask. */
  reply<Value>(results: Pointer): Value {
    if (!results) throw this.core.instance.error(this.#exports.td_store_failure(this.pointer));
    return this.core.instance.jsonAt(results);
  }

  outline(): Outline {
    return this.reply(this.#exports.td_store_outline(this.pointer));
  }

  paint({ start, end, width, markWidth, labelWidth, palette, rows }: PaintRequest): Painting {
    const { instance } = this.core;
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
    return this.reply(this.#exports.td_store_describe(this.pointer, shelf, depth, index));
  }
}
