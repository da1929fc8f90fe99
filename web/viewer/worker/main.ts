// The worker, which decodes, stores and answers for one trace. It is bundled as one classic script, since
// that is all that a page from file:// may start. Its helper runs the same script.

import { Instance } from '../../lib/bindings/instance.js';
import { browserPlatform } from '../../lib/browser-platform.js';
import { usePlatform } from '../../lib/platform.js';
import { helperMethods } from '../../lib/threads/helper-methods.js';
import { serve } from '../../lib/threads/rpc.js';
import { analysisMethods } from '../analysis/worker-methods.js';
import { webWorker } from '../web-worker.js';
import { exportMethods } from './export-methods.js';
import { TraceHost } from './trace-host.js';
import { traceMethods } from './trace-methods.js';

const HELPER = 'tracedrop helper';

function workerMethods() {
  const helpers = {
    start: webWorker(location.href, { name: HELPER }),
    count: () => navigator.hardwareConcurrency - 1,
  };
  usePlatform({ ...browserPlatform, helpers });
  // Compiles the module while the page waits for a file. A failure shows when one is opened.
  Instance.create().catch(() => {});
  const host = new TraceHost();
  return { ...traceMethods(host), ...exportMethods(host), ...analysisMethods(host) };
}

export type WorkerMethods = ReturnType<typeof workerMethods>;
serve(self.name === HELPER ? helperMethods(browserPlatform) : workerMethods());
