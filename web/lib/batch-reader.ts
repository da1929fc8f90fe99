import { type Batch, PackedBatch, type Tables } from './batch.js';
import type { CoreDecoder } from './core-decoder.js';
import type { Pointer } from './instance.js';

interface PackerExports {
  td_create_packer(decoder: Pointer): Pointer;
  td_pack_batch(packer: Pointer): Pointer;
}

/** Copies a decoder's batches out of the module. */
export class BatchReader {
  readonly #core: CoreDecoder;
  readonly #exports: PackerExports;
  readonly #packer: Pointer;
  #tables: Tables = { strings: [''], tracks: [], sites: [] };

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
    if (instance.u32(packed, 20)) this.#tables = { ...this.#tables, strings: [''] };
    const additions = instance.jsonAt<Tables>(packed, 12);
    for (const text of additions.strings) this.#tables.strings.push(text);
    for (const track of additions.tracks) this.#tables.tracks.push(track);
    for (const site of additions.sites) this.#tables.sites.push(site);
    this.#core.keepExtras(instance.bytesAt(packed, 24));

    const length = instance.u32(packed);
    // Unlike slice(), the constructor does not clear the memory before it copies.
    return length > 0
      ? new PackedBatch(length, new Uint8Array(instance.bytesAt(packed, 4)).buffer, this.#tables)
      : undefined;
  }
}
