// The flame graph and the Function tab, on real profiles.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyzed } from '../answers/traces.mjs';
import { sumOf } from '../query/model.mjs';
import { drop, viewPage } from '../support/browser.mjs';
import { HOT_FUNCTION, recordNodeProfile } from '../support/node-profile.mjs';
import { expectedIn, fixturePath } from '../support/traces.mjs';
import { assertShows, boxOf, button, click, openTab, settled, tableOf } from './tabs.mjs';

const LINES = fixturePath('vmprof/lines.prof.gz');
const { periodUs, stacks } = expectedIn('vmprof/lines.expected.json');
const timeIn = (wanted) => periodUs * sumOf(stacks, ({ frames, samples }) => (wanted(frames) ? samples : 0));
const readout = (within) => within.locator('output.readout').first().textContent();

test('a profile from node --cpu-prof has its hot function first, with its file and line on the box', async (t) => {
  const page = await viewPage(t, [recordNodeProfile(t)]);
  await settled(page);
  assert.match(await boxOf(page.locator('.flame'), HOT_FUNCTION).textContent(), / app\.js:2$/);
  await openTab(page, 'Totals');
  const [first] = await tableOf(page);
  assert.equal(first.Name, HOT_FUNCTION);
  assert.ok('Self samples' in first && !('Mean' in first));
});

test('a profile without times is all flame graph, and its menu switches between bytes and counts', async (t) => {
  const path = fixturePath('pprof/go-allocs/allocs.pb.gz');
  const page = await viewPage(t, [path]);
  await settled(page);
  assert.equal(await page.locator('canvas.tracks').count(), 0);
  assert.match(await readout(page), /^all [\d.]+ [kMG]B /);
  await page.getByLabel('Value', { exact: true }).selectOption('alloc_objects');
  const { total } = await analyzed(path, { value: 'alloc_objects' }, (trace) => trace.callTree());
  await page.locator('output.readout', { hasText: `all ${total.toLocaleString('en')} ` }).waitFor();
});

test('a search outlines its boxes and gives their share, the keyboard zooms, and the zoom outlasts a tab', async (t) => {
  const page = await viewPage(t, [LINES]);
  await page.getByLabel('Search', { exact: true }).fill('merge');
  const hits = await page.locator('.hit-share').textContent();
  assertShows(
    hits,
    timeIn((frames) => frames.some((name) => name.includes('merge'))),
  );
  const outlined = await page
    .locator('.flame .hit')
    .evaluateAll((boxes) => boxes.map(({ ariaLabel }) => ariaLabel));
  assert.deepEqual(new Set(outlined), new Set(['merge', 'merge_sort']));

  await boxOf(page.locator('.flame'), 'all').focus();
  for (let i = 0; i < 50 && !(await readout(page)).startsWith('w_shop'); i++)
    await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowRight');
  const name = await page.locator('.flame :focus').getAttribute('aria-label');
  const width = async () => (await boxOf(page.locator('.flame'), name).boundingBox()).width;
  const [narrow, whole] = [await width(), (await page.locator('.flame').boundingBox()).width];
  await page.keyboard.press('Enter');
  await settled(page);
  assert.ok(narrow < whole / 2 && (await width()) === whole);
  await openTab(page, 'Totals');
  await openTab(page, 'Flame graph');
  assert.equal(await width(), whole);
  await boxOf(page.locator('.flame'), name).press('Escape');
  await settled(page);
  assert.equal(await width(), narrow);
});

test('what is too narrow to draw has a box, which leads to Totals', async (t) => {
  const page = await viewPage(t);
  await drop(page, { 'many.folded': Array.from({ length: 3000 }, (_, i) => `main;f${i} 1\n`).join('') });
  const rest = boxOf(page.locator('.flame'), '3,000 more');
  assert.equal((await rest.boundingBox()).width, (await page.locator('.flame').boundingBox()).width);
  await click(page, rest); // The first zooms to its caller.
  await click(page, rest);
  assert.equal((await tableOf(page)).length, 100);
});

test('a sampled function shows its callers, its callees and its lines, beside a source that is dropped', async (t) => {
  const page = await viewPage(t, [LINES]);
  await openTab(page, 'Totals');
  await click(page, button(page, 'merge_sort'));
  const [callers, callees, lines] = ['Callers', 'Callees', 'Lines'].map((name) =>
    page.getByRole('region', { name }),
  );
  await boxOf(callers, 'w_shop').hover();
  assertShows(
    await readout(callers),
    timeIn((frames) => frames.includes('merge_sort') && frames.includes('w_shop')),
  );
  await boxOf(callees, 'merge').hover();
  assertShows(
    await readout(callees),
    timeIn((frames) => frames[frames.indexOf('merge_sort') + 1] === 'merge'),
  );

  const [[{ file }], [hottest]] = await analyzed(LINES, {}, (trace) =>
    Promise.all([[], ['line']].map((groupBy) => trace.totals({ groupBy, filter: { name: '^merge_sort$' } }))),
  );
  await lines.waitFor();
  const text = Array.from({ length: 500 }, (_, i) => `<b>code of line ${i + 1}`).join('\n');
  await page
    .getByLabel('Source file')
    .setInputFiles({ name: file.split('/').at(-1), mimeType: 'text/plain', buffer: Buffer.from(text) });
  await lines.getByText(`<b>code of line ${hottest.group.line}`, { exact: true }).waitFor();
  const row = (await tableOf(page)).find(({ Line }) => Number(Line) === hottest.group.line);
  assert.equal(row[''], `<b>code of line ${row.Line}`);
  assertShows(row.Self, hottest.self / 1000);
});
