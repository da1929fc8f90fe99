// Details tell the truth, and can be read.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { colorAt, pointAt, viewPage } from '../support/browser.mjs';
import { fixturePath, read } from '../support/traces.mjs';
import { clickAt, detailsOf, pageWith, SHOP, selectedName } from './support.mjs';

test('the source pane draws the numbers of the selected call, from its top', async (t) => {
  const path = fixturePath('cvf/basic.cvf');
  const { functions } = (await read(path)).info.extras.file_info;
  const page = await viewPage(t, [path]);
  const devtools = await page.context().newCDPSession(page);
  const seen = new Set();
  let name = 'The whole trace';
  for (const key of ['.', 'ArrowDown', 'ArrowDown', 'ArrowDown']) {
    await page.keyboard.press(key);
    await page.locator('.details h2', { hasNotText: name }).waitFor();
    name = await page.locator('.details h2').textContent();
    if (!functions[name]) continue;
    const line = functions[name][1];
    await page.locator('.source figcaption', { hasText: new RegExp(`:${line}$`) }).waitFor();
    // A snapshot has the text of the layout, and so that of generated content.
    const { documents, strings } = await devtools.send('DOMSnapshot.captureSnapshot', { computedStyles: [] });
    const drawn = documents[0].layout.text.map((index) => strings[index]).filter((text) => text?.trim());
    const current = await page.locator('.source .current').textContent();
    assert.equal(drawn[drawn.lastIndexOf(current) - 1], String(line));
    assert.equal(await page.locator('.source').evaluate((pane) => pane.scrollTop), 0);
    await page.locator('.source').evaluate((pane) => pane.scrollTo(0, 200));
    seen.add(line);
  }
  assert.ok(seen.size > 1);
});

test('Details has the end, the pid, CPU time, the places of flows, a tree of args and addresses in hex', async (t) => {
  const args = {
    addr: 0x7f3a10,
    size: 65536,
    ip: String(0xffffffff81096000n),
    data: { frame: { url: 'a.js', at: { line: 7 } } },
  };
  const page = await pageWith(t, [
    ...SHOP,
    { ph: 'X', pid: 1, tid: 2, name: 'map', ts: 600, dur: 200, tdur: 12.5, args },
  ]);
  await clickAt(page, 'worker', 0, 700);
  await selectedName(page, 'map');
  const details = await detailsOf(page);
  assert.deepEqual(
    ['End', 'Process', 'CPU time', 'addr', 'size', 'ip', 'url', 'line'].map((label) => details[label]),
    [
      '800.000 µs',
      'shop pid 1',
      '12.5 µs 12,500 ns',
      '0x7f3a10 8337936',
      '65536',
      `0xffffffff81096000 ${args.ip}`,
      'a.js',
      undefined,
    ],
  );
  await page.locator('.facts summary', { hasText: '1 member' }).last().click();
  await page.locator('.facts dt', { hasText: 'line' }).waitFor();

  await clickAt(page, 'main', 1, 300);
  await selectedName(page, 'query');
  assert.match((await detailsOf(page))['Leads to'], /^send mail\s*on worker at 450\.000 µs$/);
});

test('a frame has Tracy’s number beside ours', async (t) => {
  const path = fixturePath('tracy/v0.13-on-demand/trace.tracy');
  const { frameOffset } = (await read(path)).info.metadata;
  assert.ok(frameOffset > 0);
  const page = await viewPage(t, [path]);
  await page.keyboard.press('0');
  await page.getByLabel('Filter tracks').fill('Frames');
  await page.locator('canvas.tracks').press('.');
  await selectedName(page, 'Frame');
  // Tracy shows index + offset - 1, and the program's first mark has the index 3.
  assert.equal((await detailsOf(page)).Frame, `0 (${(3 + frameOffset - 1).toLocaleString('en')} in Tracy)`);
});

test('the toolbar counts what is drawn, and the summary explains the number of events', async (t) => {
  const instants = Array.from({ length: 400 }, (_, ts) => ({ ph: 'i', pid: 1, tid: 1, name: 'tick', ts }));
  const page = await pageWith(t, [SHOP[1], SHOP[3], ...instants]);
  assert.deepEqual(await page.locator('.trace-facts > span').allTextContents(), [
    'Trace Event JSON',
    '400 µs',
    '1 slice',
    '400 instants',
  ]);
  await page.getByRole('tab', { name: 'Details' }).click();
  assert.equal((await detailsOf(page)).Events, '402');
  await page.getByText('also those that only name a thread').waitFor();
});

test('a slice that never ended fades out, and says that it lasted at least so long', async (t) => {
  const on = (tid) => ({ pid: 1, tid, name: 'wait', ts: 0 });
  const page = await pageWith(t, [SHOP[1], SHOP[2], { ph: 'B', ...on(1) }, { ph: 'X', ...on(2), dur: 1000 }]);
  const colors = (title) =>
    Promise.all([500, 995].map(async (time) => colorAt(page, await pointAt(page, title, 0, time))));
  assert.equal(new Set(await colors('worker')).size, 1);
  assert.equal(new Set(await colors('main')).size, 2);
  await clickAt(page, 'main', 0, 500);
  await selectedName(page, 'wait');
  const { Duration, End } = await detailsOf(page);
  assert.match(`${Duration}; ${End}`, /^At least 1\.00 ms.*; Not recorded/);
});

test('async spans of one id are one stack, ↓ goes to the child, and each names its thread', async (t) => {
  const edge = (ph, name, ts, tid) => ({ ph, name, ts, pid: 1, tid, cat: 'lock', id: 4 });
  const spans = [
    edge('b', 'hold', 0, 1),
    edge('b', 'wait', 100, 2),
    edge('e', 'wait', 300, 2),
    edge('e', 'hold', 900, 1),
  ];
  const page = await pageWith(t, [SHOP[1], SHOP[2], ...spans]);
  await clickAt(page, 'lock', 0, 600);
  await selectedName(page, 'hold');
  assert.match((await detailsOf(page)).Thread, /^main/);
  await page.keyboard.press('ArrowDown');
  await selectedName(page, 'wait');
  assert.match((await detailsOf(page)).Thread, /^worker/);
});
