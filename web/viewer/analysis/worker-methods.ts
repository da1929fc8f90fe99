import type { TraceHost } from '../worker/trace-host.js';

export function analysisMethods(_host: TraceHost) {
  return {};
}
