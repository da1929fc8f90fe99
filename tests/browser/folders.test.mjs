// A real LTTng recording in the page: as a folder, as archives, and with span rules.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { drop, newPage, summaryOf, viewPage, waitForState } from '../support/browser.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { compressed, streamedZipOf, tarOf } from '../support/tools.mjs';
import { fixturePath, read, slicesOf } from '../support/traces.mjs';
import { exported, saveAndOpen } from './support.mjs';

const FOLDER = fixturePath('ctf/whippet-generational-mmc/trace');
const { events } = await read(FOLDER);

async function assertShowsRecording(page, slices = slicesOf(events).length) {
  await waitForState(page, 'ready');
  const summary = await summaryOf(page);
  assert.deepEqual([summary.format, summary.slices, summary.warnings], ['ctf', slices, []]);
}

test('the folder opens when it is dropped, chosen, or named to `view`', async (t) => {
  const page = await viewPage(t, [FOLDER]);
  await assertShowsRecording(page);
  assert.equal(await page.title(), 'trace · tracedrop');

  const empty = await viewPage(t);
  const [chooser] = await Promise.all([
    empty.waitForEvent('filechooser'),
    empty.getByRole('button', { name: 'Choose a folder' }).click(),
  ]);
  await chooser.setFiles(FOLDER);
  await assertShowsRecording(empty);

  await empty.reload();
  const devtools = await empty.context().newCDPSession(empty);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', {
      type,
      x: 300,
      y: 300,
      data: { items: [], files: [FOLDER], dragOperationsMask: 1 },
    });
  }
  await assertShowsRecording(empty);
});

test('a zip and a compressed tar of it open too', async (t) => {
  const page = await viewPage(t);
  for (const [name, bytes] of Object.entries({
    'trace.zip': streamedZipOf(FOLDER),
    'trace.tar.zst': compressed('zstd', tarOf(FOLDER)),
  })) {
    assert.equal(await drop(page, { [name]: bytes }), 'ready');
    await assertShowsRecording(page);
  }
});

test('the events that spans have used are hidden until asked for', async (t) => {
  const page = await viewPage(t, [FOLDER]);
  const heightOfThread = async () => (await page.locator('.band:not(.process)').first().boundingBox()).height;
  const before = await heightOfThread();
  await page.getByLabel('Span events').check();
  assert.equal(await heightOfThread(), before + 17);
});

test('span rules apply when dropped or given to `view`, show, travel in links and pages, and can be removed', async (t) => {
  const rules = JSON.stringify({
    version: 1,
    spans: [{ name: 'life', begin: 'whippet:init', end: 'whippet:mutator_removed' }],
  });
  const slices = slicesOf((await read(FOLDER, { spans: rules })).events).length;
  assert.ok(slices > slicesOf(events).length);
  const page = await viewPage(t, [FOLDER]);
  await drop(page, { 'rules.json': rules });
  await assertShowsRecording(page, slices);
  await page.getByRole('button', { name: 'Show the rules' }).click();
  assert.equal(await page.locator('.notice pre').textContent(), rules);
  await page.waitForURL(/spans=/);
  await assertShowsRecording(await saveAndOpen(t, page), slices);
  const linked = await newPage(t);
  await linked.goto(page.url());
  await assertShowsRecording(linked, slices);
  await linked.getByRole('button', { name: 'Remove the rules' }).click();
  await linked.getByText('Your span rules').waitFor({ state: 'detached' });
  await assertShowsRecording(linked);
  await linked.goBack();
  await linked.getByText('Your span rules apply').waitFor();
  await assertShowsRecording(linked, slices);

  const path = join(temporaryFolder(t), 'rules.json');
  writeFileSync(path, rules);
  await assertShowsRecording(await viewPage(t, [FOLDER, '--spans', path]), slices);
});

test('a saved page opens when dropped, with its own span rules, and is saved without its viewer', async (t) => {
  const spans = {
    version: 1,
    spans: [{ name: 'life', begin: 'whippet:init', end: 'whippet:mutator_removed' }],
  };
  const { events: withRules } = await read(FOLDER, { spans });
  const saved = tracedrop(['convert', FOLDER, '-', '--to', 'html'], { input: JSON.stringify(spans) }).stdout;
  const page = await viewPage(t, [FOLDER]);
  await assertShowsRecording(page);
  await drop(page, { 'earlier.json': '{"version":1,"spans":[]}' });
  assert.equal(await drop(page, { 'saved.html': saved }), 'ready');
  await assertShowsRecording(page, slicesOf(withRules).length);

  const again = readFileSync(await (await exported(page, 'Save as HTML')).path());
  assert.ok(again.length < saved.length * 1.1);
  assert.deepEqual((await read(again, { strict: true })).events, withRules);
});

test('span rules with a mistake leave the open trace as it is, and do not apply to the next', async (t) => {
  const page = await viewPage(t, [FOLDER]);
  assert.equal(await drop(page, { 'rules.json': '{"version":1,"spans":7}' }), 'ready');
  await page.getByText(/stays as it was: .*spans/).waitFor();
  await assertShowsRecording(page);
  assert.equal(await drop(page, { 'trace.tar': tarOf(FOLDER) }), 'ready');
});

test('span rules that come first are checked at once, and outlast a file that fails', async (t) => {
  const page = await viewPage(t);
  const spans = {
    version: 1,
    spans: [{ name: 'life', begin: 'whippet:init', end: 'whippet:mutator_removed' }],
  };
  const choose = (text) =>
    page.setInputFiles('input[type=file]', { name: 'rules.json', mimeType: '', buffer: Buffer.from(text) });
  await choose(JSON.stringify(spans));
  await page.getByText('will apply to the next CTF trace').waitFor();
  await choose('{"version":1,"spans":7}');
  await page.getByText('The span rules are not valid').waitFor();
  assert.equal(await drop(page, { 'notes.txt': 'no trace' }), 'error');
  await drop(page, { 'trace.tar': tarOf(FOLDER) });
  await assertShowsRecording(page, slicesOf((await read(FOLDER, { spans })).events).length);
});
