import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, cpSync, createReadStream, openAsBlob, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { convert, decode } from 'tracedrop';
import { CLI, temporaryFolder } from '../support/cli.mjs';
import { chunksOf, endless, endlessTrace, oneSlice, sample } from '../support/samples.mjs';
import { compressed, tarOf, writeTree } from '../support/tools.mjs';
import { convertedJson, fixture, read, slicesOf } from '../support/traces.mjs';

const TRACE = sample(20_000);
const { events: EVENTS } = await read(TRACE);
const namesIn = async (source) => slicesOf((await read(source)).events).map(({ name }) => name);

/** Gives the same buffer every time, as a loop around a file handle does. */
async function* reusingOneBuffer(size) {
  const buffer = Buffer.alloc(size);
  for (let at = 0; at < TRACE.length; at += size) yield buffer.subarray(0, TRACE.copy(buffer, 0, at));
}

const SOURCES = {
  'a Uint8Array inside a larger buffer': () =>
    Buffer.concat([Buffer.alloc(3), TRACE, Buffer.alloc(3)]).subarray(3, -3),
  'an ArrayBuffer': () => Uint8Array.from(TRACE).buffer,
  'a Blob': () => new Blob([TRACE]),
  'a File': () => new File([TRACE], 'trace.json'),
  'a Response': () => new Response(TRACE),
  'a ReadableStream': () => new Blob([TRACE]).stream(),
  'an async iterable': () => chunksOf(TRACE, 1000),
  'an async iterable that reuses its buffer': () => reusingOneBuffer(3),
  'a Node.js stream': (path) => createReadStream(path),
  'an array of Files': () => [new File([TRACE], 'a')],
  'an array of { path, data }': () => [{ path: 'a/b', data: new Blob([TRACE]).stream() }],
  'a path': (path) => path,
  'an array of paths': (path) => [path],
  'a folder': (path) => join(path, '../..'),
};

for (const [kind, make] of Object.entries(SOURCES)) {
  test(`${kind} is a source`, async (t) => {
    const path = join(writeTree(temporaryFolder(t), { 'inner/trace': TRACE }), 'inner/trace');
    assert.deepEqual((await read(make(path))).events, EVENTS);
    assert.deepEqual((await convertedJson(make(path))).traceEvents, EVENTS);
  });
}

test('what fetch() gives is a source, with its length as the total', async (t) => {
  const server = createServer((request, response) => {
    if (request.url === '/plain') response.end(TRACE);
    else if (request.url === '/encoded')
      response.setHeader('content-encoding', 'gzip').end(compressed('gzip', TRACE));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${server.address().port}`;
  for (const [path, total] of [
    ['/plain', TRACE.length],
    ['/encoded', undefined],
  ]) {
    let last;
    const { events } = await read(await fetch(base + path), { onProgress: (progress) => (last = progress) });
    assert.deepEqual([events.length, last], [EVENTS.length, { loaded: TRACE.length, total }]);
  }
  await assert.rejects(read(await fetch(`${base}/gone`)), {
    code: 'io',
    file: `${base}/gone`,
    message: /404/,
  });
});

test('a folder is read in depth and in order, without hidden files, and each file once', async (t) => {
  const names = ['b', 'a/z', 'c', '.hidden', '.git/x'];
  const folder = writeTree(
    temporaryFolder(t),
    Object.fromEntries(names.map((name) => [name, oneSlice(name)])),
  );
  symlinkSync(folder, join(folder, 'loop'));
  symlinkSync('missing', join(folder, 'dangling'));
  assert.deepEqual(await namesIn([folder, join(folder, 'b')]), ['a/z', 'b', 'c']);
  assert.deepEqual(await namesIn([join(folder, 'b'), relative('.', join(folder, 'b'))]), ['b']);
  symlinkSync('b', join(folder, 'latest'));
  assert.deepEqual(await namesIn(folder), ['a/z', 'b', 'c']);
  assert.deepEqual(await namesIn(join(folder, '.hidden')), ['.hidden']);
});

test('what cannot be read in a folder is left out, with a warning', (t) => {
  const files = { a: oneSlice('a'), 'lost+found/b': oneSlice('b'), secret: oneSlice('c') };
  const top = temporaryFolder(t);
  const folder = writeTree(join(top, 'run'), files);
  symlinkSync('loop', join(folder, 'loop'));
  // Root can read everything, and another user perhaps not this project.
  cpSync(dirname(CLI), top, { recursive: true, filter: (path) => !path.endsWith('types') });
  writeTree(top, { 'package.json': '{"type":"module"}' });
  const modes = { '.': 0o755, 'run/lost+found': 0, 'run/secret': 0 };
  for (const [path, mode] of Object.entries(modes)) chmodSync(join(top, path), mode);
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const info = (path) =>
    spawnSync(process.execPath, ['cli.js', 'info', '--json', path], { cwd: top, encoding: 'utf8', ...user });
  const [whole, named] = [info('run'), info('run/secret')];
  chmodSync(join(folder, 'lost+found'), 0o700);

  assert.equal(JSON.parse(whole.stdout).events, 1);
  assert.deepEqual(whole.stderr.trim().split('\n'), [
    'warning: run/loop: too many symbolic links encountered, so it is left out',
    'warning: run/lost+found: permission denied, so it is left out',
    'warning: run/secret: permission denied, so it is left out',
  ]);
  assert.deepEqual([named.status, named.stderr], [1, 'error: run/secret: permission denied\n']);
});

test('a stray file beside a trace is a warning', async () => {
  const { events, info } = await read([new File(['notes'], 'README'), new File([TRACE], 'trace')]);
  assert.equal(events.length, EVENTS.length);
  assert.deepEqual(
    info.warnings.map(({ code, file }) => [code, file]),
    [['unknown-format', 'README']],
  );
});

test('what is no source is refused', async (t) => {
  for (const source of [
    undefined,
    null,
    7,
    {},
    [7],
    { path: 'a', data: 'text' },
    ReadableStream.from(['text']),
  ])
    await assert.rejects(read(source), { name: 'TraceError', code: 'invalid-argument' });
  for (const source of [[], temporaryFolder(t)]) await assert.rejects(read(source), { code: 'empty' });
  const missing = join(temporaryFolder(t), 'missing');
  await assert.rejects(read(missing), {
    code: 'io',
    file: missing,
    message: `${missing}: no such file or directory`,
  });
});

test('a source that fails gives an io error with its cause', async () => {
  const cause = new Error('the line dropped');
  for (const size of [0, 5000]) {
    const data = (async function* () {
      yield TRACE.subarray(0, size);
      throw cause;
    })();
    await assert.rejects(read({ path: 'net', data }), { code: 'io', file: 'net', cause });
  }
});

test('a live stream gives its first events without more bytes', async () => {
  const stream = new ReadableStream({ start: (controller) => controller.enqueue(oneSlice('first')) });
  for await (const batch of decode(stream)) return assert.equal([...batch][0].name, 'first');
});

test('progress rises to the total over all files', async () => {
  const seen = [];
  await read([new Blob([TRACE]), TRACE], { onProgress: (progress) => seen.push(progress) });
  assert.ok(seen.length > 4 && seen.every(({ loaded }, i) => i === 0 || loaded > seen[i - 1].loaded));
  assert.deepEqual(seen.at(-1), { loaded: 2 * TRACE.length, total: 2 * TRACE.length });
});

test('a source is read only as fast as batches are taken, and leaving the loop cancels every stream', async () => {
  const [first, second] = [endlessTrace(), endlessTrace()];
  for await (const _ of decode([first.stream, second.stream])) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    break;
  }
  assert.ok(first.reads <= 4 && second.reads <= 4);
  assert.deepEqual([first.isCancelled, second.isCancelled], [true, true]);
});

test('no file stays open, however the reading ends', { skip: process.platform !== 'linux' }, async (t) => {
  const folder = writeTree(temporaryFolder(t), { a: TRACE, b: TRACE.subarray(0, -1) });
  const archive = join(writeTree(temporaryFolder(t), { tar: compressed('gzip', tarOf(folder)) }), 'tar');
  const before = readdirSync('/proc/self/fd').length;
  for (const source of [folder, archive]) {
    await read(source);
    await assert.rejects(read(source, { strict: true }), { code: 'strict' });
    for await (const _ of decode(source)) break;
  }
  assert.ok(readdirSync('/proc/self/fd').length <= before);
});

const READERS = {
  decode: read,
  convert: (source, options) => convert(source, options).pipeTo(new WritableStream()),
};
for (const [name, readAll] of Object.entries(READERS)) {
  test(`${name} does not start under an aborted signal`, async () => {
    await assert.rejects(readAll(TRACE, { signal: AbortSignal.abort() }), { name: 'AbortError' });
  });

  test(`${name} stops with the signal's reason, whether the source flows or stalls`, async () => {
    const never = new Promise(() => {});
    const stalled = (...chunks) => {
      const source = { isCancelled: false };
      source.stream = new ReadableStream({
        pull: (controller) => (chunks.length > 0 ? controller.enqueue(chunks.shift()) : never),
        cancel: () => void Object.assign(source, { isCancelled: true }),
      });
      return source;
    };
    for (const source of [endlessTrace(), stalled(TRACE), stalled()]) {
      const controller = new AbortController();
      const reason = new Error('enough');
      setTimeout(() => controller.abort(reason), 50);
      await assert.rejects(readAll(source.stream, { signal: controller.signal }), reason);
      assert.ok(source.isCancelled);
    }
  });
}

test('convert reads only as fast as it is read, and cancelling it cancels the source', async () => {
  const source = endlessTrace();
  const reader = convert(source.stream).getReader();
  assert.match(Buffer.from((await reader.read()).value).toString(), /^\{"traceEvents":\[/);
  await new Promise((resolve) => setTimeout(resolve, 50));
  await reader.cancel();
  assert.ok(source.reads <= 5 && source.isCancelled);
});

test('an endless stream that is no trace is refused at its start', async () => {
  const SNIFFED_BYTES = 65_536;
  const source = endless(Buffer.alloc(4096, 'x'), Buffer.alloc(4096, 'x'));
  await assert.rejects(read(source.stream), { code: 'unknown-format' });
  assert.ok(4096 * (source.reads - 3) <= SNIFFED_BYTES && source.isCancelled);
});

test('a trace that knows its own end does not wait for that of its stream', async () => {
  const start = gunzipSync(fixture('vmprof/lines.prof.gz'));
  const { events } = await read(start);
  const filler = Buffer.alloc(1 << 16, ' ');
  async function* stalling() {
    yield start;
    await new Promise(() => {});
  }
  async function* endlessGzip() {
    yield compressed('gzip', start);
    for (const member = compressed('gzip', filler); ; ) yield member;
  }
  for (const source of [stalling(), endlessGzip()]) assert.deepEqual((await read(source)).events, events);
});

test('a large Blob gives the same events from memory, from a file, and if its stream breaks', async (t) => {
  const trace = sample(120_000);
  assert.ok(trace.length > 5e6, 'it is large enough to be streamed');
  const folder = writeTree(temporaryFolder(t), { trace });
  class Breaking extends Blob {
    slice(start, end) {
      const part = super.slice(start, end);
      const pieces = [new Uint8Array(trace.subarray(start, start + 1000))];
      const pull = (controller) =>
        pieces.length > 0 ? controller.enqueue(pieces.pop()) : controller.error(new Error('gone'));
      return Object.assign(part, { stream: () => new ReadableStream({ type: 'bytes', pull }) });
    }
  }
  // Only the build for browsers streams them.
  const inBrowsers = await import('../../dist/index.js');
  const digest = async (source) =>
    createHash('sha1')
      .update(Buffer.from(await new Response(inBrowsers.convert(source)).arrayBuffer()))
      .digest('hex');
  const blobs = [new Blob([trace]), await openAsBlob(join(folder, 'trace')), new Breaking([trace])];
  for (const blob of blobs) assert.equal(await digest(blob), await digest(trace));
});
