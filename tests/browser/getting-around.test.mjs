// Measuring, selecting, and the controls around the timeline.
import assert from 'node:assert/strict';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { drop, newPage, pointAt, serveFolder, viewOf } from '../support/browser.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import {
  bandTitles,
  clickAt,
  drag,
  holding,
  near,
  pageWith,
  SHOP,
  selectedName,
  span,
  waitForView,
} from './support.mjs';

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

test('Shift-click measures between two events, and a drag snaps to edges unless Alt is held', async (t) => {
  const page = await pageWith(t);
  await clickAt(page, 'main', 1, 100);
  await selectedName(page, 'parse');
  await holding(page, 'Shift', () => clickAt(page, 'worker', 0, 470));
  await page.getByText('370 µs from start to start, 270 µs in between, 470 µs in all.').waitFor();
  await page.waitForURL(/range=50000,420000/);

  const ends = [await pointAt(page, 'main', 1, 203), await pointAt(page, 'worker', 0, 523)];
  await drag(page, ...ends);
  await page.waitForURL(/range=200000,520000/);
  await holding(page, 'Alt', () => drag(page, ...ends));
  await page.waitForURL(/range=20[2-4]\d{3},52[2-4]\d{3}/);
});

test('a finger selects a range from the ruler, or after a rest', async (t) => {
  const page = await pageWith(t, SHOP, PHONE);
  const devtools = await page.context().newCDPSession(page);
  const swipe = async (from, to, rest) => {
    const timestamp = Date.now() / 1000;
    const touch = (type, touchPoints, after) =>
      devtools.send('Input.dispatchTouchEvent', { type, touchPoints, timestamp: timestamp + after });
    await touch('touchStart', [from], 0);
    await touch('touchMove', [to], rest);
    await touch('touchEnd', [], rest);
  };
  await swipe(await pointAt(page, 'main', 1, 200), await pointAt(page, 'main', 1, 350), 0.5);
  await page.waitForURL(/range=200000,350000&track=1\/1&/);
  const { x, y, width } = await page.locator('canvas.tracks').boundingBox();
  await swipe({ x: x + width * 0.55, y: y + 8 }, { x: x + width * 0.85, y: y + 8 }, 0.01);
  await page.waitForURL(/range=5\d{5},8\d{5}&panel/);
});

test('a double-click works where the panel opens, arrows after a click in it, and F on an instant', async (t) => {
  const events = Array.from({ length: 40 }, (_, i) =>
    [0, 500].map((ts) => ({ ph: 'X', pid: 1, tid: i + 1, name: `at ${ts}`, ts, dur: 90 })),
  );
  const ticks = [100, 101, 400].map((ts) => ({ ph: 'i', pid: 1, tid: 0, name: `tick ${ts}`, ts }));
  const page = await pageWith(t, [...events.flat(), ...ticks]);
  const low = await pointAt(page, 'Thread 25', 0, 540);
  assert.ok(low.y > 600);
  await page.mouse.click(low.x, low.y);
  await selectedName(page, 'at 500');
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await waitForView(page, { start: 492.36, end: 592.36 });

  await page.getByRole('tab', { name: 'Totals' }).click();
  await page.keyboard.press('ArrowLeft');
  await page.waitForURL(/item=0,90000,0,slices,1\/25/);
  await page.locator('.names td').first().click();
  await page.keyboard.press('ArrowRight');
  await page.waitForURL(/item=500000,90000,0,slices,1\/25/);

  await page.goto(`${page.url().split('#')[0]}#item=100000,0,0,instants,1/0`);
  await selectedName(page, 'tick 100');
  await page.keyboard.press('f');
  await waitForView(page, { start: 90, end: 110 });
  near(span(await viewOf(page)), 20, 0.1);
});

test('titles can be widened, a pin names its process, and the filter looks into a collapsed one', async (t) => {
  const page = await pageWith(t, [...SHOP, { ph: 'X', pid: 2, tid: 7, name: 'other', ts: 0, dur: 900 }]);
  const { x, y } = await page.getByTitle('Width of the titles').boundingBox();
  await drag(page, { x: x + 2, y: y + 300 }, { x: x + 152, y: y + 300 });
  assert.equal((await page.locator('.gutter').boundingBox()).width, 340);

  await page.locator('.band', { hasText: 'main' }).hover();
  await page.getByLabel('Pin main').click();
  assert.equal(await page.locator('.band.pinned .band-lines').textContent(), 'shop');
  await page.locator('.band.process .band-title', { hasText: 'shop' }).click();
  assert.deepEqual(await bandTitles(page), ['main', 'shop', 'Process 2', 'Thread 7']);
  await page.getByLabel('Filter tracks').fill('work');
  assert.deepEqual(await bandTitles(page), ['main', 'shop', 'worker']);
});

/** The texts of controls and figures that the window or their own box cuts. */
const cutOff = (page) =>
  page.locator('.app').evaluate((app) =>
    [...app.querySelectorAll('button, summary, select, input, output, dd, .figures, .figures > *')]
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        const isCut = left < 0 || right > innerWidth + 0.5 || element.scrollWidth > element.clientWidth + 1;
        return width > 0 && element.checkVisibility() && !element.closest('.names, .flame, .chart') && isCut;
      })
      .map((element) => element.ariaLabel ?? element.textContent),
  );

test('on a phone no control or figure is cut off', async (t) => {
  const page = await pageWith(t, SHOP, PHONE);
  await clickAt(page, 'main', 1, 300);
  await selectedName(page, 'query');
  await page.keyboard.press('m');
  for (const name of ['Details', 'Totals', 'Flame graph', 'Instances', 'Compare']) {
    await page.getByRole('tab', { name }).click();
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
    assert.deepEqual(await cutOff(page), [], name);
  }
  await page.getByLabel('Export', { exact: true }).click();
  assert.deepEqual(await cutOff(page), []);
});

async function hostPage(t, head) {
  const folder = temporaryFolder(t);
  copyFileSync(new URL(import.meta.resolve('tracedrop/viewer')), join(folder, 'viewer.js'));
  writeFileSync(
    join(folder, 'index.html'),
    `<!doctype html><meta charset="utf-8">${head}<script type="module" src="viewer.js"></script><tracedrop-viewer></tracedrop-viewer>`,
  );
  const page = await newPage(t);
  page.expectsViolation = true;
  await page.goto((await serveFolder(t, folder)).address);
  return page;
}

test('the host page’s styles do not reach into the element', async (t) => {
  const page = await hostPage(t, '');
  await drop(page, { 'shop.json': JSON.stringify(SHOP) });
  const styles = () =>
    page
      .locator('.app, .band-title, .trace-facts, .gutter, .tracks, .search input')
      .evaluateAll((all) =>
        all
          .map((element) => getComputedStyle(element))
          .map((style) =>
            [...style]
              .map((key) => `${key}: ${style.getPropertyValue(key)}`)
              .filter((line) => !line.startsWith('--')),
          ),
      );
  const plain = await styles();
  await page.addStyleTag({
    content: `body { font: italic bold 30px/3 serif; color: red; letter-spacing: 4px; text-transform: uppercase;
      text-align: right; direction: rtl; text-indent: 20px; white-space: pre; --gutter: 5px; --line: red }`,
  });
  assert.deepEqual(await styles(), plain);
});

test('a worker that the host’s policy blocks is called that, in a whole sentence', async (t) => {
  const page = await hostPage(t, `<meta http-equiv="Content-Security-Policy" content="worker-src 'none'">`);
  assert.equal(await drop(page, { 'shop.json': JSON.stringify(SHOP) }), 'error');
  assert.match(
    await page.locator('.failure p').textContent(),
    /^The browser has blocked the worker.*worker-src blob:”\.$/,
  );
});

test('a trace opens on the part that has its slices, unless a long wait lies before it', async (t) => {
  const slice = (ts, dur) => ({ ph: 'X', name: 'work', pid: 1, tid: 1, ts, dur });
  const busy = Array.from({ length: 500 }, (_, i) => slice(9000 + 2 * i, 1));
  const page = await pageWith(t, [
    slice(0, 1),
    { ph: 'C', name: 'load', ts: 20_000, args: { value: 1 } },
    ...busy,
  ]);
  near((await viewOf(page)).start, 9000, 10);
  near((await viewOf(page)).end, 10_000, 10);
  await page.keyboard.press('0');
  near(span(await viewOf(page)), 20_000, 200);
  near(span(await viewOf(await pageWith(t, [slice(0, 8000), ...busy]))), 10_000, 100);
});
