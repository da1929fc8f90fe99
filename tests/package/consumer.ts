// A user's code. It is only compiled, against the installed package.
import {
  type Batch,
  convert,
  createDecoder,
  decode,
  TraceDecoderStream,
  TraceError,
  type TraceEvent,
} from 'tracedrop';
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

// @ts-expect-error: a number is no source
decode(7);
// @ts-expect-error: there is no such format
convert('trace', { to: 'pdf' });
