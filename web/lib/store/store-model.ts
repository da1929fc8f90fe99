// What the timeline store tells of a trace; src/store/inspect.c writes it. Times are nanoseconds.
import type { Args } from '../bindings/args.js';

export interface Range {
  start: number;
  end: number;
}

export interface Track {
  id: number;
  kind: 'process' | 'thread' | 'async';
  /** The id of its process's track. */
  process: number;
  name?: string;
  /** A process's pid, or a thread's tid. */
  ownId?: number | string;
  /** That tid stands in for one that the file does not have, or that is too wide. */
  isMadeUp?: true;
  sortIndex: number;
  /** An index into `info.recordings`. */
  recording: number;
  /** Where its slices are runs of samples: the id of their thread's track, which can be its own. */
  sampled?: number;
  /** Those samples have no times, and lie on an axis of their value. */
  isUntimed?: true;
  /** Of an async track that the file has named: the id of its thread's or its process's track. */
  parent?: number;
  /** Of a thread that counted as a process of its own at first: the id of its track in its true process. */
  sameAs?: number;
  /** Of a thread that has states: the palette's index for its runs on CPUs. */
  color?: number;
}

export type Kind = 'slice' | 'sample' | 'async' | 'sched' | 'summary' | 'instant';

export interface FunctionName {
  name: string;
  kind: Kind;
  file?: string;
  line?: number;
  /** As much of its file and line as tells it from its namesakes, if it has any. */
  place?: string;
}

/** A stack of rows on a track. */
export interface Shelf {
  id: number;
  track: number;
  kind: 'slices' | 'instants' | 'used-instants' | 'frames' | 'counter' | 'flows' | 'states';
  /** Its number of rows. */
  depth: number;
  count: number;
  name?: string;
  series?: string;
  low?: number;
  high?: number;
}

export interface Outline extends Range {
  /** Where its slices lie, if that is a small part of it. */
  home?: Range;
  slices: number;
  /** The events left out to stay within the memory budget: those shorter than `minDur`. */
  dropped: number;
  /** The events for which no row was left. They are in the totals of the whole trace, and nowhere else. */
  unshelved: number;
  minDur: number;
  minDurInFocus: number;
  /** Args are given up before any event is. */
  keptArgs: 'all' | 'in-focus' | 'none';
  hasExactSelfTimes: boolean;
  /** It has scheduler records, but thinning may have taken some, so threads have no states. */
  lacksStates?: true;
  tracks: Track[];
  shelves: Shelf[];
}

export interface Place {
  shelf: number;
  depth: number;
  index: number;
}

export interface Item extends Place {
  start: number;
  dur: number;
  name?: string;
  cat?: string;
  /** Of a counter. */
  value?: number;
  /** Its end was not recorded. */
  isUnfinished?: true;
}

export interface Flow {
  isOutgoing: boolean;
  ownTime: number;
  otherTime: number;
  other: Item;
  /** What `other` is to the item, where the link follows from the scheduler's records. */
  role?: 'waker' | 'interrupt' | 'woken' | 'successor' | 'cpu' | 'thread';
}

/** An item on a shelf of states has one of these as its `cat`; src/store/states.h explains them. */
export type ThreadState = 'running' | 'runnable' | 'blocked' | 'sleeping' | 'offCpu' | 'uncertain';
export type StateTimes = Record<ThreadState, number>;

export interface ThreadTimes {
  track: number;
  times: StateTimes;
}

export interface ItemDetails extends Item {
  function?: FunctionName;
  self?: number;
  args?: Args;
  /** The record's other members, such as `id`. */
  fields?: Args;
  flows?: Flow[];
  /** Of a slice on a thread that has states. */
  states?: StateTimes;
  /** Of a run on a CPU: its `end_state` in words. */
  ending?: string;
}

export interface PaintRequest extends Range {
  /** In device pixels, as are the next two. */
  width: number;
  markWidth: number;
  labelWidth: number;
  /** 32 colours, as RGBA bytes. */
  palette: Uint32Array;
  /** Three numbers a row: its shelf, its depth, and how many lanes from there are painted over each other. */
  rows: Uint32Array;
}

/** `color` is what lies under it, or 0. */
export type Label = [row: number, left: number, right: number, color: number, dur: number, name: string];

export interface Painting {
  /** One line of pixels for each row. */
  strips: Uint8ClampedArray<ArrayBuffer>;
  labels: Label[];
}
