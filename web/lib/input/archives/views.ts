// Inputs that show a part of another input.
import { type ByteReader, type Input, isSeekable, seekableInput } from '../input.js';

const SKIP_BYTES = 256 << 10;

/** The bytes from `start` to `end`. Unless `input` is seekable, it is read from its start each time. */
export function partOf(input: Input, start: number, end: number): Input {
  if (isSeekable(input)) {
    const [first, last] = [Math.min(start, input.size), Math.min(end, input.size)];
    return seekableInput(input.path, last - first, (from, to) => input.openRange(first + from, first + to));
  }
  const open = (): ByteReader => {
    const reader = input.open();
    let position = 0;
    return {
      // One piece at a time even while skipping, so that the caller can stop.
      async read(hint) {
        if (position >= end) return undefined;
        const bytes = await reader.read(position < start ? SKIP_BYTES : hint);
        const part = bytes?.subarray(Math.max(0, start - position), end - position);
        position += bytes?.length ?? 0;
        return part;
      },
      close: () => reader.close(),
    };
  };
  return { path: input.path, size: end - start, open };
}

/** Reads `first`, and then what `reader` has. */
export function prefixed(first: readonly Uint8Array[], reader: ByteReader): ByteReader {
  const pieces = first.toReversed();
  return { read: (hint) => pieces.pop() ?? reader.read(hint), close: () => reader.close() };
}

/** `head`, and then `rest`. */
export function behind(head: Uint8Array, rest: Input): Input {
  if (head.length === 0) return rest;
  return { path: rest.path, size: head.length + rest.size!, open: () => prefixed([head], rest.open()) };
}

/** Lets the start of a stream be read several times, and then the whole of it once. */
export class Recording {
  readonly #pieces: Uint8Array[] = [];
  #reader: ByteReader | undefined;

  constructor(readonly stream: Input) {}

  /** Keeps all that is read through it. */
  get start(): Input {
    const open = (): ByteReader => {
      let index = 0;
      return { read: async (hint) => this.#pieces[index++] ?? this.#record(hint), close() {} };
    };
    return { path: this.stream.path, size: undefined, open };
  }

  get whole(): Input {
    return { ...this.stream, open: () => prefixed(this.#pieces.splice(0), this.#source) };
  }

  get #source(): ByteReader {
    this.#reader ??= this.stream.open();
    return this.#reader;
  }

  async #record(hint: number): Promise<Uint8Array | undefined> {
    // A piece is only valid until the next read. Most streams need no second one, and so no copy.
    const last = this.#pieces.pop();
    if (last) this.#pieces.push(last.slice());
    const piece = await this.#source.read(hint);
    if (piece) this.#pieces.push(piece);
    return piece;
  }
}
