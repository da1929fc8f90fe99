// Keeps long work from blocking its thread, and lets a signal stop it.

const BUSY_MS = 25;

/** Lets timers, messages and signals run. setTimeout would idle for milliseconds each time. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof setImmediate === 'function') {
      setImmediate(resolve);
      return;
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

export class Pace {
  #busySince = performance.now();

  constructor(readonly signal: AbortSignal | undefined) {}

  get isDue(): boolean {
    return performance.now() - this.#busySince > BUSY_MS;
  }

  async pause(): Promise<void> {
    await yieldToEventLoop();
    this.#busySince = performance.now();
    this.signal?.throwIfAborted();
  }

  /** Fails as soon as the signal is aborted, even if the promise never settles. */
  abortable<Value>(promise: Value | Promise<Value>): Value | Promise<Value> {
    const { signal } = this;
    if (!signal || !(promise instanceof Promise)) return promise;
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal.reason);
      signal.addEventListener('abort', abort);
      promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
      if (signal.aborted) abort();
    });
  }
}
