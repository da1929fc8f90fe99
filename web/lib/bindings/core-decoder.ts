import { type Filter, storeFilter, storeTexts } from '../api/filter.js';
import { strictError, type TraceError, TraceWarning } from '../api/problems.js';
import { type Args, ArgsReader } from './args.js';
import { Extras, MAX_EXTRAS_MIB } from './extras.js';
import {
  type Exports,
  type Format,
  type Pointer,
  TD_DONE,
  TD_FAILED,
  TD_OUTPUT,
  td_info,
  type td_order,
  td_problem,
} from './generated.js';
import type { Instance } from './instance.js';

export type { Format };

export interface DecoderOptions {
  /** Accept only this format. By default it is found from the content. */
  format?: Format | undefined;
  /** Span rules for CTF: a rule file's text or bytes, or what that parses to. */
  spans?: string | Uint8Array | object | undefined;
  /** Give only this part of the trace. */
  filter?: Filter | undefined;
  /** Fail at the first warning. */
  strict?: boolean | undefined;
  onWarning?: ((warning: TraceWarning) => void) | undefined;
}

/** What is known of a trace. It is final once the last batch has been taken. */
export interface TraceInfo {
  /** `undefined` until enough has been read. */
  readonly format: Format | undefined;
  readonly version: string | undefined;
  /** The time on the file's own clock at which `ts` is 0, in nanoseconds, as a decimal string. */
  readonly originNs: string;
  /** Facts from the file's header. */
  readonly metadata: Args;
  readonly warnings: readonly TraceWarning[];
  /** The input's other top-level members, such as VizTracer's `file_info`. Empty until the end. */
  readonly extras: Args;
}

function spanBytes(spans: DecoderOptions['spans']): Uint8Array | undefined {
  if (spans === undefined) return undefined;
  const bytes =
    spans instanceof Uint8Array
      ? spans
      : new TextEncoder().encode(typeof spans === 'string' ? spans : JSON.stringify(spans));
  return bytes.length > 0 ? bytes : Uint8Array.of(0x20); // To the core, no bytes mean no rules.
}

/** A function of its own, so that the getter keeps the extras alive and not the decoder's memory. */
function withExtras(facts: Omit<TraceInfo, 'extras'>, extras: Extras | undefined): TraceInfo {
  return {
    ...facts,
    get extras() {
      return extras?.parse() ?? {};
    },
  };
}

export const NO_INFO = withExtras(
  { format: undefined, version: undefined, originNs: '0', metadata: {}, warnings: [] },
  undefined,
);

/** Which of two passes a decoder is, for a filter that needs both. */
export interface Pass {
  isSurvey?: boolean;
  survey?: CoreDecoder | undefined;
}

/** A td_decoder, with its failures as exceptions. */
export class CoreDecoder {
  readonly pointer: Pointer;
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
    pass: Pass = {},
  ) {
    this.#exports = instance.exports;
    this.#options = options;
    const spans = spanBytes(options.spans);
    const format = instance.store(options.format ?? undefined);
    this.pointer = instance.checked(
      this.#exports.td_create_decoder(
        format,
        order,
        storeTexts(instance, paths),
        paths.length,
        instance.store(spans),
        spans?.length ?? 0,
        storeFilter(instance, options),
        pass.isSurvey ?? false,
        pass.survey?.pointer ?? 0,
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
    const { instance, infoPointer } = this;
    const format = instance.u32(infoPointer, td_info.format);
    const metadata = instance.bytesAt(infoPointer, td_info.metadata);
    const facts = {
      format: format ? (instance.cString(format) as Format) : undefined,
      version: instance.cString(instance.u32(infoPointer, td_info.version)) || undefined,
      originNs: String(instance.i64(infoPointer, td_info.origin_ns)),
      metadata: new ArgsReader(metadata).read(0, metadata.length, undefined, {}) ?? {},
      warnings: [...this.#warnings],
    };
    return withExtras(facts, this.#isDone ? this.#extras : undefined);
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
