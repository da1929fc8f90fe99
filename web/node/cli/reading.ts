// The operands and flags of every command that reads a trace.
import { readFileSync } from 'node:fs';
import type { DecodeOptions } from '../../lib/api/decode.js';
import { ioError } from '../../lib/api/problems.js';
import type { Format } from '../../lib/bindings/generated.js';
import type { Input } from '../../lib/input/input.js';
import { checkSideInput } from '../../lib/input/side-inputs.js';
import { type NamedData, openSource } from '../../lib/input/sources.js';
import { type Flags, type FlagValues, UsageError } from './command.js';
import { printMessage, showProgress } from './terminal.js';

export const READING_FLAGS = {
  format: { value: 'NAME', help: 'accept only this input format' },
  spans: { value: 'FILE', help: 'span rules for CTF traces' },
  symbols: {
    value: 'PATH',
    repeats: true,
    help: 'a program, library, symbol map or folder that names addresses (repeatable)',
  },
  strict: { help: 'fail at the first warning' },
  from: { value: 'TIME', help: "keep what follows this time from the trace's start, such as 1.5s" },
  until: { value: 'TIME', help: 'keep what precedes this time, such as 200ms' },
  absolute: { help: 'take --from and --until as values of "ts"' },
  frames: { value: 'A:B', help: 'keep frame A up to, not including, frame B; the first is 0' },
  'min-duration': { value: 'TIME', help: 'leave out shorter slices' },
  thread: { value: 'ID|NAME', repeats: true, help: 'keep this thread; * is any text (repeatable)' },
  name: {
    value: 'TEXT',
    repeats: true,
    help: 'keep events whose name contains this; * is any text (repeatable)',
  },
  exclude: { value: 'TEXT', repeats: true, help: 'leave out events whose name contains this (repeatable)' },
  value: { value: 'NAME', help: 'weigh samples by this value; "info" lists them' },
  align: { value: 'start', help: 'start all recordings together, whatever their clocks say' },
} as const satisfies Flags;

/** The paths as a source, with `-` for standard input. */
export function sourceOf(paths: readonly string[]): (string | NamedData)[] {
  if (paths.length === 0) throw new UsageError('name a trace: a file, a folder, or - for standard input');
  return [...new Set(paths)].map((path) =>
    path === '-' ? { path: 'standard input', data: process.stdin } : path,
  );
}

export function inputsOf(paths: readonly string[]): Promise<Input[]> {
  return openSource(sourceOf(paths));
}

/** The rules are checked here, where the name of their file is known. */
export async function readSpans(path: string | undefined): Promise<Uint8Array | undefined> {
  if (path === undefined) return undefined;
  try {
    const bytes = readFileSync(path);
    await checkSideInput({ kind: 'spans', path, bytes });
    return bytes;
  } catch (error) {
    throw ioError(error, path);
  }
}

/** The options that the flags ask for, with warnings and progress on standard error. */
export async function readingOptions(flags: FlagValues<typeof READING_FLAGS>): Promise<DecodeOptions> {
  return {
    format: flags.format as Format | undefined,
    spans: await readSpans(flags.spans),
    symbols: flags.symbols,
    filter: {
      from: flags.from,
      until: flags.until,
      absolute: flags.absolute,
      frames: flags.frames,
      minDuration: flags['min-duration'],
      thread: flags.thread,
      name: flags.name,
      exclude: flags.exclude,
    },
    value: flags.value,
    align: flags.align as 'start' | undefined,
    strict: flags.strict,
    onWarning: (warning) => printMessage(`warning: ${warning.message}`),
    onProgress: showProgress,
  };
}
