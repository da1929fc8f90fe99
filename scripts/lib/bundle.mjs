// Bundles the TypeScript around the WebAssembly module, into dist/.
import { chmodSync, copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { npmProgram } from './dependencies.mjs';
import { capture, root } from './system.mjs';

const dist = join(root, 'dist');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @type {import('esbuild').BuildOptions} */
const COMMON = { absWorkingDir: root, bundle: true, format: 'esm', target: 'es2022', logLevel: 'warning' };

/** @param {string} wasm the path of the module */
export async function bundle(wasm) {
  mkdirSync(dist, { recursive: true });
  copyFileSync(wasm, join(dist, 'tracedrop.wasm'));
  const define = {
    PACKED_MODULE: JSON.stringify(gzipSync(readFileSync(wasm), { level: 9 }).toString('base64')),
    VERSION: JSON.stringify(version),
  };
  await Promise.all([
    build({ ...COMMON, define, entryPoints: ['web/lib/index.ts'], outfile: 'dist/index.js' }),
    build({
      ...COMMON,
      define,
      platform: 'node',
      entryPoints: ['web/node/index.ts'],
      outfile: 'dist/node.js',
    }),
    build({
      ...COMMON,
      define,
      platform: 'node',
      entryPoints: ['web/node/cli/main.ts'],
      outfile: 'dist/cli.js',
    }),
    build({
      ...COMMON,
      define,
      platform: 'node',
      entryPoints: ['web/node/internal.ts'],
      outfile: join(dirname(wasm), 'internal.js'),
    }),
  ]);
  chmodSync(join(dist, 'cli.js'), 0o755);
  capture(npmProgram('tsc'), ['--project', 'web/tsconfig.json']);
}
