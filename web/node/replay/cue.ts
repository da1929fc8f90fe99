// Reads a trace as far as its first event, so that it is known to be readable before a profiler connects.

import type { DecodeOptions } from '../../lib/api/decode.js';
import { TD_ORDER_NESTED, TD_ORDER_WHOLE } from '../../lib/bindings/generated.js';
import { Instance } from '../../lib/bindings/instance.js';
import { type Session, startSession } from '../../lib/bindings/session.js';
import type { Input } from '../../lib/input/input.js';
import { earliestInBatch, isMadeForTracy, NO_TIME, type Start } from './encoder.js';

/** A session that rests at the first batch with something to send, if it has one. */
export interface Cued extends Session {
  readonly hasBatch: boolean;
  readonly start: Start;
}

export function canReadAgain(inputs: readonly Input[]): boolean {
  return !inputs.some((input) => input.isOneShot);
}

/** Tracy has to be told where time starts, and the earliest event can come last. So this reads ahead. */
export async function findStart(
  inputs: readonly Input[],
  options: DecodeOptions,
): Promise<Start | undefined> {
  if (!canReadAgain(inputs)) return undefined;
  const quiet = { ...options, onWarning: undefined };
  const { core, batches } = await startSession(await Instance.create(), inputs, TD_ORDER_WHOLE, quiet);
  let earliest = NO_TIME;
  for await (const _ of batches) {
    if (isMadeForTracy(core)) return undefined;
    const time = earliestInBatch(core);
    if (time < earliest) earliest = time;
  }
  return { earliest, isFinal: true };
}

export async function cue(inputs: readonly Input[], options: DecodeOptions, start?: Start): Promise<Cued> {
  const { core, batches } = await startSession(await Instance.create(), inputs, TD_ORDER_NESTED, options);
  let earliest = NO_TIME;
  while (earliest === NO_TIME && !(await batches.next()).done) earliest = earliestInBatch(core);
  return { core, batches, hasBatch: earliest !== NO_TIME, start: start ?? { earliest, isFinal: false } };
}
