// Writes VizTracer's .cvf files.
import { deflateSync } from 'node:zlib';
import { ByteWriter } from './byte-writer.mjs';
import { calls } from './calls.mjs';

export const CVF_TAG = { calls: 1, processName: 2, threadName: 3, counter: 4, events: 5, fileInfo: 0x11 };
const PID = 4000;
const NS_PER_TICK = 10;
const CALLS_PER_ROUND = 50_000;

/** @typedef {number | bigint} Integer */

export class CvfWriter extends ByteWriter {
  constructor() {
    super();
    this.u64(1);
  }

  /** @param {string | Uint8Array} text */
  text(text) {
    return this.bytes(text).u8(0);
  }

  /** In the fewest of 1, 2, 4 and 8 bytes. @param {Integer} value */
  number(value) {
    if (value >= 2 ** 30) return this.u64((BigInt(value) << 2n) | 3n);
    const width = value < 2 ** 6 ? 0 : value < 2 ** 14 ? 1 : 2;
    return this.uint(Number(value) * 4 + width, 2 ** width);
  }

  /** @param {number} tag @param {Integer} tid @param {string | Uint8Array} name @param {Integer} [pid] */
  head(tag, tid, name, pid = PID) {
    return this.u8(tag).u64(pid).u64(tid).text(name);
  }

  /** @param {string} json */
  block(json) {
    const stored = deflateSync(json);
    return this.u64(Buffer.byteLength(json)).u64(stored.length).bytes(stored);
  }

  /** @param {string} [json] */
  events(json = '[]') {
    return this.u8(CVF_TAG.events).block(json);
  }

  /**
   * @param {Integer} tid @param {string} name
   * @param {[number, Integer][]} pairs starts, ascending, and durations, in ticks
   * @param {string} [argsJson] only while nothing has been taken, since the file stores its offset
   */
  calls(tid, name, pairs, argsJson) {
    this.head(CVF_TAG.calls, tid, name).u64(pairs.length);
    const body = new CvfWriter();
    body.take();
    pairs.forEach(([start, duration], i) => {
      if (i === 0) body.u64(start);
      else body.number(start - (pairs[i - 1]?.[0] ?? 0));
      body.number(duration);
    });
    this.u64(argsJson ? this.length + 8 + body.length : 0).bytes(body.take());
    return argsJson ? this.block(argsJson) : this;
  }
}

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* cvf(workload) {
  const out = new CvfWriter().head(CVF_TAG.processName, PID, 'app');
  /** @type {Map<string, { tid: number, name: string, pairs: [number, number][] }>} */
  const groups = new Map();
  const flush = () => {
    for (const { tid, name, pairs } of groups.values())
      out.calls(
        tid,
        name,
        pairs.sort(([a], [b]) => a - b),
      );
    groups.clear();
    return out.take();
  };
  let count = 0;
  for (const { tid, name, ns, durationNs } of calls(workload)) {
    const group = groups.get(tid + name) ?? { tid, name, pairs: [] };
    groups.set(tid + name, group);
    group.pairs.push([ns / NS_PER_TICK, durationNs / NS_PER_TICK]);
    if (++count % CALLS_PER_ROUND === 0) yield flush();
  }
  yield flush();
  yield out.events().take();
}
