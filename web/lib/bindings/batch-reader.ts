import { type Batch, PackedBatch, type Tables } from '../api/batch.js';
import { platform } from '../platform.js';
import type { CoreDecoder } from './core-decoder.js';
import type { Pointer } from './instance.js';

const COLUMN_COUNT = 11;

/** Strings come as an index, then its text. */
type Additions = Omit<Tables, 'strings'> & { strings: (number | string)[] };

interface PackerExports {
  td_create_packer(decoder: Pointer): Pointer;
  td_pack_batch(packer: Pointer): Pointer;
}

/** Copies a decoder's batches out of the module. */
export class BatchReader {
  readonly #core: CoreDecoder;
  readonly #exports: PackerExports;
  readonly #packer: Pointer;
  #tables: Tables = { strings: [], tracks: [], sites: [] };

  constructor(core: CoreDecoder) {
    this.#core = core;
    this.#exports = core.instance.exports();
    this.#packer = core.instance.checked(this.#exports.td_create_packer(core.pointer));
  }

  /** The decoder's current batch, unless it is empty. Call it for every one. */
  read(): Batch | undefined {
    const { instance } = this.#core;
    const packed = this.#exports.td_pack_batch(this.#packer);
    if (!packed) throw this.#core.error();
    if (instance.u32(packed, 4)) this.#tables = { ...this.#tables, strings: [] };
    const additions = instance.jsonAt<Additions>(packed, 8);
    for (let i = 0; i < additions.strings.length; i += 2)
      this.#tables.strings[additions.strings[i] as number] = additions.strings[i + 1] as string;
    for (const track of additions.tracks) this.#tables.tracks.push(track);
    for (const site of additions.sites) this.#tables.sites.push(site);
    this.#core.keepExtras(instance.bytesAt(packed, 16));

    const length = instance.u32(packed);
    if (length === 0) return undefined;
    const columns = Array.from({ length: COLUMN_COUNT }, (_, index) =>
      instance.bytesAt(packed, 24 + 8 * index),
    );
    const sizes = columns.map((column) => column.length);
    const size = sizes.reduce((sum, part) => sum + part);
    const block = platform.allocateUncleared?.(size) ?? new Uint8Array(size);
    let at = 0;
    for (const column of columns) {
      block.set(column, at);
      at += column.length;
    }
    return new PackedBatch(length, block.buffer, sizes, this.#tables);
  }
}
