// The worker's side of exports. One runs at a time, reports its progress and can be cancelled.
import { type ConvertOptions, convertInputs } from '../../lib/api/convert.js';
import { Pace } from '../../lib/bindings/pace.js';
import type { Progress, PumpOptions } from '../../lib/bindings/pump.js';
import { expandArchives } from '../../lib/input/archives/index.js';
import { type Input, symbolFilesAmong, totalSize } from '../../lib/input/input.js';
import { htmlPieces } from '../../lib/presentation/saved-html.js';
import { readNames } from '../../lib/presentation/saved-names.js';
import { report } from '../../lib/threads/rpc.js';
import { REPORT_INTERVAL_MS } from './reading.js';
import type { Report, TraceHost } from './trace-host.js';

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

/** The same files, for a reader that knows nothing of progress and signals. */
function watched(files: readonly Input[], { signal, onProgress }: PumpOptions): Input[] {
  const pace = new Pace(signal);
  const progress = { loaded: 0, total: totalSize(files) };
  return files.map((file) => ({
    ...file,
    open() {
      const reader = file.open();
      return {
        async read(hint) {
          if (pace.isDue) await pace.pause();
          const chunk = await pace.abortable(reader.read(hint));
          progress.loaded += chunk?.length ?? 0;
          onProgress?.(progress);
          return chunk;
        },
        close: () => reader.close(),
      };
    },
  }));
}

export function exportMethods(host: TraceHost) {
  let running: AbortController | undefined;
  const write = (pieces: (options: PumpOptions) => AsyncIterable<Uint8Array>): Promise<Blob> => {
    running = new AbortController();
    const { signal } = running;
    let reportAt = 0;
    const onProgress = (exporting: Progress): void => {
      if (signal.aborted || performance.now() < reportAt) return;
      reportAt = performance.now() + REPORT_INTERVAL_MS;
      report<Report>({ exporting });
    };
    return blobOf(pieces({ signal, onProgress })).finally(() => signal.throwIfAborted());
  };

  return {
    async convert(options: Pick<ConvertOptions, 'to' | 'filter'>) {
      const { spans, value, align } = host.options;
      const warnings: string[] = [];
      const onWarning = (warning: unknown): number => warnings.push(String(warning));
      const blob = await write((watch) =>
        convertInputs(host.inputs, { ...options, ...watch, spans, value, align, onWarning }),
      );
      return { blob, warnings };
    },

    saveHtml: (viewerScript: string, view: string) =>
      write(async function* (watch) {
        const { spans } = host.options;
        const toSave = async (given: Input[], inputs: Input[]): Promise<Input[]> =>
          symbolFilesAmong(inputs)[0]
            ? [...inputs, ...(await readNames(inputs, { ...watch, spans })).names]
            : expandArchives(given, { ...watch, only: 'page' }); // A page in a page would carry two viewers.
        const own = await toSave(host.files, host.inputs);
        const other = await toSave(host.compared, await host.comparable(host.compared, watch.signal));
        const files = watched([...own, ...other], watch);
        const compared = files.splice(own.length);
        yield* htmlPieces(viewerScript, { files, compared, view, spans });
      }),

    cancelExport: () => running?.abort(),
  };
}
