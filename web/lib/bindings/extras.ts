import type { Args } from './args.js';

/** Past this, keeping them would undo the bounded memory of a stream. `convert` has no such limit. */
export const MAX_EXTRAS_MIB = 64;

/** Collects the top-level members of a trace other than its events, and parses them when asked. */
export class Extras {
  #pieces: Uint8Array[] = [];
  #size = 0;
  #parsed: Args | undefined;

  get isTooLarge(): boolean {
    return this.#size > MAX_EXTRAS_MIB << 20;
  }

  add(piece: Uint8Array): void {
    if (piece.length === 0) return;
    this.#size += piece.length;
    if (this.isTooLarge) this.#pieces = [];
    else this.#pieces.push(piece.slice());
  }

  /** Call only when no more will be added. */
  parse(): Args {
    if (!this.#parsed) {
      const decoder = new TextDecoder();
      const members = this.#pieces.map((piece) => decoder.decode(piece, { stream: true })).join('');
      this.#parsed = JSON.parse(`{${members.slice(1)}}`) as Args;
      this.#pieces = [];
    }
    return this.#parsed;
  }
}
