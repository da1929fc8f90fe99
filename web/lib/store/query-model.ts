// What the queries take and give; src/query writes the replies. Times are nanoseconds, and self and total are in
// the unit of the chosen value.
import type { Filter } from '../api/filter.js';
import type { JsonValue } from '../bindings/args.js';
import {
  TD_COLUMN_COUNT,
  TD_COLUMN_MAX,
  TD_COLUMN_MEAN,
  TD_COLUMN_NAME,
  TD_COLUMN_P50,
  TD_COLUMN_P90,
  TD_COLUMN_P95,
  TD_COLUMN_P99,
  TD_COLUMN_SELF,
  TD_COLUMN_TOTAL,
  TD_FLAME_BOTTOM_UP,
  TD_FLAME_TOP_DOWN,
  TD_KIND_ASYNC,
  TD_KIND_INSTANT,
  TD_KIND_SAMPLE,
  TD_KIND_SCHED,
  TD_KIND_SLICE,
  TD_KIND_SUMMARY,
} from '../bindings/generated.js';
import type { FunctionName, Item, Kind, Place, Range } from './store-model.js';

export const KIND_CODES: Record<Kind, number> = {
  slice: TD_KIND_SLICE,
  sample: TD_KIND_SAMPLE,
  async: TD_KIND_ASYNC,
  sched: TD_KIND_SCHED,
  summary: TD_KIND_SUMMARY,
  instant: TD_KIND_INSTANT,
};

/** The part of a trace that a query looks at. What is left out is not limited. */
export interface Selection {
  range?: Range | undefined;
  tracks?: readonly number[] | undefined;
  /** Only the slices of this shelf, from this depth on. With its range, that is one call. */
  root?: Pick<Place, 'shelf' | 'depth'> | undefined;
  /** Its names choose what is shown, and change no figure. So do the next two. */
  filter?: Filter | undefined;
  kind?: Kind | undefined;
  /** With a `kind` it is one function; without, all of that name. */
  subject?: (Partial<FunctionName> & { name: string }) | undefined;
}

/** How a table makes its rows. */
export interface Summing {
  /** By default, rows are functions. */
  groupBy?: readonly string[] | undefined;
  percentiles?: boolean | undefined;
}

export const COLUMN_CODES = {
  self: TD_COLUMN_SELF,
  total: TD_COLUMN_TOTAL,
  count: TD_COLUMN_COUNT,
  mean: TD_COLUMN_MEAN,
  max: TD_COLUMN_MAX,
  p50: TD_COLUMN_P50,
  p90: TD_COLUMN_P90,
  p95: TD_COLUMN_P95,
  p99: TD_COLUMN_P99,
  name: TD_COLUMN_NAME,
} as const;
export type Column = keyof typeof COLUMN_CODES;
export const COLUMNS = Object.keys(COLUMN_CODES) as Column[];
export const PERCENTILES = ['p50', 'p90', 'p95', 'p99'] as const;
export type Percentile = (typeof PERCENTILES)[number];

export interface Figures extends Partial<Record<Percentile, number>> {
  count: number;
  total: number;
  self: number;
  selfSamples?: number;
  totalSamples?: number;
}

export const NO_FIGURES: Figures = { count: 0, total: 0, self: 0 };

export interface ComparedFigures extends Figures {
  /** In a comparison, unless the earlier side has no such row. */
  baseline?: Figures;
  isRegression?: true;
  /** With several runs: the least and the greatest of the gate's figure. */
  spread?: Record<'before' | 'after', [number, number]>;
  /** With enough runs: of the Mann-Whitney test. */
  p?: number;
}

export interface Row extends ComparedFigures, FunctionName {
  group?: Record<string, JsonValue>;
  /** In a comparison: the function as the earlier side has it. */
  formerly?: FunctionName;
  mean: number;
  max: number;
}

/** What a comparison judges by. Without `percent`, nothing is a regression. */
export interface Gate {
  column: Column;
  /** The growth that is allowed, in percent of a figure's own earlier value. */
  percent?: number | undefined;
  /** The growth that never counts, in percent of all of the earlier side. */
  noise?: number | undefined;
}

export interface Order {
  /** The largest come first, or in a comparison the largest changes; names go from A to Z. */
  column: Column;
  isReversed?: boolean | undefined;
  /** Only rows of this kind. */
  kind?: Kind | undefined;
  /** Only rows whose figure in `column` has grown. */
  isOfGrowth?: boolean | undefined;
}

export interface KindSum extends Figures {
  baseline?: Figures;
  kind: Kind;
  names: number;
  /** The self time that shares are of: also that of the rows that were not chosen. */
  whole: number;
}

export interface Page {
  /** The number of rows in all pages. */
  names: number;
  /** Of all kinds, as is the next. */
  sum: ComparedFigures;
  /** Work on threads comes first. */
  kinds: KindSum[];
  /** Fewer than were asked for at the end, or where the names are very long. */
  rows: Row[];
}

/** The ids of the flame graph's two roots. */
export const TOP_DOWN = TD_FLAME_TOP_DOWN;
export const BOTTOM_UP = TD_FLAME_BOTTOM_UP;

/** What is kept of a path through a chosen call: all of it, the way to the call, or the way from it. */
export type FlamePart = 'whole' | 'callers' | 'callees';

export interface ViewWish {
  /** TOP_DOWN, BOTTOM_UP or the id of a box. */
  focus: number;
  /** Boxes under this share of its width are left out. */
  minShare: number;
  /** Otherwise, so are those past what a screen can show. */
  isWhole?: boolean | undefined;
  sought?: SearchTerms | undefined;
}

/** A call path. Bottom-up, `count` and `total` are the calls or samples and the self time of its innermost frame. */
export interface FlameBox extends Figures, FunctionName {
  id: number;
  parent: number;
  /** Its total, but with what is negative counted as positive, and with its baseline's. */
  width: number;
  /** An index into the timeline's palette. A comparison has none. */
  color?: number;
  baseline?: Figures;
  isHit?: true;
  /** Its children that were left out; `count` is their number. */
  rest?: Figures & { width: number };
}

export interface FlameView {
  /** The focus, and then row after row. */
  boxes: FlameBox[];
  /** If not 0, there were too many paths, and shorter slices count as their callers' self time. */
  minDur: number;
  /** Of all paths that have a hit, whatever the focus. */
  hitTotal?: number;
}

/** The slices of a name or a function, or the frames on a shelf. */
export type Subject = NonNullable<Selection['subject']> | { frames: number };

export interface Measuring {
  /** For frames: by the time that threads spent in slices, in place of the duration. */
  isByBusyTime?: boolean | undefined;
  budget?: number | undefined;
  /** `args.PATH`, for a list to give. */
  argKey?: string | undefined;
}

export interface Measured extends Item {
  /** Its duration, or its busy time. Every figure of instances is of this. */
  measure: number;
  arg?: JsonValue;
}

export interface InstanceSummary {
  count: number;
  /** With a budget. */
  overBudget?: number;
  mean: number;
  min: number;
  max: number;
  percentiles: [percent: number, dur: number][];
  /** A bin reaches up to the next one. */
  histogram: [leastDur: number, count: number][];
  /** In time order, the longest instance of each thousandth of the time that has any. */
  strip: Measured[];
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
export function bookmarkAfter(from: Bookmark, page: readonly Measured[]): Bookmark {
  const maxDur = page.at(-1)?.measure ?? from.maxDur;
  const equals = page.filter(({ measure }) => measure === maxDur).length;
  return { maxDur, skip: equals + (maxDur === from.maxDur ? from.skip : 0) };
}
