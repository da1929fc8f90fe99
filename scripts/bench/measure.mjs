// CPU time (user plus system, best of three) and peak memory.
import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt, capture, root, SetupError } from '../lib/system.mjs';

export const CLI = join(root, 'dist', 'cli.js');
export const PRINT_PEAK = new URL('print-peak.mjs', import.meta.url).href;
export const RUNS = 3;

/**
 * The seconds of a whole process, whose output is discarded.
 * @param {string[]} command @param {number} [runs] @returns {{ wall: number, cpu: number }}
 */
export function processTimes(command, runs = RUNS) {
  const all = Array.from({ length: runs }, () => {
    const { ok, stderr } = attempt(
      'bash',
      ['-c', 'TIMEFORMAT="%3R %3U %3S"; time "$@" >/dev/null', 'bash', ...command],
      { env: { ...process.env, LC_NUMERIC: 'C' } },
    );
    if (!ok) throw new SetupError(`${command.join(' ')} failed\n${stderr}`);
    const [wall = 0, user = 0, system = 0] = stderr.trim().split(/\s/).slice(-3).map(Number);
    return { wall, cpu: user + system };
  });
  return { wall: Math.min(...all.map(({ wall }) => wall)), cpu: Math.min(...all.map(({ cpu }) => cpu)) };
}

/** @param {string[]} command @param {number} [runs] @returns {number} of CPU time */
export const processSeconds = (command, runs) => processTimes(command, runs).cpu;

/** @param {string[]} args @returns {number} the wall time of a call of the CLI */
export const wallSeconds = (args) => processTimes([process.execPath, CLI, ...args]).wall;

/** @type {number | undefined} */
let yardstick;

/** Y: the CPU seconds of md5sum over 100 MB. @returns {number} */
export function y() {
  if (yardstick === undefined) {
    const path = join(root, 'build', 'yardstick');
    mkdirSync(join(root, 'build'), { recursive: true });
    writeFileSync(path, Buffer.alloc(100e6, 'tracedrop'));
    yardstick = processSeconds(['md5sum', path]);
    rmSync(path);
  }
  return yardstick;
}

/**
 * `decode(path)` in a warm process of its own.
 * @param {string} path
 * @returns {{ events: number, batchSeconds: number, objectSeconds: number, eventsWithArgs: number }}
 */
export function decodeSeconds(path) {
  return JSON.parse(
    capture(process.execPath, [fileURLToPath(new URL('decode-process.mjs', import.meta.url)), path]),
  );
}

/** The peak resident memory of a call of the CLI, in MB. @param {string[]} args @returns {number} */
export function peakMegabytes(args) {
  const nowhere = openSync('/dev/null', 'w');
  const { ok, stderr } = attempt(process.execPath, ['--import', PRINT_PEAK, CLI, ...args], {
    stdio: ['ignore', nowhere, 'pipe'],
  });
  closeSync(nowhere);
  if (!ok) throw new SetupError(`tracedrop ${args.join(' ')} failed\n${stderr}`);
  return (Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6;
}
