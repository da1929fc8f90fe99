// A strict user's code. It is only compiled.
import {
  type Batch,
  convert,
  createDecoder,
  decode,
  TraceDecoderStream,
  TraceError,
  type TraceEvent,
} from 'tracedrop';
import type { TracedropViewer } from 'tracedrop/viewer';
import 'tracedrop/viewer';

const decoder = await createDecoder({
  files: ['a'],
  onWarning: ({ message, offset }) => console.log(message, offset),
});
export const batches: Batch[] = [...decoder.push(new Uint8Array(), 'a'), ...decoder.end()];
export const events: TraceEvent[] = batches.flatMap((batch) => [...batch]);
export const times: Float64Array | undefined = batches[0]?.columns.ts;
export const origin: string = decoder.info.originNs;

const response = await fetch('trace');
export const piped: ReadableStream<Batch> | undefined = response.body?.pipeThrough(new TraceDecoderStream());
export const download = new Response(
  convert([new File([], 'a'), { path: 'b', data: response }], { to: 'json' }),
);
export const opened = document.querySelector('tracedrop-viewer')?.open(new Blob());

try {
  for await (const batch of decode(new Blob(), { signal: AbortSignal.timeout(1) })) console.log(batch.length);
} catch (error) {
  if (error instanceof TraceError && error.code === 'damaged') console.log(error.file, error.offset);
}

export async function showFirstHalf(viewer: TracedropViewer): Promise<number> {
  const state: 'empty' | 'loading' | 'ready' | 'error' = await viewer.open('trace.spall');
  if (state !== 'ready' || !viewer.summary) return 0;
  const { start, end, slices, events, warnings } = viewer.summary;
  await viewer.show({ start, end: (start + end) / 2 });
  return slices + events + warnings.length + viewer.view.end;
}

export const filtered = decode('trace', {
  format: 'ctf',
  spans: '{"version":1,"spans":[]}',
  filter: {
    from: '1ms',
    until: '2ms',
    thread: ['main', 7],
    name: 'load',
    frames: [1, 2],
    minDuration: '1us',
  },
  onProgress: ({ loaded, total }) => console.log(loaded / (total ?? loaded)),
});
export const version: string | undefined = filtered.info.version;
