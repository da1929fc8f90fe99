// Inputs for files on a server.
import { TraceError } from '../../lib/api/problems.js';
import { blobInput, rangedInput } from '../../lib/input/blob-input.js';
import { type ByteReader, Damage, type Input, withWarnings } from '../../lib/input/input.js';
import { responseInput } from '../../lib/input/sources.js';
import type { Changes } from './changes.js';

interface Address {
  path: string;
  url: string;
}

const GONE = 410;

/** Only what both answers say counts, since a server that compresses on the fly may leave out the length. */
function isOtherVersion(first: Headers, later: Headers): boolean {
  const told = (name: string): boolean => first.has(name) && later.has(name);
  const names = told('etag') ? ['etag'] : ['last-modified', 'content-length'].filter(told);
  return names.some((name) => first.get(name) !== later.get(name));
}

/** Gives a function that requests a file, and notices when the answer is of another version than the first. */
function requester({ path, url }: Address, changes: Changes, probeHeaders: HeadersInit = {}) {
  let known: Headers | undefined;
  const request = async (headers: HeadersInit = {}): Promise<Response> => {
    const response = await fetch(url, { headers, cache: 'no-cache' }).catch(() => {
      const isForeign = /^https?:/.test(url) && new URL(url).origin !== origin;
      const cause = isForeign
        ? 'this page reads no address on another site; download the file and drop it here'
        : 'it could not be downloaded';
      throw new TraceError('io', cause, path);
    });
    if (response.ok) known ??= response.headers;
    try {
      if (response.ok ? isOtherVersion(known!, response.headers) : response.status === GONE && known)
        changes.notice(path);
    } catch (error) {
      await response.body?.cancel();
      throw error;
    }
    return response;
  };
  changes.watch(async () => (await request(probeHeaders)).body?.cancel());
  return request;
}

/** What has arrived still counts when the connection breaks. `onEnd` gets the size of a whole download. */
function bodyReader(opening: Promise<Input>, onEnd?: (size: number) => void): ByteReader {
  const reader = opening.then((input) => input.open());
  let size = 0;
  let isClosed = false;
  return {
    async read(hint) {
      const chunk = await Promise.resolve((await reader).read(hint)).catch(() => {
        throw new Damage('the download broke off', size);
      });
      if (chunk) size += chunk.length;
      else if (!isClosed) onEnd?.(size);
      return chunk;
    },
    close() {
      isClosed = true;
      reader.then((opened) => opened.close()).catch(() => {});
    },
  };
}

/** Decoded as it arrives, and downloaded anew for each reading. */
export async function streamedInput(address: Address, changes: Changes): Promise<Input> {
  const { path } = address;
  const request = requester(address, changes);
  const download = async (): Promise<Input> => responseInput(path, await request());
  const unread = [await download()];
  // Some servers say nothing of a file's version.
  let knownSize: number | undefined;
  const compareSize = (size: number): void => {
    knownSize ??= size;
    if (size !== knownSize) changes.notice(path);
  };
  const open = (): ByteReader => bodyReader(Promise.resolve(unread.pop() ?? download()), compareSize);
  return { path, size: unread[0]!.size, isRemote: true, open };
}

/** Downloaded whole, and only once. */
export async function downloadedInput(address: Address, changes: Changes): Promise<Input> {
  const { path } = address;
  const reader = bodyReader(Promise.resolve(responseInput(path, await requester(address, changes)())));
  const pieces: Blob[] = [];
  try {
    for (let chunk = await reader.read(0); chunk; chunk = await reader.read(0))
      pieces.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    return withWarnings([blobInput(path, new Blob(pieces))], [error.warningFor(path)])[0]!;
  }
  return blobInput(path, new Blob(pieces));
}

/** From a server that answers ranges. */
export function servedInput(address: Address, size: number, changes: Changes): Input {
  const request = requester(address, changes, { range: 'bytes=0-0' });
  return rangedInput(address.path, size, async (start, end) => {
    const response = await request({ range: `bytes=${start}-${end - 1}` });
    if (response.status === 206) return response.arrayBuffer();
    const cause =
      response.status === GONE ? 'the file has changed' : `the server answered ${response.status}`;
    throw new TraceError('io', cause, address.path);
  });
}
