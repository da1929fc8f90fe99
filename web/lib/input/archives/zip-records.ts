// Finds the entries of a zip archive: from its central directory, or by walking it if that is lost.
import { unzipRaw } from 'unzipit';
import { TraceError } from '../../api/problems.js';
import type { SeekableInput } from '../input.js';
import { type Cursor, withCursor } from './cursor.js';
import { type Listing, MAX_ENTRIES } from './listing.js';
import { partOf } from './views.js';

export interface ZipEntry {
  name: string;
  /** Of its local header. */
  offset: number;
  method: number;
  isEncrypted: boolean;
  isSymbolicLink: boolean;
  compressedSize: number;
  /** Unknown for an entry that is cut short. */
  check: { crc: number; size: number } | undefined;
}

const LOCAL_SIGNATURE = 0x04034b50;
const CENTRAL_SIGNATURE = 0x02014b50;
const END_SIGNATURE = 0x06054b50;
const DESCRIPTOR_SIGNATURE = 0x08074b50;
const LOCAL_HEADER_BYTES = 30;
const DESCRIPTOR_BYTES = 16;
const DESCRIPTOR64_BYTES = 24;
const ENCRYPTED_FLAG = 1;
const DESCRIPTOR_FLAG = 8;
const ZIP64_FIELD = 1;
const SYMBOLIC_LINK_MODE = 0o12;
const MAX_DIRECTORY_BYTES = 64 << 20;
const SCAN_BYTES = 256 << 10;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function startsZip(head: Uint8Array): boolean {
  return head.length >= 4 && [LOCAL_SIGNATURE, END_SIGNATURE].includes(viewOf(head).getUint32(0, true));
}

function* placesOf(signature: number, bytes: Uint8Array): Generator<number> {
  const view = viewOf(bytes);
  for (let at = 0; ; at++) {
    at = bytes.indexOf(signature & 0xff, at);
    if (at < 0 || at + 4 > bytes.length) return;
    if (view.getUint32(at, true) === signature) yield at;
  }
}

function readRange(archive: SeekableInput, listing: Listing, start: number, size: number) {
  return withCursor(partOf(archive, start, start + size), listing.pace, (cursor) => cursor.take(size));
}

/** `undefined` if the directory is missing or damaged. */
export async function readDirectory(
  archive: SeekableInput,
  listing: Listing,
): Promise<ZipEntry[] | undefined> {
  const read = async (start: number, size: number): Promise<Uint8Array<ArrayBuffer>> => {
    if (start < 0 || start + size > archive.size) throw new RangeError('past the end of the archive');
    // The library makes an object for each entry at once, so the limit is checked first.
    if (size > MAX_DIRECTORY_BYTES) throw listing.tooManyEntries();
    const bytes = await readRange(archive, listing, start, size);
    if ([...placesOf(CENTRAL_SIGNATURE, bytes)].length > MAX_ENTRIES) throw listing.tooManyEntries();
    return bytes;
  };
  try {
    const { entries } = await unzipRaw({ getLength: async () => archive.size, read });
    return entries.map((entry) => {
      listing.countEntry(entry.name);
      // Its own streams check no CRC, and lose what they hold when they fail. So only the place is taken.
      // biome-ignore lint/complexity/useLiteralKeys: the offset and the CRC have no public accessor
      const { relativeOffsetOfLocalHeader: offset, crc32: crc } = entry['_rawEntry'];
      return {
        name: entry.name,
        offset,
        method: entry.compressionMethod,
        isEncrypted: entry.encrypted,
        isSymbolicLink: entry.externalFileAttributes >>> 28 === SYMBOLIC_LINK_MODE,
        compressedSize: entry.compressedSize,
        check: { crc, size: entry.size },
      };
    });
  } catch (error) {
    listing.pace.signal?.throwIfAborted();
    if (error instanceof TraceError) throw error;
    return undefined;
  }
}

interface LocalHeader {
  fixed: DataView;
  name: string;
  extra: DataView;
}

/** Leaves the cursor at the entry's data. `undefined` if there is no whole header. */
export async function readLocalHeader(cursor: Cursor): Promise<LocalHeader | undefined> {
  const fixed = viewOf(await cursor.take(LOCAL_HEADER_BYTES));
  if (fixed.byteLength < LOCAL_HEADER_BYTES || fixed.getUint32(0, true) !== LOCAL_SIGNATURE) return undefined;
  const nameSize = fixed.getUint16(26, true);
  const size = nameSize + fixed.getUint16(28, true);
  const rest = await cursor.take(size);
  if (rest.length < size) return undefined;
  const name = new TextDecoder().decode(rest.subarray(0, nameSize));
  return { fixed, name, extra: viewOf(rest.subarray(nameSize)) };
}

/** The size and the compressed size. */
function statedSizes({ fixed, extra }: LocalHeader): [number, number] {
  for (let at = 0; at + 20 <= extra.byteLength; at += 4 + extra.getUint16(at + 2, true)) {
    if (extra.getUint16(at, true) === ZIP64_FIELD)
      return [Number(extra.getBigUint64(at + 4, true)), Number(extra.getBigUint64(at + 12, true))];
  }
  return [fixed.getUint32(22, true), fixed.getUint32(18, true)];
}

/** A streamed entry ends at the descriptor that states its own distance from the start of the data. */
async function findDescriptor(archive: SeekableInput, listing: Listing, start: number) {
  for (let from = start; from < archive.size; from += SCAN_BYTES) {
    const bytes = await readRange(archive, listing, from, SCAN_BYTES + DESCRIPTOR64_BYTES + 1);
    const view = viewOf(bytes);
    for (const at of placesOf(DESCRIPTOR_SIGNATURE, bytes)) {
      const compressedSize = from + at - start;
      if (at >= SCAN_BYTES || at + DESCRIPTOR_BYTES > bytes.length) break;
      if (view.getUint32(at + 8, true) !== compressedSize >>> 0) continue;
      // Nothing says reliably whether the sizes have 64 bits, but a signature follows them.
      const isWide = at + DESCRIPTOR64_BYTES <= bytes.length && view.getUint16(at + 16, true) !== 0x4b50;
      const size = isWide ? Number(view.getBigUint64(at + 16, true)) : view.getUint32(at + 12, true);
      const end = from + at + (isWide ? DESCRIPTOR64_BYTES : DESCRIPTOR_BYTES);
      return { compressedSize, end, check: { crc: view.getUint32(at + 4, true), size } };
    }
  }
  return undefined;
}

/** The entries as far as their local headers lead. */
export function walkEntries(archive: SeekableInput, listing: Listing): Promise<ZipEntry[]> {
  return withCursor(archive, listing.pace, async (cursor) => {
    const entries: ZipEntry[] = [];
    for (;;) {
      const offset = cursor.position;
      const header = await readLocalHeader(cursor);
      if (!header) return entries;
      listing.countEntry(header.name);
      const start = cursor.position;
      const flags = header.fixed.getUint16(6, true);
      const [size, compressedSize] = statedSizes(header);
      const stated = {
        compressedSize,
        end: start + compressedSize,
        check: { crc: header.fixed.getUint32(14, true), size },
      };
      const found = flags & DESCRIPTOR_FLAG ? await findDescriptor(archive, listing, start) : stated;
      const whole = found && found.end <= archive.size ? found : undefined;
      if (!whole && start === archive.size) return entries;
      entries.push({
        name: header.name,
        offset,
        method: header.fixed.getUint16(8, true),
        isEncrypted: (flags & ENCRYPTED_FLAG) !== 0,
        isSymbolicLink: false,
        compressedSize: whole?.compressedSize ?? archive.size - start,
        check: whole?.check,
      });
      await cursor.skip((whole?.end ?? archive.size) - start);
    }
  });
}
