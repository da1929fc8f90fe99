// What a command of the CLI consists of, and how its arguments and help follow from that.
import { parseArgs } from 'node:util';

/** The call is wrong, and not the input. The exit status is 2. */
export class UsageError extends Error {}

export interface Flag {
  help: string;
  /** What the help calls its value. A flag without one is a switch. */
  value?: string;
  short?: string;
  repeats?: true;
}

export type Flags = Record<string, Flag>;

export type FlagValues<Declared extends Flags> = {
  [Name in keyof Declared]?: Declared[Name] extends { repeats: true }
    ? string[]
    : Declared[Name] extends { value: string }
      ? string
      : boolean;
};

export interface Command<Declared extends Flags = Flags> {
  /** What follows `tracedrop` in the help. */
  usage: string;
  about: string;
  flags: Declared;
  /** Resolves to the exit status, if that is not 0. */
  run(operands: string[], flags: FlagValues<Declared>): Promise<number | undefined>;
}

export function defineCommand<const Declared extends Flags>(command: Command<Declared>): Command<Declared> {
  return command;
}

const HELP_FLAG: Flags = { help: { short: 'h', help: 'show this help' } };

export function twoColumns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join('');
}

export function helpFor(command: Command): string {
  const rows = Object.entries({ ...command.flags, ...HELP_FLAG }).map(
    ([name, flag]) =>
      [`${flag.short ? `-${flag.short},` : '   '} --${name} ${flag.value ?? ''}`, flag.help] as const,
  );
  return `Usage: tracedrop ${command.usage}\n\n${command.about}\n\nOptions:\n${twoColumns(rows)}`;
}

export function parseCall(
  command: Command,
  args: string[],
): { operands: string[]; flags: FlagValues<Flags> } {
  const options = Object.entries({ ...command.flags, ...HELP_FLAG }).map(
    ([name, { value, short, repeats }]) => [
      name,
      { type: value ? 'string' : 'boolean', multiple: repeats ?? false, ...(short && { short }) },
    ],
  );
  try {
    const { positionals, values } = parseArgs({
      args,
      allowPositionals: true,
      options: Object.fromEntries(options),
    });
    return { operands: positionals, flags: values as FlagValues<Flags> };
  } catch (error) {
    const { message } = error as Error;
    const unfilled = /argument is ambiguous.*'(--[\w-]+)=/s.exec(message)?.[1];
    if (unfilled)
      throw new UsageError(
        `${unfilled} needs a value; write one that starts with a dash as ${unfilled}=-VALUE`,
      );
    // The first sentence names the fault. The rest is advice for other programs.
    throw new UsageError(message.split(/\.\s/)[0]!.replace(/^./, (first) => first.toLowerCase()));
  }
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new UsageError(`--port takes a number from 0 to 65535, not "${text}"`);
  return Number(text);
}
