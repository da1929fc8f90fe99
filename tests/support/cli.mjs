// Runs the built command line.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** Gives `{ status, stdout, stderr }`, the last two as text. */
export function tracedrop(args, options) {
  return spawnSync(process.execPath, [CLI, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    timeout: 120_000,
    ...options,
  });
}

/** Starts a command that keeps running, and ends it with the test `t`. Resolves once it prints `pattern`. */
export async function startTracedrop(t, args, pattern, options) {
  const child = spawn(process.execPath, [CLI, ...args], options);
  t.after(() => child.kill());
  const running = { child, output: '', exited: once(child, 'close') };
  running.match = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        running.output += text;
        const match = pattern.exec(running.output);
        if (match) resolve(match);
      });
    }
    running.exited.then(() => reject(new Error(`it ended without printing ${pattern}: ${running.output}`)));
  });
  return running;
}

/** A folder that is removed with the test `t`. */
export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'tracedrop-test-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
