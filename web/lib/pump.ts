// Feeds a decoder from its inputs, in the order that it asks for them.
import type { CoreDecoder } from './core-decoder.js';
import type { ByteReader, Input } from './input.js';
import { ioError } from './problems.js';

export interface Progress {
  /** The bytes read so far, over all files. */
  loaded: number;
  /** `undefined` where a stream does not say. */
  total: number | undefined;
}

export interface PumpOptions {
  /** Stops the work, which then fails with the signal's reason. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

/** Small enough to be decoded while it is still in the processor's cache. */
export const CHUNK_BYTES = 256 << 10;
/** Merged files each hold a chunk, so with many of them the chunks shrink. */
const ALL_CHUNKS_BYTES = 4 << 20;
const MIN_CHUNK_BYTES = 4 << 10;
const BUSY_MS = 25;

/** Lets timers, messages and signals run. setTimeout would idle for milliseconds each time. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof setImmediate === 'function') {
      setImmediate(resolve);
      return;
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

function abortable<Value>(
  promise: Value | Promise<Value>,
  signal: AbortSignal | undefined,
): Value | Promise<Value> {
  if (!signal || !(promise instanceof Promise)) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

class Feeder {
  readonly #readers: (ByteReader | undefined)[] = [];
  readonly #unfed: (Uint8Array | undefined)[] = [];
  readonly #chunkBytes: number;

  constructor(
    readonly core: CoreDecoder,
    readonly inputs: readonly Input[],
    readonly signal: AbortSignal | undefined,
  ) {
    this.#chunkBytes = Math.max(
      MIN_CHUNK_BYTES,
      Math.min(CHUNK_BYTES, Math.floor(ALL_CHUNKS_BYTES / inputs.length)),
    );
  }

  /** Gives the decoder one chunk of an input, or its end. Returns the number of bytes. */
  async feed(index: number): Promise<number> {
    try {
      this.#readers[index] ??= this.inputs[index]!.open();
      const size = await this.#copy(index, this.#readers[index]);
      if (size !== undefined) return size;
    } catch (error) {
      this.signal?.throwIfAborted();
      throw ioError(error, this.inputs[index]!.path);
    }
    this.core.end(index);
    this.#readers[index].close();
    this.#readers[index] = undefined;
    return 0;
  }

  async #copy(index: number, reader: ByteReader): Promise<number | undefined> {
    if (reader.readInto)
      return this.core.fill(index, this.#chunkBytes, (space) => reader.readInto!(space)) || undefined;
    const bytes = this.#unfed[index] ?? (await abortable(reader.read(this.#chunkBytes), this.signal));
    if (!bytes) return undefined;
    const chunk = bytes.subarray(0, this.#chunkBytes);
    this.#unfed[index] = chunk.length < bytes.length ? bytes.subarray(chunk.length) : undefined;
    this.core.write(index, chunk);
    return chunk.length;
  }

  close(): void {
    for (const reader of this.#readers) reader?.close();
  }
}

/** Decodes all of `inputs`, and yields whenever the decoder has a batch. */
export async function* pump(
  core: CoreDecoder,
  inputs: readonly Input[],
  options: PumpOptions,
): AsyncGenerator<void> {
  const { signal, onProgress } = options;
  const feeder = new Feeder(core, inputs, signal);
  const total = inputs.every((input) => input.size !== undefined)
    ? inputs.reduce((sum, input) => sum + input.size!, 0)
    : undefined;
  let loaded = 0;
  let busySince = performance.now();
  try {
    for (;;) {
      signal?.throwIfAborted();
      if (core.next()) {
        yield;
      } else if (core.isDone) {
        break;
      } else {
        const size = await feeder.feed(core.wants);
        loaded += size;
        if (size > 0) onProgress?.({ loaded, total });
      }
      if (performance.now() - busySince > BUSY_MS) {
        await yieldToEventLoop();
        busySince = performance.now();
      }
    }
    // Index files, and what follows a format's own end, are never read.
    if (total !== undefined && loaded < total) onProgress?.({ loaded: total, total });
  } finally {
    feeder.close();
  }
}
