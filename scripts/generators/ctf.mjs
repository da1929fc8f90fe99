// Writes CTF 1.8 traces laid out as LTTng's are.
import { ByteWriter } from './byte-writer.mjs';
import { seeded } from './random.mjs';

const PACKET_BYTES = 1 << 19;
const HEAD_BYTES = 84;
const EXTENDED = 0xffff;

/** @typedef {'u32' | 's32' | 'u64' | 'f64' | 'string' | 'state'} FieldType */
/** @typedef {Record<string, FieldType>} Fields */
/** @typedef {Record<string, number | bigint | string>} Values */
/**
 * @typedef {object} Layout
 * @property {Record<string, Fields>} events by name; their order gives the ids
 * @property {Fields} [context]
 * @property {Record<string, string | number>} [env]
 * @property {number} [recording] the byte that the UUID repeats
 * @property {number} [boot] the same for the clock's UUID
 */

/** @param {Fields} fields @returns {string} */
function struct(fields) {
  const members = Object.entries(fields).map(([name, type]) => `${type} _${name};`);
  return `struct { ${members.join(' ')} }`;
}

/** @param {number} byte @returns {string} */
function uuidOf(byte) {
  return [4, 2, 2, 2, 6].map((count) => byte.toString(16).padStart(2, '0').repeat(count)).join('-');
}

/** @param {Layout} layout @returns {Buffer} */
export function lttngMetadata({ events, context = {}, env = {}, recording = 1, boot = 1 }) {
  const integers = [8, 16, 32, 64].map((size) => `typealias integer { size = ${size}; } := u${size};`);
  const classes = Object.entries(events).map(
    ([name, fields], id) => `event { name = "${name}"; id = ${id}; fields := ${struct(fields)}; };`,
  );
  const facts = Object.entries(env).map(([key, value]) => `${key} = ${JSON.stringify(value)};`);
  return Buffer.from(`/* CTF 1.8 */
${integers.join('\n')}
typealias integer { size = 32; signed = true; } := s32;
typealias floating_point { exp_dig = 11; mant_dig = 53; } := f64;
typealias enum : u32 { NEW, PAID, "IN TRANSIT" = 10 ... 19 } := state;
trace {
  major = 1; minor = 8; byte_order = le;
  uuid = "${uuidOf(recording)}";
  packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id; };
};
env { ${facts.join(' ')} };
clock { name = monotonic; uuid = "${uuidOf(boot)}"; freq = 1000000000; offset = 1700000000000000000; };
typealias integer { size = 32; map = clock.monotonic.value; } := time32;
typealias integer { size = 64; map = clock.monotonic.value; } := time64;
stream {
  id = 0;
  packet.context := struct {
    time64 timestamp_begin; time64 timestamp_end; u64 content_size; u64 packet_size;
    u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
  };
  event.header := struct {
    enum : u16 { compact = 0 ... ${EXTENDED - 1}, extended } id;
    variant <id> { struct { time32 timestamp; } compact; struct { u32 id; time64 timestamp; } extended; } v;
  };
  event.context := ${struct(context)};
};
${classes.join('\n')}
`);
}

/** Writes the packets of one CPU. Times are nanoseconds. */
export class PacketWriter {
  body = new ByteWriter();
  sequence = 0;
  discarded = 0;
  #begin = 0;
  #ns = 0;
  #ids;

  /** @param {Layout} layout @param {number} cpu */
  constructor(layout, cpu) {
    this.layout = layout;
    this.cpu = cpu;
    this.#ids = new Map(Object.keys(layout.events).map((name, id) => [name, id]));
  }

  /** @param {Fields} fields @param {Values} values */
  #write(fields, values) {
    for (const key in fields) {
      const type = fields[key];
      const value = values[key] ?? 0;
      if (typeof value === 'string') this.body.bytes(value).u8(0);
      else if (type === 'u64') this.body.u64(value);
      else if (type === 'f64') this.body.f64(Number(value));
      else this.body.u32(Number(value) >>> 0);
    }
  }

  /** @param {number} ns @param {string} name @param {Values} values @param {Values} [context] */
  event(ns, name, values, context = {}) {
    const id = this.#ids.get(name) ?? 0;
    if (this.body.length === 0) this.#begin = this.#ns = ns;
    if (ns - this.#ns < 2 ** 32) this.body.u16(id).u32(ns % 2 ** 32);
    else this.body.u16(EXTENDED).u32(id).u64(ns);
    this.#ns = ns;
    this.#write(this.layout.context ?? {}, context);
    this.#write(this.layout.events[name] ?? {}, values);
    return this;
  }

  /** @returns {Buffer} a packet with the events since the last, and some padding */
  packet() {
    const size = HEAD_BYTES + this.body.length;
    const padded = size + 8 - (size % 8);
    const out = new ByteWriter().u32(0xc1fc1fc1).bytes(Buffer.alloc(16, this.layout.recording ?? 1));
    out.u32(0).u64(this.cpu).u64(this.#begin).u64(this.#ns);
    for (const value of [8 * size, 8 * padded, this.sequence++, this.discarded]) out.u64(value);
    this.#begin = this.#ns;
    return out.u32(this.cpu).bytes(this.body.take()).padTo(padded).take();
  }
}

/** @type {Layout} */
const SHOP = {
  env: { domain: 'ust', tracer_name: 'lttng-ust' },
  context: { vpid: 's32', vtid: 's32' },
  events: {
    'shop:request_begin': { route: 'string', size: 'u32' },
    'shop:request_end': { status: 's32' },
    'shop:query_begin': { table: 'u32' },
    'shop:query_end': { rows: 'u32' },
    'shop:cache': { state: 'state', ratio: 'f64' },
  },
};
const ROUTES = ['/', '/checkout', '/search?q=tea'];

/**
 * @typedef {object} ShopWorkload
 * @property {number} events
 * @property {number} [cpus]
 * @property {boolean} [uniqueNames] gives each request a route of its own
 * @property {boolean} [neverEnds] leaves each request open
 */

/** @param {number} cpu @param {number} requests @param {ShopWorkload} workload @returns {Generator<Buffer>} */
function* shopStream(cpu, requests, { uniqueNames, neverEnds }) {
  const random = seeded(cpu);
  const out = new PacketWriter(SHOP, cpu);
  let ns = 0;
  const later = () => {
    ns += 200 + random(400);
    return ns;
  };
  for (let i = 0; i < requests; i++) {
    const ids = { vpid: 900, vtid: 901 + 2 * cpu + ((i >> 10) & 1) };
    const route = uniqueNames ? `/order/${cpu}/${i}` : (ROUTES[i % ROUTES.length] ?? '');
    out.event(later(), 'shop:request_begin', { route, size: 128 << (i % 4) }, ids);
    out.event(later(), 'shop:query_begin', { table: i % 4 }, ids);
    out.event(later(), 'shop:query_end', { rows: 10 * (i % 5) }, ids);
    out.event(later(), 'shop:cache', { state: i % 2, ratio: (i % 4) / 4 }, ids);
    out.event(later(), neverEnds ? 'shop:cache' : 'shop:request_end', { status: 200 }, ids);
    if (out.body.length >= PACKET_BYTES) yield out.packet();
  }
  yield out.packet();
}

/** A server's requests, five events each. @param {ShopWorkload} workload @returns {Record<string, Iterable<Buffer>>} */
export function ctf(workload) {
  const { events, cpus = 2 } = workload;
  const streams = Array.from({ length: cpus }, (_, cpu) => [
    `channel0_${cpu}`,
    shopStream(cpu, Math.ceil(events / 5 / cpus), workload),
  ]);
  return { metadata: [lttngMetadata(SHOP)], ...Object.fromEntries(streams) };
}
