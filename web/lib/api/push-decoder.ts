import { BatchReader } from '../bindings/batch-reader.js';
import { CoreDecoder } from '../bindings/core-decoder.js';
import type { DecoderOptions } from '../bindings/decoder-options.js';
import { TD_ORDER_WHOLE } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { Pace } from '../bindings/pace.js';
import { CHUNK_BYTES } from '../bindings/pump.js';
import { RangeFeeder } from '../bindings/symbols.js';
import { NO_INFO, type TraceInfo } from '../bindings/trace-info.js';
import { type Input, requireBytes } from '../input/input.js';
import { symbolFilesOf } from '../input/symbol-files.js';
import type { Batch } from './batch.js';
import { TraceError } from './problems.js';

export interface PushOptions extends DecoderOptions {
  /** The paths of a trace that is several files, with `/` between folders. */
  files?: readonly string[] | undefined;
}

/** Decodes the chunks that are pushed to it, synchronously. */
export interface Decoder {
  /** Copies `chunk`, and decodes as the result is iterated. Batches left there come from the next call. */
  push(chunk: Uint8Array, file?: string): IterableIterator<Batch>;
  /** Says that `file` has no more bytes; without one, that none has. */
  end(file?: string): IterableIterator<Batch>;
  /** The file that it needs more of, or `null` when it needs none. */
  readonly wants: string | null;
  readonly info: TraceInfo;
  /** Gives the decoder's memory back. Its batches and `info` stay valid. */
  close(): void;
}

/** Larger chunks wait outside the module, whose memory never shrinks. */
const MAX_DIRECT_BYTES = 4 << 20;

class PushDecoder implements Decoder {
  readonly #files: readonly string[];
  readonly #indexOfFile: Map<string, number>;
  readonly #ended = new Set<number>();
  /** Chunks, and ends, that the module has not been given yet. */
  #queue: { input: number; bytes?: Uint8Array }[] = [];
  #isDrained = true;
  #open: { core: CoreDecoder; reader: BatchReader } | undefined;
  #finalInfo = NO_INFO;

  constructor(instance: Instance, options: PushOptions, symbolFiles: readonly Input[]) {
    this.#files = [...(options.files ?? [''])];
    this.#indexOfFile = new Map(this.#files.map((file, index) => [file, index]));
    if (this.#files.length === 0 || this.#indexOfFile.size < this.#files.length) {
      throw new TraceError('invalid-argument', '`files` has to list one or more paths, each once');
    }
    const core = new CoreDecoder(instance, this.#files, TD_ORDER_WHOLE, options, {
      symbolFiles,
      readsSymbolsFirst: true,
    });
    this.#open = { core, reader: new BatchReader(core) };
  }

  static async create(options: PushOptions): Promise<PushDecoder> {
    const { files, warnings } = await symbolFilesOf([], options);
    const decoder = new PushDecoder(await Instance.create(), options, files);
    const { core } = decoder.#requireOpen();
    for (const warning of warnings) core.warn(warning);
    const ranges = new RangeFeeder(core, new Pace(undefined));
    try {
      while (await ranges.feed()) while (core.next());
    } finally {
      ranges.close();
    }
    return decoder;
  }

  get wants(): string | null {
    return (this.#open && this.#files[this.#open.core.wants]) ?? null;
  }

  get info(): TraceInfo {
    return this.#open?.core.info ?? this.#finalInfo;
  }

  push(chunk: Uint8Array, file?: string): IterableIterator<Batch> {
    const { core } = this.#requireOpen();
    const bytes = requireBytes(chunk);
    const input = this.#indexOf(file);
    if (this.#ended.has(input))
      throw new TraceError('invalid-argument', 'push() was called after end()', file);
    if (this.#isDrained && bytes.length <= MAX_DIRECT_BYTES) core.write(input, bytes);
    else this.#queue.push({ input, bytes: bytes.slice() });
    this.#isDrained = false;
    return this.#drain();
  }

  end(file?: string): IterableIterator<Batch> {
    this.#requireOpen();
    for (const input of file === undefined ? this.#files.keys() : [this.#indexOf(file)]) {
      if (!this.#ended.has(input)) this.#queue.push({ input });
      this.#ended.add(input);
    }
    this.#isDrained = false;
    return this.#drain();
  }

  close(): void {
    this.#finalInfo = this.info;
    this.#open = undefined;
    this.#queue = [];
  }

  #requireOpen(): { core: CoreDecoder; reader: BatchReader } {
    if (!this.#open) throw new TraceError('invalid-argument', 'the decoder is closed');
    return this.#open;
  }

  #indexOf(file: string | undefined): number {
    const index = file === undefined && this.#files.length === 1 ? 0 : this.#indexOfFile.get(file!);
    if (index === undefined)
      throw new TraceError(
        'invalid-argument',
        'name one of the files that were given to createDecoder()',
        file,
      );
    return index;
  }

  *#drain(): Generator<Batch> {
    for (;;) {
      const { core, reader } = this.#requireOpen();
      if (core.next()) {
        const batch = reader.read();
        if (batch) yield batch;
        continue;
      }
      const [first] = this.#queue;
      this.#isDrained = !first;
      if (!first) return;
      if (first.bytes) core.write(first.input, first.bytes.subarray(0, CHUNK_BYTES));
      else core.end(first.input);
      if (first.bytes && first.bytes.length > CHUNK_BYTES) first.bytes = first.bytes.subarray(CHUNK_BYTES);
      else this.#queue.shift();
    }
  }
}

/** A decoder for callers that read the bytes themselves. */
export async function createDecoder(options: PushOptions = {}): Promise<Decoder> {
  return PushDecoder.create(options);
}
