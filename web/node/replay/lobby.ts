// Listens, reads handshakes, and lets in one profiler at a time.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Protocol } from './encoder.js';

const GREETING = Buffer.from('TracyPrf');
const HANDSHAKE_BYTES = GREETING.length + 4;
const HANDSHAKE_TIMEOUT_MS = 10_000;
/** A profiler that connects anew can arrive before the end of its old connection does. */
const HANDOVER_MS = 200;
const PROTOCOL_MISMATCH = 2;
const BUSY = 3;

export interface Client {
  /** Paused, behind the handshake. */
  readonly socket: Socket;
  readonly protocol: Protocol;
}

/** The client's protocol, or `undefined` if it leaves or is no profiler. */
function readHandshake(socket: Socket): Promise<number | undefined> {
  return new Promise((resolve) => {
    let head = Buffer.alloc(0);
    const timeout = setTimeout(() => socket.destroy(), HANDSHAKE_TIMEOUT_MS);
    const finish = (protocol?: number): void => {
      clearTimeout(timeout);
      socket.off('data', onData).pause();
      resolve(protocol);
    };
    const onData = (bytes: Buffer): void => {
      head = Buffer.concat([head, bytes]);
      if (!GREETING.subarray(0, head.length).equals(head.subarray(0, GREETING.length))) {
        finish();
      } else if (head.length >= HANDSHAKE_BYTES) {
        finish(head.readUInt32LE(GREETING.length));
        socket.unshift(head.subarray(HANDSHAKE_BYTES));
      }
    };
    socket.on('data', onData).once('close', () => finish());
  });
}

function refuse(socket: Socket, reason: number): void {
  socket.resume().end(Uint8Array.of(reason), () => socket.destroy());
}

export class Lobby {
  readonly #server: Server = createServer({ noDelay: true }, (socket) => this.#greet(socket));
  readonly #protocols: readonly Protocol[];
  readonly #report: (line: string) => void;
  #admitted: Socket | undefined;
  #waiting: Client | undefined;
  #onArrival = (): void => {};

  constructor(protocols: readonly Protocol[], report: (line: string) => void) {
    this.#protocols = protocols;
    this.#report = report;
  }

  /** Resolves to the address, with the port that was chosen. */
  async listen(host: string, port: number): Promise<string> {
    await once(this.#server.listen(port, host), 'listening');
    this.#server.on('error', (error) => this.#report(`Could not accept a connection: ${error.message}`));
    const bound = this.#server.address() as AddressInfo;
    return `${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
  }

  /** Others are told that the server is busy until this one's socket is destroyed. */
  async nextClient(): Promise<Client> {
    while (!this.#waiting) {
      await new Promise<void>((resolve) => {
        this.#onArrival = resolve;
      });
    }
    const client = this.#waiting;
    this.#waiting = undefined;
    return client;
  }

  close(): void {
    this.#server.close();
    this.#admitted?.destroy();
  }

  get #isBusy(): boolean {
    return this.#admitted?.destroyed === false;
  }

  async #greet(socket: Socket): Promise<void> {
    socket.on('error', () => {}); // The socket closes too, and that is handled.
    const number = await readHandshake(socket);
    if (number === undefined) {
      if (socket.bytesRead > 0) this.#report('Dropped a client that is not a Tracy profiler.');
      socket.destroy();
      return;
    }
    const protocol = this.#protocols.find((known) => known.number === number);
    if (!protocol) {
      const releases = this.#protocols.map((known) => known.releases).join(', ');
      this.#report(
        `Refused a profiler with the unknown protocol ${number}. These Tracy releases work: ${releases}.`,
      );
      refuse(socket, PROTOCOL_MISMATCH);
      return;
    }
    if (this.#isBusy) await delay(HANDOVER_MS);
    if (this.#isBusy) {
      refuse(socket, BUSY);
      return;
    }
    this.#admitted = socket;
    this.#waiting = { socket, protocol };
    this.#onArrival();
  }
}
