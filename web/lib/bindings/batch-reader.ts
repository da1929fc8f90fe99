import { type Batch, PackedBatch, type Tables } from '../api/batch.js';
import { platform } from '../platform.js';
import type { CoreDecoder } from './core-decoder.js';
import { type Exports, type Pointer, TD_PACKED_COUNT, td_bytes, td_packed_batch } from './generated.js';

/** Strings come as an index, then its text. */
type Additions = Omit<Tables, 'strings'> & { strings: (number | string)[] };

/** Copies a decoder's batches out of the module. */
export class BatchReader {
  readonly #core: CoreDecoder;
  readonly #exports: Exports;
  readonly #packer: Pointer;
  #tables: Tables = { strings: [], tracks: [], sites: [] };

  constructor(core: CoreDecoder) {
    this.#core = core;
    this.#exports = core.instance.exports;
    this.#packer = core.instance.checked(this.#exports.td_create_packer(core.pointer));
  }

  /** The decoder's current batch, unless it is empty. Call it for every one. */
  read(): Batch | undefined {
    const { instance } = this.#core;
    const packed = this.#exports.td_pack_batch(this.#packer);
    if (!packed) throw this.#core.error();
    if (instance.u32(packed, td_packed_batch.restarts_strings))
      this.#tables = { ...this.#tables, strings: [] };
    const additions = instance.jsonAt<Additions>(packed, td_packed_batch.additions);
    for (let i = 0; i < additions.strings.length; i += 2)
      this.#tables.strings[additions.strings[i] as number] = additions.strings[i + 1] as string;
    for (const track of additions.tracks) this.#tables.tracks.push(track);
    for (const site of additions.sites) this.#tables.sites.push(site);
    this.#core.keepExtras(instance.bytesAt(packed, td_packed_batch.extras));

    const length = instance.u32(packed, td_packed_batch.length);
    if (length === 0) return undefined;
    const columns = Array.from({ length: TD_PACKED_COUNT }, (_, index) =>
      instance.bytesAt(packed, td_packed_batch.columns + td_bytes.sizeof * index),
    );
    const starts = [0];
    for (const column of columns) starts.push(starts.at(-1)! + column.length);
    const size = starts.at(-1)!;
    const block = platform.allocateUncleared?.(size) ?? new Uint8Array(size);
    for (const [index, column] of columns.entries()) block.set(column, starts[index]);
    return new PackedBatch(length, block.buffer, starts, this.#tables);
  }
}
