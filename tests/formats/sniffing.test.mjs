// No format claims the file of another, or ordinary text.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createDecoder } from 'tracedrop';
import { unwrapped } from '../../scripts/fuzz/unpack.mjs';
import { root } from '../../scripts/lib/system.mjs';
import { findTraces } from '../../scripts/lib/traces.mjs';
import { bytesOf } from '../support/json-profiles.mjs';
import { read, readInChunks } from '../support/traces.mjs';

const folders = readdirSync(join(root, 'src', 'formats'), { withFileTypes: true });
const formats = folders.filter((entry) => entry.isDirectory()).map(({ name }) => name);
const traces = findTraces().filter(({ format }) => formats.includes(format));
const SNIFFED_BYTES = 65 << 10;
const readWhole = (files, options) => readInChunks(files, () => Infinity, options);

test('every fixture is taken by its own format, under any name, and refused by each other', async () => {
  for (const { name, format, files } of traces) {
    const [bytes] = Object.values(files);
    const unnamed = files.metadata ? files : { file: unwrapped(bytes).subarray(0, SNIFFED_BYTES) };
    const { info } = await readWhole(unnamed);
    if (!info.format) continue; // A side input, or a file that is there to be refused.
    assert.equal(info.format, format, name);
    for (const other of formats.filter((each) => each !== format)) {
      const { error, events } = await readWhole(unnamed, { format: other });
      assert.ok(error && events.length === 0, `${name} as ${other}`);
    }
  }
});

test('ordinary text is no trace', async () => {
  const own = [
    'README.md',
    'LICENSE',
    'package.json',
    'package-lock.json',
    'CMakeLists.txt',
    'src/base/heap.c',
    'docs/span-rules.schema.json',
  ];
  const texts = [
    ...own.map((path) => readFileSync(join(root, path))),
    'name,count\napples,3\npears,12\n',
    '[INFO] started on port 8080\n[WARN] slow request\n',
    '2026-01-01 12:00:00 GET /index.html 200 OK\n',
    '<!doctype html>\n<title>Hello</title>\n',
    '\nA letter that starts with an empty line.\n',
    '[1, 2, 3]',
    'main;lines 1\rmain;that_end_in_cr 2\r',
    '{"nodes":[{"id":1,"name":"a"}],"links":[]}',
    '{"profiles":[{"name":"default"}],"shared":{"cache":true},"meta":{"version":1,"interval":5}}',
    '{"head":{"title":"a"},"threads":[{"id":1,"posts":[]}],"libs":["a"],"samples":[1,2]}',
  ];
  for (const text of texts)
    await assert.rejects(read(Buffer.from(text)), { code: 'unknown-format' }, String(text).slice(0, 40));
});

test('the first telling key decides, however much comes before it or in it', async () => {
  const traceEvents = [{ ph: 'X', name: 'a', ts: 1, dur: 1 }];
  const nodes = [{ id: 1, callFrame: { functionName: 'a' } }];
  const many = Array(50_000).fill(1);
  const cases = [
    ['json', { name: 'x'.repeat(100_000), traceEvents }],
    ['json', { samples: many.map((sf) => ({ sf })), traceEvents }],
    ['json', { traceEvents, nodes }],
    ['json', { otherData: { nodes }, meta: { interval: 1 }, traceEvents }],
    ['v8', { samples: many, nodes }],
    ['v8', { title: 'x'.repeat(5000), startTime: 0, nodes, samples: [1] }],
  ];
  for (const [format, value] of cases) {
    for (const bytes of [bytesOf(value), Buffer.from(`\ufeff${JSON.stringify(value)}`, 'utf16le')])
      assert.equal((await read(bytes)).info.format, format, Object.keys(value).join());
  }
});

test('a live stream of JSON gives its first event without waiting for more', async () => {
  const event = JSON.stringify({
    name: 'a name that fills the first head',
    cat: 'c',
    ph: 'i',
    pid: 1,
    tid: 1,
    ts: 1,
  });
  for (const text of [`${event}\n`, `[${event},`, `{"traceEvents":[${event},`]) {
    const decoder = await createDecoder();
    assert.equal([...decoder.push(bytesOf(text))].flatMap((batch) => [...batch]).length, 1, text);
  }
});
