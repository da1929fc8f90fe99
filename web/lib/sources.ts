import { expandArchives } from './archives/index.js';
import { asBytes, blobInput, bytesInput, type Input, streamInput } from './input.js';
import { platform } from './platform.js';
import { TraceError } from './problems.js';

/** The contents of one file. */
export type FileData =
  Blob | ArrayBuffer | ArrayBufferView | Response | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

export interface NamedData {
  /** With `/` between folders. */
  path: string;
  data: FileData;
}

/** A trace: one file, or several that belong together. Paths of files and folders work in Node.js. */
export type Source = FileData | NamedData | string | readonly (FileData | NamedData | string)[] | FileList;

export function responseInput(path: string, response: Response): Input {
  if (!response.ok)
    throw new TraceError('io', `the server answered ${response.status} ${response.statusText}`.trim(), path);
  // With a Content-Encoding, the length is not that of the bytes that arrive.
  const length = response.headers.has('content-encoding') ? null : response.headers.get('content-length');
  return response.body
    ? streamInput(path, response.body, length ? Number(length) : undefined)
    : bytesInput(path, new Uint8Array());
}

function dataInput(data: unknown, path?: string): Input {
  const bytes = asBytes(data);
  if (bytes) return bytesInput(path ?? '', bytes);
  if (typeof data === 'object' && data !== null) {
    if ('getReader' in data || Symbol.asyncIterator in data)
      return streamInput(path ?? '', data as ReadableStream);
    if (data instanceof Blob)
      return blobInput(path ?? ((data as File).webkitRelativePath || (data as File).name || ''), data);
    if ('headers' in data && 'body' in data)
      return responseInput(path ?? (data as Response).url, data as Response);
    if (path === undefined && 'path' in data && 'data' in data)
      return dataInput(data.data, String(data.path));
  }
  throw new TraceError(
    'invalid-argument',
    'a source has to be a Blob, bytes, a Response, a stream, a path or a list of files',
  );
}

function openPaths(paths: readonly string[]): Promise<Input[]> {
  if (!platform.openPaths)
    throw new TraceError(
      'invalid-argument',
      'a path works only in Node.js; pass a File, or what fetch() gives',
    );
  return platform.openPaths(paths);
}

/** The files of a source, with archives replaced by the files in them. */
export async function openSource(
  source: Source,
  options: { signal?: AbortSignal | undefined } = {},
): Promise<Input[]> {
  const isList = Array.isArray(source) || (typeof FileList !== 'undefined' && source instanceof FileList);
  const parts: unknown[] = isList ? Array.from(source as ArrayLike<unknown>) : [source];
  const paths = parts.filter((part) => typeof part === 'string');
  const inputs = paths.length > 0 ? await openPaths(paths) : [];
  for (const part of parts) if (typeof part !== 'string') inputs.push(dataInput(part));
  if (inputs.length === 0) throw new TraceError('empty', 'there is no file to read', paths[0]);
  return expandArchives(inputs, options);
}
