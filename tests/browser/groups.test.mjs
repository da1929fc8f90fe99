// Totals and Instances by any key, narrowed and downloaded, against `top`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { viewPage, waitForState } from '../support/browser.mjs';
import { tracedrop } from '../support/cli.mjs';
import { fixturePath, read } from '../support/traces.mjs';
import { pageWith } from './support.mjs';
import {
  assertShows,
  button,
  choose,
  click,
  csvOf,
  openTab,
  settled,
  slicesIn,
  tableOf,
  told,
} from './tabs.mjs';

const CLANG = 'json/clang.json.gz';
const TRACY = 'tracy/v0.14/trace.tracy';
const top = (name, ...flags) => tracedrop(['top', fixturePath(name), ...flags]).stdout;
const rowsOf = (name, ...flags) =>
  JSON.parse(top(name, '--json', ...flags)).rows.filter(({ kind }) => kind === 'slice');

test('Totals groups by an arg that the trace has, with percentiles, and a link keeps that', async (t) => {
  const page = await viewPage(t, [fixturePath(CLANG)]);
  await openTab(page, 'Totals');
  await choose(page, 'Group by', 'args.detail');
  await choose(page, 'then by', 'name');
  await click(page, button(page, 'Percentiles'));
  await page.getByLabel('Exclude names').fill('Source');
  await settled(page);
  const flags = ['--group-by', 'args.detail,name', '--percentiles', '--exclude', 'Source'];
  const expected = rowsOf(CLANG, ...flags);
  const rows = await tableOf(page);
  assert.deepEqual(
    rows.map((row) => row['args.detail, name']),
    expected.slice(0, 100).map(({ name }) => name),
  );
  assertShows(rows[0].p99, expected[0].p99Ns / 1000);
  const lines = top(CLANG, '--csv', ...flags).split(/(?<=\n)/);
  assert.equal(await csvOf(page), lines.filter((line) => !line.includes(',"summary",')).join(''));

  await page.waitForURL(/exclude=Source/);
  await page.reload();
  await waitForState(page, 'ready');
  await settled(page);
  assert.deepEqual(await tableOf(page), rows);
});

test('kinds are apart, and instants have a table', async (t) => {
  const page = await pageWith(t);
  const names = async () => (await tableOf(page)).map(({ Name, Count }) => `${Count} ${Name}`);
  await openTab(page, 'Totals');
  assert.deepEqual(await names(), ['2 request', '1 query', '1 parse', '1 send mail']);
  assert.equal((await tableOf(page))[0].Share, '61.1%');
  await choose(page, 'Kind', 'async');
  assert.deepEqual(await names(), ['1 upload']);
  await choose(page, 'Kind', 'instant');
  assert.deepEqual(await tableOf(page), [{ Count: '1', Name: 'alarm' }]);
});

test('the search and the track filter narrow Totals and the flame graph', async (t) => {
  const page = await pageWith(t);
  const names = async () => (await tableOf(page)).map(({ Name, Self }) => `${Name} ${Self}`);
  await openTab(page, 'Totals');
  await page.getByLabel('Search', { exact: true }).fill('/cart');
  await click(page, button(page, 'Only search hits'));
  assert.deepEqual(await names(), ['request 150 µs']);
  await openTab(page, 'Flame graph');
  assert.match(await page.locator('.readout').textContent(), /^all 400 µs/);

  await page.getByLabel('Search', { exact: true }).fill('');
  await page.getByLabel('Filter tracks').fill('worker');
  await click(page, button(page, 'Only filtered tracks'));
  assert.deepEqual(await page.locator('.flame button').allTextContents(), ['all', 'send mail']);
  await openTab(page, 'Totals');
  assert.deepEqual(await names(), ['send mail 100 µs']);
});

test('Instances gives the percentiles of one function by an arg, and each row its thread and that arg', async (t) => {
  const calls = (await slicesIn(CLANG))
    .filter(({ name }) => name === 'InstantiateFunction')
    .sort((a, b) => b.dur - a.dur);
  const page = await viewPage(t, [fixturePath(CLANG)]);
  await openTab(page, 'Totals');
  await click(page, button(page, 'InstantiateFunction'));
  await choose(page, 'Group by', 'args.detail');
  const rows = await tableOf(page);
  assert.equal(rows.length, Math.min(100, new Set(calls.map(({ args }) => args.detail)).size));
  assertShows(rows.find((row) => row['args.detail'] === calls[0].args.detail).p99, calls[0].dur);
  const first = await page.locator('.longest-list button').first().textContent();
  assert.ok(/ on clang/.test(first) && first.endsWith(calls[0].args.detail), first);
  const [header, longest] = (await csvOf(page)).split('\n');
  assert.equal(header, 'name,thread,startNs,durNs,selfNs,unfinished,args');
  assert.equal(Number(longest.split(',')[3]), 1000 * calls[0].dur);
});

test('frames have a budget with a count of its misses, and a ranking by busy time', async (t) => {
  const { events } = await read(fixturePath(TRACY));
  const marks = events
    .filter(({ cat, name }) => cat === 'frame' && name === 'Frame')
    .map(({ ts }) => ts)
    .sort((a, b) => a - b);
  const durs = marks.slice(1).map((ts, i) => ts - marks[i]);
  const budget = Math.round(durs.toSorted((a, b) => a - b)[durs.length >> 1]) + 0.5;
  const page = await viewPage(t, [fixturePath(TRACY)]);
  await openTab(page, 'Instances');
  await choose(page, 'Instances of', { label: 'Frames: Frame' });
  await page.getByLabel('Budget in milliseconds').fill(String(budget / 1000));
  await page.keyboard.press('Enter');
  const misses = durs.filter((dur) => dur > budget).length;
  await page
    .locator('.answer-bar')
    .getByText(new RegExp(`^${misses} over budget`))
    .waitFor();
  assert.equal(await page.locator('.strip .budget').count(), 1);

  const shop = await pageWith(t);
  await openTab(shop, 'Instances');
  await click(shop, button(shop, 'By busy time'));
  await told(shop, '.answer-bar', '2 frames');
  const ranked = await shop.locator('.longest-list button').allTextContents();
  assert.deepEqual(
    ranked.map((text) => text.replace(/ at .*/, '')),
    ['470 µs frame 1', '430 µs frame 0'],
  );
});
