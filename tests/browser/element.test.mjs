// The order of things, as a program that drives the element sees it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { spallV1 } from '../../scripts/generators/spall.mjs';
import { drop, summaryOf, viewPage, waitForState } from '../support/browser.mjs';
import { joined } from '../support/traces.mjs';
import { clickAt, detailsOf, exported, pageWith, SHOP, selectedName } from './support.mjs';

const inViewer = (page, work, argument) => page.locator('tracedrop-viewer').evaluate(work, argument);

test('a drop or a choice is `loading` at once, and no other state comes before its result', async (t) => {
  const page = await pageWith(t);
  const seen = await inViewer(page, async (viewer) => {
    const log = [];
    viewer.addEventListener('statechange', () => log.push(viewer.getAttribute('state')));
    const transferOf = (text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], 'a.json'));
      return dataTransfer;
    };
    const nextState = () => new Promise((resolve) => viewer.addEventListener('statechange', resolve));
    const one = transferOf('[{"ph":"X","name":"a","ts":1,"dur":1}]');

    viewer.dispatchEvent(new DragEvent('drop', { dataTransfer: one }));
    log.push(viewer.summary);
    await nextState();
    log.push(viewer.summary?.slices);

    const input = viewer.shadowRoot.querySelector('input[type=file]');
    input.files = transferOf('not a trace').files;
    input.dispatchEvent(new Event('change'));
    log.push(viewer.summary);
    await nextState();

    // The later of two wins, though a drop takes longer to start.
    viewer.dispatchEvent(new DragEvent('drop', { dataTransfer: one }));
    await viewer.open(new Blob(['{"traceEvents":[]}']));
    return [...log, viewer.summary.slices];
  });
  assert.deepEqual(seen, ['loading', null, 'ready', 1, 'loading', null, 'ready', 'loading', 'ready', 0]);
});

test('a file of another tracer that has "spans" is not taken for span rules', async (t) => {
  const jaeger = '{"data":[{"traceID":"1f","spans":[{"operationName":"get"}]}]}';
  assert.equal(await drop(await viewPage(t), { 'jaeger.json': jaeger }), 'error');
});

test('show() waits for the first picture, and ends with a load that fails', async (t) => {
  const page = await viewPage(t);
  const seen = await inViewer(
    page,
    async (viewer, text) => {
      viewer.open(new Blob([text]));
      await viewer.show({ start: 100, end: 200 });
      const shown = [viewer.summary?.format, viewer.view];
      viewer.open(new Blob(['not a trace'])).catch(() => {});
      await viewer.show({ start: 100, end: 200 });
      return [...shown, viewer.state];
    },
    JSON.stringify(SHOP),
  );
  assert.deepEqual(seen, ['json', { start: 100, end: 200 }, 'error']);
});

/** Opens a stream that gives these bytes, and then nothing until the page calls `finish(text)`. */
function openStalled(page, bytes) {
  return inViewer(
    page,
    (viewer, base64) => {
      async function* chunks() {
        yield Uint8Array.fromBase64(base64);
        yield new TextEncoder().encode(await new Promise((finish) => Object.assign(window, { finish })));
      }
      viewer.open(chunks());
    },
    Buffer.from(bytes).toString('base64'),
  );
}

test('what a source has given shows while it stalls', async (t) => {
  const page = await viewPage(t);
  await openStalled(page, joined(spallV1({ slices: 500, threads: 1 })));
  await page.waitForFunction(() => document.querySelector('tracedrop-viewer').summary?.slices === 500);
  await page.locator('.band-title', { hasText: 'Thread 101' }).waitFor();
});

test('"Stop here" does not wait for a source that has stalled', async (t) => {
  const page = await viewPage(t);
  await openStalled(page, joined(spallV1({ slices: 500, threads: 1 })));
  await page.waitForFunction(() => document.querySelector('tracedrop-viewer').summary?.slices === 500);
  await page.getByRole('button', { name: 'Stop here' }).click();
  await page.getByText('only the first part').waitFor();
  const { slices, warnings } = await summaryOf(page);
  assert.deepEqual([slices, warnings], [500, []]);
  await page.getByLabel('Export', { exact: true }).click();
  await page.getByText('also holds what comes after the place where loading was stopped').waitFor();
});

test('an export shows its progress, can be cancelled, and can then be made whole', async (t) => {
  const page = await viewPage(t);
  const instant = (name) => JSON.stringify({ ph: 'i', pid: 1, tid: 1, name, ts: 1 });
  await openStalled(page, `[${instant('early')},${' '.repeat(100_000)}`);
  await page.getByRole('button', { name: 'Stop here' }).click();
  const downloads = t.mock.fn();
  page.on('download', downloads);
  for (const name of ['Download Trace Event JSON', 'Save as HTML']) {
    await page.getByLabel('Export', { exact: true }).click();
    await page.getByRole('button', { name }).click();
    await page.getByText('Exporting 100 kB').waitFor();
    await page.getByRole('button', { name: 'Cancel export' }).click();
    await page.getByRole('progressbar').waitFor({ state: 'detached' });
    assert.equal(await page.locator('.toast').count(), 0);
  }
  const exporting = exported(page, 'Download Trace Event JSON');
  await page.getByText('Exporting 100 kB').waitFor();
  await page.evaluate((rest) => window.finish(rest), `${instant('late')}]`);
  const { traceEvents } = JSON.parse(readFileSync(await (await exporting).path()));
  assert.deepEqual([traceEvents.map(({ name }) => name), downloads.mock.callCount()], [['early', 'late'], 1]);
});

test('an item that was selected while loading does not stay on the place of another', async (t) => {
  const page = await viewPage(t);
  const instant = (name, ts) => `${JSON.stringify({ ph: 'i', pid: 1, tid: 1, name, ts })},`;
  await openStalled(page, `[${instant('first', 10)}${instant('last', 90)}${' '.repeat(100_000)}`);
  await clickAt(page, 'Thread 1', 0, 90);
  await selectedName(page, 'last');
  await page.evaluate((rest) => window.finish(rest), instant('late', 50));
  await waitForState(page, 'ready');
  assert.equal((await detailsOf(page)).Events, '3');
});
