// The real programs that have to accept our output: Perfetto, speedscope and VizTracer.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { requireChromium, requireVizTracer } from '../../scripts/lib/packages.mjs';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
};
const PATIENCE_MS = 300_000;

function python(script, args = []) {
  const program = join(requireVizTracer(), 'bin', 'python');
  return execFileSync(program, ['-c', script, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    stdio: 'pipe',
  });
}

/** What `viztracer --decompress` makes of a file, with integers past 2^53 as strings. */
export function readWithVizTracer(path) {
  const script = `import json, sys
from viztracer.vcompressor import VCompressor
text = json.dumps(VCompressor().decompress(sys.argv[1]))
print(json.dumps(json.loads(text, parse_int=lambda n: n if abs(int(n)) > 2**53 else int(n))))`;
  return JSON.parse(python(script, [path]));
}

/** What `viztracer --compress` does. Throws if it rejects the input. */
export function compressWithVizTracer(jsonPath, cvfPath) {
  const script = `import json, sys
from viztracer.vcompressor import VCompressor
VCompressor().compress(json.load(open(sys.argv[1])), sys.argv[2])`;
  python(script, [jsonPath, cvfPath]);
}

/** Shows a folder's index.html in a browser that can reach nothing else. */
async function openSite(folder) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, origin);
    const path = join(folder, url.pathname === '/' ? 'index.html' : url.pathname);
    const body = url.origin === origin && (await readFile(path).catch(() => undefined));
    response
      .writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'text/plain' })
      .end(body || '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  const origin = `http://127.0.0.1:${server.address().port}`;
  // As its proxy, the server also gets whatever the routes below cannot see, and passes nothing on.
  const browser = await chromium.launch({
    executablePath: requireChromium(),
    args: [
      '--disable-gpu',
      '--enable-unsafe-swiftshader',
      `--proxy-server=${origin}`,
      '--proxy-bypass-list=<-loopback>',
    ],
  });
  const context = await browser.newContext({
    serviceWorkers: 'block',
    viewport: { width: 800, height: 500 },
  });
  await context.route(
    (url) => url.origin !== origin && url.protocol !== 'blob:',
    (route) => route.abort(),
  );
  await context.routeWebSocket(/./, (socket) => socket.close());
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto(origin);
  return { page, close: () => browser.close().then(() => server.close()) };
}

const asFile = (name, buffer) => ({ name, mimeType: 'application/octet-stream', buffer });

export async function startPerfetto() {
  const folder = python('import importlib.util as u; print(u.find_spec("viztracer").origin)').trim();
  const { page, close } = await openSite(join(dirname(folder), 'web_dist'));

  /** The rows of an SQL query on the open trace, as arrays. Large integers become strings. */
  const query = (sql) =>
    page.evaluate(async (text) => {
      const result = await globals.engines.get(globals.state.engine.id).query(text);
      const plain = (value) =>
        typeof value !== 'bigint'
          ? value
          : Number.isSafeInteger(Number(value))
            ? Number(value)
            : String(value);
      const rows = [];
      for (const row = result.iter({}); row.valid(); row.next())
        rows.push(result.columns().map((column) => plain(row.get(column))));
      return rows;
    }, sql);

  /** Resolves once its tracks are on screen, to the errors that Perfetto counted in the file. */
  async function open(bytes) {
    const before = await page.evaluate(() => window.globals?.state.engine?.id);
    await page.setInputFiles('input.trace_file', asFile('trace', bytes));
    await page.waitForFunction(
      (old) => {
        const { engine } = globals.state;
        return engine && engine.id !== old && engine.ready && document.querySelector('.track-shell, .shell');
      },
      before,
      { polling: 100 },
    );
    return query("select name, value from stats where value > 0 and severity != 'info'");
  }
  return { open, query, close };
}

export async function startSpeedscope() {
  const manifest = fileURLToPath(import.meta.resolve('speedscope/package.json'));
  const { page, close } = await openSite(join(dirname(manifest), 'dist', 'release'));
  let complaints = [];
  page.on(
    'console',
    (message) =>
      message.type() === 'warning' && !/GL|GPU/.test(message.text()) && complaints.push(message.text()),
  );

  /** Resolves to the profiles that speedscope shows, in its own file format, and to its warnings. */
  async function open(name, bytes) {
    await page.reload();
    complaints = [];
    const refused = page.waitForEvent('dialog').then((dialog) => Promise.reject(new Error(dialog.message())));
    refused.catch(() => {});
    await page.setInputFiles('input#file', asFile(name, bytes));
    await Promise.race([
      refused,
      page.waitForFunction(() => document.title.endsWith(' - speedscope'), null, { polling: 100 }),
    ]);
    const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Control+s')]);
    return { ...JSON.parse(await readFile(await download.path(), 'utf8')), complaints };
  }
  return { open, close };
}
