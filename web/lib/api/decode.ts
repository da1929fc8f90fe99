import { BatchReader } from '../bindings/batch-reader.js';
import type { CoreDecoder } from '../bindings/core-decoder.js';
import type { DecoderOptions, Tuning } from '../bindings/decoder-options.js';
import { TD_ORDER_WHOLE } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import type { PumpOptions } from '../bindings/pump.js';
import { startSession } from '../bindings/session.js';
import { NO_INFO, type TraceInfo } from '../bindings/trace-info.js';
import { openSource, type Source } from '../input/sources.js';
import type { Batch } from './batch.js';

export interface DecodeOptions extends DecoderOptions, PumpOptions {}

/** The batches of a trace. Leaving the loop early closes the source. */
export interface Decoding extends AsyncIterableIterator<Batch> {
  readonly info: TraceInfo;
}

/** Reads a whole trace, as fast as its batches are taken. */
export function decode(source: Source, options: DecodeOptions = {}): Decoding {
  return decodeTuned(source, options, {});
}

export function decodeTuned(source: Source, options: DecodeOptions, tuning: Tuning): Decoding {
  let core: CoreDecoder | undefined;
  let finalInfo = NO_INFO;
  async function* batches(): AsyncGenerator<Batch> {
    const session = await startSession(
      await Instance.create(),
      await openSource(source, options),
      TD_ORDER_WHOLE,
      options,
      tuning,
    );
    core = session.core;
    try {
      const reader = new BatchReader(core);
      for await (const _ of session.batches) {
        const batch = reader.read();
        if (batch) yield batch;
      }
    } finally {
      finalInfo = core.info;
      core = undefined;
    }
  }
  return Object.defineProperty(batches(), 'info', {
    get: () => core?.info ?? finalInfo,
  }) as AsyncGenerator<Batch> & Decoding;
}
