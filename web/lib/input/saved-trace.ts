// Reads the trace that web/lib/presentation/saved-html.ts has put into a page: its own, or one that is opened.
import { TraceError } from '../api/problems.js';
import { bytesFromBase64 } from '../presentation/base64.js';
import type { EmbeddedTrace } from '../presentation/saved-html.js';

/** The elements that make it up, as a selector. */
export const SAVED_ELEMENTS = '#tracedrop-trace, .tracedrop-bytes, .tracedrop-file';

export interface SavedElement {
  dataset: Partial<Record<'json' | 'path' | 'size' | 'compared', string>>;
  textContent: string | null;
}

export interface SavedFile {
  path: string;
  /** In gzip. */
  data: Blob;
  unpackedSize: number;
}

export class SavedTraceReader {
  readonly files: SavedFile[] = [];
  /** Those of a trace that it was compared with. */
  readonly compared: SavedFile[] = [];
  view = '';
  spans: Uint8Array | undefined;
  /** Of the file whose end has not come yet. */
  readonly pieces: Uint8Array<ArrayBuffer>[] = [];

  /** Takes the elements in their order. */
  add({ dataset: { json, path, size, compared }, textContent }: SavedElement): void {
    const files = compared ? this.compared : this.files;
    if (json !== undefined) this.#readHeader(JSON.parse(json));
    else if (path === undefined) this.pieces.push(bytesFromBase64(textContent ?? ''));
    else files.push({ path, data: new Blob(this.pieces.splice(0)), unpackedSize: Number(size) });
  }

  #readHeader({ version, view, spans }: EmbeddedTrace): void {
    if (version !== 1)
      throw new TraceError(
        'unsupported-version',
        'a later release has saved this page; open it in a browser',
      );
    this.view = view;
    this.spans = spans === undefined ? undefined : bytesFromBase64(spans);
  }
}
