// Writes the viewer's page, also as one file with a trace inside. docs/hosting.md describes that file, and
// web/lib/input/saved-trace.ts reads it.

import { ioError } from '../api/problems.js';
import type { Input } from '../input/input.js';
import { toBase64 } from './base64.js';

/** The JSON that precedes the data. */
export interface EmbeddedTrace {
  version: 1;
  /** As in the address's fragment. */
  view: string;
  /** In base64. */
  spans?: string;
}

export interface SavedTrace {
  files: readonly Input[];
  /** Those of a trace that it is compared with. */
  compared?: readonly Input[];
  view: string;
  spans: Uint8Array | undefined;
}

export const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><rect width="64" height="64" rx="14" fill="#171b24"/><rect x="11" y="14" width="42" height="10" rx="3" fill="#6ea8ff"/><rect x="11" y="27" width="26" height="10" rx="3" fill="#5fd3b0"/><rect x="40" y="27" width="13" height="10" rx="3" fill="#f28b82"/><rect x="18" y="40" width="14" height="10" rx="3" fill="#ffc861"/></svg>';

export const ICON_URL = `data:image/svg+xml,${encodeURIComponent(ICON)}`;

const PIECE_BYTES = 256 << 10;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"'\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The page up to its scripts. `scriptSource` is where the policy lets them come from. */
export function pageStart(scriptSource: string, head = '', attributes = ''): string {
  const policy = `default-src 'none'; script-src ${scriptSource} 'wasm-unsafe-eval'; worker-src 'self' blob:; connect-src 'self' blob: data:; img-src 'self' data:; manifest-src 'self'; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>tracedrop</title>
<link rel="icon" href="${ICON_URL}">
${head}<body>
<tracedrop-viewer page${attributes}></tracedrop-viewer>
<noscript>tracedrop needs JavaScript. It reads your trace in this tab, and uploads nothing.</noscript>
`;
}

/** The elements that hold one file, gzipped. They are small, since a browser's strings have a limit. */
async function* fileElements(input: Input, attributes = ''): AsyncGenerator<string> {
  const reader = input.open();
  let size = 0;
  const raw = new ReadableStream<BufferSource>({
    async pull(controller) {
      const chunk = await reader.read(PIECE_BYTES);
      if (!chunk) return controller.close();
      size += chunk.length;
      for (let at = 0; at < chunk.length; at += PIECE_BYTES)
        controller.enqueue(chunk.slice(at, at + PIECE_BYTES));
      if (chunk.length === 0) controller.enqueue(new Uint8Array());
    },
  });
  const packed = raw.pipeThrough(new CompressionStream('gzip')).getReader();
  try {
    for (let piece = await packed.read(); !piece.done; piece = await packed.read()) {
      yield `<script type="text/plain" class="tracedrop-bytes">${toBase64(piece.value)}</script>\n`;
    }
  } catch (error) {
    throw ioError(error, input.path);
  } finally {
    reader.close();
  }
  yield `<meta class="tracedrop-file" data-path="${escapeHtml(input.path)}" data-size="${size}"${attributes}>\n`;
}

async function* htmlText(viewerScript: string, trace: SavedTrace | undefined): AsyncGenerator<string> {
  // Chosen after the trace was, so that nothing in a trace can know it.
  const nonce = toBase64(crypto.getRandomValues(new Uint8Array(18)));
  yield pageStart(`'nonce-${nonce}'`);
  if (trace) {
    const header: EmbeddedTrace = {
      version: 1,
      view: trace.view,
      ...(trace.spans && { spans: toBase64(trace.spans) }),
    };
    yield `<meta id="tracedrop-trace" data-json="${escapeHtml(JSON.stringify(header))}">\n`;
    for (const file of trace.files) yield* fileElements(file);
    for (const file of trace.compared ?? []) yield* fileElements(file, ' data-compared="1"');
  }
  yield `<script nonce="${nonce}">${viewerScript.replace(/<(?=\/?script|!--)/gi, '\\x3c')}</script>\n`;
}

/** One HTML file that works from file://. `viewerScript` is the viewer as a classic script. */
export async function* htmlPieces(
  viewerScript: string,
  trace?: SavedTrace,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const encoder = new TextEncoder();
  for await (const text of htmlText(viewerScript, trace)) yield encoder.encode(text);
}
