// One view state: the history, links and saved HTML.
import assert from 'node:assert/strict';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  drop,
  newPage,
  pointAt,
  serveFolder,
  show,
  viewOf,
  viewPage,
  waitForState,
} from '../support/browser.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import {
  clickAt,
  detailsOf,
  drag,
  near,
  pageWith,
  SHOP,
  saveAndOpen,
  selectedName,
  tracksOnScreen,
  waitForView,
} from './support.mjs';

const FIRST = { start: 100, end: 900 };
const ON_QUERY = { start: 200 - 150 / 18, end: 350 + 150 / 18 };

const MANY = [
  ...Array.from({ length: 200 }, (_, i) =>
    [100, 50].map((dur) => ({ ph: 'X', pid: 1, tid: i + 1, name: `work ${i + 1}`, ts: 0, dur })),
  ).flat(),
  { ph: 'C', pid: 1, name: 'heap', ts: 10, args: { used: 1, free: 2 } },
];

function written(t, events) {
  const path = join(temporaryFolder(t), 'trace.json');
  writeFileSync(path, JSON.stringify(events));
  return path;
}

async function zoomToQuery(page) {
  await show(page, FIRST);
  await clickAt(page, 'main', 1, 300);
  await selectedName(page, 'query');
  await page.keyboard.press('f');
  await waitForView(page, ON_QUERY);
}

test('a key, the toolbar and the browser step through views, back to the landing screen', async (t) => {
  const page = await pageWith(t);
  await zoomToQuery(page);
  await page.keyboard.press(']');
  await selectedName(page, 'send mail');
  await page.getByLabel('Search', { exact: true }).fill('alarm');
  await page.keyboard.press('Enter');
  await selectedName(page, 'alarm');

  await page.getByLabel('Previous view').click();
  await selectedName(page, 'send mail');
  await page.keyboard.press('Backspace');
  await selectedName(page, 'query');
  await waitForView(page, ON_QUERY);
  await page.goBack();
  await waitForView(page, FIRST);
  assert.equal(await page.getByLabel('Search', { exact: true }).inputValue(), '');
  assert.ok(await page.getByLabel('Previous view').isDisabled());
  await page.keyboard.press('Shift+Backspace');
  await waitForView(page, ON_QUERY);

  await page.evaluate(() => history.go(-2));
  await page.getByRole('heading', { name: 'Drop a trace here' }).waitFor();
  await page.goForward();
  await selectedName(page, 'query');
  await waitForView(page, FIRST);
  await page.getByLabel('Next view').click();
  await waitForView(page, ON_QUERY);
});

test('an embedded element has a history of its own, and leaves the browser’s alone', async (t) => {
  const folder = temporaryFolder(t);
  copyFileSync(new URL(import.meta.resolve('tracedrop/viewer')), join(folder, 'viewer.js'));
  writeFileSync(
    join(folder, 'index.html'),
    '<script type="module" src="viewer.js"></script><tracedrop-viewer></tracedrop-viewer>',
  );
  const page = await newPage(t);
  await page.goto((await serveFolder(t, folder)).address);
  const entries = await page.evaluate(() => history.length);
  await drop(page, { 'shop.json': JSON.stringify(SHOP) });
  await zoomToQuery(page);
  await page.keyboard.press('Backspace');
  await waitForView(page, FIRST);
  await page.getByLabel('Next view').click();
  await waitForView(page, ON_QUERY);
  assert.equal(await page.evaluate(() => history.length), entries);
});

test('a link and saved HTML hold the filter, pins, collapsed tracks, the scroll position and the range', async (t) => {
  const page = await viewPage(t, [written(t, MANY)]);
  await page.locator('.band', { hasText: /^Thread 2\b/ }).hover();
  await page.getByLabel('Pin Thread 2', { exact: true }).click();
  await page.getByLabel('Filter tracks').fill('thread 1');
  await page.mouse.move(600, 500);
  await page.mouse.wheel(0, 1e6);
  await page.locator('.band-title', { hasText: 'Thread 198' }).click();
  await drag(page, await pointAt(page, 'Thread 190', 0, 20), await pointAt(page, 'Thread 190', 1, 70));
  await page.waitForURL(/track=1\/190&panel=totals&filter=thread%201&pin=1\/2&collapse=1\/198&scroll=/);
  const seen = await tracksOnScreen(page);
  assert.ok(seen[0] === 'Thread 2' && seen.includes('Thread 190'), String(seen));

  const linked = await newPage(t);
  await linked.goto(page.url());
  await waitForState(linked, 'ready');
  for (const other of [linked, await saveAndOpen(t, page)]) {
    assert.deepEqual(await tracksOnScreen(other), seen);
    await other.getByRole('button', { name: /of 1 track/ }).waitFor();
    await other.getByLabel('Filter tracks').fill('thread 198');
    assert.deepEqual(await tracksOnScreen(other), ['Thread 2', '(Thread 198)']);
  }
});

test('a released link shows its range, also on the last thread; a new one tells a counter’s series apart', async (t) => {
  const page = await viewPage(t, [written(t, MANY)]);
  const address = page.url();
  await page.goto(`${address}#range=20000,40000&track=1/200`);
  await waitForView(page, { start: 17.5, end: 42.5 });
  assert.ok((await tracksOnScreen(page)).includes('Thread 200'));

  await page.getByLabel('Filter tracks').fill('heap');
  await clickAt(page, 'heap free', 0, 30);
  await page.waitForURL(/series=heap\/free/);
  await page.reload();
  await selectedName(page, 'heap free');
  assert.equal((await detailsOf(page)).Value, '2');
  near((await viewOf(page)).start, 17.5, 0.01);
});

test('a bad file leaves a comparison as it is, and saved HTML holds it', async (t) => {
  const page = await pageWith(t);
  const compareWith = (name, text) =>
    page
      .getByLabel('Trace to compare')
      .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
  await page.getByRole('tab', { name: 'Compare' }).click();
  await compareWith(
    'after.json',
    JSON.stringify([...SHOP, { ph: 'X', pid: 1, tid: 9, name: 'novelty', ts: 0, dur: 70 }]),
  );
  await page.getByRole('button', { name: 'Swap' }).click();
  await compareWith('photo.jpg', Buffer.alloc(500, 0x93));
  await page
    .getByRole('alert')
    .getByText(/^photo\.jpg: .*\.$/)
    .waitFor();
  for (const shown of [page, await saveAndOpen(t, page)]) {
    await shown.getByText('From after.json to shop.json (open)').waitFor();
    await shown.getByRole('cell', { name: 'novelty' }).waitFor();
  }
});
