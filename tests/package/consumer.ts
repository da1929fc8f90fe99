// A user's code. It is only compiled, against the installed package.
import {
  analyze,
  type Batch,
  compare,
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

for (const event of batches[0] ?? []) {
  if (event.ph === 'X') console.log(event.ts + event.dur, event.name.length);
  // @ts-expect-error: an instant need not have a duration
  if (event.ph === 'i') console.log(event.ts + event.dur);
}

const trace = await analyze(new Blob(), { value: 'samples', filter: { exclude: 'idle' } });
export const selves: number[] = (await trace.totals({ groupBy: ['args.detail'] })).map(({ self }) => self);
export const changes: number[] = (await compare(trace, [trace])).map(({ selfChange }) => selfChange);
export const depth: number | undefined = (await trace.instances('gc', { limit: 1 }))[0]?.depth;
export const callee: string | undefined = (await trace.callTree({ inverted: true })).children[0]?.name;
for await (const { ts, dur } of trace.slices()) console.log(ts + dur);

// @ts-expect-error: a number is no source
decode(7);
// @ts-expect-error: there is no such format
convert('trace', { to: 'pdf' });
