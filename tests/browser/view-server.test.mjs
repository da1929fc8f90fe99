// The server behind `tracedrop view`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { startTracedrop, temporaryFolder, tracedrop } from '../support/cli.mjs';
import { fixturePath } from '../support/traces.mjs';

const TRACE = fixturePath('spall/v1-hello/trace.spall');

async function serve(t, paths) {
  const { match } = await startTracedrop(
    t,
    [...paths, '--no-open', '--port', '0'],
    /http:\/\/127\.0\.0\.1:(\d+)\//,
  );
  const ask = async (path, options) => {
    const [response] = await once(
      request({ host: '127.0.0.1', port: match[1], path, agent: false, ...options }).end(),
      'response',
    );
    return { status: response.statusCode, body: Buffer.concat(await response.toArray()) };
  };
  return { ask, port: match[1] };
}

test('it serves the viewer and the files named, whole or by range, and nothing else', async (t) => {
  const { ask } = await serve(t, [TRACE]);
  const bytes = readFileSync(TRACE);
  assert.match(String((await ask('/')).body), /<tracedrop-viewer page listing=/);
  assert.deepEqual(JSON.parse((await ask('/trace.json')).body).files, [
    { path: 'trace.spall', size: bytes.length, url: 'trace/0' },
  ]);
  assert.deepEqual(await ask('/trace/0'), { status: 200, body: bytes });
  assert.deepEqual(await ask('/trace/0', { headers: { range: 'bytes=8-15' } }), {
    status: 206,
    body: bytes.subarray(8, 16),
  });
  assert.equal((await ask('/trace/0', { headers: { range: 'bytes=99999-' } })).status, 416);
  for (const path of [
    '/trace/1',
    '/trace/../../package.json',
    '/%2e%2e/cli.js',
    '/cli.js',
    '/case.json',
    TRACE,
    '//',
    '/%',
  ]) {
    assert.equal((await ask(path)).status, 404, path);
  }
  assert.equal((await ask('/trace/0', { method: 'PUT' })).status, 405);
});

test('it refuses a foreign Host header', async (t) => {
  const { ask, port } = await serve(t, [TRACE]);
  const statusFor = async (host) => (await ask('/trace/0', { headers: { host } })).status;
  for (const host of ['example.test', `localhost.example.test:${port}`, '127.0.0.1.example.test'])
    assert.equal(await statusFor(host), 403, host);
  assert.equal(await statusFor(`localhost:${port}`), 200);
});

test('a missing file and a port in use are errors in words', async (t) => {
  const missing = tracedrop(['view', 'no-such.spall', '--no-open']);
  assert.deepEqual(
    [missing.status, missing.stderr],
    [1, 'error: no-such.spall: no such file or directory\n'],
  );
  const { port } = await serve(t, []);
  const busy = tracedrop(['view', '--no-open', '--port', port]);
  assert.deepEqual(
    [busy.status, busy.stderr],
    [1, `error: port ${port} is in use; choose another with --port\n`],
  );
});

test('a file that has shrunk or gone is refused at once', async (t) => {
  const path = join(temporaryFolder(t), 'trace.spall');
  copyFileSync(TRACE, path);
  const { ask } = await serve(t, [path]);
  for (const spoil of [truncateSync, rmSync]) {
    spoil(path);
    assert.equal((await ask('/trace/0')).status, 410);
  }
});
