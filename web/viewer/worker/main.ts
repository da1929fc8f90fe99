// The worker, which decodes, stores and answers for one trace. It is bundled as one classic script, since
// that is all that a page from file:// may start.

import { Instance } from '../../lib/bindings/instance.js';
import { browserPlatform } from '../../lib/browser-platform.js';
import { usePlatform } from '../../lib/platform.js';
import { analysisMethods } from '../analysis/worker-methods.js';
import { serve } from '../rpc.js';
import { exportMethods } from './export-methods.js';
import { TraceHost } from './trace-host.js';
import { traceMethods } from './trace-methods.js';

usePlatform(browserPlatform);
// Compiles the module while the page waits for a file. A failure shows when one is opened.
Instance.create().catch(() => {});

const host = new TraceHost();
const methods = { ...traceMethods(host), ...exportMethods(host), ...analysisMethods(host) };
export type WorkerMethods = typeof methods;
serve(methods);
