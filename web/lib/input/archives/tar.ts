// Lists a tar archive: ustar, pax and GNU.
import { parseTarHeader, type TarHeader } from '@remix-run/tar-parser';
import { type Input, isSeekable } from '../input.js';
import { type Cursor, withCursor } from './cursor.js';
import { isClutter, type Listing, nameFrom } from './listing.js';
import { Spool } from './spool.js';
import { behind, partOf } from './views.js';

export const BLOCK_BYTES = 512;
const NAME_BYTES = 100;
const MODE_BYTES = 8;
const TYPE_AT = 156;
const LINK_AT = 157;
const MAGIC_AT = 257;
const PREFIX_AT = 345;
const PREFIX_BYTES = 155;
/** Extended attributes can be this large. */
const MAX_PAX_BYTES = 8 << 20;

/**
 * Streams are read side by side, and a compressed tar can only be read from its start. So a few large files
 * each get a decompressor of their own, which costs no space. The others are spooled, which keeps time linear.
 */
const MAX_LARGE_FILES = 4;
/** Finding a file's kind and its clock takes only its start, for which nothing should be decompressed again. */
const KEPT_HEAD_BYTES = 1 << 20;
const LARGE_FILE_BYTES = 4 << 20;

const utf8 = new TextDecoder();

const untilNul = (bytes: Uint8Array): Uint8Array =>
  bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes;

/** Whether a header can start so. A trace fails this within a few bytes, so a live stream is not held up. */
export function mayStartTar(head: Uint8Array): boolean {
  const name = head.subarray(0, NAME_BYTES);
  const isOctal = (byte: number): boolean => byte === 0 || byte === 0x20 || byte >> 3 === 0x30 >> 3;
  return (
    name[0] !== 0 &&
    untilNul(name).every((byte) => byte >= 0x20) &&
    head.subarray(NAME_BYTES, NAME_BYTES + MODE_BYTES).every(isOctal)
  );
}

export function readTarHeader(block: Uint8Array): TarHeader | undefined {
  try {
    const header = parseTarHeader(block);
    if (!Number.isSafeInteger(header.size) || header.size < 0) return undefined;
    // The library would give names that are not UTF-8 all the same replacement characters.
    const text = (at: number, size: number): string => nameFrom(untilNul(block.subarray(at, at + size)));
    const prefix = text(MAGIC_AT, 6) === 'ustar' ? text(PREFIX_AT, PREFIX_BYTES) : '';
    const name = (prefix && `${prefix}/`) + text(0, NAME_BYTES);
    return { ...header, name, linkname: text(LINK_AT, NAME_BYTES) };
  } catch {
    return undefined;
  }
}

/** What earlier headers say about the next file, under the keys of pax. */
type Overrides = Map<string, string>;

function readPax(body: Uint8Array, overrides: Overrides): void {
  for (let rest = body; ; ) {
    const space = rest.indexOf(0x20);
    const size = space > 0 ? Number(utf8.decode(rest.subarray(0, space))) : 0;
    if (!(size > space + 1)) return;
    const [, key, value] = /^([^=]*)=(.*)$/s.exec(nameFrom(rest.subarray(space + 1, size - 1))) ?? [];
    if (key && /^(path|linkpath|size|GNU\.sparse\.(name|size))$/.test(key)) overrides.set(key, value!);
    rest = rest.subarray(size);
  }
}

interface Member {
  name: string;
  /** Where its bytes are, unless it is a hard link. */
  place?: { isSpooled: boolean; head: Uint8Array; start: number; end: number };
  linkTarget?: string;
}

class TarWalk {
  readonly members: Member[] = [];
  readonly spool: Spool;
  #overrides: Overrides = new Map();
  #largeFiles = 0;

  constructor(
    readonly cursor: Cursor,
    readonly listing: Listing,
  ) {
    this.spool = new Spool(listing.path);
  }

  /** Returns whether the archive has its end. */
  async run(): Promise<boolean> {
    for (let isLost = false; ; ) {
      const offset = this.cursor.position;
      const block = await this.cursor.take(BLOCK_BYTES);
      if (block.length < BLOCK_BYTES) return isLost;
      if (!isLost && block.every((byte) => byte === 0)) return true;
      const header: TarHeader | undefined = !isLost || mayStartTar(block) ? readTarHeader(block) : undefined;
      if (header) {
        await this.#readEntry(header, String.fromCharCode(block[TYPE_AT]!), offset);
        await this.cursor.skip(-this.cursor.position & (BLOCK_BYTES - 1));
      } else if (!isLost) {
        this.listing.warn('a header of the tar archive is damaged, so its file is skipped', offset);
        this.#overrides.clear();
      }
      isLost = !header;
    }
  }

  async #readEntry(header: TarHeader, type: string, offset: number): Promise<void> {
    if ('xLK'.includes(type)) return this.#readOverrides(header.size, type);
    const overrides = this.#overrides;
    this.#overrides = new Map();
    const name = overrides.get('GNU.sparse.name') ?? overrides.get('path') ?? header.name;
    const size = /^\d{1,15}$/.test(overrides.get('size') ?? '') ? Number(overrides.get('size')) : header.size;
    const linkTarget = overrides.get('linkpath') ?? header.linkname ?? '';
    this.listing.countEntry(name + linkTarget);

    if (type === '1') this.members.push({ name, linkTarget });
    if ('123456'.includes(type)) return; // Links, devices and folders have no bytes, whatever size they state.
    const isSparse = type === 'S' || overrides.has('GNU.sparse.name') || overrides.has('GNU.sparse.size');
    if (isSparse) this.listing.warn(`${name} is stored sparse, and is skipped`, offset, 'unknown-format');
    if ('07\0'.includes(type) && !isSparse && !name.endsWith('/') && !isClutter(name))
      await this.#readFile(name, size);
    else await this.cursor.skip(size);
  }

  async #readOverrides(size: number, type: string): Promise<void> {
    if (size > MAX_PAX_BYTES)
      throw this.listing.error('limit', `a header in the archive is larger than ${MAX_PAX_BYTES >> 20} MiB`);
    const body = await this.cursor.take(size);
    if (type === 'x') readPax(body, this.#overrides);
    else this.#overrides.set(type === 'L' ? 'path' : 'linkpath', nameFrom(untilNul(body)));
  }

  async #readFile(name: string, size: number): Promise<void> {
    const { cursor, spool } = this;
    const isPacked = !isSeekable(cursor.input);
    const isSpooled = isPacked && (size < LARGE_FILE_BYTES || ++this.#largeFiles > MAX_LARGE_FILES);
    const head = isPacked && !isSpooled ? await cursor.take(KEPT_HEAD_BYTES) : new Uint8Array();
    const start = isSpooled ? spool.size : cursor.position;
    const present = await (isSpooled
      ? cursor.pour(size, (piece) => spool.append(piece))
      : cursor.skip(size - head.length));
    if (head.length + present > 0 || size === 0)
      this.members.push({ name, place: { isSpooled, head, start, end: start + present } });
  }
}

/** `archive` is read more than once. */
export function listTar(archive: Input, listing: Listing): Promise<void> {
  return withCursor(archive, listing.pace, async (cursor) => {
    const walk = new TarWalk(cursor, listing);
    const isWhole = await walk.run();
    // A compressed stream has its checksum at the very end.
    await cursor.skip(Infinity);
    if (cursor.damage) listing.warn(cursor.damage.message, cursor.damage.offset);
    else if (!isWhole) listing.warn('the tar archive is cut short', cursor.position);

    const spool = walk.spool.finish();
    for (const { name, place, linkTarget } of walk.members) {
      const contents = place
        ? behind(place.head, partOf(place.isSpooled ? spool : archive, place.start, place.end))
        : listing.find(linkTarget!);
      if (contents) listing.add(name, contents);
    }
  });
}
