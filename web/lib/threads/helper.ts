// Helpers are workers that take over work from the thread that decodes. They are only ever a gain in time:
// where one cannot start, the work is done without it, with the same results.
import { compiledModule } from '../bindings/instance.js';
import { platform } from '../platform.js';
import type { HelperMethods } from './helper-methods.js';
import { Connection } from './rpc.js';

export type Helper = Connection<HelperMethods>;

/** Starting one takes some 40 ms, which less input does not earn back. */
export const MIN_HELPED_BYTES = 4e6;

export const helperCount = (): number => platform.helpers?.count() ?? 0;

/** Only where `helperCount` is above 0. A failure to start shows in the first call. */
export async function startHelper(): Promise<Helper> {
  const helper: Helper = new Connection(platform.helpers!.start);
  helper.call.start(await compiledModule()).catch(() => {});
  return helper;
}
