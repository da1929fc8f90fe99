// Decodes traces for tests, through the built package.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { convert, createDecoder, decode } from 'tracedrop';
import { seeded } from '../../scripts/generators/random.mjs';

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
export const fixture = (name) => readFileSync(fixturePath(name));
export const joined = (pieces) => Buffer.concat([...pieces]);
export const slicesOf = (events) => events.filter((event) => event.ph === 'X');

/** What a reference reader gave, parsed. A large file has `.gz` behind this name. */
export function expectedIn(name) {
  return JSON.parse(existsSync(fixturePath(name)) ? fixture(name) : gunzipSync(fixture(`${name}.gz`)));
}

/** The events of a source, its info, and the messages of its warnings. */
export async function read(source, options) {
  const decoding = decode(source, options);
  const events = [];
  for await (const batch of decoding) for (const event of batch) events.push(event);
  return { events, info: decoding.info, warnings: decoding.info.warnings.map(String) };
}

export async function convertedBytes(source, options) {
  return Buffer.from(await new Response(convert(source, options)).arrayBuffer());
}

/** The parsed JSON output. Fails on invalid UTF-8. */
export async function convertedJson(source, options) {
  return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await convertedBytes(source, options)));
}

/** Pushes bytes, or `{ path: bytes }`, in chunks of `nextSize()`. Gives all that a caller can observe. */
export async function readInChunks(trace, nextSize, options) {
  const files = trace instanceof Uint8Array ? { trace } : { ...trace };
  const decoder = await createDecoder({ ...options, files: Object.keys(files) });
  const events = [];
  let error;
  try {
    while (decoder.wants !== null) {
      const file = decoder.wants;
      const chunk = files[file].subarray(0, nextSize());
      files[file] = files[file].subarray(chunk.length);
      for (const batch of chunk.length > 0 ? decoder.push(chunk, file) : decoder.end(file)) {
        for (const event of batch) events.push(event);
      }
    }
  } catch (thrown) {
    if (thrown.name !== 'TraceError') throw thrown;
    error = thrown.message;
  }
  return { events, error, info: { ...decoder.info } };
}

/** Holds chunks of one byte (up to 200 KB) and of seeded random sizes against the trace in one piece. */
export async function assertChunkingNeverShows(trace, options) {
  const whole = await readInChunks(trace, () => Infinity, options);
  const size = (trace instanceof Uint8Array ? [trace] : Object.values(trace)).reduce(
    (sum, file) => sum + file.length,
    0,
  );
  for (const largest of size <= 200_000 ? [1, 40, 5000] : [300, 100_000]) {
    const random = seeded(largest);
    assert.deepEqual(
      await readInChunks(trace, () => 1 + random(largest), options),
      whole,
      `chunks of up to ${largest} bytes`,
    );
  }
  return whole;
}
