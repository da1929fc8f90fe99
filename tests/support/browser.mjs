// Drives the viewer in a real Chromium, against servers of the test's own on loopback.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { requireChromium } from '../../scripts/lib/packages.mjs';
import { startTracedrop } from './cli.mjs';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.webmanifest': 'application/manifest+json',
};
export const RULER_HEIGHT = 22;
export const ROW_HEIGHT = 17;
export const BAND_PADDING = 3;

let browser;
after(async () => (await browser)?.close());

/** A page that closes with the test `t`, which fails if the page has had an uncaught error or a CSP violation. */
export async function newPage(t, options) {
  browser ??= chromium.launch({
    executablePath: requireChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const context = await (await browser).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) =>
      /Content Security Policy/.test(message.text()) && !page.expectsViolation && faults.push(message.text()),
  );
  t.after(async () => {
    await context.close();
    if (faults.length > 0) throw new Error(`the page had errors: ${faults.join('\n')}`);
  });
  return page;
}

/** A plain file server for `folder`. Resolves to `{ address, server }`. */
export async function serveFolder(t, folder) {
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://host').pathname).replace(
      /\/$/,
      '/index.html',
    );
    const content = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, {
      'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    });
    response.end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { address: `http://127.0.0.1:${server.address().port}/`, server };
}

export async function waitForState(page, state) {
  await page.locator(`tracedrop-viewer[state=${state}]`).waitFor({ state: 'attached' });
}

/** Runs `tracedrop view` on these paths, and gives its page once the trace is drawn. */
export async function viewPage(t, paths = [], options) {
  const { match } = await startTracedrop(t, ['view', ...paths, '--no-open', '--port', '0'], /http:\S+/);
  const page = await newPage(t, options);
  await page.goto(match[0]);
  await waitForState(page, paths.length > 0 ? 'ready' : 'empty');
  return page;
}

/** Drops files, given as `{ name: bytes }`, and waits until the viewer has settled. Gives its state. */
export function drop(page, files) {
  const encoded = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64')]);
  return page.locator('tracedrop-viewer').evaluate((viewer, entries) => {
    const dataTransfer = new DataTransfer();
    for (const [name, base64] of entries)
      dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
    viewer.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    return new Promise((resolve) => {
      viewer.addEventListener(
        'statechange',
        () => ['ready', 'error'].includes(viewer.state) && resolve(viewer.state),
      );
    });
  }, encoded);
}

export const summaryOf = (page) => page.locator('tracedrop-viewer').evaluate((viewer) => viewer.summary);
export const viewOf = (page) => page.locator('tracedrop-viewer').evaluate((viewer) => viewer.view);

/** Shows a range in microseconds; or with none, waits until the current view is drawn. */
export const show = (page, range) =>
  page.locator('tracedrop-viewer').evaluate((viewer, to) => viewer.show(to ?? viewer.view), range);

/** The place on the page of a time in microseconds, in a row of the track with this title. */
export async function pointAt(page, title, row, time) {
  const band = await page
    .locator('.band', { has: page.locator('.band-title', { hasText: title }) })
    .last()
    .boundingBox();
  const canvas = await page.locator('canvas.tracks').boundingBox();
  const { start, end } = await viewOf(page);
  return {
    x: canvas.x + ((time - start) / (end - start)) * canvas.width,
    y: band.y + BAND_PADDING + row * ROW_HEIGHT + 2,
  };
}

/** The colour of the timeline at a place on the page, as "r,g,b". */
export function colorAt(page, point) {
  return page.locator('canvas.tracks').evaluate((canvas, { x, y }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return canvas
      .getContext('2d')
      .getImageData((x - left) * devicePixelRatio, (y - top) * devicePixelRatio, 1, 1)
      .data.slice(0, 3)
      .join();
  }, point);
}
