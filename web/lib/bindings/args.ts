// Expands the packed args of src/model/args.h.
import {
  TD_ARG_ARRAY,
  TD_ARG_ARRAY_END,
  TD_ARG_BOOL,
  TD_ARG_DOUBLE,
  TD_ARG_INT,
  TD_ARG_NULL,
  TD_ARG_NUMBER,
  TD_ARG_OBJECT,
  TD_ARG_OBJECT_END,
  TD_ARG_TEXT,
  TD_ARG_UINT,
  TD_LONG_LENGTH,
  TD_TAG_FIELD,
  TD_TAG_KEYED,
  TD_TAG_TYPE,
} from './generated.js';
import { utf8Decoder } from './instance.js';

export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };
export type Args = { [key: string]: JsonValue };

const SAFE_LIMIT = 2n ** 53n;

/** Keys and short values repeat, and TextDecoder is slow to start, so recent ones are kept with their bytes. */
const RECENT_BITS = 12;
const RECENT_WORDS = 12;
const MIXER = 0x9e3779b1 | 0;
const recentTexts: string[] = new Array(1 << RECENT_BITS).fill('');
const recentSizes = new Uint8Array(1 << RECENT_BITS);
const recentWords = new Int32Array(RECENT_WORDS << RECENT_BITS);

function put(object: Args, key: string, value: JsonValue): void {
  if (key === '__proto__')
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  else object[key] = value;
}

export class ArgsReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #open: (Args | JsonValue[] | undefined)[] = [];
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Adds the entries in a range to `args`, which is made if need be, and those of the record to `fields`. */
  read(start: number, end: number, args: Args | undefined, fields: Args): Args | undefined {
    const open = this.#open;
    let parent: Args | JsonValue[] | undefined;
    for (this.#at = start; this.#at < end; ) {
      const tag = this.#bytes[this.#at++]!;
      const type = tag & TD_TAG_TYPE;
      if (type === TD_ARG_OBJECT_END || type === TD_ARG_ARRAY_END) {
        parent = open.pop();
        continue;
      }
      const key = tag & TD_TAG_KEYED ? this.#text() : '';
      const value = this.#value(type);
      if (Array.isArray(parent)) {
        parent.push(value);
      } else if (parent || tag & TD_TAG_FIELD) {
        put(parent ?? fields, key, value);
      } else {
        args ??= {};
        put(args, key, value);
      }
      if (type === TD_ARG_OBJECT || type === TD_ARG_ARRAY) {
        open.push(parent);
        parent = value as Args | JsonValue[];
      }
    }
    return args;
  }

  #text(): string {
    const view = this.#view;
    let size = this.#bytes[this.#at++]!;
    if (size === TD_LONG_LENGTH) size = view.getUint32(this.#skip(4), true);
    const start = this.#skip(size);
    if (size === 0) return '';
    if (size > 4 * RECENT_WORDS || this.#at < 4) return this.#decode(start);

    // The last word ends with the text. What it has from before the text is shifted out.
    const last = view.getInt32(this.#at - 4, true) >> (8 * Math.max(4 - size, 0));
    const count = (size - 1) >> 2;
    let hash = last + size;
    for (let i = 0; i < count; i++) hash = Math.imul(hash, MIXER) ^ view.getInt32(start + 4 * i, true);
    const slot = Math.imul(hash, MIXER) >>> (32 - RECENT_BITS);
    const first = slot * RECENT_WORDS;
    let isRecent = recentSizes[slot] === size && recentWords[first + count] === last;
    for (let i = 0; isRecent && i < count; i++)
      isRecent = recentWords[first + i] === view.getInt32(start + 4 * i, true);
    if (!isRecent) {
      for (let i = 0; i < count; i++) recentWords[first + i] = view.getInt32(start + 4 * i, true);
      recentWords[first + count] = last;
      recentSizes[slot] = size;
      recentTexts[slot] = this.#decode(start);
    }
    return recentTexts[slot]!;
  }

  #decode(start: number): string {
    return utf8Decoder.decode(this.#bytes.subarray(start, this.#at));
  }

  /** Moves on, and returns the position from before. */
  #skip(size: number): number {
    this.#at += size;
    return this.#at - size;
  }

  #value(type: number): JsonValue {
    switch (type) {
      case TD_ARG_NULL:
        return null;
      case TD_ARG_BOOL:
        return this.#bytes[this.#at++] === 1;
      case TD_ARG_INT: {
        const at = this.#skip(8);
        const low = this.#view.getInt32(at, true);
        if (this.#view.getInt32(at + 4, true) === low >> 31) return low;
        const value = this.#view.getBigInt64(at, true);
        return value > SAFE_LIMIT || value < -SAFE_LIMIT ? String(value) : Number(value);
      }
      case TD_ARG_UINT:
        return String(this.#view.getBigUint64(this.#skip(8), true));
      case TD_ARG_DOUBLE:
      case TD_ARG_NUMBER: {
        const value =
          type === TD_ARG_DOUBLE ? this.#view.getFloat64(this.#skip(8), true) : Number(this.#text());
        return Number.isFinite(value) ? value : null;
      }
      case TD_ARG_TEXT:
        return this.#text();
      case TD_ARG_OBJECT:
        return {};
      case TD_ARG_ARRAY:
        return [];
      default:
        return this.#view.getInt32(this.#skip(4), true);
    }
  }
}
