// The parts behind the public API, bundled into build/ for tests and benchmarks. It is not published.
export * from '../lib/queries.js';
export * from '../lib/query-model.js';
export { recountTotals } from '../lib/recount.js';
export { openSource } from '../lib/sources.js';
export { Store } from '../lib/store.js';
export * from './index.js';
