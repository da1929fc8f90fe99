// Decompresses gzip, zstd and LZ4 with the core's own codecs (src/wasm/inflater.c).

import { type Pointer, td_inflater } from '../../bindings/generated.js';
import { Instance } from '../../bindings/instance.js';
import { type ByteReader, Damage, type Input, joinBytes } from '../input.js';

export const MAGIC_BYTES = 4;
const SCRATCH_BYTES = 256 << 10;
/** What is offered has to be copied, and little of it is taken where it inflates much. */
const MIN_OFFERED_BYTES = 4 << 10;

/** Every source is checked for compression, and an instance for each would keep the garbage collector busy. */
let latest: WeakRef<Codecs> | undefined;

/** Any number of streams share one instance of the module. */
export class Codecs {
  /** Space for the input and the output of one call. */
  readonly input: Pointer;
  readonly output: Pointer;

  private constructor(readonly instance: Instance) {
    this.input = instance.allocate(SCRATCH_BYTES);
    this.output = instance.allocate(SCRATCH_BYTES);
  }

  static async get(): Promise<Codecs> {
    const codecs = latest?.deref() ?? new Codecs(await Instance.create());
    latest = new WeakRef(codecs);
    return codecs;
  }

  isCompressed(head: Uint8Array): boolean {
    const magic = head.subarray(0, MAGIC_BYTES);
    this.instance.bytes(this.input, magic.length).set(magic);
    return this.instance.exports.td_is_compressed(this.input, magic.length) !== 0;
  }

  inflate(source: ByteReader): InflatingReader {
    return new InflatingReader(this, source);
  }

  /** What a compressed input holds. */
  unwrap({ path, isOneShot, open }: Omit<Input, 'size'>): Input {
    return { path, size: undefined, isOneShot, open: () => this.inflate(open()) };
  }
}

export class InflatingReader implements ByteReader {
  /** The compressed bytes that have been read. */
  loaded = 0;
  /** Why it cannot be read further. */
  damage: string | undefined;
  #inflater: Pointer;
  #compressed: Uint8Array = new Uint8Array();
  #position = 0;

  constructor(
    readonly codecs: Codecs,
    readonly source: ByteReader,
  ) {
    this.#inflater = codecs.instance.checked(codecs.instance.exports.td_create_inflater());
  }

  get codec(): string {
    return this.codecs.instance.cString(this.codecs.instance.u32(this.#inflater, td_inflater.codec));
  }

  read(hint: number): Uint8Array | Promise<Uint8Array | undefined> {
    const bytes = this.readBriefly(hint);
    return bytes instanceof Uint8Array ? bytes.slice() : bytes;
  }

  /** Gives at most `hint` bytes, which any other reader can overwrite. */
  readBriefly(hint: number): Uint8Array | Promise<Uint8Array | undefined> {
    const { instance, input, output } = this.codecs;
    const damage = instance.u32(this.#inflater, td_inflater.damage);
    if (damage) throw this.#damage(instance.cString(damage));

    const room = Math.min(hint, SCRATCH_BYTES);
    const offered = this.#compressed.subarray(0, Math.max(MIN_OFFERED_BYTES, room >> 2));
    instance.bytes(input, offered.length).set(offered);
    instance.checked(instance.exports.td_inflate(this.#inflater, input, offered.length, output, room));
    const taken = instance.u32(this.#inflater, td_inflater.taken);
    const given = instance.u32(this.#inflater, td_inflater.given);
    this.#compressed = this.#compressed.subarray(taken);
    this.#position += given;
    const isStarved = taken === 0 && given === 0 && !instance.u32(this.#inflater, td_inflater.damage);
    return isStarved ? this.#refill(hint) : instance.bytes(output, given);
  }

  async #refill(hint: number): Promise<Uint8Array | undefined> {
    const mayEnd = this.codecs.instance.u32(this.#inflater, td_inflater.may_end) !== 0;
    const left = this.#compressed.slice();
    const more = await this.source.read(hint);
    if (!more && (!mayEnd || left.length > 0)) throw this.#damage('it is cut short');
    this.loaded += more?.length ?? 0;
    if (more) this.#compressed = left.length > 0 ? joinBytes([left, more]) : more;
    return more && new Uint8Array();
  }

  #damage(cause: string): Damage {
    this.damage = cause;
    return new Damage(`the archive's data cannot be read to its end: ${cause}`, this.#position);
  }

  close(): void {
    if (this.#inflater) this.codecs.instance.exports.td_free_inflater(this.#inflater);
    this.#inflater = 0;
    this.source.close();
  }
}
