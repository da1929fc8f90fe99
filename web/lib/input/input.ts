import { errorFrom, TraceError, TraceWarning } from '../api/problems.js';

/** Ends a file early. The bytes so far still count, so it becomes a warning. */
export class Damage extends Error {
  constructor(
    cause: string,
    readonly offset: number,
  ) {
    super(cause);
  }

  warningFor(file: string): TraceWarning {
    return new TraceWarning('damaged', this.message, file || undefined, this.offset);
  }
}

/** Reads one file from its start. */
export interface ByteReader {
  /**
   * The next bytes, about `hint` of them and possibly none; `undefined` at the end. They are valid until the
   * next call. It throws `Damage` where the file cannot be read any further.
   */
  read(hint: number): Uint8Array | undefined | Promise<Uint8Array | undefined>;
  /** Where a reader can, it is spared a copy by filling `space` at once. Returns 0 at the end. */
  readInto?(space: Uint8Array): number;
  close(): void;
}

/** A file that tells how to read a trace. Its kind is the option that it stands for. */
export interface SideInput {
  readonly kind: 'spans';
  readonly path: string;
  readonly bytes: Uint8Array;
}

/** What another thread needs to open a file: its path on this machine, or the file itself. */
export type Origin = string | Blob;

/** One file of a trace. */
export interface Input {
  readonly path: string;
  readonly size: number | undefined;
  /** Whether `open` works only once, as for a stream. */
  readonly isOneShot?: boolean;
  /** Whether each `open` downloads it anew. */
  readonly isRemote?: boolean;
  /** Only where it has exactly the bytes that `open` gives. */
  readonly origin?: Origin | undefined;
  /** Then a checksum may wait behind its last byte. */
  readonly isInArchive?: boolean;
  /** Those that were among the same files. */
  readonly sideInputs?: readonly SideInput[];
  /** The programs and maps that were among the same files. Each can be opened more than once. */
  readonly symbolFiles?: readonly Input[];
  /** What is wrong with the archives and folders around it. The first input tells of all. */
  readonly warnings?: readonly TraceWarning[];
  open(): ByteReader;
  /** Only where it costs nothing to start in the middle. The range lies within `size`. */
  openRange?(start: number, end: number): ByteReader;
}

export type SeekableInput = Input & { readonly size: number } & Required<Pick<Input, 'openRange'>>;

export function isSeekable(input: Input): input is SeekableInput {
  return input.openRange !== undefined;
}

export function seekableInput(
  path: string,
  size: number,
  openRange: (start: number, end: number) => ByteReader,
): SeekableInput {
  return { path, size, openRange, open: () => openRange(0, size) };
}

/** Adds to the warnings that the first input carries. With no input, the first warning is the error. */
export function withWarnings(inputs: readonly Input[], warnings: readonly TraceWarning[]): Input[] {
  if (warnings[0] && !inputs[0]) throw errorFrom(warnings[0]);
  return inputs.map((input, index) =>
    index === 0 ? { ...input, warnings: [...(input.warnings ?? []), ...warnings] } : input,
  );
}

export function symbolFilesAmong(inputs: readonly Input[]): Input[] {
  return [...new Set(inputs.map((input) => input.symbolFiles ?? []))].flat();
}

/** They come before the symbol files that the inputs have, and replace those with the same paths. */
export function withSymbolFiles(inputs: readonly Input[], added: readonly Input[]): Input[] {
  if (added.length === 0) return [...inputs];
  const paths = new Set(added.map(({ path }) => path));
  const symbolFiles = [...added, ...symbolFilesAmong(inputs).filter(({ path }) => !paths.has(path))];
  return inputs.map((input) => ({ ...input, symbolFiles }));
}

/** `undefined` where a stream does not say. */
export function totalSize(inputs: readonly Input[]): number | undefined {
  const total = inputs.reduce((sum, { size = NaN }) => sum + size, 0);
  return Number.isNaN(total) ? undefined : total;
}

export function joinBytes(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const all = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let size = 0;
  for (const piece of pieces) {
    all.set(piece, size);
    size += piece.length;
  }
  return all;
}

/** Any kind of binary data as bytes, without a copy; `undefined` for other values. */
export function asBytes(data: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return data instanceof ArrayBuffer ? new Uint8Array(data) : undefined;
}

export function requireBytes(chunk: unknown): Uint8Array {
  const bytes = asBytes(chunk);
  if (!bytes)
    throw new TraceError(
      'invalid-argument',
      `a chunk has to be a Uint8Array, not a value of type ${typeof chunk}`,
    );
  return bytes;
}

export function bytesInput(path: string, bytes: Uint8Array): SeekableInput {
  return seekableInput(path, bytes.length, (start, end) => {
    const pieces = [bytes.subarray(start, end)];
    return { read: () => pieces.pop(), close() {} };
  });
}

const waitingReaders = new Set<object>();

/** Chromium collects a Blob's stream in the midst of a read, with all that awaits it, unless something holds it. */
export function holding<Result>(reader: object, read: Promise<Result>): Promise<Result> {
  waitingReaders.add(reader);
  return read.finally(() => waitingReaders.delete(reader));
}

export function streamReader(stream: ReadableStream<unknown> | AsyncIterable<unknown>): ByteReader {
  const reader = 'getReader' in stream ? stream.getReader() : undefined;
  const iterator = reader ? undefined : (stream as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  return {
    async read() {
      const { done, value } = await (reader ? holding(reader, reader.read()) : iterator!.next());
      return done ? undefined : requireBytes(value);
    },
    close() {
      // Not awaited: a source that has stalled must not hold up an abort.
      Promise.resolve(reader ? reader.cancel() : iterator!.return?.()).catch(() => {});
    },
  };
}

export function streamInput(
  path: string,
  stream: ReadableStream<unknown> | AsyncIterable<unknown>,
  size?: number,
): Input {
  return { path, size, isOneShot: true, open: () => streamReader(stream) };
}

/** Cancels the streams among inputs that will not be read. */
export function discardInputs(inputs: Iterable<Input>): void {
  for (const input of inputs) {
    try {
      if (input.isOneShot) input.open().close();
    } catch {
      // A stream that someone else has locked is theirs to cancel.
    }
  }
}
