// What the analysis tabs ask of the worker.
import type { FlamePart, Order, Page, SearchTerms, Selection, Summing } from '../../lib/store/query-model.js';
import type { Kind } from '../../lib/store/store-model.js';

/** A selection, narrowed to the hits of a search if it has one. */
export interface Narrowed extends Selection {
  terms?: SearchTerms | undefined;
}

/** A part of the open trace, or all of the one that it is compared with. */
export type Side = Selection | 'other';

export type Sides = [before: Side, after: Side];

export type TableSource = { scope: Narrowed; summing: Summing } | { sides: Sides };
export type FlameSource = { scope: Narrowed; part: FlamePart } | { sides: Sides };

/** An answer is about one kind: the wanted one, or else the first that there is. */
export interface OfOneKind {
  kind: Kind;
  kinds: Kind[];
}

export type TablePage = Page & { kind: Kind };

export interface TableQuestion {
  /** Each place on screen keeps a table of its own in the worker. */
  place: string;
  source: TableSource;
  order: Order;
}
