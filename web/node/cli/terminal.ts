// Standard output, messages and the progress line. Files and pipes are written through their descriptors,
// so nothing is left queued. A terminal gets Node's stream, without which a Windows console garbles UTF-8.
import { writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { ioError } from '../../lib/api/problems.js';
import type { Progress } from '../../lib/bindings/pump.js';
import { formatBytes } from '../../lib/presentation/units.js';

/** The reader has all that it wants, as with `| head`. That is no failure. */
export class ClosedPipe extends Error {}

export const STDOUT = 1;
const STDERR = 2;
const PROGRESS_DELAY_MS = 300;
const PROGRESS_INTERVAL_MS = 100;

let isProgressShown = false;
let nextProgressAt = performance.now() + PROGRESS_DELAY_MS;

/** A failure reaches the callback of the write, and must not end the process as an event. */
const terminals = new Map(
  (
    [
      [STDOUT, 'stdout'],
      [STDERR, 'stderr'],
    ] as const
  )
    .filter(([descriptor]) => isatty(descriptor))
    .map(([descriptor, name]) => [descriptor as number, process[name].on('error', () => {})]),
);

/** `name` is for the error message. */
export async function writeAll(descriptor: number, bytes: Uint8Array, name: string): Promise<void> {
  const terminal = terminals.get(descriptor);
  if (terminal) {
    const error = await new Promise((resolve) => terminal.write(bytes, resolve));
    if (error) throw ioError(error, name);
    return;
  }
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // A parent that reads through a socket pair resets it on closing.
      if (code === 'EPIPE' || code === 'ECONNRESET') throw new ClosedPipe();
      if (code !== 'EAGAIN') throw ioError(error, name);
      await delay(1);
    }
  }
}

export async function print(text: string): Promise<undefined> {
  clearProgress();
  await writeAll(STDOUT, Buffer.from(text), 'standard output');
}

function writeToStderr(text: string): void {
  try {
    if (terminals.has(STDERR)) process.stderr.write(text);
    else writeSync(STDERR, text);
  } catch {
    // There is nowhere left to say so.
  }
}

export function clearProgress(): void {
  if (isProgressShown) writeToStderr('\r\x1b[K');
  isProgressShown = false;
}

/** Prints a line on standard error. Text from a trace has to go through `printable` first. */
export function printMessage(line: string): void {
  clearProgress();
  writeToStderr(`${line}\n`);
}

function drawProgress({ loaded, total }: Progress): void {
  if (performance.now() < nextProgressAt) return;
  nextProgressAt = performance.now() + PROGRESS_INTERVAL_MS;
  const share = total ? ` of ${formatBytes(total)} (${Math.floor((100 * loaded) / total)}%)` : '';
  writeToStderr(`\rReading ${formatBytes(loaded)}${share}\x1b[K`);
  isProgressShown = true;
}

/** An `onProgress` for a terminal, and `undefined` elsewhere. */
export const showProgress = terminals.has(STDERR) && process.env.TERM !== 'dumb' ? drawProgress : undefined;
