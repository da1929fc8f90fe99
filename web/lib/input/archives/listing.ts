import { TraceError, type TraceErrorCode, TraceWarning } from '../../api/problems.js';
import type { Pace } from '../../bindings/pace.js';
import type { Input } from '../input.js';

/** Over all archives of a trace, folders and hidden files included. */
export const MAX_ENTRIES = 100_000;
const MAX_NAMES_MIB = 32;
const MAX_WARNINGS = 10;

/** What all archives of one trace share. */
export interface Expansion {
  readonly pace: Pace;
  readonly warnings: TraceWarning[];
  entryCount: number;
  namesSize: number;
}

const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

/** Nothing says which code page an old name is in, so its bytes show as `%A4`. That keeps such names apart. */
export function nameFrom(bytes: Uint8Array): string {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    // In Shift JIS and Big5, the second byte of a character can be that of a backslash.
    return Array.from(bytes, (byte, at) =>
      byte > 0x7f || (byte === 0x5c && bytes[at - 1]! > 0x7f)
        ? `%${byte.toString(16).toUpperCase()}`
        : String.fromCharCode(byte),
    ).join('');
  }
}

/** Names are only labels: they are made relative and free of `..`, and no file is ever created by one. */
function segmentsOf(name: string): string[] {
  return name
    .replaceAll('\0', '\ufffd')
    .split(/[/\\]/)
    .filter((segment) => !/^\.{0,2}$/.test(segment));
}

/** Hidden files, and the resource forks that macOS adds. */
export function isClutter(name: string): boolean {
  const segments = segmentsOf(name);
  return (segments.at(-1) ?? '.').startsWith('.') || segments.includes('__MACOSX');
}

/** Collects the files of one archive, and what is wrong with it. */
export class Listing {
  readonly pace: Pace;
  readonly #expansion: Expansion;
  /** By name. Of two with the same, the later one counts, as it does when unpacking. */
  readonly #files = new Map<string, Input>();

  constructor(
    readonly path: string,
    expansion: Expansion,
  ) {
    this.pace = expansion.pace;
    this.#expansion = expansion;
  }

  /** Call it for each entry of any kind. */
  countEntry(name: string): void {
    this.#expansion.namesSize += name.length;
    if (this.#expansion.namesSize > MAX_NAMES_MIB << 20)
      throw this.error('limit', `the names in the archive take more than ${MAX_NAMES_MIB} MiB`);
    if (++this.#expansion.entryCount > MAX_ENTRIES) throw this.tooManyEntries();
  }

  tooManyEntries(): TraceError {
    return this.error('limit', `the archive has more than ${MAX_ENTRIES} entries`);
  }

  error(code: TraceErrorCode, cause: string): TraceError {
    return new TraceError(code, cause, this.path || undefined);
  }

  warn(cause: string, offset: number | undefined, code: TraceErrorCode = 'damaged'): void {
    const { warnings } = this.#expansion;
    if (warnings.length < MAX_WARNINGS)
      warnings.push(new TraceWarning(code, cause, this.path || undefined, offset));
  }

  add(name: string, contents: Input): void {
    if (isClutter(name)) return;
    const key = segmentsOf(name).join('/');
    this.#files.set(key, { ...contents, isInArchive: true, path: this.path ? `${this.path}/${key}` : key });
  }

  find(name: string): Input | undefined {
    return this.#files.get(segmentsOf(name).join('/'));
  }

  /** Sorted by name, as a folder's files are. */
  files(): Input[] {
    const names = [...this.#files.keys()].sort();
    // An archive of something like ~/.cache/traces has nothing outside a hidden folder.
    const visible = names.filter((name) => !/(^|\/)\./.test(name));
    const hasWarned = this.#expansion.warnings.some(({ file = '' }) => file === this.path);
    if (names.length === 0 && !hasWarned) this.warn('the archive holds no file', undefined, 'empty');
    return (visible.length > 0 ? visible : names).map((name) => this.#files.get(name)!);
  }
}
