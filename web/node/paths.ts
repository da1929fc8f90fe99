// Files and folders as inputs.
import { closeSync, createReadStream, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { ioError, TraceWarning } from '../lib/api/problems.js';
import { type ByteReader, type Input, streamReader, withWarnings } from '../lib/input/input.js';

/** A trace can have more stream files than a process may open, so the oldest are closed in between. */
const MAX_OPEN_FILES = 64;
const openFiles = new Set<ByteReader>();

/** Reads synchronously: the cost of a trip through the thread pool exceeds that of a cached read. */
export function rangeReader(descriptor: () => number, position: number, end: number): ByteReader {
  const readInto = (space: Uint8Array): number => {
    const size = readSync(descriptor(), space, 0, Math.min(space.length, end - position), position);
    position += size;
    return size;
  };
  return {
    readInto,
    read(hint) {
      const space = Buffer.allocUnsafeSlow(Math.min(hint, end - position));
      const size = readInto(space);
      return size > 0 ? new Uint8Array(space.buffer, 0, size) : undefined;
    },
    close() {},
  };
}

function fileReader(path: string, start: number, end: number): ByteReader {
  let descriptor: number | undefined;
  const open = (): number => {
    if (descriptor === undefined) {
      if (openFiles.size >= MAX_OPEN_FILES) openFiles.values().next().value?.close();
      descriptor = openSync(path, 'r');
      openFiles.add(reader);
    }
    return descriptor;
  };
  const reader: ByteReader = {
    ...rangeReader(open, start, end),
    close() {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
      openFiles.delete(reader);
    },
  };
  return reader;
}

function fileInput(path: string, stats: Stats): Input {
  const portablePath = path.split(sep).join('/');
  if (stats.isFile()) {
    return {
      path: portablePath,
      size: stats.size,
      origin: resolve(path),
      // To its real end, since a file may be growing, or may not state its size.
      open: () => fileReader(path, 0, Infinity),
      openRange: (start, end) => fileReader(path, start, end),
    };
  }
  return {
    path: portablePath,
    size: undefined,
    isOneShot: true,
    open: () => streamReader(createReadStream(path)),
  };
}

class Walk {
  readonly inputs: Input[] = [];
  readonly warnings: TraceWarning[] = [];
  /** What is already listed, so that links can neither loop nor give a file twice. */
  readonly #seen = new Set<string>();

  constructor(readonly shown: readonly string[]) {}

  add(path: string, stats: Stats): void {
    // CTF traces can share their metadata through links, and each needs it.
    const hasIdentity =
      stats.ino > 0 && Number.isSafeInteger(stats.ino) && !(stats.isFile() && basename(path) === 'metadata');
    const key = hasIdentity ? `${stats.dev}:${stats.ino}` : resolve(path);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    if (!stats.isDirectory()) this.inputs.push(fileInput(path, stats));
    else
      for (const name of readdirSync(path).sort())
        if (!name.startsWith('.') || this.shown.includes(name)) this.#addInner(join(path, name));
  }

  /** Nobody has asked for it by name, so if it cannot be read, the rest still is. */
  #addInner(path: string): void {
    try {
      const stats = statSync(path);
      if (stats.isFile()) closeSync(openSync(path, 'r'));
      if (stats.isFile() || stats.isDirectory()) this.add(path, stats);
    } catch (error) {
      this.warnings.push(new TraceWarning('io', `${ioError(error).message}, so it is left out`, path));
    }
  }
}

/** The files at these paths, with folders listed in depth and their hidden files left out. */
export function openPaths(paths: readonly string[], shown: readonly string[] = []): Input[] {
  const walk = new Walk(shown);
  for (const path of paths) {
    try {
      walk.add(path, statSync(path));
    } catch (error) {
      throw ioError(error, path);
    }
  }
  return withWarnings(walk.inputs, walk.warnings);
}
