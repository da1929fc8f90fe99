// The parts behind the public API, bundled into build/ for tests and benchmarks. It is not published.

export { Instance } from '../lib/bindings/instance.js';
export { openSource } from '../lib/input/sources.js';
export { Flame } from '../lib/store/flame.js';
export * from '../lib/store/queries.js';
export * from '../lib/store/query-model.js';
export { recountTotals } from '../lib/store/recount.js';
export { Store } from '../lib/store/store.js';
export * from '../lib/store/table.js';
export { readTotals } from '../lib/threads/shared-totals.js';
export * from './index.js';
