// The module's side of a replay. src/replay/replay.h describes each call.

import { TraceWarning } from '../../lib/api/problems.js';
import type { CoreDecoder } from '../../lib/bindings/core-decoder.js';
import {
  type Exports,
  type Pointer,
  TD_REPLAY_FAILED,
  TD_REPLAY_IDLE,
  TD_REPLAY_OUTPUT,
  TD_REPLAY_OVER,
  TD_REPLAY_RUBBISH,
  td_bytes,
  td_protocol,
  td_replay_counts,
} from '../../lib/bindings/generated.js';
import type { Instance } from '../../lib/bindings/instance.js';

export interface Protocol {
  readonly index: number;
  readonly number: number;
  /** The Tracy releases that speak it, such as `0.12.x`. */
  readonly releases: string;
}

export function knownProtocols(instance: Instance): Protocol[] {
  const protocols: Protocol[] = [];
  for (let index = 0; ; index++) {
    const pointer = instance.exports.td_protocol_at(index);
    if (!pointer) return protocols;
    protocols.push({
      index,
      number: instance.view.getUint8(pointer + td_protocol.number),
      releases: instance.cString(pointer + td_protocol.releases),
    });
  }
}

export const NO_TIME = 2n ** 63n - 1n;

/** The earliest time that a replay would send of the current batch, or NO_TIME. */
export function earliestInBatch(core: CoreDecoder): bigint {
  return core.instance.exports.td_replay_earliest(core.pointer);
}

export function isMadeForTracy(core: CoreDecoder): boolean {
  return core.instance.exports.td_replay_is_native(core.pointer) !== 0;
}

export interface Start {
  readonly earliest: bigint;
  /** Whether all of the trace has been seen. */
  readonly isFinal: boolean;
}

const PAUSES = {
  [TD_REPLAY_IDLE]: 'idle',
  [TD_REPLAY_OVER]: 'over',
  [TD_REPLAY_RUBBISH]: 'rubbish',
} as const;

const LOSSES = new Map([
  [
    td_replay_counts.folded_zones,
    "the trace reaches Tracy's limit of 32,767 source locations, so the rest are folded into one",
  ],
  [
    td_replay_counts.moved_times,
    "some times lie outside the 39 hours of Tracy's clock, and are moved to its ends",
  ],
  [
    td_replay_counts.dropped_zones,
    'the trace has more threads than Tracy can number, so the zones of the rest are left out',
  ],
  [
    td_replay_counts.dropped_frames,
    'frame marks that go back in time, or belong to too many sets, are left out',
  ],
]);

export class Encoder {
  readonly #core: CoreDecoder;
  readonly #exports: Exports;
  readonly #pointer: Pointer;
  readonly #piece: Pointer;
  readonly #told = new Set<string>();

  constructor(core: CoreDecoder, protocol: Protocol, start: Start, program: string) {
    this.#core = core;
    this.#exports = core.instance.exports;
    this.#piece = core.instance.allocate(td_bytes.sizeof);
    this.#pointer = this.#exports.td_create_replay(
      core.pointer,
      protocol.index,
      start.earliest,
      start.isFinal,
      core.instance.store(program),
      BigInt(Math.floor(Date.now() / 1000)),
    );
    if (!this.#pointer) throw core.error();
  }

  give(): void {
    this.#exports.td_replay_give(this.#pointer);
  }

  end(): void {
    this.#exports.td_replay_end(this.#pointer);
  }

  receive(bytes: Uint8Array): void {
    const copy = this.#core.instance.store(bytes);
    this.#exports.td_replay_receive(this.#pointer, copy, bytes.length);
    this.#core.instance.free(copy);
  }

  /** The next bytes to send, or why there are none. */
  next(): Uint8Array | 'idle' | 'over' | 'rubbish' {
    const status = this.#exports.td_replay_next(this.#pointer, this.#piece);
    if (status === TD_REPLAY_FAILED) throw this.#core.error();
    this.#warnOfLosses();
    return status === TD_REPLAY_OUTPUT ? this.#core.instance.bytesAt(this.#piece).slice() : PAUSES[status];
  }

  get sent(): { zones: number; frames: number } {
    return { zones: this.#count(td_replay_counts.zones), frames: this.#count(td_replay_counts.frames) };
  }

  #count(member: number): number {
    const counts = this.#exports.td_replay_get_counts(this.#pointer);
    return Number(this.#core.instance.i64(counts, member));
  }

  #warnOfLosses(): void {
    for (const [member, loss] of LOSSES) {
      if (this.#told.has(loss) || this.#count(member) === 0) continue;
      this.#told.add(loss);
      this.#core.warn(new TraceWarning('limit', loss));
    }
  }
}
