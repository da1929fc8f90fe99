// Writes a command's output to standard output, or to a file that appears whole or not at all.
import { closeSync, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ioError } from '../../lib/problems.js';
import { clearProgress, STDOUT, writeAll } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

async function writeInPlace(
  path: string,
  flags: string,
  mode: number | undefined,
  name: string,
  pieces: AsyncIterable<Uint8Array>,
): Promise<void> {
  const descriptor = openSync(path, flags, mode);
  try {
    for await (const piece of pieces) await writeAll(descriptor, piece, name);
  } finally {
    closeSync(descriptor);
  }
}

async function writeWhole(path: string, pieces: AsyncIterable<Uint8Array>): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe cannot be replaced.
  if (existing && !existing.isFile()) return writeInPlace(path, 'w', undefined, path, pieces);

  const target = existing ? realpathSync(path) : path;
  const partial = join(dirname(target), `.${basename(target).slice(0, 100)}.${process.pid}.partial`);
  const onSignal = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    clearProgress();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    await writeInPlace(partial, 'wx', existing?.mode, path, pieces);
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

export async function writeOutput(
  path: string | undefined,
  pieces: AsyncIterable<Uint8Array>,
): Promise<void> {
  if (path === undefined || path === '-') {
    for await (const piece of pieces) await writeAll(STDOUT, piece, 'standard output');
  } else {
    await writeWhole(path, pieces).catch((error) => {
      throw 'syscall' in error ? ioError(error, path) : error;
    });
  }
  clearProgress();
}
