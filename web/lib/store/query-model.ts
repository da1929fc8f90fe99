// What the queries take and give; src/query writes the replies. Times are nanoseconds.
import {
  TD_COLUMN_COUNT,
  TD_COLUMN_MAX,
  TD_COLUMN_MEAN,
  TD_COLUMN_NAME,
  TD_COLUMN_SELF,
  TD_COLUMN_TOTAL,
  TD_FLAME_BOTTOM_UP,
  TD_FLAME_TOP_DOWN,
} from '../bindings/generated.js';
import type { Item, Range } from './store-model.js';

/** The part of a trace that a query looks at. What is left out is not limited. */
export interface Selection {
  range?: Range | undefined;
  tracks?: readonly number[] | undefined;
}

export const COLUMN_CODES = {
  self: TD_COLUMN_SELF,
  total: TD_COLUMN_TOTAL,
  count: TD_COLUMN_COUNT,
  mean: TD_COLUMN_MEAN,
  max: TD_COLUMN_MAX,
  name: TD_COLUMN_NAME,
} as const;
export type Column = keyof typeof COLUMN_CODES;
export const COLUMNS = Object.keys(COLUMN_CODES) as Column[];

export interface Figures {
  count: number;
  total: number;
  self: number;
}

export const NO_FIGURES: Figures = { count: 0, total: 0, self: 0 };

export interface ComparedFigures extends Figures {
  /** In a comparison, unless the other trace has no such slice. */
  baseline?: Figures;
}

export interface Row extends ComparedFigures {
  name: string;
  mean: number;
  max: number;
}

export interface Order {
  /** The largest come first, or in a comparison the largest changes; names go from A to Z. */
  column: Column;
  isReversed?: boolean | undefined;
}

export interface Page {
  /** The number of rows in all pages. */
  names: number;
  sum: ComparedFigures;
  /** Fewer than were asked for at the end, or where the names are very long. */
  rows: Row[];
}

/** The ids of the flame graph's two roots. */
export const TOP_DOWN = TD_FLAME_TOP_DOWN;
export const BOTTOM_UP = TD_FLAME_BOTTOM_UP;

/** A call path. Bottom-up, `count` and `total` are the calls and the self time of its innermost slice. */
export interface FlameBox extends Figures {
  id: number;
  parent: number;
  name: string;
  /** An index into the timeline's palette. */
  color: number;
}

export interface FlameView {
  /** The focus, and then row after row. */
  boxes: FlameBox[];
  /** If not 0, there were too many paths, and shorter slices count as their callers' self time. */
  minDur: number;
}

/** The slices of a name, or the frames on a shelf. */
export type Subject = { name: string } | { frames: number };

export interface InstanceSummary {
  count: number;
  mean: number;
  min: number;
  max: number;
  percentiles: [percent: number, dur: number][];
  /** A bin reaches up to the next one. */
  histogram: [leastDur: number, count: number][];
  /** In time order, the longest instance of each thousandth of the time that has any. */
  strip: Item[];
}

/** Where a list of the longest goes on: at `maxDur`, behind the first `skip` of just that duration. */
export interface Bookmark {
  maxDur: number;
  skip: number;
}

export interface SearchTerms {
  text: string;
  isRegex?: boolean | undefined;
}

export interface SearchResult {
  count: number;
  /** The hits that start in each of equal parts of the trace. */
  histogram: number[];
}

export interface Hit extends Item {
  /** From 1. */
  rank: number;
}

/** The bookmark behind `page`, which began at `from`. */
export function bookmarkAfter(from: Bookmark, page: readonly Item[]): Bookmark {
  const maxDur = page.at(-1)?.dur ?? from.maxDur;
  const equals = page.filter(({ dur }) => dur === maxDur).length;
  return { maxDur, skip: equals + (maxDur === from.maxDur ? from.skip : 0) };
}
