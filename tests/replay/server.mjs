// Starts `tracedrop replay` on a port that it picks itself.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startTracedrop, temporaryFolder } from '../support/cli.mjs';
import { MockProfiler } from './mock-profiler.mjs';

export const LISTENING = /Listening on 127\.0\.0\.1:(\d+)\./;

/** `trace` is a path, or the contents of a file. */
export async function startReplay(t, trace, flags = []) {
  const path = typeof trace === 'string' ? trace : join(temporaryFolder(t), 'trace');
  if (path !== trace) writeFileSync(path, trace);
  const server = await startTracedrop(t, ['replay', path, '--port', '0', ...flags], LISTENING);
  server.port = Number(server.match[1]);
  return server;
}

/** Captures all that the server has, after which that has to end well. */
export async function captureAll(server, protocol = 76, options = {}) {
  const profiler = await new MockProfiler(protocol, options).capture(server.port);
  assert.deepEqual(await server.exited, [0, null], server.output);
  return profiler;
}
