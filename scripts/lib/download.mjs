import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

export const MAX_DOWNLOAD_BYTES = 500_000;

/** @param {string} site its folder @returns {number} the size of all its files, gzipped */
export function downloadBytes(site) {
  return readdirSync(site).reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
}
