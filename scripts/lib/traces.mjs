// Finds the traces below a folder that has one folder for each format, as tests/fixtures does.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './system.mjs';

export const FIXTURES = join(root, 'tests', 'fixtures');
const NOT_A_TRACE = /^(\.|case\.json$|bin$|README)|expected|\.(md|c|py|sh|mjs|idx)$/;

/**
 * @typedef {object} Trace
 * @property {string} name its path from the folder that was searched
 * @property {string} format
 * @property {Record<string, Buffer>} files several only for CTF
 * @property {Record<string, Buffer>} symbols the files of a folder `bin` beside it
 */

/** @param {string} top @param {string} folder below `top` @returns {Generator<Trace>} */
function* tracesIn(top, folder) {
  const entries = readdirSync(join(top, folder), { withFileTypes: true })
    .filter(({ name }) => !NOT_A_TRACE.test(name))
    .sort((one, other) => (one.name < other.name ? -1 : 1));
  const names = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const [format = ''] = folder.split('/');
  /** @param {string[]} paths */
  const read = (paths) =>
    Object.fromEntries(paths.map((path) => [path, readFileSync(join(top, folder, path))]));
  const bin = join(top, folder, names.includes('metadata') ? '..' : '.', 'bin');
  const symbols = Object.fromEntries(
    (existsSync(bin) ? readdirSync(bin) : []).map((name) => [name, readFileSync(join(bin, name))]),
  );
  if (names.includes('metadata')) yield { name: folder, format, files: read(names), symbols };
  else if (format)
    for (const name of names) yield { name: `${folder}/${name}`, format, files: read([name]), symbols };
  for (const entry of entries) {
    if (entry.isDirectory()) yield* tracesIn(top, folder ? `${folder}/${entry.name}` : entry.name);
  }
}

/** @param {string} [top] @returns {Trace[]} */
export function findTraces(top = FIXTURES) {
  return [...tracesIn(top, '')];
}
