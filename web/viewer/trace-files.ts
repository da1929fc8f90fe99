// A trace's files in a form that can be posted to the worker.
import type { ByteReader } from '../lib/input/input.js';
import { sharedFolders } from '../lib/input/paths.js';
import { contentOf, partsOf, type Source } from '../lib/input/sources.js';

export type SampleName = 'game' | 'sampled' | 'large';

export type TraceFile = { path: string } & (
  | { data: Blob; unpackedSize?: number } // With a size, it is gzipped.
  | { data: ReadableStream<Uint8Array> }
  | { url: string; size?: number } // With a size, the server answers ranges.
  | { sample: SampleName }
);

export interface TraceContents {
  files: TraceFile[];
  /** Span rules that come with them. */
  spans?: Uint8Array | undefined;
  /** The files of a trace to compare them with. */
  compared?: TraceFile[] | undefined;
}

/** Where a trace comes from. */
export interface TraceSource {
  /** Called anew for each opening. */
  list(): Promise<TraceContents>;
  /** Those of a link's `url`. */
  addresses?: string[];
  /** Its files are asked for anew at each opening, so it can be reopened when they have changed. */
  isRemote?: boolean;
  /** It comes with the page, and so with every link to that. */
  isPermanent?: boolean;
}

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

export const isAddress = (part: unknown): part is string | URL =>
  typeof part === 'string' || part instanceof URL;

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name; // Such as "cpu-50%.json".
  }
}

/** Its path has all of the address's folders. */
function urlFile(address: string | URL): { path: string; url: string } {
  const { pathname, host, href } = new URL(address, location.href);
  const names = pathname.split('/').filter(Boolean).map(decoded);
  return { path: names.join('/') || host, url: href };
}

const baseName = (path: string): string => path.split('/').at(-1)!;

function fileOf(part: unknown): TraceFile | Promise<TraceFile> {
  if (isAddress(part)) return urlFile(part);
  // A whole address can hold a token, which must not end up in a saved page.
  const content = contentOf(
    part,
    part instanceof Response ? part.url && baseName(urlFile(part.url).path) : undefined,
  );
  if (!('data' in content)) return streamFile(content.path, content.open());
  const { path, data } = content;
  return { path, data: data instanceof Blob ? data : new Blob([data as Uint8Array<ArrayBuffer>]) };
}

/** Files with addresses keep the folders that tell them apart, and the one that they share. */
export async function filesOf(source: Source | URL): Promise<TraceFile[]> {
  const files = await Promise.all(partsOf(source).map(fileOf));
  const paths = files.flatMap((file) => ('url' in file ? file.path : []));
  const outer = sharedFolders(paths).length - Number(paths.length > 1);
  const shortened = (path: string): string => path.split('/').slice(Math.max(outer, 0)).join('/');
  return files.map((file) => ('url' in file ? { ...file, path: shortened(file.path) } : file));
}

/** What to call a trace: its file, or its folder. */
export function titleOf(files: readonly { path: string }[]): string {
  const paths = files.map(({ path }) => path);
  if (paths.length < 2) return baseName(paths[0] ?? '') || 'trace';
  return sharedFolders(paths).find((name) => /\w/.test(name)) ?? `${paths.length} files`;
}
