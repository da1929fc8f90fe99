import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Platform } from '../lib/platform.js';
import { startNodeHelper } from './helper-thread.js';
import { openPaths } from './paths.js';
import { createScratchFile } from './scratch-file.js';

export const nodePlatform: Platform = {
  compileModule: () => WebAssembly.compile(readFileSync(new URL('tracedrop.wasm', import.meta.url))),
  allocateUncleared: (size) => Buffer.allocUnsafeSlow(size),
  openPaths: async (paths, shown) => openPaths(paths, shown),
  createScratchFile,
  helpers: { start: startNodeHelper, count: () => availableParallelism() - 1 },
};
