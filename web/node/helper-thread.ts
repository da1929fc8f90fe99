import { type TransferListItem, Worker } from 'node:worker_threads';
import type { ThreadStarter } from '../lib/threads/rpc.js';

export const startNodeHelper: ThreadStarter = (onMessage, onFailure) => {
  // The program's own flags, such as --import, are not meant for it.
  const worker = new Worker(new URL('helper.js', import.meta.url), { execArgv: [], env: {} });
  worker.on('message', (message) => onMessage(message as never)).on('error', onFailure);
  return {
    post: (message, moved) => worker.postMessage(message, moved as TransferListItem[]),
    hold: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    end: () => void worker.terminate(),
  };
};
