// What a helper does.
import type { DecodeOptions } from '../api/decode.js';
import { Codecs, type InflatingReader } from '../input/archives/inflate.js';
import { blobInput } from '../input/blob-input.js';
import { Damage, type Input, type Origin } from '../input/input.js';
import { type Platform, platform, usePlatform } from '../platform.js';
import { totalsOfFile } from './shared-totals.js';

export interface Piece {
  data: ArrayBuffer;
  size: number;
  /** The bytes of the file that have been read so far. */
  loaded: number;
  /** Set in the last piece. */
  end?: { codec: string; damage: string | undefined };
}

async function inputAt(origin: Origin, path: string): Promise<Input> {
  return typeof origin === 'string'
    ? { ...(await platform.openPaths!([origin]))[0]!, path }
    : blobInput(path, origin);
}

async function fill(reader: InflatingReader, data: ArrayBuffer): Promise<Piece> {
  const space = new Uint8Array(data);
  let size = 0;
  let damage: string | undefined;
  try {
    while (size < space.length) {
      const bytes = await reader.readBriefly(space.length - size);
      if (!bytes) break;
      space.set(bytes, size);
      size += bytes.length;
    }
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    damage = reader.damage;
  }
  return {
    data,
    size,
    loaded: reader.loaded,
    ...(size < space.length && { end: { codec: reader.codec, damage } }),
  };
}

export function helperMethods(own: Platform) {
  let reader: Promise<InflatingReader>;
  let last: Promise<Piece | undefined> = Promise.resolve(undefined);
  return {
    start(module: WebAssembly.Module): void {
      usePlatform({ ...own, compileModule: async () => module, helpers: undefined });
    },

    async openCompressed(origin: Origin): Promise<void> {
      reader = inputAt(origin, '').then(async (input) => (await Codecs.get()).inflate(input.open()));
      await reader;
    },

    /** Fills `data` with the next bytes. Calls may come before the last has been answered. */
    inflate({ data }: { data: ArrayBuffer }): Promise<Piece | undefined> {
      last = last.then(async (before) =>
        before?.end ? { ...before, data, size: 0 } : fill(await reader, data),
      );
      return last;
    },

    totals: async (origin: Origin, path: string, options: DecodeOptions) =>
      totalsOfFile(await inputAt(origin, path), options),
  };
}

export type HelperMethods = ReturnType<typeof helperMethods>;
