// Gives the core the ranges of symbol files that it asks for.
import { ioError, TraceWarning } from '../api/problems.js';
import { Cursor } from '../input/archives/cursor.js';
import type { CoreDecoder } from './core-decoder.js';
import { TD_SYMBOLS_NONE, TD_SYMBOLS_UNDECIDED, td_file_range } from './generated.js';
import type { Instance } from './instance.js';
import type { Pace } from './pace.js';

/** Whether a file that starts with `head` is a symbol file; `undefined` if it takes more to tell. */
export function recogniseSymbols(
  instance: Instance,
  path: string,
  head: Uint8Array,
  isWhole: boolean,
): boolean | undefined {
  const stored = [instance.store(path), instance.store(head)] as const;
  const kind = instance.exports.td_recognise_symbols(...stored, head.length, isWhole);
  for (const pointer of stored) instance.free(pointer);
  return kind === TD_SYMBOLS_UNDECIDED ? undefined : kind !== TD_SYMBOLS_NONE;
}

export class RangeFeeder {
  /** Kept from one range to the next, since a file in an archive can only be read from its start. */
  #cursor: Cursor | undefined;

  constructor(
    readonly core: CoreDecoder,
    readonly pace: Pace,
  ) {}

  /** Returns false if the decoder wants none. A file that cannot be read costs only its own names. */
  async feed(): Promise<boolean> {
    const { instance, pointer, symbolFiles } = this.core;
    const symbols = instance.exports.td_decoder_symbols(pointer);
    const range = instance.exports.td_symbols_wanted_range(symbols);
    if (!range) return false;
    const file = symbolFiles[instance.u32(range, td_file_range.file)]!;
    const offset = Number(instance.i64(range, td_file_range.offset));
    const space = instance.u32(range, td_file_range.space);
    if (this.#cursor?.input !== file || this.#cursor.position > offset) {
      this.close();
      this.#cursor = new Cursor(file, this.pace);
    }
    const cursor = this.#cursor;
    let given = 0;
    try {
      await cursor.skip(offset - cursor.position);
      await cursor.pour(instance.u32(range, td_file_range.size), (piece) => {
        instance.bytes(space + given, piece.length).set(piece);
        given += piece.length;
      });
    } catch (error) {
      this.pace.signal?.throwIfAborted();
      this.core.warn(new TraceWarning('io', ioError(error).message, file.path || undefined));
    }
    if (cursor.damage) this.core.warn(cursor.damage.warningFor(file.path));
    cursor.damage = undefined;
    instance.exports.td_symbols_give_range(symbols, given);
    return true;
  }

  close(): void {
    this.#cursor?.close();
  }
}
