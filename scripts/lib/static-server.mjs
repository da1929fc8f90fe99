import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { pipeline, Readable } from 'node:stream';

/** @typedef {Iterable<Uint8Array> | AsyncIterable<Uint8Array>} Pieces */

/** @type {Record<string, string>} */
const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
  '.webmanifest': 'application/manifest+json',
};

/**
 * A plain file server on loopback, for tests and benchmarks.
 * @param {string} folder @param {Record<string, (query: string) => Pieces>} [generated] by path
 * @returns {Promise<{ address: string, close: () => void }>}
 */
export async function serveStatic(folder, generated = {}) {
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://host');
    const path = pathname.replace(/\/$/, '/index.html');
    const pieces = generated[path]?.(search.slice(1));
    if (pieces) {
      pipeline(Readable.from(copies(pieces), { highWaterMark: 1 }), response, () => {});
      return;
    }
    const content = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, {
      'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    });
    response.end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { address: `http://127.0.0.1:${port}/`, close: () => server.close().closeAllConnections() };
}

/** A generator may reuse its buffer. @param {Pieces} pieces @returns {AsyncGenerator<Buffer>} */
async function* copies(pieces) {
  for await (const piece of pieces) yield Buffer.from(piece);
}
