import { strictError, type TraceError, TraceWarning } from '../api/problems.js';
import type { Input } from '../input/input.js';
import {
  type DecoderOptions,
  type Naming,
  type Pass,
  storeOptions,
  storeTuning,
  type Tuning,
} from './decoder-options.js';
import { Extras, MAX_EXTRAS_MIB } from './extras.js';
import {
  type Exports,
  type Pointer,
  TD_DONE,
  TD_FAILED,
  TD_OUTPUT,
  td_info,
  type td_order,
  td_problem,
} from './generated.js';
import type { Instance } from './instance.js';
import { readInfo, type TraceInfo } from './trace-info.js';

/** A td_decoder, with its failures as exceptions. */
export class CoreDecoder {
  readonly pointer: Pointer;
  readonly symbolFiles: readonly Input[];
  readonly #exports: Exports;
  readonly #options: DecoderOptions;
  readonly #warnings: TraceWarning[] = [];
  readonly #extras = new Extras();
  #coreWarningCount = 0;
  #strictError: TraceError | undefined;
  #isDone = false;

  constructor(
    readonly instance: Instance,
    paths: readonly string[],
    order: td_order,
    options: DecoderOptions,
    setup: Pass & Tuning & Naming = {},
  ) {
    this.#exports = instance.exports;
    this.#options = options;
    this.symbolFiles = setup.symbolFiles ?? [];
    this.pointer = instance.checked(
      this.#exports.td_decoder_new_tuned(
        storeOptions(instance, paths, order, options, setup),
        storeTuning(instance, setup),
      ),
    );
    if (this.#exports.td_decoder_error(this.pointer)) throw this.error();
  }

  /** The index of the input that it needs more of; -1 when it is done. */
  get wants(): number {
    return this.#exports.td_decoder_wants(this.pointer);
  }

  get isDone(): boolean {
    return this.#isDone;
  }

  get areInputsApart(): boolean {
    return !!this.#exports.td_decoder_inputs_are_apart(this.pointer);
  }

  get eventCount(): number {
    return Number(this.#exports.td_decoder_event_count(this.pointer));
  }

  /** The td_batch, after `next` has returned true. */
  get batchPointer(): Pointer {
    return this.#exports.td_decoder_batch(this.pointer);
  }

  get infoPointer(): Pointer {
    return this.#exports.td_decoder_info(this.pointer);
  }

  get info(): TraceInfo {
    return readInfo(
      this.instance,
      this.infoPointer,
      [...this.#warnings],
      this.#isDone ? this.#extras : undefined,
    );
  }

  /** Lets `fill` write up to `size` bytes straight into the module. Returns its count of them. */
  fill(input: number, size: number, fill: (space: Uint8Array) => number): number {
    const pointer = this.#exports.td_decoder_reserve(this.pointer, input, size);
    if (!pointer) throw this.error();
    const written = fill(this.instance.bytes(pointer, size));
    this.#exports.td_decoder_commit(this.pointer, input, written);
    return written;
  }

  write(input: number, chunk: Uint8Array): void {
    this.fill(input, chunk.length, (space) => {
      space.set(chunk);
      return chunk.length;
    });
  }

  end(input: number): void {
    this.#exports.td_decoder_mark_end(this.pointer, input);
  }

  unwraps(input: number): boolean {
    return !!this.#exports.td_decoder_unwraps(this.pointer, input);
  }

  noteWrapper(input: number, codec: string | undefined, damage: string | undefined): void {
    const { instance } = this;
    this.#exports.td_decoder_note_wrapper(this.pointer, input, instance.store(codec), instance.store(damage));
  }

  /** Finishes with what has been read so far. */
  stop(): void {
    this.#exports.td_decoder_stop(this.pointer);
  }

  /** Decodes on. Returns true with a batch, which may be empty; false when it needs input or is done. */
  next(): boolean {
    if (this.#strictError) throw this.#strictError;
    const status = this.#exports.td_decoder_next(this.pointer);
    this.#isDone = status === TD_DONE;
    const info = this.infoPointer;
    while (this.#coreWarningCount < this.instance.u32(info, td_info.warning_count)) {
      this.warn(
        this.instance.warning(
          this.instance.u32(info, td_info.warnings) + td_problem.sizeof * this.#coreWarningCount++,
        ),
      );
    }
    if (status === TD_FAILED) throw this.error();
    return status === TD_OUTPUT;
  }

  warn(warning: TraceWarning): void {
    this.#warnings.push(warning);
    if (this.#options.strict) {
      this.#strictError = strictError(warning);
      throw this.#strictError;
    }
    this.#options.onWarning?.(warning);
  }

  keepExtras(piece: Uint8Array): void {
    if (this.#extras.isTooLarge) return;
    this.#extras.add(piece);
    if (this.#extras.isTooLarge) {
      this.warn(
        new TraceWarning(
          'limit',
          `the members beside traceEvents take over ${MAX_EXTRAS_MIB} MiB, so info.extras leaves them out`,
        ),
      );
    }
  }

  /** Makes its memory available to others in the same instance. */
  free(): void {
    this.#exports.td_decoder_free(this.pointer);
  }

  /** Why the decoder has failed. */
  error(): TraceError {
    return this.instance.error(this.#exports.td_decoder_error(this.pointer));
  }
}
