// The parts of a zip archive that precede its directory. Walking them finds the entries if that is lost.
import type { SeekableInput } from '../input.js';
import { type Cursor, withCursor } from './cursor.js';
import { type Listing, nameFrom } from './listing.js';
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
export const END_SIGNATURE = 0x06054b50;
const DESCRIPTOR_SIGNATURE = 0x08074b50;
const LOCAL_HEADER_BYTES = 30;
const DESCRIPTOR_BYTES = 16;
const DESCRIPTOR64_BYTES = 24;
export const ENCRYPTED_FLAG = 1;
const DESCRIPTOR_FLAG = 8;
const ZIP64_FIELD = 1;
const SEE_ZIP64 = 0xffffffff;
export const SCAN_BYTES = 256 << 10;

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function startsZip(head: Uint8Array): boolean {
  return head.length >= 4 && [LOCAL_SIGNATURE, END_SIGNATURE].includes(viewOf(head).getUint32(0, true));
}

export function* placesOf(signature: number, bytes: Uint8Array): Generator<number> {
  const view = viewOf(bytes);
  for (let at = 0; ; at++) {
    at = bytes.indexOf(signature & 0xff, at);
    if (at < 0 || at + 4 > bytes.length) return;
    if (view.getUint32(at, true) === signature) yield at;
  }
}

export function readRange(archive: SeekableInput, listing: Listing, start: number, size: number) {
  return withCursor(partOf(archive, start, start + size), listing.pace, (cursor) => cursor.take(size));
}

/** What follows the fixed part of a header, which has their two sizes at `sizesAt`. `undefined` if cut short. */
export async function readNameAndExtra(cursor: Cursor, fixed: DataView, sizesAt: number) {
  const nameSize = fixed.getUint16(sizesAt, true);
  const size = nameSize + fixed.getUint16(sizesAt + 2, true);
  const bytes = await cursor.take(size);
  if (bytes.length < size) return undefined;
  return { name: nameFrom(bytes.subarray(0, nameSize)), extra: viewOf(bytes.subarray(nameSize)) };
}

/** The numbers at these places of a header. Those that need 64 bits follow each other in an extra field. */
export function widened(fixed: DataView, places: readonly number[], extra: DataView): number[] {
  let at = 0;
  while (at + 4 <= extra.byteLength && extra.getUint16(at, true) !== ZIP64_FIELD)
    at += 4 + extra.getUint16(at + 2, true);
  return places.map((place) => {
    const narrow = fixed.getUint32(place, true);
    if (narrow !== SEE_ZIP64 || at + 12 > extra.byteLength) return narrow;
    at += 8;
    return Number(extra.getBigUint64(at - 4, true));
  });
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
  const rest = await readNameAndExtra(cursor, fixed, 26);
  return rest && { fixed, ...rest };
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
      const [size = 0, compressedSize = 0] = widened(header.fixed, [22, 18], header.extra);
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
