import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './system.mjs';

/** @param {string[]} folders @param {RegExp} pattern @returns {string[]} paths from the project's root */
export function sourceFiles(folders, pattern) {
  return folders
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((path) =>
        join(folder, path),
      ),
    )
    .filter((path) => pattern.test(path))
    .sort();
}

/** @returns {string[]} the C sources and headers, tests included */
export function cFiles() {
  return sourceFiles(['include', 'src', 'tests'], /\.[ch]$/);
}
