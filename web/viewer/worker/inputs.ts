// Turns the files that the page posts into inputs that can be read more than once.

import { TraceError } from '../../lib/api/problems.js';
import { sortFiles } from '../../lib/input/archives/index.js';
import { blobInput } from '../../lib/input/blob-input.js';
import { type ByteReader, type Input, seekableInput, streamReader } from '../../lib/input/input.js';
import type { TraceFile } from '../trace-files.js';
import { Changes } from './changes.js';
import { downloadedInput, servedInput, streamedInput } from './downloads.js';
import { sampleChunks } from './samples.js';

const MAX_KEPT_BYTES = 1e9;
/** Over HTTP/1.1 a browser has six connections, and a response keeps one until it has been read. */
const MAX_OPEN_DOWNLOADS = 3;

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

/** A browser refuses to read a file that has been written to since it was chosen. */
function localInput(path: string, data: Blob, changes: Changes): Input {
  const input = blobInput(path, data);
  const noticing = (reader: ByteReader): ByteReader => ({
    async read(hint) {
      try {
        return await reader.read(hint);
      } catch (error) {
        const isStale = error instanceof DOMException && /^Not(Readable|Found)Error$/.test(error.name);
        if (isStale && changes.isRead) changes.notice(path);
        throw error;
      }
    },
    close: () => reader.close(),
  });
  return {
    ...input,
    ...seekableInput(path, input.size, (start, end) => noticing(input.openRange(start, end))),
  };
}

function inputOf(file: TraceFile, fileCount: number, changes: Changes): Input | Promise<Input> {
  const { path } = file;
  if ('sample' in file) return { path, size: undefined, open: () => streamReader(sampleChunks(file.sample)) };
  if ('url' in file) {
    if (file.size !== undefined) return servedInput(file, file.size, changes);
    return fileCount > MAX_OPEN_DOWNLOADS ? downloadedInput(file, changes) : streamedInput(file, changes);
  }
  const { data } = file;
  if (!(data instanceof Blob)) return replayableInput(path, data);
  if (!('unpackedSize' in file)) return localInput(path, data, changes);
  return {
    path,
    size: file.unpackedSize,
    open: () => streamReader(data.stream().pipeThrough(new DecompressionStream('gzip'))),
  };
}

/** The files as they are, with archives still packed. */
export function inputsOf(files: readonly TraceFile[], changes = new Changes()): Promise<Input[]> {
  if (files.length === 0) throw new TraceError('empty', 'there is no file to read');
  return Promise.all(files.map((file) => inputOf(file, files.length, changes)));
}

export async function symbolFilesIn(
  files: readonly TraceFile[],
  changes?: Changes,
  signal?: AbortSignal,
): Promise<Input[]> {
  return files.length > 0 ? (await sortFiles(await inputsOf(files, changes), { signal })).symbolFiles : [];
}
