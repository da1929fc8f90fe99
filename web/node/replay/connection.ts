// Sends a trace to one profiler, and answers it meanwhile.
import type { Socket } from 'node:net';
import type { Cued } from './cue.js';
import type { Encoder } from './encoder.js';

/** tracy-capture up to 0.9.0 looks for a connection only now and then, and misses a shorter one. */
const MIN_CONNECTION_MS = 600;

/** `complete`: the profiler has all of the trace. `left`: it went away before that. */
export type Outcome = 'complete' | 'left' | 'rubbish';

/**
 * One loop serves both directions. It takes queries and batches only while the socket has room, so that
 * neither a slow profiler nor a flood of queries makes memory grow. Destroys the socket at the end.
 */
export async function serve(socket: Socket, trace: Cued, encoder: Encoder): Promise<Outcome> {
  let wake = (): void => {};
  for (const event of ['readable', 'drain', 'close']) socket.on(event, () => wake());
  let mayEnd = false;
  const timer = setTimeout(() => {
    mayEnd = true;
    wake();
  }, MIN_CONNECTION_MS);

  // A pipe may stall, and queries still need their answers. So the next batch is never awaited.
  let stage = (trace.hasBatch ? 'ready' : 'read') as 'ready' | 'sending' | 'decoding' | 'read' | 'ended';
  let failure: { error: unknown } | undefined;
  const decodeOn = async (): Promise<void> => {
    stage = 'decoding';
    try {
      stage = (await trace.batches.next()).done ? 'read' : 'ready';
    } catch (error) {
      failure = { error };
    }
    wake();
  };

  /** Gives the encoder whatever there is for it. Returns false if there is nothing. */
  const feed = (): boolean => {
    const queries: Buffer | null = socket.read();
    if (queries) {
      encoder.receive(queries);
    } else if (stage === 'ready') {
      encoder.give();
      stage = 'sending';
    } else if (stage === 'sending') {
      void decodeOn();
    } else if (stage === 'read' && mayEnd) {
      encoder.end();
      stage = 'ended';
    } else {
      return false;
    }
    return true;
  };

  try {
    for (;;) {
      if (failure) throw failure.error;
      const next = socket.writableNeedDrain ? undefined : encoder.next();
      if (next === 'rubbish') return next;
      if (next === 'over') return stage === 'ended' ? 'complete' : 'left';
      if (socket.destroyed) return 'left';
      if (next instanceof Uint8Array) {
        socket.write(next);
      } else if (!next || !feed()) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}
