// Files that a browser reads: by ranges, or as a stream where that is faster.

import { platform } from '../platform.js';
import { type ByteReader, holding, type SeekableInput, seekableInput } from './input.js';

/** Each request to the browser is slow to start, so it asks for this many hints' worth. */
const HINTS_PER_REQUEST = 16;

/** A file that is read by ranges, one request ahead. Thousands can be open at once. */
export function rangedInput(
  path: string,
  size: number,
  readRange: (start: number, end: number) => Promise<ArrayBuffer>,
): SeekableInput {
  return seekableInput(path, size, (offset, end) => {
    let ahead: Promise<ArrayBuffer> | undefined;
    const request = (hint: number): Promise<ArrayBuffer> | undefined => {
      if (offset >= end) return undefined;
      const start = offset;
      offset = Math.min(end, start + hint * HINTS_PER_REQUEST);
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
  });
}

/** Smaller hints mean many open files, and each stream has a large buffer in the browser. */
const MIN_STREAMED_HINT = 128 << 10;
const STREAM_BUFFER_BYTES = 1 << 20;

export function blobInput(path: string, blob: Blob): SeekableInput {
  return { ...fastestInput(path, blob), origin: blob };
}

/** A stream fills while this thread is busy, which a request does not. Long ranges then take half the time. */
function fastestInput(path: string, blob: Blob): SeekableInput {
  const ranged = rangedInput(path, blob.size, (start, end) => blob.slice(start, end).arrayBuffer());
  if (!platform.streamsBlobs) return ranged;
  return seekableInput(path, blob.size, (offset, end): ByteReader => {
    let stream: ReadableStreamBYOBReader | undefined;
    let buffer: ArrayBuffer | undefined;
    let requests: ByteReader | undefined;
    const readStream = async (): Promise<Uint8Array | undefined> => {
      stream ??= blob.slice(offset, end).stream().getReader({ mode: 'byob' });
      const { value } = await holding(
        stream,
        stream.read(new Uint8Array(buffer ?? new ArrayBuffer(STREAM_BUFFER_BYTES))),
      );
      buffer = value?.buffer;
      offset += value?.length ?? 0;
      return value?.length ? value : undefined;
    };
    return {
      async read(hint) {
        const streams =
          !requests && (stream || (hint >= MIN_STREAMED_HINT && end - offset > hint * HINTS_PER_REQUEST));
        // Where a stream fails, requests take over and give the cause.
        const piece = streams && (await readStream().catch(() => undefined));
        if (piece) return piece;
        requests ??= ranged.openRange(offset, end);
        return requests.read(hint);
      },
      close: () => void stream?.cancel().catch(() => {}),
    };
  });
}
