import type { Pace } from '../../bindings/pace.js';
import { type ByteReader, Damage, type Input, isSeekable, joinBytes } from '../input.js';

const MIN_READ_BYTES = 1 << 10;
const MAX_READ_BYTES = 256 << 10;

/** Reads a file forwards in exact amounts. Damage counts as its end. */
export class Cursor {
  position = 0;
  damage: Damage | undefined;
  #reader: ByteReader | undefined;
  #rest: Uint8Array = new Uint8Array();
  #hasEnded = false;

  constructor(
    readonly input: Input,
    readonly pace: Pace,
  ) {}

  /** Up to `size` bytes, valid until the next call; none at the end. */
  async next(size: number): Promise<Uint8Array> {
    while (this.#rest.length === 0 && !this.#hasEnded) {
      if (this.pace.isDue) await this.pace.pause();
      const bytes = await this.#read(Math.max(MIN_READ_BYTES, Math.min(size, MAX_READ_BYTES)));
      this.#hasEnded = !bytes;
      if (bytes) this.#rest = bytes;
    }
    const bytes = this.#rest.subarray(0, size);
    this.#rest = this.#rest.subarray(bytes.length);
    this.position += bytes.length;
    return bytes;
  }

  async #read(hint: number): Promise<Uint8Array | undefined> {
    const { input, position } = this;
    this.#reader ??= isSeekable(input) ? input.openRange(position, input.size) : input.open();
    try {
      return await this.pace.abortable(this.#reader.read(hint));
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      this.damage = error;
      return undefined;
    }
  }

  /** Hands the next `size` bytes to `use`, piece by piece. Returns their count, which is less at the end. */
  async pour(size: number, use: (piece: Uint8Array) => void): Promise<number> {
    let poured = 0;
    while (poured < size) {
      const piece = await this.next(size - poured);
      if (piece.length === 0) break;
      use(piece);
      poured += piece.length;
    }
    return poured;
  }

  /** A copy of the next `size` bytes, or of all that are left. */
  async take(size: number): Promise<Uint8Array<ArrayBuffer>> {
    const pieces: Uint8Array[] = [];
    await this.pour(size, (piece) => pieces.push(piece.slice()));
    return joinBytes(pieces);
  }

  /** Returns the count of bytes skipped, which is less than `size` at the end. */
  async skip(size: number): Promise<number> {
    if (!isSeekable(this.input) || size <= this.#rest.length) return this.pour(size, () => {});
    const skipped = Math.min(size, this.input.size - this.position);
    this.close();
    this.position += skipped;
    return skipped;
  }

  close(): void {
    this.#reader?.close();
    this.#reader = undefined;
    this.#rest = new Uint8Array();
  }
}

/** Runs `work` with a cursor, and closes it. */
export async function withCursor<Result>(
  input: Input,
  pace: Pace,
  work: (cursor: Cursor) => Promise<Result>,
): Promise<Result> {
  const cursor = new Cursor(input, pace);
  try {
    return await work(cursor);
  } finally {
    cursor.close();
  }
}
