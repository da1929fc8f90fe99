// The npm package in a page of its user's own.
import assert from 'node:assert/strict';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { traceEventJson } from '../../scripts/generators/json.mjs';
import { newPage, serveFolder } from '../support/browser.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { joined, read } from '../support/traces.mjs';

/** As an event handler would: nothing holds on to the work, or to its promise. */
function startCounting(way) {
  const [plain, packed] = document.querySelector('input').files;
  const sources = {
    file: () => plain,
    stream: () => plain.stream(),
    pipe: () => packed.stream().pipeThrough(new DecompressionStream('gzip')),
  };
  document.title = '';
  import('/index.js').then(async ({ decode }) => {
    let events = 0;
    for await (const batch of decode(sources[way]())) {
      events += batch.length;
      setTimeout(globalThis.gc);
    }
    document.title = events;
  });
}

test('a collection of garbage does not end the reading of a file', async (t) => {
  const folder = temporaryFolder(t);
  const trace = joined(traceEventJson({ slices: 200_000 }));
  const paths = ['trace.json', 'trace.json.gz'].map((name) => join(folder, name));
  writeFileSync(paths[0], trace);
  writeFileSync(paths[1], gzipSync(trace, { level: 0 }));
  writeFileSync(join(folder, 'index.html'), '<input type="file" multiple>');
  copyFileSync(new URL('../../dist/index.js', import.meta.url), join(folder, 'index.js'));
  const page = await newPage(t, { flags: ['--js-flags=--expose-gc'] });
  await page.goto((await serveFolder(t, folder)).address);
  await page.setInputFiles('input', paths);
  const { events } = await read(trace);
  for (const way of ['file', 'stream', 'pipe']) {
    await page.evaluate(startCounting, way);
    await page.waitForFunction(() => document.title);
    assert.equal(await page.title(), `${events.length}`, way);
  }
});
