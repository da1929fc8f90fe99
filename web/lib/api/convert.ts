import { TD_FAILED, TD_OUTPUT, td_bytes } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { startSession } from '../bindings/session.js';
import type { TraceInfo } from '../bindings/trace-info.js';
import type { Input } from '../input/input.js';
import { openSource, type Source } from '../input/sources.js';
import type { DecodeOptions } from './decode.js';
import type { OutputFormat } from './output-formats.js';

export interface ConvertOptions extends DecodeOptions {
  /** `json` by default. */
  to?: OutputFormat | undefined;
  /** Compress the output. */
  gzip?: boolean | undefined;
}

/** The pieces of the converted file. Each is a view of the module's memory, valid until the next. */
export async function* convertInputs(
  inputs: readonly Input[],
  options: ConvertOptions,
  onEnd?: (info: TraceInfo) => void,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const instance = await Instance.create();
  const { exports } = instance;
  const writer = instance.checked(
    exports.td_create_writer(instance.store(options.to ?? undefined), !!options.gzip),
  );
  if (exports.td_writer_error(writer)) throw instance.error(exports.td_writer_error(writer));
  const piece = instance.allocate(td_bytes.sizeof);
  function* pieces(): Generator<Uint8Array<ArrayBuffer>> {
    for (;;) {
      options.signal?.throwIfAborted();
      const status = exports.td_writer_next(writer, piece);
      if (status === TD_FAILED) throw instance.error(exports.td_writer_error(writer));
      if (status !== TD_OUTPUT) return;
      const bytes = instance.bytesAt(piece);
      if (bytes.length > 0) yield bytes;
    }
  }

  const { core, batches } = await startSession(instance, inputs, exports.td_writer_order(writer), options);
  for await (const _ of batches) {
    exports.td_writer_give(writer, core.batchPointer);
    yield* pieces();
  }
  exports.td_writer_end(writer, core.infoPointer);
  yield* pieces();
  const loss = exports.td_writer_warning(writer);
  if (loss) core.warn(instance.warning(loss));
  onEnd?.(core.info);
}

/** Converts a trace to another format, as fast as the stream is read. */
export function convert(
  source: Source,
  options: ConvertOptions = {},
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const cancelled = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, cancelled.signal]) : cancelled.signal;
  const pieces = (async function* () {
    yield* convertInputs(await openSource(source, { signal }), { ...options, signal });
  })();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(value.slice());
    },
    async cancel(reason) {
      cancelled.abort(reason);
      await pieces.return();
    },
  });
}
