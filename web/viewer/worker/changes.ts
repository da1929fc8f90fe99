import { TraceError } from '../../lib/api/problems.js';

/** A CTF trace can have thousands of files, which change together. */
const MAX_PROBES = 8;

/** Keeps files that have been replaced from passing for those that were read. */
export class Changes {
  /** Until then a change is only told, since a file that is still being recorded should open. */
  isRead = false;
  readonly #probes: (() => Promise<unknown>)[] = [];

  constructor(readonly tell?: (path: string) => void) {}

  notice(path: string): void {
    this.tell?.(path);
    if (this.isRead) throw new TraceError('io', 'the file has changed since it was opened', path);
  }

  /** `probe` asks a server about a file, and calls `notice` if need be. */
  watch(probe: () => Promise<unknown>): void {
    if (this.#probes.length < MAX_PROBES) this.#probes.push(probe);
  }

  async look(): Promise<void> {
    await Promise.allSettled(this.#probes.map((probe) => probe()));
  }
}
