// What the page can ask of the worker about the timeline.
import { checkSideInput } from '../../lib/input/side-inputs.js';
import type { PaintRequest, Place, Range } from '../../lib/store/store-model.js';
import type { TraceFile } from '../trace-files.js';
import { symbolFilesIn } from './inputs.js';
import type { LoadOptions, TraceHost } from './trace-host.js';

export interface SourceExcerpt {
  path: string;
  /** Of the function's start, and of the first line given. */
  line: number;
  firstLine: number;
  lines: string[];
}

const LINES_BEFORE = 2;
const LINES_AFTER = 60;

/** VizTracer's `file_info` is `{ functions: { name: [path, line] }, files: { path: [text, count] } }`. */
function findSource(fileInfo: unknown, name: string): SourceExcerpt | undefined {
  const { functions, files } = (fileInfo ?? {}) as Record<
    string,
    Record<string, unknown[] | undefined> | undefined
  >;
  const path = functions?.[name]?.[0];
  const line = functions?.[name]?.[1];
  const text = typeof path === 'string' ? files?.[path]?.[0] : undefined;
  if (typeof path !== 'string' || typeof line !== 'number' || typeof text !== 'string') return undefined;
  const firstLine = Math.max(1, line - LINES_BEFORE);
  return { path, line, firstLine, lines: text.split(/\r?\n/).slice(firstLine - 1, line + LINES_AFTER) };
}

export function traceMethods(host: TraceHost) {
  return {
    open: (files: TraceFile[], options: LoadOptions, earlierSpans?: Uint8Array) =>
      host.open(files, options, earlierSpans),
    reload: (options: LoadOptions, added?: TraceFile[]) => host.reload(options, added),
    hasSymbolFiles: async (files: TraceFile[]) => (await symbolFilesIn(files)).length > 0,
    checkSpans: (bytes: Uint8Array) => checkSideInput({ kind: 'spans', path: '', bytes }),
    revalidate: () => host.changes.look(),
    stop: () => host.stop(),
    paint: (request: PaintRequest) => host.store.paint(request),
    pick: (shelf: number, depth: number, time: number, tolerance: number) =>
      host.store.pick(shelf, depth, time, tolerance),
    describe: (place: Place) => host.store.describe(place),
    stateTimes: (range: Range) => host.store.stateTimes(range),
    source: (name: string) => findSource(host.store.core.info.extras.file_info, name),
  };
}
