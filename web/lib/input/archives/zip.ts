// Lists a zip archive. Its entries are inflated as they are read.
import { type ByteReader, type Input, joinBytes, type SeekableInput } from '../input.js';
import { withCursor } from './cursor.js';
import type { Codecs } from './inflate.js';
import { isClutter, type Listing } from './listing.js';
import { partOf, prefixed } from './views.js';
import { readDirectory } from './zip-directory.js';
import { readLocalHeader, walkEntries, type ZipEntry } from './zip-records.js';

const STORED = 0;
const DEFLATED = 8;
const ZSTD = 93;
const MAX_BLOCK_BYTES = 0xffff;
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0);

/** Frames deflated data as gzip, so that the core's codec inflates it and checks its CRC and size. */
function asGzip(data: ByteReader, check: ZipEntry['check']): ByteReader {
  const trailer = check ? [new Uint8Array(Uint32Array.of(check.crc, check.size).buffer)] : [];
  const read = async (hint: number) => (await data.read(hint)) ?? trailer.pop();
  return prefixed([GZIP_HEADER], { read, close: () => data.close() });
}

/** Frames plain bytes as deflate's stored blocks, so that they take the same way to their check. */
function asDeflated(data: ByteReader): ByteReader {
  let rest: Uint8Array | undefined = new Uint8Array();
  const read = async (hint: number): Promise<Uint8Array | undefined> => {
    if (!rest) return undefined;
    if (rest.length === 0) rest = await data.read(hint);
    const block = rest?.subarray(0, MAX_BLOCK_BYTES) ?? new Uint8Array();
    const size = block.length;
    rest = rest?.subarray(size);
    return joinBytes([Uint8Array.of(rest ? 0 : 1, size, size >> 8, ~size, ~size >> 8), block]);
  };
  return { read, close: () => data.close() };
}

function contentsOf({ method, check }: ZipEntry, data: Input, codecs: Codecs): Input {
  const plain = method === ZSTD ? codecs.unwrap(data) : data;
  if (method !== DEFLATED && !check) return plain;
  const open = (): ByteReader => asGzip(method === DEFLATED ? data.open() : asDeflated(plain.open()), check);
  return { ...codecs.unwrap({ path: data.path, open }), size: check?.size };
}

function obstacleTo({ method, isEncrypted }: ZipEntry): string | undefined {
  if (isEncrypted) return 'is encrypted';
  return [STORED, DEFLATED, ZSTD].includes(method) ? undefined : `is compressed by zip method ${method}`;
}

export async function listZip(archive: SeekableInput, listing: Listing, codecs: Codecs): Promise<void> {
  let entries = await readDirectory(archive, listing);
  if (!entries) {
    listing.warn('the zip archive is cut short, or its directory is damaged', archive.size);
    entries = await walkEntries(archive, listing);
  }
  await withCursor(archive, listing.pace, async (cursor) => {
    for (const entry of entries.sort((one, other) => one.offset - other.offset)) {
      const { name, offset } = entry;
      if (/[/\\]$/.test(name) || entry.isSymbolicLink || isClutter(name)) continue;
      const obstacle = obstacleTo(entry);
      if (obstacle) {
        listing.warn(
          `${name} ${obstacle}, and is skipped; unpack the archive first`,
          offset,
          'unknown-format',
        );
        continue;
      }
      // Entries that overlap are how a small zip claims to hold terabytes.
      const isApart = offset >= cursor.position;
      if (isApart) await cursor.skip(offset - cursor.position);
      if (!isApart || !(await readLocalHeader(cursor))) {
        listing.warn(`the header of ${name} is damaged, so it is skipped`, offset);
        continue;
      }
      const data = partOf(archive, cursor.position, cursor.position + entry.compressedSize);
      listing.add(name, contentsOf(entry, data, codecs));
      await cursor.skip(entry.compressedSize);
    }
  });
}
