import { TraceError } from '../api/problems.js';
import { platform } from '../platform.js';
import { expandArchives } from './archives/index.js';
import { blobInput } from './blob-input.js';
import { asBytes, bytesInput, type Input, streamInput } from './input.js';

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

export function partsOf(source: unknown): unknown[] {
  const isList = Array.isArray(source) || (typeof FileList !== 'undefined' && source instanceof FileList);
  return isList ? Array.from(source as ArrayLike<unknown>) : [source];
}

/** One part of a source: data that is all there, or the input of a stream. */
export function contentOf(part: unknown, path?: string): { path: string; data: Uint8Array | Blob } | Input {
  const bytes = asBytes(part);
  if (bytes) return { path: path ?? '', data: bytes };
  if (typeof part === 'object' && part !== null) {
    if ('getReader' in part || Symbol.asyncIterator in part)
      return streamInput(path ?? '', part as ReadableStream);
    if (part instanceof Blob)
      return { path: path ?? ((part as File).webkitRelativePath || (part as File).name || ''), data: part };
    if ('headers' in part && 'body' in part)
      return responseInput(path ?? (part as Response).url, part as Response);
    if (path === undefined && 'path' in part && 'data' in part)
      return contentOf(part.data, String(part.path));
  }
  throw new TraceError(
    'invalid-argument',
    'a source has to be a Blob, bytes, a Response, a stream, a path or a list of files',
  );
}

export function dataInput(part: unknown): Input {
  const content = contentOf(part);
  if (!('data' in content)) return content;
  const { path, data } = content;
  return data instanceof Blob ? blobInput(path, data) : bytesInput(path, data);
}

export function openPaths(paths: readonly string[], shownFolders?: readonly string[]): Promise<Input[]> {
  if (!platform.openPaths)
    throw new TraceError(
      'invalid-argument',
      'a path works only in Node.js; pass a File, or what fetch() gives',
    );
  return platform.openPaths(paths, shownFolders);
}

/** The files of a source, with archives replaced by the files in them, and side inputs set apart. */
export async function openSource(
  source: Source,
  options: { signal?: AbortSignal | undefined } = {},
): Promise<Input[]> {
  const parts = partsOf(source);
  const paths = parts.filter((part) => typeof part === 'string');
  const inputs = paths.length > 0 ? await openPaths(paths) : [];
  for (const part of parts) if (typeof part !== 'string') inputs.push(dataInput(part));
  if (inputs.length === 0) throw new TraceError('empty', 'there is no file to read', paths[0]);
  return expandArchives(inputs, options);
}
