import { TraceError } from '../../api/problems.js';
import { platform, type ScratchFile } from '../../platform.js';
import { blobInput } from '../blob-input.js';
import { bytesInput, type Input, joinBytes, type SeekableInput } from '../input.js';
import { withCursor } from './cursor.js';
import type { Listing } from './listing.js';

const MEMORY_BYTES = 16 << 20;
const MAX_SPOOL_GIB = 64;

function blobScratchFile(): ScratchFile {
  const parts: Blob[] = [];
  return {
    append: (bytes) => parts.push(new Blob([bytes as Uint8Array<ArrayBuffer>])),
    finish: () => blobInput('', new Blob(parts)),
  };
}

/** Keeps bytes that cannot be read again where they come from: in memory, or in a scratch file if many. */
export class Spool {
  size = 0;
  #pieces: Uint8Array[] = [];
  #heldBytes = 0;
  #file: ScratchFile | undefined;

  constructor(readonly path: string) {}

  append(bytes: Uint8Array): void {
    this.size += bytes.length;
    if (this.size > MAX_SPOOL_GIB * 2 ** 30) {
      const cause = `the archive needs over ${MAX_SPOOL_GIB} GiB of scratch space; unpack it first`;
      throw new TraceError('limit', cause, this.path || undefined);
    }
    this.#pieces.push(bytes.slice());
    this.#heldBytes += bytes.length;
    if (this.#heldBytes >= MEMORY_BYTES) this.#flush();
  }

  #flush(): ScratchFile {
    this.#file ??= (platform.createScratchFile ?? blobScratchFile)();
    this.#file.append(joinBytes(this.#pieces.splice(0)));
    this.#heldBytes = 0;
    return this.#file;
  }

  finish(): SeekableInput {
    const input = this.#file ? this.#flush().finish() : bytesInput('', joinBytes(this.#pieces.splice(0)));
    return { ...(input as SeekableInput), path: this.path };
  }
}

/** A seekable copy of an input. */
export function spooled(input: Input, listing: Listing): Promise<SeekableInput> {
  return withCursor(input, listing.pace, async (cursor) => {
    const spool = new Spool(input.path);
    await cursor.pour(Infinity, (piece) => spool.append(piece));
    if (cursor.damage) listing.warn(cursor.damage.message, cursor.damage.offset);
    return spool.finish();
  });
}
