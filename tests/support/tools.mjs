// The real programs that make compressed files and archives for tests.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ByteWriter } from '../../scripts/generators/byte-writer.mjs';
import { tool } from '../../scripts/lib/tools.mjs';

/** The standard output of a program that has to succeed. */
export function outputOf(name, args, options) {
  return execFileSync(tool(name), args, { maxBuffer: 2 ** 30, stdio: 'pipe', ...options });
}

export const WRAPPERS = ['gzip', 'zstd', 'lz4'];
export const compressed = (name, input, flags = []) => outputOf(name, ['-c', ...flags], { input });

/** What zstd and LZ4 step over. */
export const skippableFrame = (size, variant = 0) =>
  new ByteWriter()
    .u32(0x184d2a50 + variant)
    .u32(size)
    .bytes(Buffer.alloc(size, 0x1f))
    .take();

/** Writes `{ path: contents }` below a folder, and returns that. */
export function writeTree(folder, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  return folder;
}

export const tarOf = (cwd, args = ['.']) => outputOf('tar', ['-c', '--sort=name', ...args], { cwd });

/** Written to a pipe, so its entries have data descriptors. */
export const streamedZipOf = (cwd, flags = []) => outputOf('zip', ['-qr', ...flags, '-', '.'], { cwd });
