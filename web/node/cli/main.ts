#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { printable, TraceError } from '../../lib/api/problems.js';
import { usePlatform } from '../../lib/platform.js';
import { FORMATS } from '../../lib/presentation/formats.js';
import { nodePlatform } from '../node-platform.js';
import { type Command, helpFor, parseCall, twoColumns, UsageError } from './command.js';
import { ClosedPipe, print, printMessage } from './terminal.js';

declare const VERSION: string;

/** Each is a file in commands/, and is loaded only when it runs. */
const COMMANDS = ['view', 'convert', 'info', 'top', 'slowest', 'diff', 'replay', 'site'];

async function load(name: string): Promise<Command> {
  return (await import(`./commands/${name}.ts`)).command;
}

async function overview(): Promise<string> {
  const commands = await Promise.all(COMMANDS.map(load));
  return `Opens profiler traces, and says where the time went.

Usage:
${twoColumns(commands.map(({ usage, about }) => [`tracedrop ${usage.replace(/ \[-.*/, '')}`, about.split('\n')[0]!]))}
Formats:
${twoColumns(Object.entries(FORMATS).map(([name, { title, fileNames }]) => [name, `${title} (${fileNames})`]))}
A PATH is a file, a folder or an archive, and - is standard input. Several paths are one trace.
"tracedrop COMMAND --help" lists a command's options, and "tracedrop --version" prints the version.
`;
}

async function run(args: string[]): Promise<number | undefined> {
  const [first = '', second = ''] = args;
  if (first === '--version' || first === '-v') return print(`${VERSION}\n`);
  if (first === 'help' && COMMANDS.includes(second)) return print(helpFor(await load(second)));
  if (first === '--help' || first === '-h' || first === 'help') return print(await overview());

  const isNamed = COMMANDS.includes(first);
  if (!isNamed && /^[a-z]+$/.test(first) && !existsSync(first))
    throw new UsageError(`"${first}" is neither a command nor a file`);
  const command = await load(isNamed ? first : 'view');
  const { operands, flags } = parseCall(command, isNamed ? args.slice(1) : args);
  return flags.help ? print(helpFor(command)) : command.run(operands, flags);
}

function report(error: unknown): number {
  if (error instanceof ClosedPipe) return 0;
  const isWrongCall =
    error instanceof UsageError || (error instanceof TraceError && error.code === 'invalid-argument');
  printMessage(`error: ${printable(error instanceof Error ? error.message : String(error))}`);
  if (error instanceof UsageError) printMessage('Run "tracedrop --help" for usage.');
  return isWrongCall ? 2 : 1;
}

usePlatform(nodePlatform);
// An open standard input would otherwise keep the process alive. All output has been written by now.
process.exit(await run(process.argv.slice(2)).catch(report));
