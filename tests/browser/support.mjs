// A small trace with something of everything, whose times the tests know.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { drop, newPage, pointAt, viewPage, waitForState } from '../support/browser.mjs';
import { temporaryFolder } from '../support/cli.mjs';

const main = { pid: 1, tid: 1 };
const worker = { pid: 1, tid: 2 };

export const SHOP = [
  { ph: 'M', ...main, name: 'process_name', args: { name: 'shop' } },
  { ph: 'M', ...main, name: 'thread_name', args: { name: 'main' } },
  { ph: 'M', ...worker, name: 'thread_name', args: { name: 'worker' } },
  { ph: 'X', ...main, name: 'request', ts: 0, dur: 400, args: { route: '/cart' } },
  { ph: 'X', ...main, name: 'parse', ts: 50, dur: 100, args: { color: '#ff0000' } },
  { ph: 'X', ...main, name: 'query', ts: 200, dur: 150 },
  { ph: 'X', ...main, name: 'request', ts: 600, dur: 400 },
  { ph: 's', ...main, name: 'job', id: 1, ts: 250 },
  { ph: 'f', ...worker, name: 'job', id: 1, ts: 450, bp: 'e' },
  { ph: 'X', ...worker, name: 'send mail', ts: 420, dur: 100 },
  { ph: 'i', pid: 1, tid: 3, name: 'alarm', ts: 700 },
  { ph: 'b', ...main, name: 'upload', cat: 'net', id: 1, ts: 100 },
  { ph: 'e', ...worker, name: 'upload', cat: 'net', id: 1, ts: 800 },
  { ph: 'C', pid: 1, name: 'queue', ts: 0, args: { value: 3 } },
  { ph: 'C', pid: 1, name: 'queue', ts: 500, args: { value: 9 } },
  ...[0, 450, 1000].map((ts) => ({ ph: 'i', pid: 1, name: 'Frame', cat: 'frame', ts })),
];

export async function pageWith(t, events = SHOP, options = {}) {
  const page = await viewPage(t, [], options);
  await drop(page, { 'shop.json': JSON.stringify(events) });
  return page;
}

export const selectedName = (page, name) => page.locator('.details h2', { hasText: name }).waitFor();
export const bandTitles = (page) =>
  page.locator('.band-title > span').evaluateAll((spans) => spans.map((span) => span.firstChild.textContent));

/** The Details tab as `{ label: text }`. */
export function detailsOf(page) {
  return page
    .locator('.details dt')
    .evaluateAll((terms) =>
      Object.fromEntries(terms.map((term) => [term.textContent, term.nextElementSibling.textContent.trim()])),
    );
}

export async function clickAt(page, title, row, time) {
  const { x, y } = await pointAt(page, title, row, time);
  await page.mouse.click(x, y);
}

/** Chooses an entry of the Export menu, and gives its download. */
export async function exported(page, name) {
  await page.getByLabel('Export', { exact: true }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name }).click(),
  ]);
  return download;
}

export const span = ({ start, end }) => end - start;
export const near = (actual, expected, tolerance = 1) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);

export const waitForView = (page, { start, end }) =>
  page.waitForFunction(
    (wanted) => {
      const { view } = document.querySelector('tracedrop-viewer');
      return Math.abs(view.start - wanted.start) + Math.abs(view.end - wanted.end) < 0.1;
    },
    { start, end },
  );

/** The titles of the tracks that are on screen, with those that are collapsed in brackets. */
export const tracksOnScreen = (page) =>
  page.locator('.band-title').evaluateAll((titles) =>
    titles.map((title) => {
      const text = title.querySelector('span').firstChild.textContent;
      return title.ariaExpanded === 'false' ? `(${text})` : text;
    }),
  );

export async function holding(page, key, act) {
  await page.keyboard.down(key);
  await act();
  await page.keyboard.up(key);
}

export async function drag(page, from, to, button = 'left') {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down({ button });
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up({ button });
}

export async function saveAndOpen(t, page) {
  const download = await exported(page, 'Save as HTML');
  const path = join(temporaryFolder(t), 'saved.html');
  await download.saveAs(path);
  const saved = await newPage(t);
  await saved.goto(pathToFileURL(path).href);
  await waitForState(saved, 'ready');
  return saved;
}
