// Bundles the TypeScript around the WebAssembly module, into dist/.
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { npmProgram } from './dependencies.mjs';
import { licenses } from './licenses.mjs';
import { capture, root } from './system.mjs';

const dist = join(root, 'dist');
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @typedef {import('esbuild').BuildOptions} BuildOptions */

/** @type {BuildOptions} */
const COMMON = {
  absWorkingDir: root,
  bundle: true,
  format: 'esm',
  target: 'es2022',
  // This inlines constants, which a bundle would turn into variables that V8 has to load.
  minifySyntax: true,
  logLevel: 'warning',
  legalComments: 'none',
};

/** @param {string} entry @param {BuildOptions} [options] @returns {Promise<string>} */
async function minified(entry, options) {
  const { outputFiles } = await build({
    ...COMMON,
    format: 'iife',
    minify: true,
    ...options,
    entryPoints: [entry],
    write: false,
  });
  return outputFiles?.[0]?.text ?? '';
}

/**
 * The element, with its worker and its styles inside. All of it is the body of one function, whose own text
 * the viewer writes out to save itself as HTML. Its syntax is old, so that another bundler finds nothing in it
 * to replace by helpers that lie outside that function.
 * @param {Record<string, string>} define
 */
async function bundleViewer(define) {
  const [worker, styles] = await Promise.all([
    minified('web/viewer/worker/main.ts', { define }),
    minified('web/viewer/styles/index.css'),
  ]);
  const body = await minified('web/viewer/index.ts', {
    globalName: 'viewerExports',
    target: 'es2017',
    supported: { bigint: true },
    define: { ...define, WORKER_SCRIPT: JSON.stringify(worker), STYLES: JSON.stringify(styles) },
  });
  const wrapped = `function tracedropViewer(){"use strict";const canary=async()=>{const inner=()=>0;return inner};${body}return viewerExports}\nexport const { TracedropViewer } = tracedropViewer();\n`;
  writeFileSync(join(dist, 'viewer.js'), wrapped);
}

/** @param {Uint8Array<ArrayBuffer>} bytes of the module @returns {string} what its registry says, as JSON */
function describeFormats(bytes) {
  const unused = new Proxy({}, { get: () => () => {} });
  /** @type {any} */
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), {
    env: unused,
    wasi_snapshot_preview1: unused,
  });
  exports._initialize();
  const start = exports.td_describe_formats();
  const memory = Buffer.from(exports.memory.buffer);
  return memory.toString('utf8', start, memory.indexOf(0, start));
}

/** @param {string} built the folder that the module is in */
export async function bundle(built) {
  mkdirSync(dist, { recursive: true });
  copyFileSync(join(built, 'tracedrop.wasm'), join(dist, 'tracedrop.wasm'));
  const module = readFileSync(join(built, 'tracedrop.wasm'));
  const define = {
    FORMAT_REGISTRY: describeFormats(module),
    PACKED_MODULE: JSON.stringify(gzipSync(module, { level: 9, memLevel: 7 }).toString('base64')),
    VERSION: JSON.stringify(version),
  };
  /** @param {string} entry @param {string} outfile */
  const forNode = (entry, outfile) =>
    build({ ...COMMON, define, platform: 'node', entryPoints: [entry], outfile });
  await Promise.all([
    build({ ...COMMON, define, entryPoints: ['web/lib/index.ts'], outfile: 'dist/index.js' }),
    forNode('web/node/index.ts', 'dist/node.js'),
    forNode('web/node/cli/main.ts', 'dist/cli.js'),
    forNode('web/node/internal.ts', join(built, 'internal.js')),
    ...[dist, built].map((folder) => forNode('web/node/helper.ts', join(folder, 'helper.js'))),
    bundleViewer(define),
    minified('web/viewer/page/service-worker.ts').then((text) =>
      writeFileSync(join(dist, 'service-worker.js'), text),
    ),
    licenses().then((text) => writeFileSync(join(dist, 'licenses.txt'), text)),
  ]);
  chmodSync(join(dist, 'cli.js'), 0o755);
  rmSync(join(dist, 'types'), { recursive: true, force: true });
  capture(npmProgram('tsc'), ['--project', 'web/tsconfig.json']);
}
