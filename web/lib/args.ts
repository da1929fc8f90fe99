// Expands the packed args of src/model/args.h.
import { utf8Decoder } from './instance.js';

export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };
export type Args = { [key: string]: JsonValue };

const NULL = 0;
const BOOL = 1;
const INT = 2;
const UINT = 3;
const DOUBLE = 4;
const TEXT = 5;
const NUMBER = 6;
const OBJECT = 7;
const ARRAY = 8;
const OBJECT_END = 9;
const ARRAY_END = 10;
const TYPE_BITS = 15;
const KEYED = 0x40;
const FIELD = 0x80;
const LONG_LENGTH = 255;
const SAFE_LIMIT = 2n ** 53n;

/** Keys and short values repeat, and TextDecoder is slow to start, so recent ones are kept by hash. */
const recentTexts: string[] = new Array(1024).fill('');
const MAX_RECENT_LENGTH = 48;

function decodeText(bytes: Uint8Array, start: number, length: number): string {
  if (length > MAX_RECENT_LENGTH) return utf8Decoder.decode(bytes.subarray(start, start + length));
  let hash = length;
  for (let i = 0; i < length; i++) hash = (Math.imul(hash, 31) + bytes[start + i]!) | 0;
  const slot = hash & (recentTexts.length - 1);
  const recent = recentTexts[slot]!;
  let matches = recent.length === length;
  for (let i = 0; matches && i < length; i++) matches = recent.charCodeAt(i) === bytes[start + i];
  if (matches) return recent;
  const text = utf8Decoder.decode(bytes.subarray(start, start + length));
  // Only ASCII has one byte for each character, which the comparison above relies on.
  if (text.length === length) recentTexts[slot] = text;
  return text;
}

function put(object: Args, key: string, value: JsonValue): void {
  if (key === '__proto__')
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  else object[key] = value;
}

export class ArgsReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Adds the entries in a range to `args`, which is made if need be, and those of the record to `fields`. */
  read(start: number, end: number, args: Args | undefined, fields: Args): Args | undefined {
    const open: (Args | JsonValue[])[] = [];
    for (this.#at = start; this.#at < end; ) {
      const tag = this.#bytes[this.#at++]!;
      const type = tag & TYPE_BITS;
      if (type === OBJECT_END || type === ARRAY_END) {
        open.pop();
        continue;
      }
      const key = tag & KEYED ? this.#text() : '';
      const value = this.#value(type);
      const parent = open.at(-1);
      if (Array.isArray(parent)) {
        parent.push(value);
      } else if (parent || tag & FIELD) {
        put(parent ?? fields, key, value);
      } else {
        args ??= {};
        put(args, key, value);
      }
      if (type === OBJECT || type === ARRAY) open.push(value as Args | JsonValue[]);
    }
    return args;
  }

  #text(): string {
    let length = this.#bytes[this.#at++]!;
    if (length === LONG_LENGTH) length = this.#view.getUint32(this.#skip(4), true);
    return decodeText(this.#bytes, this.#skip(length), length);
  }

  /** Moves on, and returns the position from before. */
  #skip(size: number): number {
    this.#at += size;
    return this.#at - size;
  }

  #value(type: number): JsonValue {
    switch (type) {
      case NULL:
        return null;
      case BOOL:
        return this.#bytes[this.#at++] === 1;
      case INT: {
        const value = this.#view.getBigInt64(this.#skip(8), true);
        return value > SAFE_LIMIT || value < -SAFE_LIMIT ? String(value) : Number(value);
      }
      case UINT:
        return String(this.#view.getBigUint64(this.#skip(8), true));
      case DOUBLE:
      case NUMBER: {
        const value = type === DOUBLE ? this.#view.getFloat64(this.#skip(8), true) : Number(this.#text());
        return Number.isFinite(value) ? value : null;
      }
      case TEXT:
        return this.#text();
      case OBJECT:
        return {};
      case ARRAY:
        return [];
      default:
        return this.#view.getInt32(this.#skip(4), true);
    }
  }
}
