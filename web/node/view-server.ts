// The server behind `tracedrop view`. It answers from a table of its own, so no request can name another file.
import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import type { ServedTrace } from '../lib/input/served-trace.js';
import { toBase64 } from '../lib/presentation/base64.js';
import { pageFiles } from './site.js';

const LOOPBACK = '127.0.0.1';
/** Tells what came through a pipe from what came in an earlier run. */
const startedAt = Date.now();

/** A file of the trace: on disk, or in memory if it came through a pipe. */
export interface ServedFile {
  /** What the viewer calls it. */
  name: string;
  size: number;
  content: string | Buffer;
}

export type FileLister = () => ServedFile[];

type Handler = (request: IncomingMessage, response: ServerResponse) => void;

const TYPES: Record<string, string> = { html: 'text/html', js: 'text/javascript', json: 'application/json' };

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain' }).end(`${reason}\n`);
}

function textHandler(name: string, text: string): Handler {
  return (_, response) =>
    response.writeHead(200, { 'content-type': `${TYPES[name.split('.').at(-1)!]}; charset=utf-8` }).end(text);
}

function fileHandler({ size, content }: ServedFile): Handler {
  return (request, response) => {
    const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '');
    const start = Number(range?.[1] ?? 0);
    const end = Math.min(size, Number(range?.[2] || Infinity) + 1);
    const now = typeof content === 'string' ? statSync(content, { throwIfNoEntry: false }) : undefined;
    if (range && start >= end) return refuse(response, 416, 'That range is not in the file.');
    if (typeof content === 'string' && (now?.size ?? 0) < end)
      return refuse(response, 410, 'The file has shrunk or gone.');
    response.writeHead(range ? 206 : 200, {
      'content-type': 'application/octet-stream',
      'content-length': end - start,
      etag: `"${now?.ino}-${now?.size ?? size}-${now?.mtimeMs ?? startedAt}"`,
      ...(range && { 'content-range': `bytes ${start}-${end - 1}/${size}` }),
    });
    if (typeof content !== 'string') response.end(content.subarray(start, end));
    else if (start === end) response.end();
    else
      pipeline(
        createReadStream(content, { start, end: end - 1, highWaterMark: 1 << 20 }),
        response,
        () => {},
      );
  };
}

/** The files are listed anew for each opening, since they may have been recorded again. */
function routesFor(
  list: FileLister | undefined,
  spans: Uint8Array | undefined,
): (path: string) => Handler | undefined {
  const texts = pageFiles('', list ? ' listing="trace.json"' : '');
  const routes = new Map(Object.entries(texts).map(([name, text]) => [`/${name}`, textHandler(name, text)]));
  let files = list?.() ?? [];
  routes.set('/', routes.get('/index.html')!);
  routes.set('/trace.json', (request, response) => {
    try {
      files = list?.() ?? [];
    } catch (error) {
      return refuse(response, 410, (error as Error).message);
    }
    const listing: ServedTrace = {
      files: files.map(({ name, size }, index) => ({ path: name, size, url: `trace/${index}` })),
      spans: spans && toBase64(spans),
    };
    textHandler('trace.json', JSON.stringify(listing))(request, response);
  });
  return (path) => {
    const file = files[Number(/^\/trace\/(\d+)$/.exec(path)?.[1])];
    return file ? fileHandler(file) : routes.get(path);
  };
}

/** Listens on loopback. Port 0 picks a free one. */
export async function serveViewer(
  list: FileLister | undefined,
  spans: Uint8Array | undefined,
  port: number,
): Promise<{ server: Server; address: string }> {
  const handlerFor = routesFor(list, spans);
  const server = createServer((request, response) => {
    response.setHeader('cache-control', 'no-store');
    response.setHeader('x-content-type-options', 'nosniff');
    response.setHeader('cross-origin-resource-policy', 'same-origin');
    // A site can point its own name at 127.0.0.1, and would then be allowed to read the trace. Any port is
    // fine, since an SSH tunnel changes it.
    if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(request.headers.host ?? ''))
      return refuse(response, 403, 'This server answers only to localhost.');
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return refuse(response, 405, 'This server only serves files.');
    const handler = handlerFor(request.url!.split('?')[0]!);
    if (handler) handler(request, response);
    else refuse(response, 404, 'Not found.');
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  return { server, address: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/` };
}
