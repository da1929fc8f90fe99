// Each task of the search box and the analysis tabs, on real traces, against figures from their records.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { sumOf } from '../query/model.mjs';
import { colorAt, drop, pointAt, show, viewOf, viewPage } from '../support/browser.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { expectedIn, fixturePath } from '../support/traces.mjs';
import {
  assertShows,
  button,
  click,
  GAME,
  openTab,
  PYTHON,
  settled,
  slicesIn,
  tableOf,
  told,
} from './tabs.mjs';

async function assertInView(page, { ts, dur }) {
  await show(page);
  const { start, end } = await viewOf(page);
  assert.ok(
    start <= ts && ts + dur <= end && dur > 0.05 * (end - start),
    `${ts} +${dur} in ${start} to ${end}`,
  );
}

test('search counts the hits, steps through them at a readable size, and goes round the ends', async (t) => {
  const hits = (await slicesIn(PYTHON)).filter(({ name }) => name.startsWith('Rng.below'));
  const page = await viewPage(t, [fixturePath(PYTHON)]);
  await page.keyboard.press('/');
  await page.keyboard.type('RNG.BELOW');
  await told(page, '.search', `${hits.length} hits`);
  for (const [keys, rank] of [
    [['Enter', 'Enter', 'Enter'], 3],
    [['Shift+Enter', 'Shift+Enter', 'Shift+Enter'], hits.length],
  ]) {
    for (const key of keys) await page.keyboard.press(key);
    await told(page, '.search', `${rank} of ${hits.length}`);
    await assertInView(page, hits[rank - 1]);
  }

  await page.getByLabel('Search', { exact: true }).fill('^rng\\.(below');
  await told(page, '.search', '0 hits');
  await button(page, 'Regular expression').click();
  await told(page, '.search', 'A ( has no ).');
  await page.getByLabel('Search', { exact: true }).fill('^rng\\.(below|above) ');
  await told(page, '.search', `${hits.length} hits`);
});

test('a search dims the rest and marks the minimap, until Escape', async (t) => {
  const [root] = await slicesIn(PYTHON);
  const page = await viewPage(t, [fixturePath(PYTHON)]);
  const point = await pointAt(page, 'MainThread', 0, root.ts + 0.6 * root.dur);
  const hasHitMarks = () =>
    page.locator('canvas.minimap').evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.some(
        (red, i) => i % 4 === 0 && red === 0xe8 && data[i + 1] === 0x59 && data[i + 2] === 0x0c,
      );
    });
  const plain = await colorAt(page, point);
  const box = page.getByLabel('Search', { exact: true });
  await box.fill('Rng.below');
  await told(page, '.search', '17 hits');
  await show(page);
  assert.notEqual(await colorAt(page, point), plain);
  assert.equal(await hasHitMarks(), true);

  await box.press('Escape');
  await page.locator('.search output:empty').waitFor({ state: 'attached' });
  await show(page);
  assert.deepEqual([await colorAt(page, point), await hasHitMarks()], [plain, false]);
});

test('the totals sort, and follow a dragged range with its slices clipped', async (t) => {
  const slices = await slicesIn(PYTHON);
  const page = await viewPage(t, [fixturePath(PYTHON)]);
  await openTab(page, 'Totals');
  await click(page, button(page, 'Count'));
  const rows = await tableOf(page);
  assert.equal(rows.length, new Set(slices.map(({ name }) => name)).size);
  for (const [i, row] of rows.entries()) {
    const durs = slices.filter(({ name }) => name === row.Name).map(({ dur }) => dur);
    assert.equal(Number(row.Count), durs.length);
    assert.ok(i === 0 || durs.length <= Number(rows[i - 1].Count));
    assertShows(row.Max, Math.max(...durs));
  }

  const [root] = slices;
  const [from, to] = [
    await pointAt(page, 'MainThread', 0, root.ts + 0.3 * root.dur),
    await pointAt(page, 'MainThread', 1, root.ts + 0.5 * root.dur),
  ];
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
  await settled(page);
  const scope = page.getByTitle('Clear the selection');
  const clipped = (await tableOf(page)).find(({ Name }) => Name === root.name);
  assert.ok((await scope.textContent()).startsWith(`${clipped.Total} of `));
  assert.ok(Math.abs(Number.parseFloat(clipped.Total) * 1000 - 0.2 * root.dur) < 0.005 * root.dur);
  await click(page, scope);
  assert.deepEqual(await tableOf(page), rows);
});

test('a sampled profile opens on the flame graph, which zooms and turns over', async (t) => {
  const { periodUs, stacks } = expectedIn('vmprof/lines.expected.json');
  const time = (wanted) =>
    periodUs *
    sumOf(
      stacks.filter(({ frames }) => wanted(frames)),
      ({ samples }) => samples,
    );
  const page = await viewPage(t, [fixturePath('vmprof/lines.prof.gz')]);
  await settled(page);
  const box = (name) => page.locator('.flame').getByRole('button', { name, exact: true }).first();
  const shareOf = async (name) =>
    (await box(name).boundingBox()).width / (await page.locator('.flame').boundingBox()).width;
  const assertBox = async (name, micros, whole) => {
    assert.ok(Math.abs((await shareOf(name)) - micros / whole) < 0.002, name);
    await box(name).hover();
    assertShows(await page.locator('.readout').textContent(), micros);
  };
  const [all, shop] = [time(() => true), time((frames) => frames.includes('w_shop'))];
  await assertBox('w_shop', shop, all);
  await click(page, box('w_shop'));
  await assertBox(
    'merge_sort',
    time((frames) => frames.includes('merge_sort')),
    shop,
  );
  await click(page, button(page, 'Bottom-up'));
  await assertBox(
    'merge',
    time((frames) => frames.at(-1) === 'merge'),
    all,
  );
});

test('a name leads to its instances, and the longest to the timeline', async (t) => {
  const calls = (await slicesIn(PYTHON))
    .filter(({ name }) => name.startsWith('Rng.below'))
    .sort((a, b) => b.dur - a.dur);
  const page = await viewPage(t, [fixturePath(PYTHON)]);
  await openTab(page, 'Totals');
  await click(page, button(page, calls[0].name));
  await told(page, '.answer-bar', `${calls.length} instances`);
  assertShows(await page.locator('.answer-bar > span', { hasText: 'p50' }).textContent(), calls[8].dur);
  const listed = page.locator('.longest-list button[aria-pressed]');
  assert.equal(await listed.count(), calls.length);
  for (const [i, text] of (await listed.allTextContents()).entries()) assertShows(text, calls[i].dur);
  await listed.first().click();
  await page.locator('.longest-list [aria-pressed=true]').waitFor();
  await assertInView(page, calls[0]);

  await click(page, page.locator('.histogram button').first());
  assertShows(await listed.last().textContent(), calls.at(-1).dur);
  assert.ok((await listed.count()) < calls.length / 2);
});

test('one slow frame among 10,000 is named at once, and a click near its bar goes there', async (t) => {
  const startOf = (frame) => 16_000 * frame + (frame > 7321 ? 80_000 : 0);
  const marks = Array.from({ length: 10_001 }, (_, i) => ({
    ph: 'i',
    cat: 'frame',
    name: 'Frame',
    pid: 1,
    ts: startOf(i),
  }));
  const page = await viewPage(t);
  assert.equal(await drop(page, { 'frames.json': JSON.stringify(marks) }), 'ready');
  await openTab(page, 'Instances');
  await told(page, '.answer-bar', '10,000 frames');
  assert.match(await page.locator('.strip figcaption').textContent(), /96\.0 ms, frame 7,321 /);
  const { x, y, width, height } = await page.locator('.strip svg').boundingBox();
  await page.mouse.click(x + 0.7321 * width + 2, y + height / 2);
  await page.locator('.longest-list [aria-pressed=true]').waitFor();
  await assertInView(page, { ts: startOf(7321), dur: 96_000 });
});

test('a trace of another format, dropped on Compare, gives the changes and leaves the open one', async (t) => {
  const slices = await slicesIn(GAME);
  const slower = slices.map((slice) => ({ ...slice, ts: 2 * slice.ts, dur: 2 * slice.dur }));
  const page = await viewPage(t, [fixturePath(GAME)]);
  await openTab(page, 'Compare');
  await page
    .getByLabel('Trace to compare')
    .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('no trace') });
  assert.match(await page.locator('.panel [role=alert]').textContent(), /notes\.txt/);

  await page.locator('.file-target').evaluate((panel, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], 'slower.json'));
    panel.dispatchEvent(
      new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true, composed: true }),
    );
  }, JSON.stringify(slower));
  const [first] = await tableOf(page);
  const time = sumOf(slices, ({ name, dur }) => (name === 'Pathfinding' ? dur : 0));
  assert.deepEqual([first.Name, first['Count change']], ['Pathfinding', '0']);
  assert.match(first['Self change'], /^\+.*\(\+100\.0%\)$/);
  assertShows(first['Self after'], 2 * time);

  await openTab(page, 'Totals');
  assertShows((await tableOf(page))[0].Self, time);
  await openTab(page, 'Compare');
  await click(page, button(page, 'Swap'));
  assert.match((await tableOf(page))[0]['Self change'], /^-.*\(-50\.0%\)$/);
});

test('many names come in pages, and an answer from a thinned trace says so', async (t) => {
  const path = join(temporaryFolder(t), 'large.spall');
  writeFileSync(path, sample(200_000, { functions: 150 }));
  const page = await viewPage(t);
  await page.locator('tracedrop-viewer').evaluate((viewer) => viewer.setAttribute('memory-budget', '1'));
  await page.getByLabel('Trace files').setInputFiles(path);
  await openTab(page, 'Totals');
  const firstPage = await tableOf(page);
  await click(page, button(page, 'Next'));
  const rows = [...firstPage, ...(await tableOf(page))];
  assert.deepEqual([firstPage.length, new Set(rows.map(({ Name }) => Name)).size], [100, 150]);
  assert.equal(
    sumOf(rows, ({ Count }) => Number(Count.replace(',', ''))),
    200_000,
  );
  assert.equal(await page.locator('.caveat').count(), 0);
  await openTab(page, 'Flame graph');
  assert.match(await page.locator('.caveat').textContent(), /thinned/);
});
