// Writes a command's output to standard output, or to a file that appears whole or not at all.
import {
  accessSync,
  type BigIntStats,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ioError, printable } from '../../lib/api/problems.js';
import { openPaths } from '../paths.js';
import { UsageError } from './command.js';
import { clearProgress, printMessage, STDOUT, writeAll } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
const STDIN = 0;

/** Tells a regular file from all others, by whichever name or link it is reached. `-` is `descriptor`. */
function identity(path: string, descriptor: number): string | undefined {
  let stats: BigIntStats;
  try {
    stats = path === '-' ? fstatSync(descriptor, { bigint: true }) : statSync(path, { bigint: true });
  } catch {
    return undefined; // Reading or writing it will say why.
  }
  if (!stats.isFile()) return undefined;
  return stats.ino > 0 || path === '-' ? `${stats.dev}:${stats.ino}` : realpathSync(path);
}

function warnIfInInputFolder(output: string, inputs: readonly string[]): void {
  // A name that starts with a dot is hidden, or leads out of the folder.
  const isFoundBy = (way: string): boolean =>
    way !== '' && !isAbsolute(way) && !way.split(sep).some((name) => name.startsWith('.'));
  const folder = inputs.find((input) => isFoundBy(relative(input, output)));
  if (folder)
    printMessage(
      `warning: ${printable(output)} is inside ${printable(folder)}, and will count as part of that trace from now on`,
    );
}

/** Refuses an output that is one of `inputs`, or a file in one of those folders. */
export function refuseInputAsOutput(output: string | undefined, inputs: readonly string[]): void {
  const target = identity(output ?? '-', STDOUT);
  if (target === undefined) {
    if (output && output !== '-') warnIfInInputFolder(output, inputs);
    return;
  }
  const files = openPaths(inputs.filter((path) => path !== '-')).map(({ path }) => path);
  if ([...inputs, ...files].some((path) => identity(path, STDIN) === target))
    throw new UsageError(`${output ?? 'standard output'} is also an input; write to another file`);
}

async function writePieces(
  descriptor: number,
  name: string,
  pieces: AsyncIterable<Uint8Array>,
): Promise<void> {
  for await (const piece of pieces) await writeAll(descriptor, piece, name);
}

/** Where a file that does not exist yet would be created: a link can name it. */
function newTarget(path: string): string {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? newTarget(resolve(realpathSync(dirname(path)), readlinkSync(path))) : path;
}

async function fill(
  descriptor: number,
  name: string,
  existing: Stats | undefined,
  pieces: AsyncIterable<Uint8Array>,
): Promise<void> {
  try {
    // The mask that applies to new files would narrow the mode.
    if (existing?.isFile() && fstatSync(descriptor).mode !== existing.mode)
      fchmodSync(descriptor, existing.mode);
    await writePieces(descriptor, name, pieces);
    // Some file systems report a full disk only now, and a crash must not find the old file gone too early.
    if (!existing || existing.isFile()) fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

async function writeWhole(path: string, pieces: AsyncIterable<Uint8Array>): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe cannot be replaced.
  if (existing && !existing.isFile()) return fill(openSync(path, 'w'), path, existing, pieces);
  if (existing) accessSync(path, constants.W_OK);

  const target = existing ? realpathSync(path) : newTarget(path);
  const unique = `${process.pid}-${Date.now().toString(36)}`;
  const partial = join(dirname(target), `.${basename(target).slice(0, 50)}.${unique}.partial`);
  const onSignal = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    clearProgress();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, onSignal);
  try {
    await fill(openSync(partial, 'wx', existing?.mode), path, existing, pieces);
    // An interrupt can end the program that feeds standard input first, which looks like the trace's end.
    for (let turn = 0; turn < 2; turn++) await new Promise(setImmediate);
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
    await writePieces(STDOUT, 'standard output', pieces);
  } else {
    await writeWhole(path, pieces).catch((error) => {
      throw 'syscall' in error ? ioError(error, path) : error;
    });
  }
  clearProgress();
}
