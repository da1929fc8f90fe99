// Reads the trace that web/lib/presentation/saved-html.ts has put into this page.
import { bytesFromBase64 } from '../../lib/presentation/base64.js';
import type { EmbeddedTrace } from '../../lib/presentation/saved-html.js';
import type { TraceFile } from '../trace-files.js';

export function embeddedTrace():
  | { files: TraceFile[]; view: string; spans: Uint8Array | undefined }
  | undefined {
  const json = document.getElementById('tracedrop-trace')?.dataset.json;
  if (!json) return undefined;
  const { view, spans }: EmbeddedTrace = JSON.parse(json);
  const files: TraceFile[] = [];
  let pieces: Uint8Array<ArrayBuffer>[] = [];
  for (const element of document.querySelectorAll<HTMLElement>('.tracedrop-bytes, .tracedrop-file')) {
    const { path, size } = element.dataset;
    if (path === undefined) {
      pieces.push(bytesFromBase64(element.textContent ?? ''));
    } else {
      files.push({ path, data: new Blob(pieces), unpackedSize: Number(size) });
      pieces = [];
    }
  }
  return { files, view, spans: spans === undefined ? undefined : bytesFromBase64(spans) };
}
