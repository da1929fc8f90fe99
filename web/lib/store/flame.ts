// Call paths, merged: for flame graphs and for analyze()'s call tree.
import {
  type Pointer,
  TD_FLAME_CALLEES,
  TD_FLAME_CALLERS,
  TD_FLAME_WHOLE,
  td_bytes,
  td_view_wish,
} from '../bindings/generated.js';
import type { Instance } from '../bindings/instance.js';
import { newHost, Query, type Scope, storeList, storeScope } from './query.js';
import type { FlamePart, FlameView, ViewWish } from './query-model.js';
import type { Store } from './store.js';

const MAX_PATHS = 1_000_000;
const PART_CODES = {
  whole: TD_FLAME_WHOLE,
  callers: TD_FLAME_CALLERS,
  callees: TD_FLAME_CALLEES,
} as const;

/** Its paths in a form that can go to another instance or worker. */
export type PackedFlame = Uint8Array<ArrayBuffer>;

function storeWish(instance: Instance, { focus, minShare, isWhole, sought }: ViewWish): Pointer {
  const at = td_view_wish;
  const text = new TextEncoder().encode(sought?.text ?? '');
  const wish = instance.storeStruct(at.sizeof, {
    [at.focus]: focus,
    [at.is_bounded]: !isWhole,
    [at.sought + td_bytes.data]: instance.store(text),
    [at.sought + td_bytes.size]: text.length,
    [at.is_regex]: sought?.isRegex,
  });
  instance.view.setFloat64((wish >>> 0) + at.min_share, minShare, true);
  return wish;
}

export class Flame extends Query {
  /** Of the paths that pass through something that the scope chooses. */
  static of(store: Store, scope: Scope = {}, part: FlamePart = 'whole', maxPaths = MAX_PATHS): Flame {
    return new Flame(
      store,
      (instance) =>
        instance.exports.td_create_flame(
          store.pointer,
          storeScope(instance, scope),
          PART_CODES[part],
          maxPaths,
        ),
      scope,
    );
  }

  /** Its boxes have a `baseline`. */
  static async compare(before: PackedFlame, after: PackedFlame): Promise<Flame> {
    const host = await newHost();
    return new Flame(host, (instance) =>
      instance.exports.td_create_flame_comparison(host.heap, storeList(instance, [before, after])),
    );
  }

  view(wish: ViewWish, signal?: AbortSignal): Promise<FlameView> {
    return this.run(signal, () =>
      this.check(this.exports.td_query_ask_view(this.pointer, storeWish(this.instance, wish))),
    );
  }

  pack(signal?: AbortSignal): Promise<PackedFlame> {
    return this.run(
      signal,
      () => this.check(this.exports.td_query_ask_view(this.pointer, 0)),
      (reply) => this.instance.bytesIn(reply).slice(),
    );
  }
}
