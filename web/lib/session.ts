import { CoreDecoder, type DecoderOptions } from './core-decoder.js';
import type { Input } from './input.js';
import type { Instance } from './instance.js';
import { type PumpOptions, pump } from './pump.js';

/** A decoder at work on its inputs. */
export interface Session {
  readonly core: CoreDecoder;
  /** Yields whenever `core` has a batch. Leaving it early closes the inputs. */
  readonly batches: AsyncGenerator<void>;
}

/** Everything that reads a whole trace starts here. `order` is WHOLE or NESTED. */
export async function startSession(
  instance: Instance,
  inputs: readonly Input[],
  order: number,
  options: DecoderOptions & PumpOptions,
): Promise<Session> {
  options.signal?.throwIfAborted();
  const core = new CoreDecoder(
    instance,
    inputs.map((input) => input.path),
    order,
    options,
  );
  return { core, batches: pump(core, inputs, options) };
}
