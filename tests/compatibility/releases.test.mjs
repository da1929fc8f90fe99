// Programs that were written against a release keep working, and what it has made keeps opening.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { compileNative } from '../../scripts/lib/compile.mjs';
import { root } from '../../scripts/lib/system.mjs';
import { selectedName } from '../browser/support.mjs';
import { drop, newPage, serveFolder, summaryOf, viewOf, viewPage } from '../support/browser.mjs';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { convertedBytes, read, slicesOf } from '../support/traces.mjs';
import { Project, RELEASES, releasePath } from './programs.mjs';

/** `now` without the members that objects have gained since `then`. Arrays may not grow. */
function asKnown(now, then) {
  if (!(now instanceof Object && then instanceof Object)) return now;
  if (Array.isArray(now)) return now.map((item, index) => asKnown(item, then[index]));
  return Object.fromEntries(Object.keys(then).map((key) => [key, asKnown(now[key], then[key])]));
}

for (const release of RELEASES) {
  const recorded = (name) => readFileSync(releasePath(release, `recorded/${name}`));
  const project = (t) => new Project(temporaryFolder(t), release, root);
  const assertStillHolds = (now, name) => {
    const then = JSON.parse(recorded(name));
    assert.deepEqual(asKnown(now, then), then);
  };

  describe(`written against ${release}`, () => {
    test('a JavaScript program', (t) => assertStillHolds(project(t).runScript(), 'script.json'));

    test('calls of the command line', (t) => assertStillHolds(project(t).runCalls(), 'calls.json'));

    test('a strict TypeScript program', (t) => assert.equal(project(t).compileTypeScript(), ''));

    test('a C program', async (t) =>
      assert.equal(project(t).runC(await compileNative('native', [])), `${recorded('c.txt')}`));
  });

  describe(`made by ${release}`, () => {
    for (const name of readdirSync(releasePath(release, 'recorded/exports'))) {
      test(`an export as ${name}`, async () => {
        const file = recorded(`exports/${name}`);
        assert.deepEqual((await read(file)).warnings, []);
        const folded = await convertedBytes(file, { to: 'folded' });
        const stacks = (text) => `${text}`.split('\n').sort();
        assert.deepEqual(stacks(folded), stacks(recorded('exports/folded')));
      });
    }

    test('a saved page, with its span rules', async (t) => {
      const { events } = await read(recorded('saved.html'), { strict: true });
      const spans = events.filter(({ name }) => name.startsWith('set up'));
      const then = JSON.parse(recorded('script.json')).spans;
      assert.deepEqual(asKnown(spans, then), then);

      const page = await viewPage(t);
      assert.equal(await drop(page, { 'saved.html': recorded('saved.html') }), 'ready');
      const ends = events.filter(({ ph }) => ph === 'e');
      assert.equal((await summaryOf(page)).slices, slicesOf(events).length + ends.length);
    });

    test('a link', async (t) => {
      const { cwd } = project(t);
      assert.equal(tracedrop(['site', cwd]).status, 0);
      const [{ address }, page] = await Promise.all([serveFolder(t, cwd), newPage(t)]);
      await page.goto(address + recorded('link.txt'));
      await selectedName(page, 'query');
      assert.deepEqual(await viewOf(page), { start: 100, end: 500 });
      assert.equal(await page.getByLabel('Search', { exact: true }).inputValue(), 'query');
    });
  });
}
