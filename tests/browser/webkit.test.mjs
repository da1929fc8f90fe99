// Safari's engine, as WebKitGTK, through its WebDriver.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { requireWebKit } from '../../scripts/lib/packages.mjs';
import { serveStatic } from '../../scripts/lib/static-server.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { EXPECTED_IN_PAGE, inPage, writeSiteWithTrace } from './smoke.mjs';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Opens a new site. Gives its folder, and `evaluate`, which runs an async function in its page. */
async function openSite(t) {
  const [program, ...args] = requireWebKit();
  let stop;
  t.after(() => stop?.()); // Before its folder is removed.
  const folder = temporaryFolder(t);
  writeSiteWithTrace(folder);
  const [server, port] = await Promise.all([serveStatic(folder), freePort()]);
  const env = { ...process.env, HOME: folder, TMPDIR: folder, WEBKIT_DISABLE_COMPOSITING_MODE: '1' };
  const driver = spawn(program, [...args, `--port=${port}`], { stdio: 'ignore', detached: true, env });
  const exited = once(driver, 'exit');
  stop = async () => {
    server.close();
    if (driver.exitCode === null) process.kill(-driver.pid, 'SIGTERM');
    await exited;
  };

  const root = `http://127.0.0.1:${port}`;
  const post = async (path, body) => {
    const response = await fetch(`${root}/session${path}`, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    assert.ok(response.ok, value?.message);
    return value;
  };
  while (!(await fetch(`${root}/status`).catch(() => undefined))) {
    assert.equal(driver.exitCode, null, 'the driver has ended');
    await delay(100);
  }
  // Any request of the browser's own goes to the test's server too, and ends there.
  const { host } = new URL(server.address);
  const proxy = { proxyType: 'manual', httpProxy: host, sslProxy: host, noProxy: ['127.0.0.1'] };
  const { sessionId } = await post('', {
    capabilities: { alwaysMatch: { proxy, timeouts: { script: 120_000 } } },
  });
  await post(`/${sessionId}/url`, { url: server.address });
  const evaluate = (work) =>
    post(`/${sessionId}/execute/async`, { script: `(${work})().catch(String).then(arguments[0])`, args: [] });
  return { folder, evaluate };
}

/** A stream that is started and then left holds all of its Blob. */
async function decodeLargeBlob() {
  const { decode } = await import(new URL('index.js', location.href));
  const blob = await (await fetch('large')).blob();
  const streams = [];
  const { stream } = Blob.prototype;
  Blob.prototype.stream = function () {
    streams.push(stream.call(this));
    return streams.at(-1);
  };
  let events = 0;
  for await (const batch of decode(blob)) events += batch.length;
  return { events, abandoned: streams.filter(({ locked }) => !locked).length };
}

const options = { timeout: 240_000, skip: process.platform !== 'linux' && 'WebKitGTK is for Linux' };

test('WebKit shows a trace, and leaves no stream of a large file unread', options, async (t) => {
  const { folder, evaluate } = await openSite(t);
  assert.deepEqual(await evaluate(inPage), EXPECTED_IN_PAGE);
  copyFileSync(new URL('../../dist/index.js', import.meta.url), join(folder, 'index.js'));
  writeFileSync(join(folder, 'large'), sample(200_000));
  assert.deepEqual(await evaluate(decodeLargeBlob), { events: 200_000, abandoned: 0 });
});
