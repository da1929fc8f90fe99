// Span rules among a trace's files, and saved pages, which can carry them.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder, tracedrop } from '../support/cli.mjs';
import { chunksOf, oneSlice, sample } from '../support/samples.mjs';
import { compressed, streamedZipOf, tarOf, writeTree } from '../support/tools.mjs';
import { fixturePath, read, slicesOf } from '../support/traces.mjs';

const FOLDER = fixturePath('ctf/whippet-generational-mmc/trace');
const rulesFor = (name) =>
  JSON.stringify({
    description: 'Not a key: "ph": {',
    version: 1,
    spans: [
      { name, begin: 'whippet:init', end: 'whippet:mutator_removed' },
      { name: 'request', begin: 'a:send', end: 'a:reply', match: 'trace_id' },
    ],
  });
const RULES = rulesFor('life');
const { events: EVENTS } = await read(FOLDER, { spans: RULES });
const namesOf = ({ events }) => slicesOf(events).map(({ name }) => name);

function folderWith(t, files) {
  const folder = temporaryFolder(t);
  cpSync(FOLDER, folder, { recursive: true });
  return writeTree(folder, files);
}

function savedPage(t, args, options) {
  const path = join(temporaryFolder(t), 'saved.html');
  assert.equal(tracedrop(['convert', ...args, '-o', path], options).status, 0);
  return readFileSync(path);
}

test('span rules apply from a folder, an archive, a list and a saved page, under any name', async (t) => {
  assert.ok(namesOf({ events: EVENTS }).includes('life'));
  const folder = folderWith(t, { notes: RULES });
  const sources = [
    folder,
    streamedZipOf(folder),
    compressed('gzip', tarOf(folder)),
    [FOLDER, new Blob([RULES])],
    [FOLDER, chunksOf(Buffer.from(`\n${RULES}`), 1)],
    [FOLDER, Buffer.from(`\ufeff${RULES}`, 'utf16le')],
    [FOLDER, compressed('gzip', RULES)],
    savedPage(t, [folder]),
    savedPage(t, [FOLDER, '--spans', join(folder, 'notes')]),
  ];
  for (const source of sources) assert.deepEqual((await read(source, { strict: true })).events, EVENTS);
  assert.match(tracedrop(['top', FOLDER, join(folder, 'notes'), '--name', 'life']).stdout, /life/);
});

test('the option wins, then the first file, and rules that lose are named', async (t) => {
  const folder = folderWith(t, { a: rulesFor('first'), b: rulesFor('second'), c: rulesFor('first') });
  for (const [spans, winner, losers] of [
    [undefined, 'first', ['b']],
    [rulesFor('second'), 'second', ['a', 'c']],
  ]) {
    const result = await read(folder, { spans });
    assert.deepEqual(
      namesOf(result).filter((name) => /first|second/.test(name)),
      [winner],
    );
    assert.deepEqual(
      result.info.warnings.map(({ code, file }) => [code, file]),
      losers.map((name) => ['notice', join(folder, name)]),
    );
  }
});

test('faulty rules among the files are a warning, and rules alone an error', async (t) => {
  const { events, warnings } = await read(folderWith(t, { 'r.json': '{"version":1,"spans":[,]}' }));
  assert.deepEqual(events, (await read(FOLDER)).events);
  assert.match(warnings.join(), /^\S+r\.json: the span rules are not valid: at line 1/);
  await assert.rejects(read({ path: 'r', data: Buffer.from(RULES) }), {
    message: /^r: these are span rules/,
  });
});

test('a trace with a member called "spans" is a trace', async () => {
  const events = '[{"ph":"X","name":"a","ts":0,"dur":1,"args":{"spans":[]}}]';
  for (const text of [`{"version":1,"spans":[],"traceEvents":${events}}`, events.slice(1, -1)])
    for (const size of [1, 1000])
      assert.deepEqual(namesOf(await read(chunksOf(Buffer.from(text), size))), ['a']);
});

test('a saved page gives its files in their order, from any source', async (t) => {
  const odd = '.z "<&\n>é';
  const folder = writeTree(temporaryFolder(t), { [odd]: sample(50_000), b: oneSlice('b'), a: 'junk' });
  const paths = [odd, 'b', 'a'];
  const { events } = await read(paths.map((name) => join(folder, name)));
  const page = savedPage(t, paths, { cwd: folder });
  const withCrLf = Buffer.from(`\ufeff${page}`.replaceAll('>\n<', '>\r\n<'));
  for (const data of [page, withCrLf, chunksOf(page, 301), compressed('gzip', page)]) {
    const result = await read({ path: 'run.html', data });
    assert.deepEqual(result.events, events);
    assert.deepEqual(
      result.info.warnings.map(({ file }) => file),
      ['run.html/a'],
    );
  }
});

test('a page with a later layout is refused', async (t) => {
  const page = savedPage(t, ['-'], { input: oneSlice('a') });
  const later = Buffer.from(`${page}`.replace('version&#34;:1', 'version&#34;:2'));
  await assert.rejects(read(later), { code: 'unsupported-version' });
});

test('a cut page keeps what is whole, and warns', async (t) => {
  const page = savedPage(t, ['-'], { input: sample(50_000) });
  const middle = page.indexOf('<script nonce') >> 1;
  for (let size = middle; size < middle + 4; size++) {
    const { events, warnings } = await read(page.subarray(0, size));
    assert.ok(events.length > 20_000 && events.length < 30_000);
    assert.match(warnings[0], /the saved page is cut short/);
  }
  await assert.rejects(read(page.subarray(0, page.indexOf('<script type'))), { message: /cut short/ });
});
