// The module's side of a replay. src/replay/replay.h describes each call.

import { TraceWarning } from '../../lib/api/problems.js';
import type { CoreDecoder } from '../../lib/bindings/core-decoder.js';
import type { Instance, Pointer } from '../../lib/bindings/instance.js';

interface ReplayExports {
  td_wasm_protocol_at(index: number): Pointer;
  td_wasm_replay_earliest(decoder: Pointer): bigint;
  td_wasm_replay_is_native(decoder: Pointer): number;
  td_create_replay(
    decoder: Pointer,
    protocolIndex: number,
    earliest: bigint,
    isEarliestFinal: boolean,
    program: Pointer,
    epoch: bigint,
  ): Pointer;
  td_wasm_replay_give(replay: Pointer): void;
  td_wasm_replay_end(replay: Pointer): void;
  td_wasm_replay_receive(replay: Pointer, bytes: Pointer, size: number): void;
  td_wasm_replay_next(replay: Pointer, piece: Pointer): number;
  td_wasm_replay_counts(replay: Pointer): Pointer;
}

export interface Protocol {
  readonly index: number;
  readonly number: number;
  /** The Tracy releases that speak it, such as `0.12.x`. */
  readonly releases: string;
}

export function knownProtocols(instance: Instance): Protocol[] {
  const protocols: Protocol[] = [];
  for (let index = 0; ; index++) {
    const pointer = instance.exports<ReplayExports>().td_wasm_protocol_at(index);
    if (!pointer) return protocols;
    protocols.push({
      index,
      number: instance.view.getUint8(pointer),
      releases: instance.cString(pointer + 1),
    });
  }
}

export const NO_TIME = 2n ** 63n - 1n;

/** The earliest time that a replay would send of the current batch, or NO_TIME. */
export function earliestInBatch(core: CoreDecoder): bigint {
  return core.instance.exports<ReplayExports>().td_wasm_replay_earliest(core.pointer);
}

export function isMadeForTracy(core: CoreDecoder): boolean {
  return core.instance.exports<ReplayExports>().td_wasm_replay_is_native(core.pointer) !== 0;
}

export interface Start {
  readonly earliest: bigint;
  /** Whether all of the trace has been seen. */
  readonly isFinal: boolean;
}

/** By td_replay_status. */
const STATUSES = ['idle', 'output', 'over', 'failed', 'rubbish'] as const;

/** In the order of td_replay_counts, behind its zones and frames. */
const LOSSES = [
  "the trace reaches Tracy's limit of 32,767 source locations, so the rest are folded into one",
  "some times lie outside the 39 hours of Tracy's clock, and are moved to its ends",
  'the trace has more threads than Tracy can number, so the zones of the rest are left out',
  'frame marks that go back in time, or belong to too many sets, are left out',
];

export class Encoder {
  readonly #core: CoreDecoder;
  readonly #exports: ReplayExports;
  readonly #pointer: Pointer;
  readonly #piece: Pointer;
  readonly #told = new Set<string>();

  constructor(core: CoreDecoder, protocol: Protocol, start: Start, program: string) {
    this.#core = core;
    this.#exports = core.instance.exports();
    this.#piece = core.instance.allocate(8);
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
    this.#exports.td_wasm_replay_give(this.#pointer);
  }

  end(): void {
    this.#exports.td_wasm_replay_end(this.#pointer);
  }

  receive(bytes: Uint8Array): void {
    const copy = this.#core.instance.store(bytes);
    this.#exports.td_wasm_replay_receive(this.#pointer, copy, bytes.length);
    this.#core.instance.free(copy);
  }

  /** The next bytes to send, or why there are none. */
  next(): Uint8Array | 'idle' | 'over' | 'rubbish' {
    const status = STATUSES[this.#exports.td_wasm_replay_next(this.#pointer, this.#piece)]!;
    if (status === 'failed') throw this.#core.error();
    this.#warnOfLosses();
    return status === 'output' ? this.#core.instance.bytesAt(this.#piece).slice() : status;
  }

  get sent(): { zones: number; frames: number } {
    return { zones: this.#count(0), frames: this.#count(1) };
  }

  #count(index: number): number {
    const counts = this.#exports.td_wasm_replay_counts(this.#pointer) >>> 0;
    return Number(this.#core.instance.view.getBigUint64(counts + 8 * index, true));
  }

  #warnOfLosses(): void {
    for (const [index, loss] of LOSSES.entries()) {
      if (this.#told.has(loss) || this.#count(2 + index) === 0) continue;
      this.#told.add(loss);
      this.#core.warn(new TraceWarning('limit', loss));
    }
  }
}
