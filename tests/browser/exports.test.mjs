// What is exported is what is on screen, and what is on screen is the file.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { spallV1 } from '../../scripts/generators/spall.mjs';
import {
  drop,
  newPage,
  pointAt,
  serveFolder,
  show,
  summaryOf,
  viewOf,
  viewPage,
  waitForState,
} from '../support/browser.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { fixturePath, joined, read, slicesOf } from '../support/traces.mjs';
import { drag, exported, SHOP, saveAndOpen } from './support.mjs';

const shop = JSON.stringify(SHOP);
const longerShop = JSON.stringify([...SHOP, { ph: 'X', pid: 1, tid: 9, name: 'later', ts: 0, dur: 5 }]);
const JSON_EXPORT = 'Download Trace Event JSON';

const waitForSlices = async (page, count) => {
  await page.waitForFunction(
    (slices) => document.querySelector('tracedrop-viewer').summary?.slices === slices,
    count,
  );
  await waitForState(page, 'ready');
};

function site(t) {
  const folder = temporaryFolder(t);
  assert.equal(tracedrop(['site', folder]).status, 0);
  return folder;
}

/** A site whose other addresses are answered by `answer`. */
async function siteWith(t, answer) {
  const folder = site(t);
  const server = createServer((request, response) => {
    const name = { '/': 'index.html', '/viewer.js': 'viewer.js' }[request.url];
    if (name) response.end(readFileSync(join(folder, name)));
    else answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

async function askForExport(page) {
  await page.getByLabel('Export', { exact: true }).click();
  await page.getByRole('button', { name: JSON_EXPORT }).click();
}

test('a download keeps the parts of the trace’s name, and a cut is named as one', async (t) => {
  const page = await viewPage(t);
  for (const [name, bytes, expected] of [
    ['game.before.spall', shop, 'game.before.json'],
    ['v1.2.json.gz', gzipSync(shop), 'v1.2.json'],
    ['trace.1234', shop, 'trace.1234.json'],
  ]) {
    await drop(page, { [name]: bytes });
    assert.equal((await exported(page, JSON_EXPORT)).suggestedFilename(), expected);
  }
  await drag(page, await pointAt(page, 'main', 0, 170), await pointAt(page, 'main', 0, 660));
  await page.getByRole('button', { name: /of 1 track/ }).waitFor();
  assert.equal((await exported(page, JSON_EXPORT)).suggestedFilename(), 'trace.1234.cut.json');
});

test('a trace that is replaced on its server is not exported as the old one, and a reload shows it', async (t) => {
  let body = shop;
  const address = await siteWith(t, (_, response) =>
    response.writeHead(200, { 'cache-control': 'max-age=3600', etag: `"${body.length}"` }).end(body),
  );
  const page = await newPage(t, { serviceWorkers: 'block' });
  await page.goto(`${address}#url=shop.json`);
  await waitForSlices(page, 6);
  body = longerShop;
  await page.reload();
  await waitForSlices(page, 7);

  await show(page, { start: 100, end: 500 });
  body = shop;
  await askForExport(page);
  await page.getByRole('status').getByText('shop.json: the file has changed since it was opened.').waitFor();
  await page.getByRole('button', { name: 'Reopen' }).click();
  await waitForSlices(page, 6);
  assert.deepEqual(
    [await viewOf(page), await page.getByRole('alert').count()],
    [{ start: 100, end: 500 }, 0],
  );
});

test('`tracedrop view` notices a file that was recorded again, and serves all of it', async (t) => {
  const path = join(temporaryFolder(t), 'shop.json');
  writeFileSync(path, shop);
  const page = await viewPage(t, [path]);
  writeFileSync(path, longerShop);
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await page.getByRole('button', { name: 'Reopen' }).click();
  await waitForSlices(page, 7);
  assert.deepEqual((await summaryOf(page)).warnings, []);

  writeFileSync(path, shop);
  await askForExport(page);
  await page.getByText('The file has changed.').waitFor();
  await page.reload();
  await waitForSlices(page, 6);

  await page.setInputFiles('input[type=file][multiple]', path);
  await page.waitForFunction(() => history.state.tracedrop.visit !== 'own');
  await waitForState(page, 'ready');
  writeFileSync(path, longerShop);
  await askForExport(page);
  await page.getByRole('button', { name: 'Choose it again' }).waitFor();
});

test('repeated url= keeps folders, and a + in a name is tried as a space and as itself', async (t) => {
  const folder = site(t);
  const traces = join(folder, 'runs', 'both');
  mkdirSync(traces, { recursive: true });
  for (const name of ['ust-fields', 'ust-cyg-profile'])
    cpSync(fixturePath(`ctf/${name}`), join(traces, name), { recursive: true });
  const paths = readdirSync(traces, { recursive: true }).filter((path) =>
    statSync(join(traces, path)).isFile(),
  );
  writeFileSync(join(folder, 'run+1.json'), shop);
  const { address } = await serveFolder(t, folder, { '/run%202.json': () => [Buffer.from(longerShop)] });
  const page = await newPage(t);
  await page.goto(`${address}#${paths.map((path) => `url=runs/both/${path}`).join('&')}`);
  await waitForState(page, 'ready');
  assert.deepEqual(
    [(await summaryOf(page)).events, await page.title()],
    [(await read(traces)).events.length, 'both · tracedrop'],
  );

  await page.goto(`${address}#url=run+1.json`);
  await waitForSlices(page, 6);
  await page.waitForURL(/#url=run%2B1\.json$/);
  await page.goto(`${address}#url=run+2.json`);
  await waitForSlices(page, 7);
  await page.waitForURL(/#url=run%202\.json$/);
});

test('a download that breaks keeps what arrived, and says so', async (t) => {
  const whole = joined(spallV1({ slices: 2000, threads: 1 }));
  const part = whole.subarray(0, whole.length >> 1);
  const arrived = slicesOf((await read(part)).events).length;
  let breakOff;
  const address = await siteWith(t, (request, response) => {
    if (request.url !== '/a.spall') return response.writeHead(404).end();
    response.writeHead(200, { 'content-length': whole.length }).write(part);
    breakOff = () => response.destroy();
  });
  const page = await newPage(t, { serviceWorkers: 'block' });
  await page.goto(`${address}#url=a.spall`);
  await page.locator('.band-title').first().waitFor();
  breakOff();
  await waitForSlices(page, arrived);
  assert.equal(
    (await summaryOf(page)).warnings[0],
    `a.spall: the download broke off (at byte ${part.length})`,
  );
});

test('an element that another tool has bundled saves a page that works, or says that it cannot', async (t) => {
  const folder = temporaryFolder(t);
  const { address } = await serveFolder(t, folder);
  writeFileSync(
    join(folder, 'index.html'),
    '<script src="app.js"></script><tracedrop-viewer></tracedrop-viewer>',
  );
  const page = await newPage(t);
  const openBundled = async (options) => {
    const entryPoints = [fileURLToPath(import.meta.resolve('tracedrop/viewer'))];
    await build({ entryPoints, bundle: true, minify: true, outfile: join(folder, 'app.js'), ...options });
    await page.goto(address);
    await drop(page, { 'shop.json': shop });
  };
  await openBundled({ target: 'es2020' });
  assert.equal((await summaryOf(await saveAndOpen(t, page))).slices, 6);

  await openBundled({ keepNames: true });
  await page.getByLabel('Export', { exact: true }).click();
  await page.getByRole('button', { name: 'Save as HTML' }).click();
  await page.getByText('cannot save itself').waitFor();
});
