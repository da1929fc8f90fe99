// A saved page has the names of a trace's addresses, and not the programs that they came from.
import type { DecodeOptions } from '../api/decode.js';
import { TD_ORDER_WHOLE, td_bytes } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { startSession } from '../bindings/session.js';
import type { TraceInfo } from '../bindings/trace-info.js';
import { bytesInput, type Input } from '../input/input.js';

/** Reads the trace. `names` is no file, or a small one that stands for all of its symbol files. */
export async function readNames(
  inputs: readonly Input[],
  options: DecodeOptions,
): Promise<{ names: Input[]; info: TraceInfo }> {
  const instance = await Instance.create();
  const { core, batches } = await startSession(instance, inputs, TD_ORDER_WHOLE, options);
  for await (const _ of batches);
  const saved = instance.allocate(td_bytes.sizeof);
  if (!instance.exports.td_save_names(core.pointer, saved)) throw core.error();
  const bytes = instance.bytesAt(saved).slice();
  return { names: bytes.length > 0 ? [bytesInput('function names', bytes)] : [], info: core.info };
}
