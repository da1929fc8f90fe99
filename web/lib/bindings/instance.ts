import { TraceError, type TraceErrorCode, TraceWarning } from '../api/problems.js';
import { platform } from '../platform.js';
import { type Exports, type Pointer, td_buffer, td_bytes, type td_code, td_problem } from './generated.js';

export const utf8Decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const utf8Encoder = new TextEncoder();

let compiled: Promise<WebAssembly.Module> | undefined;

export function compiledModule(): Promise<WebAssembly.Module> {
  compiled ??= platform.compileModule();
  return compiled;
}

const PAGE_BYTES = 1 << 16;
/** With the last page, the module's size in bytes would wrap around to 0, and malloc would fail. */
const MAX_PAGES = (1 << 16) - 1;
/** Memory doubles, and from 24 MiB on gains at least 512 MiB. That costs a collection, which small traces are spared. */
const SMALL_PAGES = 384;
const LEAP_PAGES = 1 << 13;

/**
 * The module asks for just what it lacks, and V8 may collect its whole heap each time. So every growth is
 * followed by a larger one, whose pages cost nothing until they are used.
 */
function growAhead(memory: WebAssembly.Memory): void {
  const pages = memory.buffer.byteLength / PAGE_BYTES;
  const wanted = Math.min(pages < SMALL_PAGES ? pages : Math.max(pages, LEAP_PAGES), MAX_PAGES - pages);
  for (let added = wanted; added > 0; added >>= 2) {
    try {
      memory.grow(added);
      return;
    } catch {
      // A phone may grant less.
    }
  }
}

/** Only builds with an early Emscripten 3, such as Debian's, need more than the first. */
function imports(onGrowth: () => void): WebAssembly.Imports {
  let register = 0;
  return {
    env: {
      emscripten_notify_memory_growth: onGrowth,
      getTempRet0: () => register,
      setTempRet0(value: number) {
        register = value;
      },
    },
    wasi_snapshot_preview1: {
      proc_exit() {
        throw new WebAssembly.RuntimeError('the module has aborted');
      },
    },
  };
}

/** One instance of the module, with its own memory. Dropping it frees all that was made in it. */
export class Instance {
  readonly exports: Exports;
  #view: DataView;
  #briefAllocations: Pointer[] | undefined;

  private constructor(exports: Exports) {
    this.exports = exports;
    this.#view = new DataView(exports.memory.buffer);
    exports._initialize();
  }

  static async create(): Promise<Instance> {
    try {
      const onGrowth = (): void => growAhead(exports.memory);
      const instance = await WebAssembly.instantiate(await compiledModule(), imports(onGrowth));
      const exports = instance.exports as unknown as Exports;
      return new Instance(exports);
    } catch (error) {
      throw error instanceof RangeError ? new TraceError('out-of-memory', 'out of memory') : error;
    }
  }

  /** All of the memory. Any call into the module can outdate it. */
  get view(): DataView {
    const { buffer } = this.exports.memory;
    if (this.#view.buffer !== buffer) this.#view = new DataView(buffer);
    return this.#view;
  }

  u32(pointer: Pointer, offset = 0): number {
    return this.view.getUint32((pointer >>> 0) + offset, true);
  }

  i64(pointer: Pointer, offset = 0): bigint {
    return this.view.getBigInt64((pointer >>> 0) + offset, true);
  }

  /** A view of the memory, valid until the next call into the module. */
  bytes(pointer: Pointer, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports.memory.buffer, pointer >>> 0, size);
  }

  /** A view of what the td_bytes at this address refers to. */
  bytesAt(pointer: Pointer, offset = 0): Uint8Array<ArrayBuffer> {
    return this.bytes(this.u32(pointer, offset + td_bytes.data), this.u32(pointer, offset + td_bytes.size));
  }

  /** Parses the JSON text that the td_bytes at this address refers to. */
  jsonAt<Value>(pointer: Pointer, offset = 0): Value {
    return JSON.parse(utf8Decoder.decode(this.bytesAt(pointer, offset)));
  }

  /** A view of what is in the td_buffer at this address. */
  bytesIn(pointer: Pointer): Uint8Array<ArrayBuffer> {
    return this.bytes(this.u32(pointer, td_buffer.data), this.u32(pointer, td_buffer.size));
  }

  jsonIn<Value>(pointer: Pointer): Value {
    return JSON.parse(utf8Decoder.decode(this.bytesIn(pointer)));
  }

  cString(pointer: Pointer): string {
    const rest = new Uint8Array(this.exports.memory.buffer, pointer >>> 0);
    return utf8Decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  /** Passes on a pointer from a function that gives 0 when out of memory. */
  checked(pointer: Pointer): Pointer {
    if (!pointer) throw new TraceError('out-of-memory', 'out of memory');
    return pointer;
  }

  allocate(size: number): Pointer {
    const pointer = this.checked(this.exports.malloc(size));
    this.#briefAllocations?.push(pointer);
    return pointer;
  }

  /** Runs `work`, and then frees what it has allocated and stored. Calls do not nest. */
  briefly<Result>(work: () => Result): Result {
    const allocations: Pointer[] = [];
    this.#briefAllocations = allocations;
    try {
      return work();
    } finally {
      this.#briefAllocations = undefined;
      for (const pointer of allocations) this.free(pointer);
    }
  }

  free(pointer: Pointer): void {
    this.exports.free(pointer);
  }

  /** Copies data into the memory, with a NUL behind it. `undefined` gives the null pointer. */
  store(data: string | Uint8Array | undefined): Pointer {
    if (data === undefined) return 0;
    const bytes = typeof data === 'string' ? utf8Encoder.encode(data) : data;
    const pointer = this.allocate(bytes.length + 1);
    const space = this.bytes(pointer, bytes.length + 1);
    space.set(bytes);
    space[bytes.length] = 0;
    return pointer;
  }

  /** Makes a struct from its members by offset. A number has 32 bits, a bigint 64, and what is left out is 0. */
  storeStruct(size: number, members: Record<number, number | bigint | boolean | undefined>): Pointer {
    const view = new DataView(new ArrayBuffer(size));
    for (const [offset, value] of Object.entries(members)) {
      if (typeof value === 'number') view.setUint32(Number(offset), value, true);
      else if (typeof value === 'bigint') view.setBigInt64(Number(offset), value, true);
      else if (value) view.setUint8(Number(offset), 1);
    }
    return this.store(new Uint8Array(view.buffer));
  }

  #problem(pointer: Pointer): [TraceErrorCode, string, string | undefined, number | undefined] {
    const code = this.cString(
      this.exports.td_code_name(this.u32(pointer, td_problem.code) as td_code),
    ) as TraceErrorCode;
    const offset = Number(this.i64(pointer, td_problem.offset));
    const file = this.cString(this.u32(pointer, td_problem.file));
    return [
      code,
      this.cString(this.u32(pointer, td_problem.message)),
      file || undefined,
      offset < 0 ? undefined : offset,
    ];
  }

  /** Reads a td_problem. */
  error(pointer: Pointer): TraceError {
    return new TraceError(...this.#problem(pointer));
  }

  warning(pointer: Pointer): TraceWarning {
    return new TraceWarning(...this.#problem(pointer));
  }
}
