// Turns the files that the page posts into inputs that can be read more than once.

import { TraceError } from '../../lib/api/problems.js';
import { blobInput, rangedInput } from '../../lib/input/blob-input.js';
import { type ByteReader, type Input, streamReader } from '../../lib/input/input.js';
import { responseInput } from '../../lib/input/sources.js';
import type { TraceFile } from '../trace-files.js';
import { sampleChunks } from './samples.js';

const MAX_KEPT_BYTES = 1e9;
/** Over HTTP/1.1 a browser has six connections, and a response keeps one until it has been read. */
const MAX_OPEN_DOWNLOADS = 3;

function request(path: string, url: string, init?: RequestInit): Promise<Response> {
  return fetch(url, init).catch(() => {
    const isForeign = /^https?:/.test(url) && new URL(url).origin !== origin;
    throw new TraceError(
      'io',
      isForeign
        ? 'this page reads no address on another site; download the file and drop it here'
        : 'it could not be downloaded',
      path,
    );
  });
}

async function urlInput(path: string, url: string): Promise<Input> {
  let first: Input | undefined = responseInput(path, await request(path, url));
  const open = (): ByteReader => {
    const reader = (async () => (first ?? responseInput(path, await request(path, url))).open())();
    first = undefined;
    return {
      read: async (hint) => (await reader).read(hint),
      close: () =>
        void reader.then(
          (opened) => opened.close(),
          () => {},
        ),
    };
  };
  return { path, size: first.size, isRemote: true, open };
}

async function downloadedInput(path: string, url: string): Promise<Input> {
  const response = await request(path, url);
  return response.ok ? blobInput(path, await response.blob()) : responseInput(path, response);
}

async function readRange(path: string, url: string, start: number, end: number): Promise<ArrayBuffer> {
  const response = await request(path, url, { headers: { range: `bytes=${start}-${end - 1}` } });
  if (response.status !== 206) throw new TraceError('io', `the server answered ${response.status}`, path);
  return response.arrayBuffer();
}

/** Keeps what a stream gives in Blobs, which browsers move to disk, so that it can be exported or reloaded. */
function replayableInput(path: string, stream: ReadableStream<Uint8Array>): Input {
  const source = streamReader(stream);
  let kept: Blob[] | undefined = [];
  let chunkCount = 0;
  let size = 0;
  /** Shared, since a reader that was stopped leaves its request behind. */
  let arriving: Promise<Uint8Array | undefined> | undefined;
  const readOn = async (hint: number): Promise<Uint8Array | undefined> => {
    const chunk = await source.read(hint);
    if (!chunk) return undefined;
    arriving = undefined;
    size += chunk.length;
    if (size > MAX_KEPT_BYTES) kept = undefined;
    kept?.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
    chunkCount++;
    return chunk;
  };
  const open = (): ByteReader => {
    let next = 0;
    return {
      async read(hint) {
        const index = next++;
        if (index >= chunkCount) {
          arriving ??= readOn(hint);
          return arriving;
        }
        if (!kept)
          throw new TraceError(
            'io',
            'it came as a stream and is too large to be read again; open it as a file',
          );
        return new Uint8Array(await kept[index]!.arrayBuffer());
      },
      close() {},
    };
  };
  return { path, size: undefined, open };
}

function inputOf(file: TraceFile, fileCount: number): Input | Promise<Input> {
  const { path } = file;
  if ('sample' in file) return { path, size: undefined, open: () => streamReader(sampleChunks(file.sample)) };
  if ('url' in file) {
    if (file.size === undefined)
      return (fileCount > MAX_OPEN_DOWNLOADS ? downloadedInput : urlInput)(path, file.url);
    return rangedInput(path, file.size, (start, end) => readRange(path, file.url, start, end));
  }
  const { data } = file;
  if (!(data instanceof Blob)) return replayableInput(path, data);
  if (!('unpackedSize' in file)) return blobInput(path, data);
  return {
    path,
    size: file.unpackedSize,
    open: () => streamReader(data.stream().pipeThrough(new DecompressionStream('gzip'))),
  };
}

/** The files as they are, with archives still packed. */
export function inputsOf(files: readonly TraceFile[]): Promise<Input[]> {
  if (files.length === 0) throw new TraceError('empty', 'there is no file to read');
  return Promise.all(files.map((file) => inputOf(file, files.length)));
}
