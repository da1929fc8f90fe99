import { readFileSync } from 'node:fs';
import type { Platform } from '../lib/platform.js';
import { openPaths } from './paths.js';
import { createScratchFile } from './scratch-file.js';

export const nodePlatform: Platform = {
  compileModule: () => WebAssembly.compile(readFileSync(new URL('tracedrop.wasm', import.meta.url))),
  allocateUncleared: (size) => Buffer.allocUnsafeSlow(size),
  openPaths: async (paths, shown) => openPaths(paths, shown),
  createScratchFile,
};
