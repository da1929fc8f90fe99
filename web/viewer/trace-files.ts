// A trace's files in a form that can be posted to the worker.
import { asBytes, type ByteReader, streamReader } from '../lib/input.js';
import { TraceError } from '../lib/problems.js';
import { responseInput, type Source } from '../lib/sources.js';

export type SampleName = 'game' | 'large';

export type TraceFile = { path: string } & (
  | { data: Blob; unpackedSize?: number } // With a size, it is gzipped.
  | { data: ReadableStream<Uint8Array> }
  | { url: string; size?: number } // With a size, the server answers ranges.
  | { sample: SampleName }
);

function canTransferStreams(): boolean {
  try {
    const stream = new ReadableStream();
    structuredClone(stream, { transfer: [stream] }).cancel();
    return true;
  } catch {
    return false;
  }
}

/** The page's thread only passes the chunks on, as copies, since their source may reuse them. */
async function streamFile(path: string, reader: ByteReader): Promise<TraceFile> {
  const data = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const chunk = await reader.read(0);
      if (chunk) controller.enqueue(chunk.slice());
      else controller.close();
    },
    cancel: () => reader.close(),
  });
  return canTransferStreams() ? { path, data } : { path, data: await new Response(data).blob() };
}

export function urlFile(address: string): TraceFile {
  const url = new URL(address, location.href);
  const name = url.pathname.split('/').at(-1) || url.host;
  try {
    return { path: decodeURIComponent(name), url: url.href };
  } catch {
    return { path: name, url: url.href }; // Such as "cpu-50%.json".
  }
}

function fileOf(part: unknown, path?: string): TraceFile | Promise<TraceFile> {
  if (typeof part === 'string' || part instanceof URL) return urlFile(String(part));
  const bytes = asBytes(part);
  if (bytes) return { path: path ?? '', data: new Blob([bytes as Uint8Array<ArrayBuffer>]) };
  if (part instanceof Blob)
    return { path: path ?? ((part as File).webkitRelativePath || (part as File).name || ''), data: part };
  if (part instanceof Response) {
    const name = path ?? (part.url && urlFile(part.url).path);
    return streamFile(name, responseInput(name, part).open());
  }
  if (typeof part === 'object' && part !== null) {
    if ('getReader' in part || Symbol.asyncIterator in part)
      return streamFile(path ?? '', streamReader(part as ReadableStream));
    if (path === undefined && 'path' in part && 'data' in part) return fileOf(part.data, String(part.path));
  }
  throw new TraceError(
    'invalid-argument',
    'a source has to be a Blob, bytes, a Response, a stream, an address or a list of files',
  );
}

export function filesOf(source: Source | URL): Promise<TraceFile[]> {
  const parts: unknown[] =
    Array.isArray(source) || source instanceof FileList ? Array.from(source) : [source];
  return Promise.all(parts.map((part) => fileOf(part)));
}

/** What to call a trace: its file, or its folder. */
export function titleOf(files: readonly TraceFile[]): string {
  const [first = '', ...others] = files.map(({ path }) => path);
  if (others.length === 0) return first.split('/').at(-1) || 'trace';
  const common = first.split('/').slice(0, -1);
  while (common.length > 0 && !others.every((path) => path.startsWith(`${common.join('/')}/`))) common.pop();
  return common.find((name) => /\w/.test(name)) ?? `${files.length} files`;
}
