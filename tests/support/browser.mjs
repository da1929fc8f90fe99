// Drives the viewer in a real Chromium, against servers of the test's own on loopback.
import { after } from 'node:test';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { serveStatic } from '../../scripts/lib/static-server.mjs';
import { startTracedrop } from './cli.mjs';

export const RULER_HEIGHT = 22;
export const ROW_HEIGHT = 17;
const BAND_PADDING = 3;

let browser;
after(async () => (await browser)?.close());

/** A page that closes with the test `t`, which fails if the page has had an uncaught error or a CSP violation. */
export async function newPage(t, { flags, ...options } = {}) {
  if (!flags) browser ??= launchChromium();
  const own = flags && (await launchChromium(flags));
  const context = await (own ?? (await browser)).newContext({
    viewport: { width: 1280, height: 800 },
    ...options,
  });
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
    await (own ?? context).close();
    if (faults.length > 0) throw new Error(`the page had errors: ${faults.join('\n')}`);
  });
  return page;
}

/** A plain file server for `folder`, which ends with the test `t`. Resolves to `{ address, close }`. */
export async function serveFolder(t, folder, generated) {
  const server = await serveStatic(folder, generated);
  t.after(server.close);
  return server;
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
