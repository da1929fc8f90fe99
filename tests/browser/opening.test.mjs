// Getting a trace into the page, and what the page says when that goes wrong.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { decode } from 'tracedrop';
import { spallV1 } from '../../scripts/generators/spall.mjs';
import {
  colorAt,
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
import { noisyJson } from '../support/samples.mjs';
import {
  convertedBytes,
  convertedJson,
  fixture,
  fixturePath,
  joined,
  read,
  slicesOf,
} from '../support/traces.mjs';
import { bandTitles, clickAt, detailsOf, exported, pageWith, SHOP, selectedName } from './support.mjs';

const WHITE = '255,255,255';
const realSpall = fixture('spall/v3-threads-names/trace.spall');

test('a dropped Spall file is drawn where its slices are, and a click shows one’s details', async (t) => {
  const page = await viewPage(t);
  assert.equal(await drop(page, { 'server.spall': realSpall }), 'ready');
  const { events } = await read(realSpall);
  const slices = slicesOf(events);
  const end = Math.max(...slices.map(({ ts, dur }) => Math.round((ts + dur) * 1000))) / 1000;
  assert.deepEqual(await summaryOf(page), {
    format: 'spall',
    events: events.length,
    slices: slices.length,
    start: Math.min(...slices.map(({ ts }) => ts)),
    end,
    warnings: [],
  });
  assert.deepEqual(await bandTitles(page), [
    'item server',
    'main (exiting)',
    'worker 1',
    'worker 2',
    'worker 3',
  ]);

  const query = slices.find(({ name, tid }) => name === 'db.query' && tid === 30142);
  await show(page, { start: query.ts - query.dur / 10, end: query.ts + query.dur * 1.1 });
  const inside = await pointAt(page, 'main (exiting)', 2, query.ts + query.dur / 2);
  const color = await colorAt(page, inside);
  assert.notEqual(color, WHITE);
  assert.equal(
    await colorAt(page, await pointAt(page, 'main (exiting)', 2, query.ts + query.dur * 0.99)),
    color,
  );
  assert.equal(
    await colorAt(page, await pointAt(page, 'main (exiting)', 2, query.ts + query.dur * 1.01)),
    WHITE,
  );

  await page.mouse.move(inside.x, inside.y);
  assert.equal(await page.getByRole('tooltip').textContent(), '12.8 µs db.query');
  await page.mouse.click(inside.x, inside.y);
  await selectedName(page, 'db.query');
  const details = await detailsOf(page);
  assert.equal(details.Duration, `12.8 µs 12,${Math.round(query.dur * 1000) % 1000} ns`);
  assert.match(details['Self time'], /^6\.85 µs /);
  assert.equal(details.args, 'rows=18');
});

test('chosen files are one trace, and it downloads as the JSON that convert gives', async (t) => {
  const folder = fixturePath('spall/zig-tracer-threads');
  const paths = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.spall'))
    .sort()
    .map((name) => join(folder, name));
  const page = await viewPage(t);
  await page.setInputFiles('input[type=file][multiple]', paths);
  await waitForState(page, 'ready');
  const download = await exported(page, 'Download Trace Event JSON');
  assert.deepEqual(JSON.parse(readFileSync(await download.path(), 'utf8')), await convertedJson(paths));
});

test('open() takes bytes, a Response, a stream, an async iterable and named data', async (t) => {
  const page = await viewPage(t);
  const counts = await page.locator('tracedrop-viewer').evaluate(async (viewer, text) => {
    const bytes = new TextEncoder().encode(text);
    async function* reusedChunks() {
      const chunk = new Uint8Array(1);
      for (const byte of bytes) yield chunk.fill(byte);
    }
    const results = [];
    for (const source of [
      bytes,
      new Response(bytes),
      new Blob([bytes]).stream(),
      reusedChunks(),
      [{ path: 'a/b', data: bytes.buffer }],
    ]) {
      results.push(`${await viewer.open(source)} ${viewer.summary.slices}`);
    }
    return results;
  }, JSON.stringify(SHOP));
  assert.deepEqual(counts, Array(5).fill('ready 6'));
});

test('a file that is no trace leaves a sentence, and the next file opens', async (t) => {
  const page = await viewPage(t);
  assert.equal(await drop(page, { 'trace.dat': `\x17\x08Dtracing${' '.repeat(100)}` }), 'error');
  assert.match(
    await page.getByRole('alert').textContent(),
    /trace\.dat: this is a trace-cmd recording; open it with/,
  );
  const failure = await page
    .locator('tracedrop-viewer')
    .evaluate((viewer) =>
      viewer.open(new Blob()).catch(({ name, code }) => [name, code, viewer.getAttribute('state')]),
    );
  assert.deepEqual(failure, ['TraceError', 'empty', 'error']);
  assert.equal(await drop(page, { 'server.spall': realSpall }), 'ready');
});

test('a wrong file that is dropped on a trace leaves it open, with its view', async (t) => {
  const page = await pageWith(t);
  await show(page, { start: 100, end: 500 });
  await clickAt(page, 'main', 1, 300);
  await selectedName(page, 'query');
  const photo = Buffer.concat([Buffer.from('ffd8ffe000104a464946', 'hex'), Buffer.alloc(5000, 0x93)]);
  assert.equal(await drop(page, { 'photo.jpg': photo }), 'ready');
  assert.match(await page.getByRole('alert').textContent(), /this trace stays\. photo\.jpg: /);
  assert.deepEqual(
    [await viewOf(page), await page.title()],
    [{ start: 100, end: 500 }, 'shop.json · tracedrop'],
  );
  await clickAt(page, 'main', 1, 120);
  await selectedName(page, 'parse');

  await drop(page, { 'server.spall': realSpall });
  assert.deepEqual([(await summaryOf(page)).format, await page.getByRole('alert').count()], ['spall', 0]);
});

test('a cut file shows its whole events, and a warning with file, offset and cause', async (t) => {
  const page = await viewPage(t);
  const cut = realSpall.subarray(0, 20_000);
  assert.equal(await drop(page, { 'cut.spall': cut }), 'ready');
  assert.match(
    await page.getByRole('alert').textContent(),
    /cut\.spall: the file is cut short.*\(at byte \d+\)/,
  );
  assert.equal((await summaryOf(page)).slices, slicesOf((await read(cut)).events).length);
});

test('a worker that runs out of memory leaves a message, and the next file opens', async (t) => {
  const page = await viewPage(t, [], { flags: ['--js-flags=--wasm-max-mem-pages=1024'] });
  // Names are never thinned, so these fill the 64 MiB that the worker is left.
  const failure = await page.locator('tracedrop-viewer').evaluate(async (viewer) => {
    const padding = new Blob(['x'.repeat(1e6)]);
    const parts = Array.from({ length: 150 }, (_, ts) => [
      `{"ph":"i","ts":${ts},"name":"${ts}`,
      padding,
      '"},',
    ]);
    return viewer.open(new Blob(['[', ...parts.flat()])).catch(({ code }) => code);
  });
  assert.equal(failure, 'out-of-memory');
  assert.match(await page.getByRole('alert').textContent(), /Out of memory\./);
  assert.equal(await drop(page, { 'server.spall': realSpall }), 'ready');
});

/** Opens a stream that gives `bytes` and then goes on with padding, slowly and for ever. */
function openEndlessly(page, bytes, padding) {
  return page.locator('tracedrop-viewer').evaluate(
    (viewer, [base64, filler]) => {
      async function* chunks() {
        yield Uint8Array.fromBase64(base64);
        for (;;) yield await new Promise((resolve) => setTimeout(resolve, 20, Uint8Array.from(filler)));
      }
      window.opening = viewer.open(chunks());
    },
    [bytes.toString('base64'), padding],
  );
}

const SPALL_PAD = [7, 0, 0, 0, 0];

test('a picture shows while loading and can be navigated, and Cancel ends the load', async (t) => {
  const page = await viewPage(t);
  const trace = joined(spallV1({ slices: 5000, threads: 1 }));
  await openEndlessly(page, trace, SPALL_PAD);
  await page.waitForFunction(() => document.querySelector('tracedrop-viewer').summary?.slices === 5000);
  const root = slicesOf((await read(trace)).events).reduce((a, b) => (a.dur > b.dur ? a : b));
  await show(page, { start: root.ts, end: root.ts + root.dur });
  const point = await pointAt(page, 'Thread 101', 0, root.ts + root.dur / 2);
  assert.notEqual(await colorAt(page, point), WHITE);
  await page.mouse.click(point.x, point.y);
  await selectedName(page, root.name);
  assert.equal(await page.getAttribute('tracedrop-viewer', 'state'), 'loading');

  await page.getByRole('button', { name: 'Cancel' }).click();
  assert.equal(await page.evaluate(() => window.opening), 'empty');
  await page.getByRole('heading', { name: 'Drop a trace here' }).waitFor();
});

test('a long load of unordered JSON shows its first slices early, and can be stopped there', async (t) => {
  const page = await viewPage(t);
  const json = await convertedBytes(joined(spallV1({ slices: 200_000 })), { to: 'jsonl' });
  await openEndlessly(page, json, [10]);
  await page.locator('.band-title', { hasText: 'Thread 101' }).waitFor();
  await page.waitForFunction(() => document.querySelector('tracedrop-viewer').summary.slices > 0);
  await page.getByRole('button', { name: 'Stop here' }).click();
  await page.getByText('only the first part').waitFor();
  assert.ok((await summaryOf(page)).slices >= 150_000);
});

test('markup in names, args and file names is shown and never run', async (t) => {
  const evil = '<img src=x onerror="window.ran=1">';
  const page = await pageWith(t, [
    { ph: 'M', pid: 1, tid: 1, name: 'thread_name', args: { name: evil } },
    { ph: 'X', pid: 1, tid: 1, name: evil, cat: evil, ts: 0, dur: 10, args: { [evil]: evil } },
  ]);
  await clickAt(page, evil, 0, 5);
  await selectedName(page, evil);
  assert.equal((await detailsOf(page))[evil], evil);
  assert.equal(await page.locator('img[src=x]').count(), 0);
  await drop(page, { [evil]: 'not a trace' });
  assert.ok((await page.getByRole('alert').textContent()).includes(evil));
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test('opening many files in turn leaves one worker and no more elements or listeners', async (t) => {
  const page = await viewPage(t);
  const devtools = await page.context().newCDPSession(page);
  const countsAfter = async (times) => {
    for (let i = 0; i < times; i++) await drop(page, { 'server.spall': realSpall });
    await devtools.send('HeapProfiler.collectGarbage');
    return devtools.send('Memory.getDOMCounters');
  };
  const before = await countsAfter(2);
  const after = await countsAfter(12);
  // Less than one trace's worth: each has over 60 nodes and 20 listeners.
  assert.ok(
    after.nodes < before.nodes + 60 && after.jsEventListeners < before.jsEventListeners + 20,
    JSON.stringify([before, after]),
  );
  await Promise.all(
    page
      .workers()
      .slice(0, -1)
      .map((worker) => worker.waitForEvent('close')),
  );
  assert.equal(page.workers().length, 1);
});

test('past a set budget the trace is thinned, says so, and loads a range in full', async (t) => {
  const page = await viewPage(t);
  const trace = joined(spallV1({ slices: 60_000, threads: 1 }));
  await page.locator('tracedrop-viewer').evaluate((viewer) => viewer.setAttribute('memory-budget', '0.2'));
  await drop(page, { 'large.spall': trace });
  assert.match(
    await page.getByRole('alert').textContent(),
    /thinned to fit in memory: [\d,]+ events shorter than/,
  );
  assert.equal((await summaryOf(page)).slices, 60_000);

  const { columns } = (await decode(trace).next()).value;
  const index = columns.dur.findIndex((dur, i) => dur === 0.1 && columns.depth[i] === 2);
  await show(page, { start: columns.ts[index] - 0.1, end: columns.ts[index] + 0.2 });
  const colorOfShortSlice = async () =>
    colorAt(page, await pointAt(page, 'Thread 101', 2, columns.ts[index] + 0.051));
  assert.equal(await colorOfShortSlice(), WHITE);
  await page.getByRole('button', { name: 'Load the visible range in full' }).click();
  await page.getByText('in full detail').waitFor();
  await waitForState(page, 'ready');
  assert.notEqual(await colorOfShortSlice(), WHITE);
});

test('the trace stays when loading a range in full is cancelled or fails', async (t) => {
  const folder = temporaryFolder(t);
  assert.equal(tracedrop(['site', folder]).status, 0);
  const body = joined(spallV1({ slices: 60_000, threads: 1 }));
  async function* stalling() {
    yield body.subarray(0, 2e6);
    await new Promise(() => {});
  }
  const { address } = await serveFolder(t, folder, { '/large.spall': stalling });
  const page = await newPage(t, { serviceWorkers: 'block' });
  const stall = (route) => route.continue();
  const answers = [(route) => route.fulfill({ body }), stall, (route) => route.fulfill({ status: 404 })];
  await page.context().route('**/large.spall', (route) => answers.shift()(route));
  await page.goto(address);
  await page.locator('tracedrop-viewer').evaluate((viewer) => {
    viewer.setAttribute('memory-budget', '0.2');
    return viewer.open('large.spall');
  });
  const { start, end } = await summaryOf(page);
  const seen = async () => {
    await waitForState(page, 'ready');
    await show(page, { start, end: (start + end) / 2 });
    await show(page, { start, end });
    const picture = await page.locator('canvas.tracks').evaluate((canvas) => canvas.toDataURL());
    return [await summaryOf(page), await page.getByRole('alert').textContent(), picture];
  };
  await page.getByRole('tab', { name: 'Flame graph' }).click();
  const bottomUp = page.getByRole('button', { name: 'Bottom-up' });
  await bottomUp.click();
  const before = await seen();
  const loadInFull = () => page.getByRole('button', { name: 'Load the visible range in full' }).click();

  await loadInFull();
  await page.getByText(/Loading [\d.]+ MB/).waitFor();
  await page.getByRole('button', { name: 'Cancel' }).click();
  assert.deepEqual(await seen(), before);

  await loadInFull();
  await page.getByText('stays as it was: large.spall: the server answered 404').waitFor();
  assert.deepEqual(await seen(), before);
  assert.equal(await bottomUp.getAttribute('aria-pressed'), 'true');
});

test('the samples open with one click', async (t) => {
  const page = await viewPage(t);
  await page.getByRole('button', { name: 'Sample: a game loop' }).click();
  await waitForState(page, 'ready');
  assert.deepEqual(await bandTitles(page), [
    'Sample game',
    'Frames',
    'main',
    'physics',
    'render',
    'audio',
    'network',
    'heap MB',
  ]);
  await page.reload();
  await page.getByRole('button', { name: 'Sample: 5 million slices' }).click();
  await waitForState(page, 'ready');
  const { slices, warnings } = await summaryOf(page);
  assert.deepEqual([Math.round(slices / 1e6), warnings], [5, []]);
});

test('another site can embed the element, and keeps its own keys and address', async (t) => {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, 'viewer.js'), readFileSync(new URL(import.meta.resolve('tracedrop/viewer'))));
  writeFileSync(join(folder, 'a.spall'), realSpall);
  writeFileSync(
    join(folder, 'index.html'),
    '<title>Mine</title><script type="module" src="viewer.js"></script><tracedrop-viewer></tracedrop-viewer>',
  );
  const { address } = await serveFolder(t, folder);
  const page = await newPage(t);
  await page.goto(address);
  assert.equal(await page.locator('tracedrop-viewer').evaluate((viewer) => viewer.open('a.spall')), 'ready');
  await page.keyboard.press('?');
  await show(page, { start: 1, end: 2 });
  assert.deepEqual(
    [await page.getByRole('dialog').count(), await page.title(), page.url()],
    [0, 'Mine', address],
  );
});

test('a large compressed file is decompressed by a helper, which then ends', async (t) => {
  const path = join(temporaryFolder(t), 'trace.json.gz');
  writeFileSync(path, gzipSync(noisyJson(1)).subarray(0, -100));
  const page = await viewPage(t);
  const helpers = [];
  page.on('worker', (worker) => helpers.push(new Promise((resolve) => worker.on('close', resolve))));
  await page.getByLabel('Trace files').setInputFiles(path);
  await waitForState(page, 'ready');
  const { slices, warnings } = await summaryOf(page);
  assert.equal(slices, 4999);
  assert.match(warnings.join(), /^trace.json.gz: the gzip stream cannot be read to its end: it is cut short/);
  if (availableParallelism() > 1) await Promise.any(helpers);
});
