// Uses every export and option of the JavaScript API, and prints what it sees.
import { openAsBlob, readFileSync } from 'node:fs';
import { convert, createDecoder, decode, TraceDecoderStream, TraceError } from 'tracedrop';

const seen = {};
const factsOf = ({ format, version, originNs, metadata, warnings, extras }) => ({
  ...{ format, version, originNs, metadata, extras },
  warnings: warnings.map(({ code, file }) => ({ code, file })),
});

async function eventsOf(batches) {
  const events = [];
  for await (const batch of batches) events.push(...batch);
  return events;
}

const trace = decode('spall', {
  format: 'spall',
  strict: true,
  signal: new AbortController().signal,
  onProgress: (progress) => Object.assign(seen, { progress }),
});
seen.rows = [];
for await (const batch of trace) {
  const { ph, ts, dur, pid, tid, depth, name, cat } = batch.columns;
  for (let i = 0; i < batch.length; i++) {
    const numbers = [ph, ts, dur, pid, tid, depth].map((column) => column[i]);
    seen.rows.push([...numbers, batch.strings[name[i]], batch.strings[cat[i]], batch.args(i)]);
  }
}
seen.info = factsOf(trace.info);

const shop = readFileSync('shop.json');
seen.records = await eventsOf(decode([{ path: 'shop', data: new Response(shop) }]));
seen.filtered = await eventsOf(decode(shop, { filter: { name: ['query'], from: '250us' } }));
const spans = JSON.parse(readFileSync('rules.json', 'utf8'));
seen.spans = (await eventsOf(decode('ctf', { spans }))).filter(({ name }) => name.startsWith('set up'));

const converted = convert('spall', { to: 'json', gzip: true });
seen.converted = await new Response(converted.pipeThrough(new DecompressionStream('gzip'))).json();

const stream = new TraceDecoderStream();
seen.piped = (await eventsOf((await openAsBlob('spall')).stream().pipeThrough(stream))).length;
seen.pipedFormat = stream.info.format;

const onWarning = ({ code, file, offset }) => Object.assign(seen, { warning: { code, file, offset } });
const decoder = await createDecoder({ files: ['cut'], onWarning });
seen.wants = decoder.wants;
seen.pushed = (await eventsOf([...decoder.push(shop.subarray(0, 400), 'cut'), ...decoder.end()])).length;
seen.wantsAtEnd = decoder.wants;
decoder.close();
seen.pushedInfo = factsOf(decoder.info);

await eventsOf(decode(new File(['only words'], 'notes.txt'))).catch((error) => {
  seen.error = { isTraceError: error instanceof TraceError, code: error.code, file: error.file };
});
console.log(JSON.stringify(seen));
