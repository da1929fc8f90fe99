// Reads the central directory, at the end of a zip archive.
import type { SeekableInput } from '../input.js';
import { withCursor } from './cursor.js';
import { type Listing, MAX_ENTRIES } from './listing.js';
import { partOf } from './views.js';
import {
  ENCRYPTED_FLAG,
  END_SIGNATURE,
  placesOf,
  readNameAndExtra,
  readRange,
  SCAN_BYTES,
  viewOf,
  widened,
  type ZipEntry,
} from './zip-records.js';

const CENTRAL_SIGNATURE = 0x02014b50;
const LOCATOR_SIGNATURE = 0x07064b50;
const END64_SIGNATURE = 0x06064b50;
const CENTRAL_HEADER_BYTES = 46;
const END_BYTES = 22;
const LOCATOR_BYTES = 20;
const END64_BYTES = 56;
const MAX_COMMENT_BYTES = 0xffff;
const SYMBOLIC_LINK_MODE = 0o12;

interface Directory {
  offset: number;
  size: number;
  count: number;
}

/** Tools that write in blocks, such as bsdtar, leave zeros behind the archive. */
async function sizeWithoutZeros(archive: SeekableInput, listing: Listing): Promise<number> {
  for (let end = archive.size; end > 0; end -= SCAN_BYTES) {
    const start = Math.max(0, end - SCAN_BYTES);
    const last = (await readRange(archive, listing, start, end - start)).findLastIndex((byte) => byte !== 0);
    if (last >= 0) return start + last + 1;
  }
  return 0;
}

async function findDirectory(archive: SeekableInput, listing: Listing): Promise<Directory | undefined> {
  const used = await sizeWithoutZeros(archive, listing);
  const start = Math.max(0, used - MAX_COMMENT_BYTES - END_BYTES - LOCATOR_BYTES);
  const bytes = await readRange(archive, listing, start, used + END_BYTES - start);
  const tail = viewOf(bytes);
  const at = [...placesOf(END_SIGNATURE, bytes)].findLast(
    (place) =>
      place + END_BYTES <= bytes.length &&
      start + place + END_BYTES + tail.getUint16(place + 20, true) >= used,
  );
  if (at === undefined) return undefined;
  if (at < LOCATOR_BYTES || tail.getUint32(at - LOCATOR_BYTES, true) !== LOCATOR_SIGNATURE) {
    return {
      count: tail.getUint16(at + 10, true),
      size: tail.getUint32(at + 12, true),
      offset: tail.getUint32(at + 16, true),
    };
  }
  const end = viewOf(
    await readRange(archive, listing, Number(tail.getBigUint64(at - 12, true)), END64_BYTES),
  );
  if (end.byteLength < END64_BYTES || end.getUint32(0, true) !== END64_SIGNATURE) return undefined;
  const wide = (place: number): number => Number(end.getBigUint64(place, true));
  return { count: wide(32), size: wide(40), offset: wide(48) };
}

/** `undefined` if the directory is missing or damaged. */
export async function readDirectory(
  archive: SeekableInput,
  listing: Listing,
): Promise<ZipEntry[] | undefined> {
  const directory = await findDirectory(archive, listing);
  if (!directory || directory.count * CENTRAL_HEADER_BYTES > directory.size) return undefined;
  if (directory.count > MAX_ENTRIES) throw listing.tooManyEntries();
  const records = partOf(archive, directory.offset, directory.offset + directory.size);
  return withCursor(records, listing.pace, async (cursor) => {
    const entries: ZipEntry[] = [];
    while (cursor.position < directory.size) {
      const fixed = viewOf(await cursor.take(CENTRAL_HEADER_BYTES));
      if (fixed.byteLength < CENTRAL_HEADER_BYTES || fixed.getUint32(0, true) !== CENTRAL_SIGNATURE)
        return undefined;
      const rest = await readNameAndExtra(cursor, fixed, 28);
      if (!rest) return undefined;
      await cursor.skip(fixed.getUint16(32, true)); // Its comment.
      listing.countEntry(rest.name);
      const [size = 0, compressedSize = 0, offset = 0] = widened(fixed, [24, 20, 42], rest.extra);
      entries.push({
        name: rest.name,
        offset,
        method: fixed.getUint16(10, true),
        isEncrypted: (fixed.getUint16(8, true) & ENCRYPTED_FLAG) !== 0,
        isSymbolicLink: fixed.getUint32(38, true) >>> 28 === SYMBOLIC_LINK_MODE,
        compressedSize,
        check: { crc: fixed.getUint32(16, true), size },
      });
    }
    // Some writers let a count of 16 bits wrap.
    return (entries.length - directory.count) % 0x10000 === 0 ? entries : undefined;
  });
}
