// What the page can ask of the worker about the timeline.
import { type ConvertOptions, convertInputs } from '../../lib/convert.js';
import { htmlPieces } from '../../lib/saved-html.js';
import type { PaintRequest, Place } from '../../lib/store-model.js';
import type { TraceFile } from '../trace-files.js';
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
/** Blobs can move to disk, so a large export does not have to fit in memory. */
const BLOB_PART_BYTES = 16 << 20;

async function blobOf(pieces: AsyncIterable<Uint8Array>): Promise<Blob> {
  const parts: Blob[] = [];
  let waiting: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const piece of pieces) {
    waiting.push(piece.slice());
    size += piece.length;
    if (size < BLOB_PART_BYTES) continue;
    parts.push(new Blob(waiting));
    waiting = [];
    size = 0;
  }
  return new Blob([...parts, ...waiting]);
}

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
    open: (files: TraceFile[], options: LoadOptions) => host.open(files, options),
    reload: (options: LoadOptions) => host.load(options),
    stop: () => host.stop(),
    paint: (request: PaintRequest) => host.store.paint(request),
    pick: (shelf: number, depth: number, time: number, tolerance: number) =>
      host.store.pick(shelf, depth, time, tolerance),
    describe: (place: Place) => host.store.describe(place),
    source: (name: string) => findSource(host.store.core.info.extras.file_info, name),

    async convert(options: Omit<ConvertOptions, 'signal' | 'onProgress' | 'onWarning'>) {
      const warnings: string[] = [];
      const onWarning = (warning: unknown): number => warnings.push(String(warning));
      return {
        blob: await blobOf(convertInputs(host.inputs, { ...options, spans: host.options.spans, onWarning })),
        warnings,
      };
    },

    saveHtml: (viewerScript: string, view: string) =>
      blobOf(
        htmlPieces(viewerScript, {
          files: host.files,
          view,
          spans: host.options.spans as Uint8Array | undefined,
        }),
      ),
  };
}
