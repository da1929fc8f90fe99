// Writes the body of a .tracy file of any version. The parts that give no events get one entry of filler each.
import { ByteWriter } from './byte-writer.mjs';

/** @template Item @typedef {Iterable<Item> & { length: number }} List */

/**
 * Times are nanoseconds, and an end of -1 is open. Colours are 0xRRGGBB. Locations, extras and stacks are named
 * by their place in their lists, from 1.
 * @typedef {{ name?: string, function: string, file?: string, line?: number, color?: number }} Location
 * @typedef {{ location: number, start: number, end: number, extra?: number, children?: Zone[] }} Zone
 * @typedef {{ time: number, text: string, color?: number, severity?: number }} Message
 * @typedef {[time: number, stack: number]} Sample
 * @typedef {{ switchSamples?: Sample[], samples?: Sample[] }} Sampling
 * @typedef {{ tid: number, name?: string, systemName?: string, zones?: List<Zone>, messages?: Message[] } & Sampling} Thread
 * @typedef {[time: number, thread: number, operation: number]} LockOperation
 * @typedef {{ name?: string, location: number, terminated?: number, tids: number[], operations: LockOperation[] }} Lock
 * @typedef {{ name?: string, api: number, lists: { tid: number, zones: Zone[] }[] }} GpuContext
 * @typedef {[time: number, size: number, lifetime: number]} Allocation
 *
 * @typedef {object} Capture
 * @property {string} [version]
 * @property {number} [lastTime]
 * @property {number} [samplingPeriod]
 * @property {{ name: string | bigint, frames: number[][] }[]} [frameSets] a frame is a start, or a start and an end
 * @property {{ text: string, start: number, end: number }[]} [sections]
 * @property {Location[]} [locations]
 * @property {Lock[]} [locks]
 * @property {{ text?: string, name?: string, color?: number }[]} [extras]
 * @property {Thread[]} [threads]
 * @property {GpuContext[]} [gpu]
 * @property {{ name: string, type?: number, points: [time: number, value: number][] }[]} [plots]
 * @property {{ name?: string, allocations: Allocation[] }[]} [pools]
 * @property {bigint[][]} [stacks] the ids of frames, leaf first
 * @property {{ id: bigint, names: string[] }[]} [frames] inlined calls come first
 */

export const TRACY_PID = 77;
const PIECE_BYTES = 1 << 20;

class Strings {
  /** @type {Map<string, number>} from 1; it serves as the string's id and key too */
  numbers = new Map();
  /** @type {Set<number>} */
  keys = new Set();

  /** @param {string | undefined} text @returns {number} */
  index(text) {
    if (text === undefined) return 0;
    if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size + 1);
    return /** @type {number} */ (this.numbers.get(text));
  }

  /** @param {string | undefined} text @returns {number} */
  key(text) {
    if (text !== undefined) this.keys.add(this.index(text));
    return this.index(text);
  }
}

class Part extends ByteWriter {
  now = 0;

  /** @param {Strings} strings @param {string} version */
  constructor(strings, version) {
    super();
    this.strings = strings;
    this.version = version;
  }

  /** @param {string} version */
  since(version) {
    return this.version.localeCompare(version, 'en', { numeric: true }) >= 0;
  }

  /** @param {number} size */
  filler(size) {
    return this.bytes(Buffer.alloc(size, 0xee));
  }

  /** @param {number} size of its one entry */
  fillerList(size) {
    return this.u64(1).filler(size);
  }

  /** @template Item @param {Item[]} items @param {(item: Item, index: number) => unknown} write */
  list(items, write) {
    this.u64(items.length);
    this.now = 0;
    items.forEach(write);
    return this;
  }

  /** @param {number} time */
  time(time) {
    const delta = time - this.now;
    this.now = time;
    return this.u64(delta);
  }

  /** @param {string} text */
  text(text) {
    return this.u64(Buffer.byteLength(text)).bytes(text);
  }

  /** @param {string | undefined} text */
  index(text) {
    return this.uint(this.strings.index(text), 3);
  }

  /** @param {string | undefined} text */
  ref(text) {
    return this.u64(this.strings.key(text)).u8(text === undefined ? 0 : 2);
  }

  /** @param {number} rgb */
  color(rgb) {
    return this.bytes([rgb >> 16, (rgb >> 8) & 255, rgb & 255]);
  }
}

/** @param {Part} out @param {Capture} capture */
function writeHeader(out, { lastTime = 1e9, samplingPeriod = 0 }) {
  out.bytes('tracy').bytes(out.version.split('.').map(Number));
  if (!out.since('0.12.3')) out.filler(8);
  out
    .u64(10)
    .f64(1)
    .u64(lastTime)
    .u64(0)
    .u64(TRACY_PID)
    .u64(samplingPeriod)
    .u8(2)
    .u32(0)
    .bytes('GenuineIntel');
  if (out.since('0.9.2')) out.u8(0);
  out.text('game @ noon').text('game').u64(1_700_000_000).u64(0).text('a host');
  out.fillerList(4);
  if (out.since('0.11.2')) out.fillerList(4);
  out.fillerList(4).fillerList(4).bytes(new Uint8Array(28));
}

/** @param {Part} out @param {Capture} capture */
function writeFrames(out, { frameSets = [], sections = [] }) {
  out.list([{ name: 0n, frames: [[0], [1]] }, ...frameSets], ({ name, frames }) => {
    out.u64(typeof name === 'string' ? out.strings.key(name) : name).u8(frames[0]?.length === 2 ? 0 : 1);
    out.list(frames, (times) => times.reduce((part, time) => part.time(time), out).filler(4));
  });
  if (!out.since('0.13.4')) return;
  if (out.since('0.13.5')) out.u64(1).u16(9);
  out.list(sections, ({ text, start, end }) =>
    out
      .uint(start, 6)
      .uint(end < 0 ? 2 ** 48 + end : end, 6)
      .index(text),
  );
  if (out.since('0.13.5')) out.u64(1).u16(9).index('levels');
}

/** @param {Part} out @param {Capture} capture */
function writeTables(out, { threads = [], locations = [], locks = [], extras = [] }) {
  const { strings } = out;
  const named = threads.filter(({ name }) => name !== undefined);
  out.list(named, ({ tid, name }) => out.u64(tid).u64(strings.index(name)));
  const known = threads.filter(({ systemName }) => systemName !== undefined);
  out.list(known, ({ tid, systemName }) => out.u64(tid).u64(0).u64(strings.index(systemName)));
  out.fillerList(8).fillerList(8);
  out.list(locations, ({ name, function: callee, file, line = 0, color = 0 }, index) => {
    out
      .u64(index + 1)
      .ref(name)
      .ref(callee)
      .ref(file)
      .u32(line)
      .color(color)
      .u8(0);
  });
  out.list([undefined, ...locations], (_, index) => out.u64(index));
  out.u64(0).fillerList(10).fillerList(10);
  out.list(locks, ({ name, location, terminated = 0, tids, operations }, id) => {
    out.u32(id).index(name).u16(location).u8(1).u8(1).u64(0).u64(terminated);
    out.list(tids, (tid) => out.u64(tid));
    out.list(operations, ([time, thread, operation]) => out.time(time).u16(0).u8(thread).u8(operation));
  });
  const messages = threads.flatMap((thread) => thread.messages ?? []);
  out.list(messages, ({ time, text, color = 0xffffff, severity = 2 }) => {
    out.u64(time).time(time).ref(text).color(color).filler(4); // Its time serves as its id.
    if (out.since('0.13.2')) out.u8(0).u8(severity);
  });
  out.list([{}, ...extras], ({ text, name, color = 0 }) =>
    out.filler(3).index(text).index(name).color(color),
  );
}

/** @param {Part} out @param {Zone} zone */
function writeZone(out, { location, start, end, extra = 0, children = [] }) {
  out.u16(location).time(start).u32(extra).u32(children.length);
  for (const child of children) writeZone(out, child);
  out.time(end);
}

/** @param {Part} out @param {Capture} capture @returns {Generator<Buffer>} */
function* threadPieces(out, { threads = [] }) {
  out.filler(16).u64(threads.length);
  for (const { tid, zones = [], messages = [], switchSamples = [], samples = [] } of threads) {
    out
      .u64(tid)
      .filler(out.since('0.11.1') ? 21 : 17)
      .u32(zones.length);
    out.now = 0;
    for (const zone of zones) {
      writeZone(out, zone);
      if (out.length >= PIECE_BYTES) yield out.take();
    }
    out.list(messages, ({ time }) => out.u64(time));
    for (const list of [switchSamples, samples])
      out.list(list, ([time, stack]) => out.time(time).uint(stack, 3));
  }
  yield out.take();
}

/** @param {Part} out @param {Zone[]} zones */
function writeGpuZones(out, zones) {
  out.u64(zones.length);
  for (const { location, start, end, children = [] } of zones) {
    writeGpuZones(out.filler(8).time(start).u16(location).filler(5), children);
    out
      .filler(8)
      .time(end)
      .filler(out.since('0.12.4') ? 2 : 0);
  }
}

/** @param {Part} out @param {Capture} capture */
function writeGpuAndCounters(out, { gpu = [], plots = [], pools = [] }) {
  out.filler(16).list(gpu, ({ name, api, lists }) => {
    out.filler(21).u8(api).index(name).filler(8);
    if (out.since('0.12.4')) out.fillerList(11);
    out.list(lists, ({ tid, zones }) => {
      out.now = 0;
      writeGpuZones(out.u64(tid), zones);
    });
    if (out.since('0.12.4')) out.fillerList(2).fillerList(16);
  });
  out.list(plots, ({ name, type = 0, points }) => {
    out
      .u8(type)
      .filler(out.since('0.8.3') ? 7 : 1)
      .u64(out.strings.key(name))
      .filler(24);
    out.list(points, ([time, value]) => out.time(time).f64(value));
  });
  out.u64(pools.length).filler(8);
  for (const { name, allocations } of pools) {
    out.u64(out.strings.key(name)).u64(allocations.length).filler(16);
    out.now = 0;
    for (const [time, size, lifetime] of allocations)
      out.filler(8).u64(size).filler(6).time(time).u64(lifetime).filler(4);
    out.filler(32);
  }
}

/** @param {Part} out @param {Capture} capture */
function writeCallStacks(out, { stacks = [], frames = [] }) {
  out.list(stacks, (ids) => ids.reduce((part, id) => part.u64(id), out.u16(ids.length)));
  out.list(frames, ({ id, names }) => {
    out.u64(id).u8(names.length).index('game');
    for (const name of names) out.index(name).index('game.cpp').u32(3).filler(8);
  });
  out.fillerList(9);
}

/** Images, context switches, symbols, hardware samples and source files. @param {Part} out */
function writeTail(out) {
  out.u32(3).filler(3).u64(1).u16(8).u16(4).filler(17);
  out
    .fillerList(8)
    .fillerList(out.since('0.11.3') ? 36 : 35)
    .filler(8);
  for (let cpu = 0; cpu < 256; cpu++) out.list(cpu % 100 === 0 ? [18] : [], (size) => out.filler(size));
  out.fillerList(16).fillerList(24);
  out.filler(16).fillerList(32).fillerList(8).u32(5).filler(5);
  if (!out.since('0.8.5')) out.fillerList(8).u16(2).filler(16);
  out.fillerList(16).fillerList(8);
  for (let kind = 0; kind < 6; kind++) out.fillerList(8);
  out.u64(1).u32(3).bytes('a.c').u32(4).bytes('int;');
}

/** @param {Capture} capture @returns {Generator<Buffer>} */
export function* tracyBody(capture) {
  const strings = new Strings();
  const newPart = () => new Part(strings, capture.version ?? '0.13.1');
  const [head, tables, tail] = [newPart(), newPart(), newPart()];
  writeHeader(head, capture);
  writeFrames(head, capture);
  writeTables(tables, capture);
  writeGpuAndCounters(tail, capture);
  writeCallStacks(tail, capture);
  writeTail(tail);

  // Only now are all the strings known.
  head.list([...strings.numbers], ([text, number]) => head.u64(number).text(text));
  yield head.list([...strings.keys], (key) => head.u64(key).u64(key)).take();
  yield tables.take();
  yield* threadPieces(newPart(), capture);
  yield tail.take();
}
