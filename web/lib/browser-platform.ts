import type { Platform } from './platform.js';

/** The module, gzipped and in base64. Inside the script, it needs nothing of any bundler or server. */
declare const PACKED_MODULE: string;

export function bytesFromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export const browserPlatform: Platform = {
  async compileModule() {
    const packed = new Response(bytesFromBase64(PACKED_MODULE)).body!;
    return WebAssembly.compile(
      await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer(),
    );
  },
};
