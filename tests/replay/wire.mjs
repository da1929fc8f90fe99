// Tracy's wire protocol from the profiler's side. It shares nothing with src/replay.
import assert from 'node:assert/strict';

export const PROTOCOLS = [56, 57, 63, 64, 66, 69, 74, 76, 82];

const MESSAGES = {
  terminate: [55, 55, 57, 57, 57, 57, 59, 60, 73],
  keepAlive: [56, 56, 58, 58, 58, 58, 60, 61, 74],
  threadContext: [57, 57, 59, 59, 59, 59, 61, 62, 75],
  zoneColor: [62, 62, 64, 64, 65, 65, 67, 68, 81],
  frameMark: [64, 64, 66, 66, 67, 67, 69, 70, 83],
  location: [67, 67, 70, 70, 71, 71, 73, 74, 87],
  acknowledge: [87, 87, 90, 91, 92, 92, 94, 95, 108],
  noSourceCode: [88, 88, 91, 92, 93, 93, 95, 96, 109],
  noSymbolCode: [89, 89, 92, 93, 94, 94, 96, 97, 110],
  string: [94, 94, 97, 98, 99, 100, 102, 104, 119],
  threadName: [95, 95, 98, 99, 100, 101, 103, 105, 120],
  plotName: [96, 96, 99, 100, 101, 102, 104, 106, 121],
  frameName: [100, 100, 103, 104, 105, 106, 108, 110, 125],
};

/** From a message's number to its name and, for a begin or an end, the size of its time. */
export function messagesOf(protocol) {
  const column = PROTOCOLS.indexOf(protocol);
  const messages = new Map(Object.entries(MESSAGES).map(([name, numbers]) => [numbers[column], [name]]));
  for (const [step, size] of (protocol < 82 ? [8] : [8, 4, 2]).entries()) {
    messages.set((protocol < 82 ? 15 : 19) + step, ['zoneBegin', size]);
    messages.set((protocol < 82 ? 17 : 25) + step, ['zoneEnd', size]);
  }
  return messages;
}

export function queriesOf(protocol) {
  const sourceCode = protocol < 63 ? 14 : 13;
  const fixed = {
    terminate: 0,
    string: 1,
    threadName: 2,
    location: 3,
    plotName: 4,
    frameName: 5,
    symbolCode: 12,
  };
  return {
    ...fixed,
    disconnect: protocol < 66 ? 8 : 9,
    sourceCode,
    transfer: sourceCode + 1,
    transferPart: sourceCode + 2,
  };
}

export function handshake(protocol) {
  const bytes = Buffer.from('TracyPrf....');
  bytes.writeUInt32LE(protocol, 8);
  return bytes;
}

export function query(type, value = 0n) {
  const bytes = Buffer.alloc(13);
  bytes[0] = type;
  bytes.writeBigUInt64LE(BigInt(value), 1);
  return bytes;
}

/** Takes values off the front of a buffer, and fails past its end. */
export class Fields {
  at = 0;

  constructor(buffer) {
    this.buffer = buffer;
  }

  get isEmpty() {
    return this.at === this.buffer.length;
  }

  #advance(size) {
    this.at += size;
    assert.ok(this.at <= this.buffer.length, 'a message is not whole');
    return this.at - size;
  }

  bytes = (size) => this.buffer.subarray(this.#advance(size), this.at);
  uint = (size) => this.buffer.readUIntLE(this.#advance(size), size);
  i64 = () => this.buffer.readBigInt64LE(this.#advance(8));
  f64 = () => this.buffer.readDoubleLE(this.#advance(8));

  /** The text in a field of fixed size, which has to hold its NUL. */
  text(size) {
    const field = this.bytes(size);
    assert.ok(field.includes(0), 'a text has no NUL');
    return field.toString('utf8', 0, field.indexOf(0));
  }
}

export const welcomeSize = (protocol) => (protocol < 76 ? 1178 : 1170);

export function parseWelcome(bytes, protocol) {
  const fields = new Fields(bytes);
  const welcome = { nsPerTick: fields.f64() };
  for (const name of [
    'initBegin',
    'initEnd',
    'delay',
    'resolution',
    'epoch',
    'execTime',
    'pid',
    'samplingPeriod',
  ])
    if (name !== 'delay' || protocol < 76) welcome[name] = fields.i64();
  return {
    ...welcome,
    flags: fields.uint(1),
    cpuArch: fields.uint(1),
    cpuManufacturer: fields.bytes(12).toString().replace(/\0+$/, ''),
    cpuId: fields.uint(4),
    program: fields.text(64),
    hostInfo: fields.text(1024),
  };
}

const MAX_FRAME_BYTES = 262_144;

/** One LZ4 block that stands alone. */
export function inflateFrame(packed) {
  const fields = new Fields(packed);
  const out = Buffer.allocUnsafe(MAX_FRAME_BYTES);
  let size = 0;
  const length = (start) => {
    let sum = start;
    for (let more = start === 15; more; more = packed[fields.at - 1] === 255) sum += fields.uint(1);
    return sum;
  };
  for (;;) {
    const token = fields.uint(1);
    const literals = fields.bytes(length(token >> 4));
    out.set(literals, size);
    size += literals.length;
    if (fields.isEmpty) return out.subarray(0, size);
    const distance = fields.uint(2);
    const end = size + length(token & 15) + 4;
    assert.ok(distance > 0 && distance <= size && end <= MAX_FRAME_BYTES, 'a match is out of bounds');
    for (; size < end; size++) out[size] = out[size - distance];
  }
}
