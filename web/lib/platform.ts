import type { Input } from './input.js';

/** What differs between browsers and Node.js. Each entry point provides its own. */
export interface Platform {
  compileModule(): Promise<WebAssembly.Module>;
  /** The files at these paths, with folders listed in depth. */
  openPaths?(paths: readonly string[]): Promise<Input[]>;
}

export let platform: Platform;

export function usePlatform(provided: Platform): void {
  platform = provided;
}
