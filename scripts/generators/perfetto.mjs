// Perfetto traces, as Perfetto's library writes them for Chromium: a sequence for each thread, with interned
// names and times that count from the last packet.
import { field, varint } from './protobuf.mjs';
import { steps } from './workload.mjs';

export const [BEGIN, END, INSTANT, COUNTER] = [1, 2, 3, 4];
export const [CLEARS, NEEDS_STATE] = [field(13, 1), field(13, 2)];
const PID = 100;
const DELTA_CLOCK = 64;
const BOOT_CLOCK = 6;
const NAMES_BETWEEN_CLEARS = 10_000;

/** @param {Uint8Array[]} fields */
export const packet = (...fields) => field(1, fields);

/** @param {number | bigint} uuid @param {Uint8Array[]} fields */
export const track = (uuid, ...fields) => packet(field(60, [field(1, uuid), ...fields]));

/** @param {number} pid @param {number} tid @param {string} name @returns {Buffer} a field of a track */
export const thread = (pid, tid, name) => field(4, [field(1, pid), field(2, tid), field(5, name)]);

/** @param {number} ns @param {number} type @param {number | bigint} uuid @param {Uint8Array[]} fields */
export const event = (ns, type, uuid, ...fields) =>
  packet(field(8, ns), field(11, [field(9, type), field(11, uuid), ...fields]));

/** @param {number} tid @param {number} ns */
function startSequence(tid, ns) {
  const clocks = [
    [field(1, BOOT_CLOCK), field(2, ns)],
    [field(1, DELTA_CLOCK), field(2, ns), field(3, 1)],
  ];
  return packet(
    field(10, tid),
    CLEARS,
    field(
      6,
      clocks.map((clock) => field(1, clock)),
    ),
    field(59, [field(58, DELTA_CLOCK), field(11, [field(11, tid)])]),
    field(12, [field(1, [field(1, 1), field(2, 'app')])]),
  );
}

/** @param {import('./workload.mjs').Workload} workload @returns {Generator<Buffer>} */
export function* perfetto(workload) {
  /** @type {Map<number, { ns: number, ids: Map<string, number> }>} */
  const sequences = new Map();
  /** @type {number[]} */
  let bytes = [];
  for (const { isBegin, tid, ns, name } of steps(workload)) {
    let sequence = sequences.get(tid);
    if (!sequence) bytes.push(...track(tid, thread(PID, tid, `worker ${tid}`)));
    if (!sequence || sequence.ids.size === NAMES_BETWEEN_CLEARS) {
      sequence = { ns, ids: new Map() };
      sequences.set(tid, sequence);
      bytes.push(...startSequence(tid, ns));
    }
    const isNew = isBegin && !sequence.ids.has(name);
    if (isNew) sequence.ids.set(name, sequence.ids.size + 1);
    const id = sequence.ids.get(name) ?? 0;
    // Spelt out as bytes, since field() would take minutes for a large trace.
    const inner = isBegin ? [0x48, BEGIN, 0x18, 1, 0x50, ...varint(id)] : [0x48, END];
    const fields = [0x40, ...varint(ns - sequence.ns), 0x68, 2, 0x5a, inner.length, ...inner];
    if (isNew) fields.push(...field(12, [field(2, [field(1, id), field(2, name)])]));
    fields.push(0x18, 0, 0x50, ...varint(tid));
    bytes.push(0x0a, ...varint(fields.length), ...fields);
    sequence.ns = ns;
    if (bytes.length < 1 << 18) continue;
    yield Buffer.from(bytes);
    bytes = [];
  }
  yield Buffer.from(bytes);
}
