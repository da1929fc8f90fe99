// Stored slices as programs get them.
import type { Args } from '../bindings/args.js';
import type { Store } from './store.js';
import type { ItemDetails, Kind } from './store-model.js';

/** A slice, whether the file has it as one event or as a begin and an end. Times are microseconds, as in records. */
export interface Slice {
  name: string;
  kind: Kind;
  cat?: string;
  pid?: number | string;
  tid?: number | string;
  /** Its thread's name, or else its tid. */
  thread: string;
  ts: number;
  dur: number;
  self: number;
  /** The number of slices around it. */
  depth: number;
  args: Args;
  /** Its end was not recorded, so it lasts as long as it can have. */
  unfinished?: true;
}

export function sliceMaker(store: Store): (item: ItemDetails) => Slice {
  const { tracks, shelves } = store.outline();
  const byId = new Map(tracks.map((track) => [track.id, track]));
  return ({ shelf, name = '', cat, start, dur, self = dur, depth, args = {}, isUnfinished, ...rest }) => {
    const track = byId.get(shelves[shelf]!.track)!;
    const pid = byId.get(track.process)!.ownId;
    const tid = track.kind === 'thread' ? track.ownId : undefined;
    return {
      name,
      kind: rest.function?.kind ?? 'slice',
      ...(cat !== undefined && { cat }),
      ...(pid !== undefined && { pid }),
      ...(tid !== undefined && { tid }),
      thread: track.name ?? String(tid ?? ''),
      ts: start / 1000,
      dur: dur / 1000,
      self: self / 1000,
      depth,
      args,
      ...(isUnfinished && { unfinished: true }),
    };
  };
}
