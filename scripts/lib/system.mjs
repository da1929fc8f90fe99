// Running programs, and the folders that the scripts work in.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Compilers and sources are kept for each user, so that a new clone starts quickly. */
export const cache =
  process.env.TRACEDROP_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'tracedrop');

/** A failure that the user can mend, shown without a stack trace. */
export class SetupError extends Error {}

process.on('uncaughtException', (error) => {
  console.error(error instanceof SetupError ? `error: ${error.message}` : error);
  process.exit(1);
});

/** @param {string} message */
export function announce(message) {
  console.error(`> ${message}`);
}

export const IS_WINDOWS = process.platform === 'win32';

/** @param {string} name @returns {string | undefined} */
export function findProgram(name) {
  const endings = IS_WINDOWS ? ['.exe', '.bat', '.cmd'] : [''];
  for (const folder of (process.env.PATH ?? '').split(delimiter)) {
    for (const ending of endings) {
      try {
        accessSync(join(folder, name + ending), constants.X_OK);
        return join(folder, name + ending);
      } catch {
        // It may be in the next folder.
      }
    }
  }
  return undefined;
}

/** @typedef {import('node:child_process').SpawnSyncOptions} RunOptions */

/**
 * Windows starts a batch file only through its shell, which takes one line and splits it at spaces.
 * @param {string} program @param {string[]} args @param {string} [platform]
 * @returns {{ file: string, args: string[], shell: boolean }}
 */
export function spawnable(program, args, platform = process.platform) {
  if (platform !== 'win32' || !/\.(bat|cmd)$/i.test(program)) return { file: program, args, shell: false };
  const words = [program, ...args].map((word) => `"${word.replaceAll('"', '""').replace(/\\+$/, '$&$&')}"`);
  return { file: words.join(' '), args: [], shell: true };
}

/**
 * Runs a program quietly.
 * @param {string} program @param {string[]} args @param {RunOptions} [options]
 * @returns {{ ok: boolean, stdout: string, stderr: string }}
 */
export function attempt(program, args, options) {
  const { file, args: words, shell } = spawnable(program, args);
  const result = spawnSync(file, words, {
    cwd: root,
    maxBuffer: 2 ** 28,
    shell,
    ...options,
    encoding: 'utf8',
  });
  return {
    ok: result.status === 0,
    stdout: result.stdout ?? '',
    stderr: result.stderr ?? result.error?.message ?? '',
  };
}

/**
 * Runs a program that has to succeed. Its output shows only if it does not.
 * @param {string} program @param {string[]} args @param {RunOptions} [options]
 * @returns {string} its standard output
 */
export function capture(program, args, options) {
  const { ok, stdout, stderr } = attempt(program, args, options);
  if (!ok) throw new SetupError(`${[program, ...args].join(' ').slice(0, 300)} failed\n${stdout}${stderr}`);
  return stdout;
}

/**
 * Runs a program that has to succeed, and shows its output.
 * @param {string} program @param {string[]} args @param {RunOptions} [options]
 */
export function run(program, args, options) {
  capture(program, args, { stdio: 'inherit', ...options });
}

/**
 * A folder in the cache, filled on first use. An interrupted `fill` leaves nothing under that name.
 * @param {string} name @param {(folder: string) => void | Promise<void>} fill
 * @returns {Promise<string>}
 */
export async function cachedFolder(name, fill) {
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  const partial = mkdtempSync(`${folder}.partial-`);
  try {
    await fill(partial);
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return folder;
}
