import type { Platform } from './platform.js';
import { bytesFromBase64 } from './presentation/base64.js';

/** The module, gzipped and in base64. Inside the script, it needs nothing of any bundler or server. */
declare const PACKED_MODULE: string;

export const browserPlatform: Platform = {
  streamsBlobs: true,
  async compileModule() {
    const packed = new Response(bytesFromBase64(PACKED_MODULE)).body!;
    return WebAssembly.compile(
      await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer(),
    );
  },
};
