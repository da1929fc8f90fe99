// Finds archives and side inputs among files by their content, and replaces each archive by the files in it.

import { ioError, TraceError } from '../../api/problems.js';
import { TD_SYMBOL_HEAD_BYTES } from '../../bindings/generated.js';
import { Pace } from '../../bindings/pace.js';
import { recogniseSymbols } from '../../bindings/symbols.js';
import {
  discardInputs,
  type Input,
  isSeekable,
  joinBytes,
  type SideInput,
  withSymbolFiles,
  withWarnings,
} from '../input.js';
import { withSideInputs } from '../side-inputs.js';
import { readSpanRules } from '../span-rules.js';
import { type Cursor, withCursor } from './cursor.js';
import { Codecs, MAGIC_BYTES } from './inflate.js';
import { type Expansion, Listing } from './listing.js';
import { listPage, startsPage } from './page.js';
import { spooled } from './spool.js';
import { BLOCK_BYTES, listTar, mayStartTar, readTarHeader } from './tar.js';
import { partOf, Recording } from './views.js';
import { listZip } from './zip.js';
import { startsZip } from './zip-records.js';

/** Build servers put a zip around the tar that a job leaves. */
const MAX_NESTING = 3;
/** As TD_MAX_WRAPPERS. The core words the refusal of more. */
const MAX_WRAPPERS = 4;
/** An LZ4 block of 4 MiB gives nothing until it is whole. Usually a few kilobytes tell. */
const MAX_PEEK_BYTES = 5 << 20;

type Kind = 'zip' | 'tar' | 'page';
type Found = { kind: Kind } | { kind: 'compressed' } | { kind: 'symbols' } | Omit<SideInput, 'path'>;

async function identify(cursor: Cursor, codecs: Codecs): Promise<Found | undefined> {
  let head = await cursor.take(MAGIC_BYTES);
  if (codecs.isCompressed(head)) return { kind: 'compressed' };
  if (startsZip(head)) return { kind: 'zip' };
  while (mayStartTar(head) && head.length < BLOCK_BYTES) {
    const more = await cursor.next(BLOCK_BYTES - head.length);
    if (more.length === 0) break;
    head = joinBytes([head, more]);
  }
  if (head.length === BLOCK_BYTES && mayStartTar(head) && readTarHeader(head)) return { kind: 'tar' };
  for (let hasEnded = false; ; ) {
    const isSymbols = recogniseSymbols(codecs.instance, cursor.input.path, head, hasEnded);
    if (isSymbols) return { kind: 'symbols' };
    if (isSymbols === false) break;
    const more = await cursor.next(TD_SYMBOL_HEAD_BYTES);
    hasEnded = more.length === 0;
    head = joinBytes([head, more]);
  }
  if (await startsPage(head, cursor)) return { kind: 'page' };
  const bytes = await readSpanRules(head, (size) => cursor.next(size));
  return bytes && { kind: 'spans', bytes };
}

/** Its first reader goes on from what was recorded. Later ones start afresh. */
function resumed({ whole, stream }: Recording): Input {
  const unread = [whole];
  return { ...stream, open: () => (unread.pop() ?? stream).open() };
}

class Expander implements Expansion {
  readonly warnings: Expansion['warnings'] = [];
  readonly sideInputs: SideInput[] = [];
  readonly symbolFiles: Input[] = [];
  entryCount = 0;
  namesSize = 0;

  constructor(
    readonly codecs: Codecs,
    readonly pace: Pace,
    readonly only: Kind | 'symbols' | undefined,
  ) {}

  /** What it is, under how many wrappers; `undefined` for a file of the trace. */
  async #identify(input: Input) {
    for (let layer = input, wrappers = 0; wrappers <= MAX_WRAPPERS; wrappers++) {
      const start = partOf(layer, 0, MAX_PEEK_BYTES);
      const found = await withCursor(start, this.pace, (cursor) => identify(cursor, this.codecs));
      if (found?.kind !== 'compressed') return found && { ...found, wrappers };
      layer = this.codecs.unwrap(start);
    }
    return undefined;
  }

  /** What is inside the wrappers, in a form that can be read more than once. */
  async #unwrapped(input: Input, wrappers: number, listing = new Listing(input.path, this)): Promise<Input> {
    let inner = input.isOneShot || input.isRemote ? await spooled(input, listing) : input;
    for (let i = 0; i < wrappers; i++) inner = this.codecs.unwrap(inner);
    return inner;
  }

  async #list(input: Input, kind: Kind, wrappers: number, depth: number): Promise<Input[]> {
    const listing = new Listing(input.path, this);
    if (depth === MAX_NESTING)
      throw listing.error('limit', `archives are nested more than ${MAX_NESTING} deep`);
    const archive = await this.#unwrapped(input, wrappers, listing);
    if (kind === 'page') return listPage(archive, listing, this.codecs);
    if (kind === 'tar') await listTar(archive, listing);
    else await listZip(isSeekable(archive) ? archive : await spooled(archive, listing), listing, this.codecs);
    return listing.files();
  }

  /** Takes inputs off `pending`, and adds to `files`. After a failure, the two hold all open streams. */
  async expand(pending: Input[], files: Input[], depth: number): Promise<void> {
    for (pending.reverse(); pending.length > 0; ) {
      const { warnings = [], ...given } = pending.pop()!;
      this.warnings.push(...warnings);
      const recording = given.isOneShot || given.isRemote ? new Recording(given) : undefined;
      const input = recording ? resumed(recording) : given;
      files.push(input);
      try {
        const found = await this.#identify(recording?.start ?? input);
        if (!found) continue;
        if ('bytes' in found) {
          this.sideInputs.push({ kind: found.kind, path: input.path, bytes: found.bytes });
          discardInputs(files.splice(-1));
          continue;
        }
        if (found.kind === 'symbols') {
          this.symbolFiles.push(await this.#unwrapped(input, found.wrappers));
          files.pop();
          continue;
        }
        if (this.only && found.kind !== this.only) continue;
        const inner = await this.#list(input, found.kind, found.wrappers, depth);
        files.pop();
        await this.expand(inner, files, depth + 1);
      } catch (error) {
        this.pace.signal?.throwIfAborted();
        throw ioError(error, input.path);
      }
    }
  }
}

interface Expanding {
  signal?: AbortSignal | undefined;
  /** Other archives stay packed; with `symbols`, all do. */
  only?: Kind | 'symbols' | undefined;
}

/** Files from an archive have its path before their own, and can be opened more than once. */
export async function sortFiles(inputs: readonly Input[], { signal, only }: Expanding) {
  const pending = [...inputs];
  const files: Input[] = [];
  try {
    signal?.throwIfAborted();
    const expander = new Expander(await Codecs.get(), new Pace(signal), only);
    await expander.expand(pending, files, 0);
    const { warnings, sideInputs, symbolFiles } = expander;
    return { files, warnings, sideInputs, symbolFiles };
  } catch (error) {
    discardInputs([...files, ...pending]);
    throw error;
  }
}

/** The files of a trace, which carry what else was found. */
export async function expandArchives(inputs: readonly Input[], options: Expanding = {}): Promise<Input[]> {
  const { files, warnings, sideInputs, symbolFiles } = await sortFiles(inputs, options);
  if (symbolFiles[0] && !files[0]) {
    const cause = 'this is a program or a symbol map, not a trace; open it together with one';
    throw new TraceError('unknown-format', cause, symbolFiles[0].path || undefined);
  }
  return withSideInputs(withWarnings(withSymbolFiles(files, symbolFiles), warnings), sideInputs);
}
