// What the timeline shows, and every way to move in it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { colorAt, drop, pointAt, show, viewOf, viewPage } from '../support/browser.mjs';
import { convertedBytes, fixture, fixturePath, read, slicesOf } from '../support/traces.mjs';
import {
  bandTitles,
  clickAt,
  detailsOf,
  drag,
  exported,
  holding,
  near,
  pageWith,
  SHOP,
  selectedName,
  span,
} from './support.mjs';

const MIDDLE = { start: 400, end: 600 };

/** The view after `act`, which starts from MIDDLE with the pointer at 450 µs. */
async function viewAfter(page, act) {
  await show(page, MIDDLE);
  const point = await pointAt(page, 'worker', 0, 450);
  await page.mouse.move(point.x, point.y);
  await act(point);
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
  return viewOf(page);
}

test('frames, threads, instants, async spans and counters each have their track and their details', async (t) => {
  const page = await pageWith(t);
  assert.deepEqual(await bandTitles(page), ['shop', 'Frames', 'main', 'worker', 'Thread 3', 'net', 'queue']);
  assert.equal(await colorAt(page, await pointAt(page, 'main', 1, 130)), '255,0,0');
  for (const [title, time, name, label, value] of [
    ['Frames', 700, 'Frame', 'Duration', '550 µs 550,000 ns'],
    ['main', 20, 'request', 'Self time', '150 µs 150,000 ns'],
    ['Thread 3', 701, 'alarm', 'Start', '700.000 µs'],
    ['net', 300, 'upload', 'Duration', '700 µs 700,000 ns'],
    ['queue', 600, 'queue', 'Value', '9'],
  ]) {
    await clickAt(page, title, 0, time);
    await selectedName(page, name);
    assert.equal((await detailsOf(page))[label], value);
  }
});

test('keys and wheels zoom at the pointer, and pan', async (t) => {
  const page = await pageWith(t);
  const { keyboard, mouse } = page;
  const zooms = [
    [() => keyboard.press('w'), -1],
    [() => keyboard.press('s'), 1],
    [() => keyboard.press('+'), -1],
    [() => keyboard.press('-'), 1],
    [() => holding(page, 'Control', () => mouse.wheel(0, -100)), -1],
    [() => holding(page, 'Control', () => mouse.wheel(0, 3)), 1],
    [() => holding(page, 'Meta', () => mouse.wheel(0, -100)), -1],
  ];
  for (const [act, direction] of zooms) {
    const view = await viewAfter(page, act);
    assert.equal(Math.sign(span(view) - span(MIDDLE)), direction, String(act));
    near(view.start + span(view) / 4, 450);
  }
  const pans = [
    [() => keyboard.press('a'), -1],
    [() => keyboard.press('d'), 1],
    [() => keyboard.press('ArrowRight'), 1],
    [() => mouse.wheel(50, 0), 1],
    [() => holding(page, 'Shift', () => mouse.wheel(0, -50)), -1],
    [(at) => holding(page, 'Shift', () => drag(page, at, { ...at, x: at.x + 80 })), -1],
    [(at) => drag(page, at, { ...at, x: at.x - 80 }, 'middle'), 1],
    [(at) => drag(page, at, { ...at, x: at.x - 80 }, 'right'), 1],
  ];
  for (const [act, direction] of pans) {
    const view = await viewAfter(page, act);
    assert.equal(Math.sign(view.start - MIDDLE.start), direction, String(act));
    near(span(view), span(MIDDLE), 1e-6);
  }
  assert.ok(span(await viewAfter(page, () => keyboard.press('0'))) >= 1000);
  assert.deepEqual(await viewAfter(page, () => mouse.wheel(0, 100)), MIDDLE);

  // A held key goes on by itself, with no repeats from the system.
  await holding(page, 'w', () =>
    page.waitForFunction(() => {
      const { start, end } = document.querySelector('tracedrop-viewer').view;
      return end - start < 20;
    }),
  );

  await keyboard.press('?');
  await page.getByLabel('The wheel zooms').check();
  await keyboard.press('Escape');
  assert.ok(span(await viewAfter(page, () => mouse.wheel(0, -100))) < span(MIDDLE));
});

test('one finger pans, two pinch, and a tap selects, at a phone’s width', async (t) => {
  const page = await pageWith(t, SHOP, {
    viewport: { width: 390, height: 760 },
    hasTouch: true,
    deviceScaleFactor: 3,
  });
  const devtools = await page.context().newCDPSession(page);
  const gesture = async (from, to) => {
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: from });
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: to });
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  };
  const fingers = (...xs) => xs.map((x, id) => ({ x, y: 400, id }));
  assert.ok((await viewAfter(page, () => gesture(fingers(300), fingers(200)))).start > 450);
  near(span(await viewAfter(page, () => gesture(fingers(220, 280), fingers(190, 310)))), span(MIDDLE) / 2);
  const { x, y } = await pointAt(page, 'worker', 0, 500);
  await page.touchscreen.tap(x, y);
  await selectedName(page, 'send mail');

  const overflowing = await page
    .locator('.toolbar > *, .drawer, .tracks')
    .evaluateAll((all) =>
      all
        .filter((element) => element.getBoundingClientRect().right > 390.5)
        .map((element) => element.className),
    );
  assert.deepEqual(overflowing, []);
  const [bitmap, box] = await page
    .locator('canvas.tracks')
    .evaluate((canvas) => [canvas.width, canvas.getBoundingClientRect().width]);
  near(bitmap, 3 * box, 0.1);
});

test('the keyboard walks through slices and flows, zooms to them and marks them', async (t) => {
  const page = await pageWith(t);
  await clickAt(page, 'main', 0, 20);
  await selectedName(page, 'request');
  for (const [key, name] of [
    ['ArrowDown', 'parse'],
    ['.', 'query'],
    [']', 'send mail'],
    ['[', 'query'],
    [',', 'parse'],
    ['ArrowUp', 'request'],
  ]) {
    await page.keyboard.press(key);
    await selectedName(page, name);
  }
  await page.keyboard.press('f');
  near(span(await viewOf(page)), 400 / 0.9);
  await page.keyboard.press('m');
  await page.waitForURL(/range=0,400000/);
  await page.keyboard.press('Escape');
  await selectedName(page, 'The whole trace');
  await page.keyboard.press('.');
  await selectedName(page, 'Frame');

  const { x, y } = await pointAt(page, 'main', 1, 100);
  await page.mouse.dblclick(x, y);
  await page.waitForFunction(
    () => Math.abs(document.querySelector('tracedrop-viewer').view.start - 44.4) < 1,
  );
});

test('a drag selects a range and threads, and the range exports alone', async (t) => {
  const page = await pageWith(t);
  await drag(page, await pointAt(page, 'main', 0, 175), await pointAt(page, 'worker', 0, 560));
  await page.waitForURL(/range=17\d{4},5[56]\d{4}&track=1\/1&track=1\/2/);
  const download = await exported(page, 'Download Spall .spall');
  assert.equal(download.suggestedFilename(), 'shop.cut.spall');
  const slices = slicesOf((await read(readFileSync(await download.path()))).events);
  assert.deepEqual(slices.map(({ name }) => name).sort(), ['query', 'request', 'send mail', 'upload']);
  near(slices.find(({ name }) => name === 'request').dur, 400 - 175, 2);
});

test('the minimap chooses and moves the view', async (t) => {
  const page = await pageWith(t);
  const box = await page.locator('.minimap').boundingBox();
  const at = (share) => ({ x: box.x + share * box.width, y: box.y + 10 });
  await drag(page, at(0.2), at(0.4));
  near((await viewOf(page)).start, 200, 5);
  await drag(page, at(0.3), at(0.8));
  const view = await viewOf(page);
  near(view.start, 700, 5);
  near(span(view), 200, 5);
});

test('thousands of tracks scroll, filter, pin and collapse', async (t) => {
  const events = Array.from({ length: 5000 }, (_, i) =>
    [10, 5].map((dur) => ({ ph: 'X', pid: 1, tid: i + 1, name: 'work', ts: 0, dur })),
  );
  const page = await pageWith(t, events.flat());
  assert.ok((await bandTitles(page)).length < 30);
  await page.keyboard.press('PageDown');
  await page.locator('.band-title', { hasText: 'Thread 30' }).waitFor();
  await page.keyboard.press('PageUp');
  await page.locator('.band-title', { hasText: /^Thread 1\b/ }).waitFor();
  await page.getByLabel('Filter tracks').fill('thread 432');
  await page.locator('.band-title', { hasText: 'Thread 4329' }).waitFor();
  assert.equal((await bandTitles(page)).length, 11);
  await page.locator('.band', { hasText: 'Thread 4321' }).hover();
  await page.getByLabel('Pin Thread 4321').click();
  await page.getByLabel('Filter tracks').fill('');

  await page.mouse.move(600, 500);
  await page.mouse.wheel(0, 1e6);
  const last = page.locator('.band-title', { hasText: 'Thread 5000' });
  await last.waitFor();
  assert.equal((await bandTitles(page))[0], 'Thread 4321');
  const heightOfLast = async () => (await page.locator('.band', { has: last }).boundingBox()).height;
  assert.equal(await heightOfLast(), 40);
  await last.click();
  assert.equal(await heightOfLast(), 23);
});

test('overlapping slices get rows of their own, and a notice says so', async (t) => {
  const page = await pageWith(
    t,
    [0, 5].map((ts) => ({ ph: 'X', pid: 1, tid: 1, name: `from ${ts}`, ts, dur: 10 })),
  );
  await page.getByText('overlap others without nesting').waitFor();
  await clickAt(page, 'Thread 1', 1, 7);
  await selectedName(page, 'from 5');
});

test('the ruler reaches nanoseconds, also a day into the trace', async (t) => {
  const day = 86_400e6;
  const page = await pageWith(
    t,
    [0, day].map((ts) => ({ ph: 'X', pid: 1, tid: 1, name: `at ${ts}`, ts, dur: 0.003 })),
  );
  await show(page, { start: day - 0.01, end: day + 0.01 });
  assert.equal((await page.locator('.ruler-base').textContent()).replaceAll('\u202f', ''), '86399.999999 s');
  assert.notEqual(await colorAt(page, await pointAt(page, 'Thread 1', 0, day + 0.0025)), '255,255,255');
  assert.equal(await colorAt(page, await pointAt(page, 'Thread 1', 0, day + 0.0035)), '255,255,255');
});

test('a VizTracer call shows its source, and a vmprof profile says that its axis counts samples', async (t) => {
  const page = await viewPage(t, [fixturePath('cvf/basic.cvf')]);
  const { events, info } = await read(fixture('cvf/basic.cvf'));
  const slices = slicesOf(events);
  const call = slices.filter(({ name }) => /^\w+ \(/.test(name)).reduce((a, b) => (a.dur > b.dur ? a : b));
  const depth = slices.filter(
    (other) => other.ts < call.ts && other.ts + other.dur >= call.ts + call.dur,
  ).length;
  await page.goto(
    `${page.url()}#item=${Math.round(call.ts * 1000)},${Math.round(call.dur * 1000)},${depth},slices,${call.pid}/${call.tid}`,
  );
  const [path, line] = info.extras.file_info.functions[call.name];
  assert.equal(
    await page.locator('.source .current').textContent(),
    info.extras.file_info.files[path][0].split('\n')[line - 1],
  );

  const profile = fixture('vmprof/memory.prof.gz');
  for (const bytes of [profile, await convertedBytes(profile, { to: 'json' })]) {
    await drop(page, { memory: bytes });
    assert.match(
      await page.getByRole('note').textContent(),
      /axis counts samples.*\d+ samples of .* really took/,
    );
  }
  assert.equal(
    await drop(page, { odd: '{"traceEvents":[],"metadata":{"lostPackets":{"toString":1}}}' }),
    'ready',
  );
});

test('the theme follows the system, can be switched, and is remembered; every control has a name', async (t) => {
  const page = await pageWith(t, SHOP, { colorScheme: 'dark' });
  const background = async () => {
    await show(page);
    return colorAt(page, await pointAt(page, 'main', 1, 900));
  };
  assert.equal(await background(), '20,23,30');
  await page.getByLabel('Switch between light and dark').click();
  assert.equal(await background(), '255,255,255');
  await page.reload();
  await drop(page, { 'shop.json': JSON.stringify(SHOP) });
  assert.equal(await background(), '255,255,255');
  assert.doesNotMatch(
    await page.locator('.app').ariaSnapshot(),
    /- (button|searchbox|textbox|checkbox|tab)(:| \[|$)/m,
  );
});

test('a search hit without a duration is zoomed to until it stands apart from its neighbours', async (t) => {
  const names = { 0: 'hay', 500000: 'hay', 500001: 'needle', 1000000: 'hay' };
  const page = await pageWith(
    t,
    Object.entries(names).map(([ts, name]) => ({ ph: 'i', pid: 1, tid: 1, name, ts: Number(ts) })),
  );
  await page.getByLabel('Search', { exact: true }).fill('needle');
  await page.keyboard.press('Enter');
  await selectedName(page, 'needle');
  assert.deepEqual(await viewOf(page), { start: 499_991, end: 500_011 });
});

test('Control with F goes to the search, and with O asks for a file', async (t) => {
  const page = await pageWith(t);
  // Asked for early, since a key press can overtake the order to intercept the dialog.
  const chooser = page.waitForEvent('filechooser');
  await page.keyboard.press('Control+f');
  await page.keyboard.type('mail');
  assert.equal(await page.getByLabel('Search', { exact: true }).inputValue(), 'mail');
  await page.keyboard.press('Control+o');
  assert.ok((await chooser).isMultiple());
});
