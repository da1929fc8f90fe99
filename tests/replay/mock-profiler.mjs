// Stands in for Tracy. It fails on whatever would end a capture, corrupt it or leave it waiting.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import {
  Fields,
  handshake,
  inflateFrame,
  messagesOf,
  parseWelcome,
  queriesOf,
  query,
  welcomeSize,
} from './wire.mjs';

/** Tracy 0.14 has the fewest to spare. */
export const MAX_LOCATIONS = 32_765;
const MAX_UNANSWERED = 8000;
const MIN_CONNECTION_MS = 500;
const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export async function connectTo(port) {
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  await once(socket, 'connect');
  return socket;
}

export class MockProfiler {
  zones = [];
  frames = [];
  /** What has been asked for, by key. `undefined` until the answer comes. */
  known = {
    string: new Map(),
    threadName: new Map(),
    frameName: new Map(),
    plotName: new Map(),
    location: new Map(),
  };
  #unsent = [];
  #unanswered = 0;
  #askedLocations = [];
  #askedRefusals = [];
  #stacks = new Map();
  #frameTimes = new Map();
  #tid;
  #ticks = 0n;
  #hasTerminate = false;

  /** `onFrame` is awaited after each frame, and can return true to leave. `split` cuts queries into small writes. */
  constructor(protocol, { onFrame, split = false } = {}) {
    Object.assign(this, {
      protocol,
      onFrame,
      split,
      messages: messagesOf(protocol),
      queries: queriesOf(protocol),
    });
  }

  /** Resolves to the profiler, once it would save. */
  async capture(port) {
    this.socket = await connectTo(port);
    const chunks = this.socket[Symbol.asyncIterator]();
    let held = Buffer.alloc(0);
    const take = async (size) => {
      while (held.length < size) {
        const { done, value } = await chunks.next();
        assert.ok(!done, 'the server closed the connection first');
        held = Buffer.concat([held, value]);
      }
      const taken = held.subarray(0, size);
      held = held.subarray(size);
      return taken;
    };
    try {
      const began = performance.now();
      await this.#write(handshake(this.protocol), 8);
      assert.equal((await take(1))[0], 1, 'not welcome');
      this.welcome = parseWelcome(await take(welcomeSize(this.protocol)), this.protocol);
      assert.equal(this.welcome.flags, 0);
      this.#frameTimes.set(0n, this.#nanoseconds(this.welcome.initEnd));
      while (!this.#hasTerminate || this.#unanswered > 0) {
        const fields = new Fields(inflateFrame(await take((await take(4)).readUInt32LE())));
        do this.#dispatch(fields);
        while (!fields.isEmpty);
        if (await this.onFrame?.(this)) return this;
        await this.#sendQueries();
      }
      assert.ok(
        [...this.#stacks.values()].every((stack) => stack.length === 0),
        'a zone is still open',
      );
      assert.ok(performance.now() - began >= MIN_CONNECTION_MS, 'the connection was too short to be noticed');
      await this.#write(query(this.queries.terminate), 7);
      assert.ok((await chunks.next()).done && held.length === 0, 'bytes follow the end');
      return this;
    } finally {
      this.socket.destroy();
    }
  }

  /** The zones with all that their keys stand for. */
  get resolvedZones() {
    const { string, location, threadName } = this.known;
    return this.zones.map(({ key, ...zone }) => {
      const { nameKey, functionKey, fileKey, line, color } = location.get(key);
      const [name, file] = [string.get(nameKey || functionKey), string.get(fileKey)];
      return { ...zone, name, file, line, locationColor: color, thread: threadName.get(BigInt(zone.tid)) };
    });
  }

  /** Asks for something that is answered by a message with no key. */
  askForRefusal(type, value, answer) {
    this.#unsent.push(query(this.queries[type], value));
    this.#askedRefusals.push([answer, answer === 'noSourceCode' && this.protocol >= 63 ? value : undefined]);
  }

  ask(type, key) {
    if (this.known[type].has(key)) return;
    this.known[type].set(key, undefined);
    this.#unsent.push(query(this.queries[type], key));
    if (type === 'location') this.#askedLocations.push(key);
  }

  async #write(bytes, size) {
    for (let at = 0; at < bytes.length; at += size)
      await new Promise((resolve) =>
        this.socket.write(bytes.subarray(at, at + size), () => setImmediate(resolve)),
      );
  }

  #sendQueries() {
    const sent = this.#unsent.splice(0, MAX_UNANSWERED - this.#unanswered);
    this.#unanswered += sent.length;
    return this.#write(Buffer.concat(sent), this.split ? 7 : Infinity);
  }

  #nanoseconds(ticks) {
    return Math.trunc(Number(ticks - this.welcome.initBegin) * this.welcome.nsPerTick);
  }

  #zoneTime(fields, size) {
    let delta = size === 8 ? fields.i64() : BigInt(fields.uint(size));
    if (this.protocol >= 82 && size > 2 && delta >= 0n) delta += size === 4 ? 65536n : 65536n + 2n ** 32n;
    this.#ticks += delta;
    const time = this.#nanoseconds(this.#ticks);
    assert.ok(time >= 0 && time < 2 ** 47, 'a time does not fit');
    return time;
  }

  #innermost() {
    const zone = this.#stacks.get(this.#tid)?.at(-1);
    assert.ok(zone, 'no zone is open');
    return zone;
  }

  #begin(start, key) {
    assert.ok(this.#tid !== undefined && key !== 0n, 'a zone has no thread or location');
    this.ask('location', key);
    this.ask('threadName', BigInt(this.#tid));
    assert.ok(this.known.location.size <= MAX_LOCATIONS, 'too many source locations');
    if (!this.#stacks.has(this.#tid)) this.#stacks.set(this.#tid, []);
    const stack = this.#stacks.get(this.#tid);
    stack.push({ tid: this.#tid, key, start, depth: stack.length });
    this.zones.push(stack.at(-1));
  }

  #frameMark(time, key) {
    assert.ok(time >= (this.#frameTimes.get(key) ?? 0), 'frames are out of order');
    this.#frameTimes.set(key, time);
    if (key !== 0n) this.ask('frameName', key);
    this.frames.push({ key, time });
  }

  #answer(type, key, value) {
    const table = this.known[type];
    assert.ok(table.has(key) && table.get(key) === undefined, `a ${type} that was not asked for`);
    table.set(key, value);
    this.#unanswered--;
  }

  #location(fields) {
    const [nameKey, functionKey, fileKey] = [fields.i64(), fields.i64(), fields.i64()];
    assert.ok(functionKey !== 0n && fileKey !== 0n, 'string key 0 reads as "Frame"');
    const location = { nameKey, functionKey, fileKey, line: fields.uint(4), color: fields.uint(3) };
    this.#answer('location', this.#askedLocations.shift(), location);
    for (const key of [nameKey, functionKey, fileKey]) if (key !== 0n) this.ask('string', key);
  }

  #dispatch(fields) {
    const number = fields.uint(1);
    const [name, size] = this.messages.get(number) ?? assert.fail(`message ${number} is unknown`);
    switch (name) {
      case 'threadContext':
        [this.#tid, this.#ticks] = [fields.uint(4), 0n];
        break;
      case 'zoneBegin':
        this.#begin(this.#zoneTime(fields, size), fields.i64());
        break;
      case 'zoneEnd':
        this.#innermost().end = this.#zoneTime(fields, size);
        assert.ok(
          this.#innermost().end >= this.#stacks.get(this.#tid).pop().start,
          'a zone ends before it begins',
        );
        break;
      case 'zoneColor':
        this.#innermost().color = fields.uint(3);
        break;
      case 'frameMark':
        this.#frameMark(this.#nanoseconds(fields.i64()), fields.i64());
        break;
      case 'location':
        this.#location(fields);
        break;
      case 'acknowledge':
      case 'noSourceCode':
      case 'noSymbolCode': {
        const id = name === 'noSourceCode' && this.protocol >= 63 ? fields.uint(4) : undefined;
        assert.deepEqual([name, id], this.#askedRefusals.shift());
        this.#unanswered--;
        break;
      }
      case 'terminate':
        this.#hasTerminate = true;
        break;
      case 'keepAlive':
        break;
      default:
        this.#answer(name, fields.i64(), strictUtf8.decode(fields.bytes(fields.uint(2))));
    }
  }
}
