import { TraceError } from './problems.js';

/** Reads one file from its start. */
export interface ByteReader {
  /** The next bytes, about `hint` of them; `undefined` at the end. They are valid until the next call. */
  read(hint: number): Uint8Array | undefined | Promise<Uint8Array | undefined>;
  /** Where a reader can, it is spared a copy by filling `space` at once. Returns 0 at the end. */
  readInto?(space: Uint8Array): number;
  close(): void;
}

/** One file of a trace. */
export interface Input {
  readonly path: string;
  readonly size: number | undefined;
  /** Whether `open` works only once, as for a stream. */
  readonly isOneShot?: boolean;
  open(): ByteReader;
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

export function bytesInput(path: string, bytes: Uint8Array): Input {
  return {
    path,
    size: bytes.length,
    open() {
      let rest: Uint8Array | undefined = bytes;
      return {
        read() {
          const all = rest;
          rest = undefined;
          return all;
        },
        close() {},
      };
    },
  };
}

/** Each request to the browser is slow to start, so it asks for this many hints' worth. */
const HINTS_PER_REQUEST = 16;

/** A file that is read by ranges, one request ahead. Thousands can be open at once. */
export function rangedInput(
  path: string,
  size: number,
  readRange: (start: number, end: number) => Promise<ArrayBuffer>,
): Input {
  return {
    path,
    size,
    open() {
      let offset = 0;
      let ahead: Promise<ArrayBuffer> | undefined;
      const request = (hint: number): Promise<ArrayBuffer> | undefined => {
        if (offset >= size) return undefined;
        const start = offset;
        offset = Math.min(size, start + hint * HINTS_PER_REQUEST);
        const bytes = readRange(start, offset);
        bytes.catch(() => {}); // The failure shows when it is this request's turn, if that comes.
        return bytes;
      };
      return {
        async read(hint) {
          const current = ahead ?? request(hint);
          ahead = request(hint);
          return current && new Uint8Array(await current);
        },
        close() {},
      };
    },
  };
}

export function blobInput(path: string, blob: Blob): Input {
  return rangedInput(path, blob.size, (start, end) => blob.slice(start, end).arrayBuffer());
}

export function streamReader(stream: ReadableStream<unknown> | AsyncIterable<unknown>): ByteReader {
  const reader = 'getReader' in stream ? stream.getReader() : undefined;
  const iterator = reader ? undefined : (stream as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  return {
    async read() {
      const { done, value } = await (reader ? reader.read() : iterator!.next());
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
