// Feeds a decoder from its inputs, in the order that it asks for them.

import { errorFrom, ioError, TraceError, type TraceWarning } from '../api/problems.js';
import { type ByteReader, Damage, discardInputs, type Input, totalSize } from '../input/input.js';
import { InflatingFeed } from '../threads/inflating-feed.js';
import type { CoreDecoder } from './core-decoder.js';
import type { Pass } from './decoder-options.js';
import { Pace } from './pace.js';
import { RangeFeeder } from './symbols.js';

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
/** A checksum that lies further behind what was decoded is not worth the wait. */
const MAX_SKIPPED_BYTES = 4 << 20;

class Feeder {
  readonly #readers: (ByteReader | undefined)[] = [];
  /** Of the input that a helper decompresses. Such inputs are read one after the other. */
  #inflating: InflatingFeed | undefined;
  readonly #unfed: (Uint8Array | undefined)[] = [];
  readonly #unopened: Set<Input>;
  readonly #chunkBytes: number;
  /** The first problem with an archive, which the decoder cannot see for itself. */
  damage: TraceWarning | undefined;

  constructor(
    readonly core: CoreDecoder,
    readonly inputs: readonly Input[],
    readonly pace: Pace,
  ) {
    this.#unopened = new Set(inputs);
    this.#chunkBytes = Math.max(
      MIN_CHUNK_BYTES,
      Math.min(CHUNK_BYTES, Math.floor(ALL_CHUNKS_BYTES / inputs.length)),
    );
  }

  /** Gives the decoder one chunk of an input, or its end. Returns the number of bytes. */
  async feed(index: number): Promise<number> {
    const input = this.inputs[index]!;
    try {
      if (this.#unopened.delete(input)) {
        this.#inflating?.close();
        this.#inflating = (input.origin && (await InflatingFeed.start(this.core, index, input))) || undefined;
      }
      if (this.#inflating?.index === index) return await this.#inflating.feed(this.pace);
      this.#readers[index] ??= input.open();
      const size = await this.#copy(index, this.#readers[index]);
      if (size !== undefined) return size;
    } catch (error) {
      this.#report(error, input);
    }
    this.core.end(index);
    this.#readers[index]?.close();
    this.#readers[index] = undefined;
    return 0;
  }

  async #copy(index: number, reader: ByteReader): Promise<number | undefined> {
    if (reader.readInto)
      return this.core.fill(index, this.#chunkBytes, (space) => reader.readInto!(space)) || undefined;
    const bytes = this.#unfed[index] ?? (await this.pace.abortable(reader.read(this.#chunkBytes)));
    if (!bytes) return undefined;
    const chunk = bytes.subarray(0, this.#chunkBytes);
    this.#unfed[index] = chunk.length < bytes.length ? bytes.subarray(chunk.length) : undefined;
    this.core.write(index, chunk);
    return chunk.length;
  }

  /** A format can end before its file does, and the checksum of an archive comes last. */
  async skipToChecksums(): Promise<void> {
    let skipped = 0;
    for (const [index, input] of this.inputs.entries()) {
      const reader = input.isInArchive && this.#readers[index];
      try {
        while (reader && skipped < MAX_SKIPPED_BYTES) {
          const bytes = await this.pace.abortable(reader.read(this.#chunkBytes));
          if (!bytes) break;
          skipped += bytes.length;
        }
      } catch (error) {
        this.#report(error, input);
      }
    }
  }

  #report(error: unknown, { path }: Input): void {
    this.pace.signal?.throwIfAborted();
    if (!(error instanceof Damage)) throw ioError(error, path);
    this.warn(error.warningFor(path));
  }

  warn(warning: TraceWarning): void {
    if (!['notice', 'io', 'invalid-span-rules'].includes(warning.code)) this.damage ??= warning;
    this.core.warn(warning);
  }

  /** To the decoder, what an archive has lost looks like a trace with a file or its end missing. */
  causeOf(error: unknown): unknown {
    const isSymptom =
      error instanceof TraceError && ['damaged', 'empty', 'unknown-format'].includes(error.code);
    return isSymptom && this.damage?.code === 'damaged' ? errorFrom(this.damage) : error;
  }

  close(): void {
    this.#inflating?.close();
    for (const reader of this.#readers) reader?.close();
    discardInputs(this.#unopened);
  }
}

/** Decodes all of `inputs`, and yields whenever the decoder has a batch. */
export async function* pump(
  core: CoreDecoder,
  inputs: readonly Input[],
  options: PumpOptions,
  { isSurvey }: Pass = {},
): AsyncGenerator<void> {
  const { signal, onProgress } = options;
  const pace = new Pace(signal);
  const feeder = new Feeder(core, inputs, pace);
  const ranges = core.symbolFiles.length > 0 ? new RangeFeeder(core, pace) : undefined;
  const total = totalSize(inputs);
  let loaded = 0;
  try {
    for (const warning of inputs.flatMap((input) => input.warnings ?? [])) feeder.warn(warning);
    for (;;) {
      signal?.throwIfAborted();
      if (core.next()) {
        yield;
      } else if (core.isDone) {
        break;
      } else if (!(ranges && (await ranges.feed()))) {
        const size = await feeder.feed(core.wants);
        loaded += size;
        if (size > 0) onProgress?.({ loaded, total });
      }
      if (pace.isDue) await pace.pause();
    }
    if (!isSurvey) await feeder.skipToChecksums();
    if (feeder.damage && core.eventCount === 0) throw errorFrom(feeder.damage);
    // Index files, and what follows a format's own end, are never read.
    if (total !== undefined && loaded < total) onProgress?.({ loaded: total, total });
  } catch (error) {
    throw feeder.causeOf(error);
  } finally {
    feeder.close();
    ranges?.close();
  }
}
