import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codecSources } from './codec-sources.mjs';
import { root } from './system.mjs';

/** The npm packages whose code is in dist/. */
const BUNDLED_PACKAGES = ['preact', '@remix-run/tar-parser'];

/** @returns {Promise<string>} the licences of tracedrop and of all that is built into it */
export async function licenses() {
  const codecs = await codecSources();
  const folders = {
    tracedrop: root,
    zlib: join(codecs, 'zlib'),
    LZ4: join(codecs, 'lz4', 'lib'),
    zstd: join(codecs, 'zstd'),
    ...Object.fromEntries(BUNDLED_PACKAGES.map((name) => [name, join(root, 'node_modules', name)])),
  };
  const sections = Object.entries(folders).map(([name, folder]) => {
    // Debian's zlib has its licence in the README alone.
    const file = readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate)) ?? 'README';
    return `${name}\n${'='.repeat(name.length)}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
  });
  return sections.join('\n\n');
}
