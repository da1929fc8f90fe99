// Small Spall files, written record by record.
import { ByteWriter } from '../../scripts/generators/byte-writer.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import { spallHeader, spallV1 } from '../../scripts/generators/spall.mjs';
import { joined } from './traces.mjs';

/** A generated trace with this many slices. */
export const sample = (slices, workload) => joined(spallV1({ slices, ...workload }));

export function begin(ticks, name, { pid = 1, tid = 1, args = '' } = {}) {
  const sizes = [name, args].map((text) => Buffer.byteLength(text) % 256);
  return new ByteWriter()
    .u8(3)
    .u8(0)
    .u32(pid)
    .u32(tid)
    .f64(ticks)
    .bytes(sizes)
    .bytes(name)
    .bytes(args)
    .take();
}

export const end = (ticks, { pid = 1, tid = 1 } = {}) =>
  new ByteWriter().u8(4).u32(pid).u32(tid).f64(ticks).take();

/** A file of version 1. A tick is `unit` microseconds. */
export const spallOf = (records, unit = 1) => joined([spallHeader(1, unit).take(), ...records]);

/** A file with one slice of this name. */
export const oneSlice = (name, ids) => spallOf([begin(1, name, ids), end(2, ids)]);

/** Slices as `[name, ts, dur]`. */
export const extents = (events) =>
  events.filter(({ ph }) => ph === 'X').map(({ name, ts, dur }) => [name, ts, dur]);

export async function* chunksOf(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** A source that never ends: `first`, then `repeated` again and again. It counts its reads and its closing. */
export function endless(first, repeated) {
  const source = { reads: 0, isCancelled: false };
  source.stream = new ReadableStream({
    pull: (controller) => controller.enqueue(source.reads++ === 0 ? first : repeated),
    cancel() {
      source.isCancelled = true;
    },
  });
  return source;
}

/** An endless valid trace, with 10,000 slices in each read. */
export const endlessTrace = () => endless(spallOf([]), sample(10_000).subarray(spallOf([]).length));

/** Trace Event JSON of 7 MB that stays over 4 MB when it is compressed. */
export function noisyJson(seed) {
  const random = seeded(seed);
  const events = Array.from({ length: 5000 }, (_, i) => ({
    ph: 'X',
    name: `step ${random(20)}`,
    pid: 1,
    tid: 1,
    ts: 10 * i,
    dur: random(10),
    args: { noise: Buffer.from(Array.from({ length: 1000 }, () => random(256))).toString('base64') },
  }));
  return Buffer.from(JSON.stringify(events));
}
