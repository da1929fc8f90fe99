// The static site, offline use, single files and links.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { drop, newPage, serveFolder, show, summaryOf, viewOf, waitForState } from '../support/browser.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { tarOf } from '../support/tools.mjs';
import { convertedJson, fixturePath, read, slicesOf } from '../support/traces.mjs';
import { clickAt, exported, pageWith, SHOP, saveAndOpen, selectedName } from './support.mjs';

const shop = JSON.stringify(SHOP);

async function hostedSite(t) {
  const root = temporaryFolder(t);
  const folder = join(root, 'tools', 'trace-viewer');
  assert.equal(tracedrop(['site', folder]).status, 0);
  writeFileSync(join(root, 'shop.json'), shop);
  const server = await serveFolder(t, root);
  return { folder, server, address: `${server.address}tools/trace-viewer/`, page: await newPage(t) };
}

test('the site works from a sub-path, picks up a new release, goes on offline and can be installed', async (t) => {
  const { folder, server, address, page } = await hostedSite(t);
  const requests = [];
  page.context().on('request', (request) => requests.push(request.url()));
  await page.goto(address);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  assert.deepEqual(
    installabilityErrors.map(({ errorId }) => errorId).filter((id) => id !== 'in-incognito'),
    [],
  );
  assert.equal(JSON.parse((await devtools.send('Page.getAppManifest')).data).display, 'standalone');

  appendFileSync(join(folder, 'viewer.js'), 'window.release = 2;');
  await page.reload();
  assert.equal(await page.evaluate(() => window.release), 2);

  server.close();
  await page.reload();
  assert.equal(await page.evaluate(() => window.release), 2);
  assert.equal(await drop(page, { 'shop.json': shop }), 'ready');
  assert.deepEqual(
    requests.filter((url) => !/^(blob|data):/.test(url) && !url.startsWith(address)),
    [],
  );
});

test('#url= opens a trace, and the address then brings back the view, the range and the selection', async (t) => {
  const { address, page } = await hostedSite(t);
  await page.goto(`${address}#url=/shop.json`);
  await waitForState(page, 'ready');
  await show(page, { start: 100, end: 500 });
  await clickAt(page, 'main', 1, 300);
  await selectedName(page, 'query');
  await page.keyboard.press('m');
  const link = `${address}#url=/shop.json&view=100000,500000&range=200000,350000&item=200000,150000,1,slices,1/1&panel=details`;
  await page.waitForURL(link);

  const other = await newPage(t);
  await other.goto(link);
  await selectedName(other, 'query');
  assert.deepEqual(await viewOf(other), { start: 100, end: 500 });
});

test('#url= downloads a file once, also a compressed one or an archive, and again for an export', async (t) => {
  const folder = temporaryFolder(t);
  assert.equal(tracedrop(['site', folder]).status, 0);
  const packed = temporaryFolder(t);
  writeFileSync(join(packed, 'shop.json'), shop);
  const files = {
    '/shop.tar.gz': gzipSync(tarOf(packed)),
    '/shop.json.gz': gzipSync(shop),
    '/shop.json': Buffer.from(shop),
  };
  const answers = Object.entries(files).map(([path, bytes]) => [path, t.mock.fn(() => [bytes])]);
  const { address } = await serveFolder(t, folder, Object.fromEntries(answers));
  const page = await newPage(t);
  for (const [path, answer] of answers) {
    await page.goto(`${address}#url=${path}`);
    await page.getByText(path.slice(1), { exact: true }).waitFor();
    await waitForState(page, 'ready');
    assert.deepEqual([path, (await summaryOf(page)).slices, answer.mock.callCount()], [path, 6, 1]);
  }
  const download = await exported(page, 'Download Trace Event JSON');
  assert.deepEqual(JSON.parse(readFileSync(await download.path())), await convertedJson(Buffer.from(shop)));
});

test('a link to a local file waits for that file', async (t) => {
  const { address, page } = await hostedSite(t);
  await page.goto(`${address}#view=100000,500000&item=420000,100000,0,slices,1/2`);
  await drop(page, { 'shop.json': shop });
  await selectedName(page, 'send mail');
  assert.deepEqual(await viewOf(page), { start: 100, end: 500 });
});

test('a missing address is an error in words, and the policy keeps the page from any other origin', async (t) => {
  const { address, page } = await hostedSite(t);
  await page.goto(`${address}#url=nothing.json`);
  assert.match(await page.getByRole('alert').textContent(), /nothing\.json: the server answered 404/);

  const answer = t.mock.fn(() => [Buffer.from(shop)]);
  const otherOrigin = await serveFolder(t, temporaryFolder(t), { '/shop.json': answer });
  page.expectsViolation = true;
  await page.goto(`${address}#url=${otherOrigin.address}shop.json`);
  await page.getByText('reads no address on another site').waitFor();
  assert.equal(answer.mock.callCount(), 0);
});

test('the single file works from file://', async (t) => {
  const folder = temporaryFolder(t);
  assert.equal(tracedrop(['site', folder, '--single-file']).status, 0);
  const page = await newPage(t);
  await page.goto(pathToFileURL(join(folder, 'index.html')).href);
  assert.equal(await drop(page, { 'shop.json': shop }), 'ready');
});

test('saved HTML has the trace and the view, saves itself again, and cannot be broken out of', async (t) => {
  const evil = '"></script><!--<script>window.ran=1</script>';
  const page = await pageWith(t);
  await drop(page, {
    [`${evil}.json`]: JSON.stringify([...SHOP, { ph: 'X', pid: 1, tid: evil, name: evil, ts: 0, dur: 900 }]),
  });
  await show(page, { start: 100, end: 500 });
  await clickAt(page, evil, 0, 300);
  await selectedName(page, evil);

  const saved = await saveAndOpen(t, await saveAndOpen(t, page));
  await selectedName(saved, evil);
  assert.deepEqual(await viewOf(saved), { start: 100, end: 500 });
  assert.deepEqual(await summaryOf(saved), await summaryOf(page));
  assert.deepEqual(
    await saved.evaluate(() => [window.ran, document.querySelectorAll('script:not([type])').length]),
    [undefined, 1],
  );
});

test('convert --to html writes the same kind of file, whole or cut, with no path of this machine', async (t) => {
  const input = fixturePath('spall/v3-threads-names/trace.spall');
  const output = join(temporaryFolder(t), 'trace.html');
  const page = await newPage(t);
  for (const name of [undefined, 'db.query']) {
    assert.equal(tracedrop(['convert', input, '-o', output, ...(name ? ['--name', name] : [])]).status, 0);
    assert.ok(!readFileSync(output, 'utf8').includes('fixtures'));
    await page.goto(pathToFileURL(output).href);
    await waitForState(page, 'ready');
    assert.equal(
      (await summaryOf(page)).slices,
      slicesOf((await read(input, { filter: { name } })).events).length,
    );
  }
});

test('"Open in Perfetto" asks nothing before the click, and then hands the trace from tab to tab', async (t) => {
  const page = await pageWith(t);
  const asked = [];
  // The window's address is answered here, so nothing leaves the browser.
  await page.context().route('https://ui.perfetto.dev/**', (route) => {
    asked.push(route.request().url());
    const script =
      "onmessage = ({ data, source }) => data === 'PING' ? source.postMessage('PONG', '*') : (window.got = data.perfetto)";
    return route.fulfill({ contentType: 'text/html', body: `<script>${script}</script>` });
  });
  await page.getByLabel('Export').click();
  assert.deepEqual(asked, []);
  const [popup] = await Promise.all([
    page.waitForEvent('popup'),
    page.getByRole('button', { name: 'Open in Perfetto' }).click(),
  ]);
  await popup.waitForFunction(() => window.got);
  const [title, localOnly, text] = await popup.evaluate(() => [
    window.got.title,
    window.got.localOnly,
    new TextDecoder().decode(window.got.buffer),
  ]);
  assert.deepEqual([title, localOnly], ['shop.json', false]);
  assert.match(text, /^\n.*send mail/s);
});

test('more large files open by address than a browser has connections', async (t) => {
  const folder = temporaryFolder(t);
  assert.equal(tracedrop(['site', folder]).status, 0);
  const paths = [...'abcdefgh'].map((name) => `/${name}.json`);
  const pieces = () => [Buffer.from(shop), Buffer.alloc(12 << 20, ' ')];
  const { address } = await serveFolder(t, folder, Object.fromEntries(paths.map((path) => [path, pieces])));
  const page = await newPage(t);
  await page.goto(address);
  await page.locator('tracedrop-viewer').evaluate((viewer, all) => viewer.open(all), paths);
  assert.equal((await summaryOf(page)).slices, 6 * paths.length);
});
