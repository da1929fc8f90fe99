import type { Platform } from './platform.js';
import { bytesFromBase64 } from './presentation/base64.js';

/** The module, gzipped and in base64. Inside the script, it needs nothing of any bundler or server. */
declare const PACKED_MODULE: string;

/** WebKit has none, and the stream that it starts in place of one holds a copy of the whole file. */
function blobsHaveByteStreams(): boolean {
  try {
    return Boolean(new Blob().stream().getReader({ mode: 'byob' }));
  } catch {
    return false;
  }
}

export const browserPlatform: Platform = {
  streamsBlobs: blobsHaveByteStreams(),
  async compileModule() {
    const packed = new Response(bytesFromBase64(PACKED_MODULE)).body!;
    return WebAssembly.compile(
      await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer(),
    );
  },
};
