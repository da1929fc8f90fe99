// Comparing ranges, frames, calls and traces.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyzed } from '../answers/traces.mjs';
import { pointAt, summaryOf, viewPage } from '../support/browser.mjs';
import { fixturePath } from '../support/traces.mjs';
import { clickAt, drag, pageWith, SHOP, selectedName } from './support.mjs';
import {
  assertShows,
  boxOf,
  button,
  choose,
  click,
  csvOf,
  openTab,
  PYTHON,
  settled,
  slicesIn,
  tableOf,
} from './tabs.mjs';

const changes = async (page) => (await tableOf(page)).map((row) => `${row.Name} ${row['Self change']}`);
const heading = (page) => page.locator('.sides').textContent();

test('two ranges of a real trace differ as their own totals do, and each is a click away', async (t) => {
  const [root] = await slicesIn(PYTHON);
  const page = await viewPage(t, [fixturePath(PYTHON)]);
  await openTab(page, 'Compare');
  await choose(page, 'Compare with', 'range');
  const select = async (from, to) => {
    const [a, b] = await Promise.all(
      [from, to].map((share) => pointAt(page, 'MainThread', 0, root.ts + share * root.dur)),
    );
    await drag(page, a, b);
    await page.waitForURL(/range=/);
    const [start, end] = /range=(\d+),(\d+)/.exec(page.url()).slice(1);
    const filter = { from: `${start}ns`, until: `${end}ns`, absolute: true };
    return analyzed(fixturePath(PYTHON), {}, (trace) => trace.totals({ filter }));
  };
  const before = await select(0.1, 0.3);
  await button(page, 'Use the selection as baseline').click();
  await page.waitForURL(({ hash }) => !hash.includes('range='));
  const after = await select(0.5, 0.9);
  await page.locator('table.names').waitFor();
  await settled(page);
  const rows = await tableOf(page);
  assert.equal(rows.length, new Set([...before, ...after].map(({ name }) => name)).size);
  for (const row of rows) {
    assertShows(row['Self before'], (before.find(({ name }) => name === row.Name)?.self ?? 0) / 1000);
    assertShows(row['Self after'], (after.find(({ name }) => name === row.Name)?.self ?? 0) / 1000);
  }
  await click(page, page.locator('td:first-child .side').first());
  const name = await page.getByLabel('Instances of').locator('option').first().textContent();
  const { count } = before.find((row) => row.name === name);
  await page.locator('.answer-bar strong', { hasText: new RegExp(`^${count} instance`) }).waitFor();
});

test('a slow frame, and a slow call, differ from the median one in what made them slow', async (t) => {
  const on = { pid: 1, tid: 1 };
  const events = [0, 1000, 2000, 3000, 5000].flatMap((ts, i) => [
    { ph: 'i', pid: 1, name: 'Frame', cat: 'frame', ts },
    { ph: 'X', ...on, name: 'tick', ts, dur: i === 3 ? 1900 : 900 },
    { ph: 'X', ...on, name: 'draw', ts: ts + 10, dur: i === 3 ? 300 : 400 },
    ...(i === 3 ? [{ ph: 'X', ...on, name: 'gc', ts: ts + 500, dur: 1100 }] : []),
  ]);
  const page = await pageWith(t, [SHOP[1], { ph: 'X', ...on, name: 'loop', ts: 0, dur: 6000 }, ...events]);
  await clickAt(page, 'Frames', 0, 4000);
  await click(page, button(page, 'Compare with typical'));
  assert.deepEqual(await changes(page), ['gc +1.10 ms (new)', 'draw -100 µs (-25.0%)', 'loop 0', 'tick 0']);
  assert.match(await heading(page), /From the median frame 0 \(1\.00 ms\) to frame 3 \(2\.00 ms\)/);

  await clickAt(page, 'main', 1, 4000);
  await selectedName(page, 'tick');
  await click(page, button(page, 'Compare with typical'));
  await page.locator('.sides', { hasText: 'median call' }).waitFor();
  await settled(page);
  assert.deepEqual(await changes(page), ['gc +1.10 ms (new)', 'draw -100 µs (-25.0%)', 'tick 0']);
  await click(page, button(page, 'Only slower'));
  assert.deepEqual(await changes(page), ['gc +1.10 ms (new)']);
  assert.match(await csvOf(page), /^name,countBefore,.*\n"gc",0,1,1,0,1100000,[^\n]*\n$/);
  await click(page, button(page, 'Swap'));
  assert.deepEqual(await changes(page), ['draw +100 µs (+33.3%)']);
});

test('a differential flame graph follows moved code, and a figure leads into the other trace', async (t) => {
  const slices = await slicesIn(PYTHON);
  const [root] = slices;
  const moved = (name) => name.replace(/:(\d+)\)$/, (_, line) => `:${Number(line) + 2})`);
  const slower = slices.map((slice) => ({
    ...slice,
    name: moved(slice.name),
    ts: 2 * slice.ts,
    dur: 2 * slice.dur,
  }));
  const page = await viewPage(t, [fixturePath(PYTHON)]);
  await openTab(page, 'Compare');
  const buffer = Buffer.from(JSON.stringify(slower));
  await page
    .getByLabel('Trace to compare')
    .setInputFiles({ name: 'slower.json', mimeType: 'text/plain', buffer });
  await click(page, button(page, 'As flame graph'));
  const box = boxOf(page.locator('.flame'), moved(root.name));
  await box.hover();
  assert.match(await page.locator('.readout').textContent(), / to .*\(\+100\.0%\)/);
  const [red, , blue] = (await box.evaluate((element) => getComputedStyle(element).backgroundColor)).match(
    /\d+/g,
  );
  assert.ok(red - blue > 50);

  await click(page, button(page, 'As flame graph'));
  const [{ Name }] = await tableOf(page);
  await page.getByTitle('Show it in slower.json').first().click();
  await page.getByLabel('Instances of').waitFor();
  assert.equal(await page.getByLabel('Instances of').locator('option').first().textContent(), Name);
  assert.equal((await summaryOf(page)).format, 'json');
  await openTab(page, 'Compare');
  assert.match(await heading(page), /From func-args\.cvf to slower\.json \(open\) .*\+100\.0%/);
});
