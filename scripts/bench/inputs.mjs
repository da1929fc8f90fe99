// The benchmark's inputs: real traces where ../shared has them, and generated ones otherwise.
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cachedFolder, capture, root } from '../lib/system.mjs';

const REAL_INPUTS = process.env.TRACEDROP_BENCH_INPUTS ?? join(root, '..', 'shared', 'bench-inputs');

/**
 * A generated trace: the pieces of one file, or the pieces of each file of a folder by its path.
 * @typedef {Iterable<Uint8Array> | Record<string, Iterable<Uint8Array>>} Generated
 */

/** @param {string} path @param {Generated} trace */
function writeTrace(path, trace) {
  if (!(Symbol.iterator in trace)) {
    for (const [name, pieces] of Object.entries(trace)) writeTrace(join(path, name), pieces);
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'w');
  for (const piece of trace) writeFileSync(file, piece);
  closeSync(file);
}

/**
 * @param {string} name of the real input, without `.xz` @param {() => Generated} generate its stand-in
 * @returns {Promise<string>} the path of a file or folder
 */
export async function benchInput(name, generate) {
  const real = join(REAL_INPUTS, `${name}.xz`);
  const file = name.replace(/\.tar$/, '');
  const folder = await cachedFolder(`bench/${existsSync(real) ? 'real' : 'generated'}-${name}`, (partial) => {
    const path = join(partial, file);
    if (!existsSync(real)) writeTrace(path, generate());
    else if (file === name) capture('bash', ['-c', 'xz -dc "$0" > "$1"', real, path]);
    else capture('bash', ['-c', 'mkdir "$1" && tar -xf "$0" -C "$1"', real, path]);
  });
  return join(folder, file);
}

/**
 * Gives `use` a generated trace that is too large to keep.
 * @template Result
 * @param {Generated} trace @param {(path: string) => Result | Promise<Result>} use
 * @returns {Promise<Result>}
 */
export async function withTemporaryTrace(trace, use) {
  const folder = mkdtempSync(join(tmpdir(), 'tracedrop-bench-'));
  try {
    writeTrace(join(folder, 'trace'), trace);
    return await use(join(folder, 'trace'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
