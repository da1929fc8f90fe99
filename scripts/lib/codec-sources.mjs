// Gets the sources of zlib, LZ4 and zstd: from the system's apt mirror, or else from upstream.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, attempt, cachedFolder, capture, findProgram, SetupError } from './system.mjs';

/** @typedef {{ name: string, debian: string, oldest: string, url: string, sha256: string }} Library */

/** @type {Library[]} */
const LIBRARIES = [
  {
    name: 'zlib',
    debian: 'zlib',
    oldest: '1:1.2.13',
    url: 'https://zlib.net/fossils/zlib-1.3.2.tar.gz',
    sha256: 'bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16',
  },
  {
    name: 'lz4',
    debian: 'lz4',
    oldest: '1.9.4', // The first whose frame decoder takes an allocator.
    url: 'https://github.com/lz4/lz4/archive/v1.10.0.tar.gz',
    sha256: '537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b',
  },
  {
    name: 'zstd',
    debian: 'libzstd',
    oldest: '1.5.0',
    url: 'https://github.com/facebook/zstd/archive/v1.5.7.tar.gz',
    sha256: '37d7284556b20954e56e1ca85b80226768902e2edabd3b649e9e72c0c9012ee3',
  },
];

/**
 * Sets up apt with the system's sources as `deb-src`, in a folder of its own, so that it needs no root.
 * @param {string} work
 * @returns {string[]} the options that select it
 */
function privateApt(work) {
  for (const folder of ['parts', 'lists/partial', 'cache'])
    mkdirSync(join(work, folder), { recursive: true });
  const parts = '/etc/apt/sources.list.d';
  const files = [
    '/etc/apt/sources.list',
    ...(existsSync(parts) ? readdirSync(parts).map((name) => join(parts, name)) : []),
  ];
  for (const [index, file] of files.filter(existsSync).entries()) {
    const ending = /\.(list|sources)$/.exec(file)?.[0];
    if (!ending) continue;
    const text = readFileSync(file, 'utf8')
      .replace(/^deb /gm, 'deb-src ')
      .replace(/^Types:.*$/gm, 'Types: deb-src');
    writeFileSync(join(work, 'parts', index + ending), text);
  }
  const options = [
    'Dir::Etc::SourceList=/dev/null',
    `Dir::Etc::SourceParts=${join(work, 'parts')}`,
    `Dir::State::Lists=${join(work, 'lists')}`,
    `Dir::Cache=${join(work, 'cache')}`,
  ].flatMap((option) => ['-o', option]);
  attempt('apt-get', [...options, 'update']); // Third-party sources may fail, and do not matter.
  return options;
}

/** @param {Library} library @param {string[]} apt @param {string} work @returns {string | undefined} */
function archiveFromApt(library, apt, work) {
  const listing = attempt('apt-cache', [...apt, 'showsrc', library.debian]).stdout;
  // A mirror may list a version whose files it does not have.
  for (const [, version = ''] of listing.matchAll(/^Version: (.+)$/gm)) {
    if (!attempt('dpkg', ['--compare-versions', version, 'ge', library.oldest]).ok) continue;
    if (
      !attempt('apt-get', [...apt, 'source', '--download-only', `${library.debian}=${version}`], {
        cwd: work,
      }).ok
    )
      continue;
    const archive = readdirSync(work).find(
      (name) => name.startsWith(`${library.debian}_`) && /\.orig\.tar\.\w+$/.test(name),
    );
    if (archive) return join(work, archive);
  }
  return undefined;
}

/** @param {Library} library @param {string} work @returns {Promise<string>} */
async function archiveFromUpstream({ name, url, sha256 }, work) {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) {
    throw new SetupError(
      `cannot download ${url}; set TRACEDROP_CODEC_SOURCES to a folder that has the sources in zlib/, lz4/ and zstd/`,
    );
  }
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (createHash('sha256').update(bytes).digest('hex') !== sha256)
    throw new SetupError(`${url} has the wrong SHA-256`);
  const archive = join(work, `${name}.tar.gz`);
  writeFileSync(archive, bytes);
  return archive;
}

/** @returns {Promise<string>} a folder with zlib/, lz4/ and zstd/ */
export async function codecSources() {
  return (
    process.env.TRACEDROP_CODEC_SOURCES ??
    cachedFolder('codec-sources', async (folder) => {
      announce('getting the sources of zlib, LZ4 and zstd');
      const work = join(folder, 'download');
      mkdirSync(work);
      const apt = findProgram('apt-get') ? privateApt(work) : undefined;
      for (const library of LIBRARIES) {
        const archive =
          (apt && archiveFromApt(library, apt, work)) ?? (await archiveFromUpstream(library, work));
        mkdirSync(join(folder, library.name));
        capture('tar', ['-xf', archive, '--strip-components=1', '-C', join(folder, library.name)]);
      }
      rmSync(work, { recursive: true });
    })
  );
}
