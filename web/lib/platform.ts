import type { Input } from './input/input.js';
import type { ThreadStarter } from './threads/rpc.js';

/** A nameless file for bytes that are too many for memory. */
export interface ScratchFile {
  append(bytes: Uint8Array): void;
  /** All that was appended, with `openRange`. */
  finish(): Input;
}

/** What differs between browsers and Node.js. Each entry point provides its own. */
export interface Platform {
  compileModule(): Promise<WebAssembly.Module>;
  /** Whether a long Blob is read faster as a stream than by ranges. */
  streamsBlobs?: boolean;
  /** Memory with a buffer of its own, for a caller that fills all of it. */
  allocateUncleared?(size: number): Uint8Array<ArrayBuffer>;
  /** The files at these paths, with folders listed in depth. Of hidden names, only the `shown` are. */
  openPaths?(paths: readonly string[], shown?: readonly string[]): Promise<Input[]>;
  /** Without it, Blobs serve, which browsers move to disk by themselves. */
  createScratchFile?(): ScratchFile;
  /** Workers that serve threads/helper-methods.ts, and the number of cores that are left for them. */
  helpers?: { start: ThreadStarter; count(): number } | undefined;
}

export let platform: Platform;

export function usePlatform(provided: Platform): void {
  platform = provided;
}
