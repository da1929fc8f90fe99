import type { ThreadStarter } from '../lib/threads/rpc.js';

const BLOCKED =
  'The browser has blocked the worker that reads traces. If this page has a Content-Security-Policy, that has to allow “worker-src blob:”.';

export function webWorker(script: string, options?: WorkerOptions): ThreadStarter {
  return (onMessage, onFailure) => {
    let worker: Worker;
    try {
      worker = new Worker(script, options);
    } catch {
      throw new Error(BLOCKED);
    }
    worker.onerror = (event) => {
      event.preventDefault();
      // What a running worker throws has a message.
      onFailure(new Error(event.message ? `The background worker has failed: ${event.message}` : BLOCKED));
    };
    worker.onmessage = ({ data }) => onMessage(data as never);
    return { post: (message, moved) => worker.postMessage(message, moved), end: () => worker.terminate() };
  };
}
