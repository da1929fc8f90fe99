// Lists a page that the viewer has saved. Its text is scanned, and none of it runs.
import { TraceError } from '../../api/problems.js';
import { blobInput } from '../blob-input.js';
import { bytesInput, type Input, joinBytes } from '../input.js';
import { type SavedElement, SavedTraceReader } from '../saved-trace.js';
import { type Cursor, withCursor } from './cursor.js';
import type { Codecs } from './inflate.js';
import type { Listing } from './listing.js';

/** The trace starts within these. */
const HEAD_BYTES = 8 << 10;
const PIECE_BYTES = 256 << 10;
const MAX_TAG_LENGTH = 16 << 20;

/** A browser that saves the page again uses these in place of numbers. */
const ENTITIES: Record<string, string> = { amp: '&', quot: '"', lt: '<', gt: '>', nbsp: '\xa0' };

export async function startsPage(head: Uint8Array, cursor: Cursor): Promise<boolean> {
  const utf8 = new TextDecoder();
  if (!/^<!/.test(utf8.decode(head.subarray(0, 8)))) return false;
  return utf8.decode(joinBytes([head, await cursor.take(HEAD_BYTES)])).includes('<meta id="tracedrop-trace"');
}

function datasetOf(tag: string): SavedElement['dataset'] {
  const unescaped = (text: string): string =>
    text.replace(/&(#\d+|\w+);/g, (all, name) =>
      name[0] === '#' ? String.fromCharCode(name.slice(1)) : (ENTITIES[name] ?? all),
    );
  return Object.fromEntries(
    [...tag.matchAll(/ data-(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, unescaped(value!)]),
  );
}

/** The text cut before each `<`, which neither attributes nor base64 hold. */
async function* tagsWithText(cursor: Cursor): AsyncGenerator<string> {
  const utf8 = new TextDecoder();
  let rest = '';
  while (rest.length < MAX_TAG_LENGTH) {
    const piece = await cursor.next(PIECE_BYTES);
    if (piece.length === 0) break;
    const [first, ...others] = utf8.decode(piece, { stream: true }).split('<');
    rest += first;
    for (const other of others) {
      yield rest;
      rest = other;
    }
  }
  yield rest;
}

/** Returns whether the viewer's script was reached, which follows the trace. */
async function readElements(cursor: Cursor, listing: Listing, saved: SavedTraceReader): Promise<boolean> {
  for await (const text of tagsWithText(cursor)) {
    if (text.startsWith('script nonce')) return true;
    const [tag] =
      /^(meta|script) [^>]*="tracedrop-(trace|bytes|file)"[^>]*>/.exec(
        text.slice(0, text.indexOf('>') + 1),
      ) ?? [];
    if (!tag) continue;
    const dataset = datasetOf(tag);
    if (dataset.path !== undefined) listing.countEntry(dataset.path);
    const length = text.length - tag.length;
    try {
      // Where the page is cut, so are its last four digits.
      saved.add({ dataset, textContent: text.slice(tag.length, text.length - (length % 4)) });
    } catch (error) {
      if (error instanceof TraceError) throw listing.error(error.code, error.message);
      return false;
    }
  }
  return false;
}

/** Its files in their order, behind its span rules. */
export function listPage(page: Input, listing: Listing, codecs: Codecs): Promise<Input[]> {
  return withCursor(page, listing.pace, async (cursor) => {
    const saved = new SavedTraceReader();
    const isWhole = await readElements(cursor, listing, saved);
    if (!isWhole) listing.warn('the saved page is cut short, or damaged', cursor.position);
    const unpacked = (name: string, data: Blob, size?: number): Input => ({
      ...codecs.unwrap(blobInput([page.path, name].filter(Boolean).join('/'), data)),
      size,
      isInArchive: true,
    });
    const files = saved.files.map(({ path, data, unpackedSize }) => unpacked(path, data, unpackedSize));
    if (saved.pieces.length > 0) files.push(unpacked('', new Blob(saved.pieces)));
    return saved.spans && files.length > 0 ? [bytesInput(page.path, saved.spans), ...files] : files;
  });
}
