// Serves the viewer, and builds it anew whenever a source changes: `npm run watch -- TRACE`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { announce, attempt, root } from './lib/system.mjs';

/** An editor saves in several steps. */
const SETTLE_MS = 100;
const SOURCE = /(?<!generated)\.(c|h|ts|tsx|css)$/;

let onChange = () => {};
for (const folder of ['include', 'src', 'web'])
  watch(join(root, folder), { recursive: true }, (_, name) => SOURCE.test(name ?? '') && onChange());

/** @type {import('node:child_process').ChildProcess | undefined} */
let server;

/** The server holds the viewer that it started with. */
async function restartServer() {
  const flags = server ? ['--no-open'] : [];
  if (server?.kill()) await once(server, 'exit');
  const args = [join(root, 'dist', 'cli.js'), 'view', ...process.argv.slice(2), ...flags];
  server = spawn(process.execPath, args, { cwd: process.env.INIT_CWD, stdio: 'inherit' });
}

process.on('SIGTERM', () => {
  server?.kill();
  process.exit();
});

for (;;) {
  const changed = new Promise((resolve) => {
    onChange = () => resolve(undefined);
  });
  const { ok } = attempt(process.execPath, ['scripts/build.mjs'], {
    stdio: 'inherit',
    env: { ...process.env, TRACEDROP_QUICK: '1' },
  });
  if (ok) await restartServer();
  announce(ok ? 'built; reload the page' : 'the build has failed, and runs again at the next change');
  await changed;
  await delay(SETTLE_MS);
}
