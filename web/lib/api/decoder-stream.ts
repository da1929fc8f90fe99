import type { DecoderOptions } from '../bindings/decoder-options.js';
import { NO_INFO, type TraceInfo } from '../bindings/trace-info.js';
import type { Batch } from './batch.js';
import { createDecoder, type Decoder } from './push-decoder.js';

/**
 * For `pipeThrough`: bytes in, batches out. It is a pair of streams and not a TransformStream, which would
 * have to queue all the batches that one well-compressed chunk gives.
 */
export class TraceDecoderStream implements ReadableWritablePair<Batch, Uint8Array> {
  readonly readable: ReadableStream<Batch>;
  readonly writable: WritableStream<Uint8Array>;
  #decoder: Decoder | undefined;
  #output!: ReadableStreamDefaultController<Batch>;
  #input!: WritableStreamDefaultController;
  #resume: (() => void) | undefined;
  #failure: { reason: unknown } | undefined;

  constructor(options: DecoderOptions = {}) {
    this.readable = new ReadableStream({
      start: (controller) => {
        this.#output = controller;
      },
      pull: () => this.#resume?.(),
      cancel: (reason) => this.#fail(reason),
    });
    this.writable = new WritableStream({
      start: (controller) => {
        this.#input = controller;
        controller.signal?.addEventListener('abort', () => this.#stopReader(controller.signal.reason));
        return this.#guard(async () => {
          this.#decoder = await createDecoder(options);
        });
      },
      write: (chunk) => this.#guard(() => this.#send(this.#decoder!.push(chunk))),
      close: () =>
        this.#guard(async () => {
          await this.#send(this.#decoder!.end());
          this.#decoder!.close();
          this.#output.close();
        }),
      abort: (reason) => this.#stopReader(reason),
    });
  }

  get info(): TraceInfo {
    return this.#decoder?.info ?? NO_INFO;
  }

  async #send(batches: Iterable<Batch>): Promise<void> {
    for (const batch of batches) {
      this.#output.enqueue(batch);
      // Waits until it is read, since a later failure would discard what is queued.
      if (this.#output.desiredSize! <= 0) {
        await new Promise<void>((resolve) => {
          this.#resume = resolve;
        });
      }
      if (this.#failure) throw this.#failure.reason;
    }
  }

  async #guard(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#stopReader(error);
      throw error;
    }
  }

  #stopReader(reason: unknown): void {
    this.#failure ??= { reason };
    this.#output.error(reason);
    this.#decoder?.close();
    this.#resume?.();
  }

  #fail(reason: unknown): void {
    this.#stopReader(reason);
    this.#input.error(reason);
  }
}
