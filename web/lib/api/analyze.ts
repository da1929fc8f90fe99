// The answers of `top`, `diff` and the viewer, for programs.
import type { TraceInfo } from '../bindings/trace-info.js';
import { openSource, type Source } from '../input/sources.js';
import {
  type ChangeRow,
  changeMembers,
  type Kind,
  type Members,
  rowObject,
  type TotalsRow,
  totalsMembers,
} from '../presentation/rows.js';
import { Flame } from '../store/flame.js';
import { Instances, Listing } from '../store/queries.js';
import { using } from '../store/query.js';
import { BOTTOM_UP, type Summing, TOP_DOWN } from '../store/query-model.js';
import { recountTotals } from '../store/recount.js';
import { type Slice, sliceMaker } from '../store/slices.js';
import { Store } from '../store/store.js';
import { requireEverySlice, requireOneUnit, type Sheet, Table } from '../store/table.js';
import type { DecodeOptions } from './decode.js';
import type { Filter } from './filter.js';
import { TraceError } from './problems.js';

export interface QueryOptions {
  /** Its names choose what is given, and change no figure. The rest narrows the trace. */
  filter?: Filter | undefined;
  signal?: AbortSignal | undefined;
}

export interface TotalsOptions extends QueryOptions {
  /** `name`, `file`, `line`, `cat`, `thread`, `process`, `recording` or `args.PATH`. By default, rows are functions. */
  groupBy?: readonly string[] | undefined;
  percentiles?: boolean | undefined;
}

export interface CallTreeOptions extends QueryOptions {
  /** Starts from the innermost frames. */
  inverted?: boolean | undefined;
  /** Paths under this share of the whole are left out. */
  minShare?: number | undefined;
  /** By default the first that the trace has, of `slice`, `sample`, `async`, `sched` and `summary`. */
  kind?: Kind | undefined;
}

/** A call path. Inverted, `total` and `count` are those of the innermost frame's own part. */
export interface CallNode {
  name: string;
  /** The root has none. */
  kind?: Kind;
  file?: string;
  line?: number;
  /** In the chosen value's unit, as is the next. */
  total: number;
  self: number;
  /** Of slices, or of samples. */
  count: number;
  /** The heaviest first. */
  children: CallNode[];
}

/** A trace that is held in memory, to be asked questions. */
export interface Analysis {
  readonly info: TraceInfo;
  /** The rows of `top --json`, by self time. */
  totals(options?: TotalsOptions): Promise<TotalsRow[]>;
  /** The slices of a name, longest first; 100 unless `limit` says otherwise. */
  instances(name: string, options?: QueryOptions & { limit?: number | undefined }): Promise<Slice[]>;
  /** With names in the filter, it has the paths that pass through one of them. */
  callTree(options?: CallTreeOptions): Promise<CallNode>;
  /** Thread by thread, and a slice before its children. */
  slices(options?: QueryOptions): AsyncIterableIterator<Slice>;
  /** Gives its memory back. */
  close(): void;
}

const USUAL_INSTANCES = 100;
const MAX_CALL_PATHS = 10_000_000;

async function allRows<Shape>(
  table: Table,
  members: Members,
  signal: AbortSignal | undefined,
): Promise<Shape[]> {
  const all: Shape[] = [];
  for await (const { rows } of table.pages({ column: 'self' }, Infinity, signal))
    for (const row of rows) all.push(rowObject(members, row));
  return all;
}

function summingOf({ groupBy = [], percentiles }: TotalsOptions): Summing {
  if (!Array.isArray(groupBy) || groupBy.some((key) => typeof key !== 'string'))
    throw new TraceError('invalid-argument', '"groupBy" takes a list of keys');
  return { groupBy, percentiles };
}

class StoredAnalysis implements Analysis {
  readonly info: TraceInfo;
  #store: Store | undefined;
  /** The names of the filter that it was opened with, which hold for every question. */
  readonly #names: Filter;

  constructor(store: Store, names: Filter) {
    this.#store = store;
    this.#names = names;
    this.info = store.core.info;
  }

  #open(needsEverySlice = true): Store {
    if (!this.#store) throw new TraceError('invalid-argument', 'the analysis is closed');
    if (needsEverySlice) requireEverySlice(this.#store);
    return this.#store;
  }

  #scope({ filter }: QueryOptions): { filter: Filter } {
    return { filter: { ...this.#names, ...filter } };
  }

  table(options: TotalsOptions): Table {
    const { name: _, exclude: __, ...rest } = options.filter ?? {};
    const isPlain =
      !options.groupBy?.length &&
      !options.percentiles &&
      Object.values(rest).every((value) => value === undefined);
    const store = this.#open(!isPlain || !this.#store?.outline().hasExactSelfTimes);
    return Table.of(store, this.#scope(options), summingOf(options));
  }

  async totals(options: TotalsOptions = {}): Promise<TotalsRow[]> {
    return using(this.table(options), (table) =>
      allRows(table, totalsMembers(this.info.value.unit, options), options.signal),
    );
  }

  async instances(
    name: string,
    options: QueryOptions & { limit?: number | undefined } = {},
  ): Promise<Slice[]> {
    const store = this.#open();
    const items = await using(new Instances(store, { name }, this.#scope(options)), (query) =>
      query.list(options.limit ?? USUAL_INSTANCES, options.signal),
    );
    const sliceOf = sliceMaker(store);
    return items.map((item) => sliceOf(store.describeItself(item)));
  }

  async callTree(options: CallTreeOptions = {}): Promise<CallNode> {
    const { inverted, minShare = 0, signal } = options;
    const store = this.#open();
    const scope = this.#scope(options);
    const kind = options.kind ?? (await using(Table.of(store, scope), (table) => table.kinds(signal)))[0];
    const { boxes, minDur } = await using(
      Flame.of(store, { ...scope, kind }, 'whole', MAX_CALL_PATHS),
      (flame) => flame.view({ focus: inverted ? BOTTOM_UP : TOP_DOWN, minShare, isWhole: true }, signal),
    );
    if (minDur > 0)
      throw new TraceError('limit', 'the trace has too many call paths; take a part of it with a filter');
    const nodes = new Map<number, CallNode>();
    for (const { id, parent, name, kind, file, line, total, self, count } of boxes) {
      const isRoot = nodes.size === 0;
      const node: CallNode = {
        name,
        ...(!isRoot && { kind }),
        ...(file && { file }),
        ...(line && { line }),
        total,
        self,
        count,
        children: [],
      };
      if (!isRoot) nodes.get(parent)!.children.push(node);
      nodes.set(id, node);
    }
    for (const { children } of nodes.values()) children.sort((a, b) => b.total - a.total);
    return nodes.get(boxes[0]!.id)!;
  }

  async *slices(options: QueryOptions = {}): AsyncGenerator<Slice> {
    const store = this.#open();
    const listing = new Listing(store, this.#scope(options));
    const sliceOf = sliceMaker(store);
    try {
      for (let items = await listing.next(options.signal); items; items = await listing.next(options.signal))
        yield* items.map(sliceOf);
    } finally {
      listing.close();
    }
  }

  close(): void {
    this.#store = undefined;
  }
}

/** Reads a whole trace into memory. It takes the sources and options of `decode`. */
export async function analyze(source: Source, given: DecodeOptions = {}): Promise<Analysis> {
  const { name, exclude, ...filter } = given.filter ?? {};
  const options = { ...given, filter: Object.keys(filter).length > 0 ? filter : undefined };
  const inputs = await openSource(source, options);
  const store = await Store.open(inputs, options);
  await store.load();
  store.warnIfArgsAreGone();
  if (!inputs.some((input) => input.isOneShot)) await recountTotals(store, inputs, options);
  return new StoredAnalysis(store, { name, exclude });
}

/** The rows of `diff --json`, by the size of the change in self time. A side can be several runs. */
export async function compare(
  before: Analysis | readonly Analysis[],
  after: Analysis | readonly Analysis[],
  options: TotalsOptions = {},
): Promise<ChangeRow[]> {
  const sides = [[before].flat(), [after].flat()];
  if (!sides.every((runs) => runs.length > 0 && runs.every((run) => run instanceof StoredAnalysis)))
    throw new TraceError('invalid-argument', 'each side has to be what analyze() gives, or a list of those');
  const unit = requireOneUnit(sides.flat().map(({ info }) => info));
  const sheetsOf = (runs: Analysis[]): Promise<Sheet[]> =>
    Promise.all(
      runs.map((run) =>
        using((run as StoredAnalysis).table(options), (table) => table.sheet(options.signal)),
      ),
    );
  const table = await Table.compare(await sheetsOf(sides[0]!), await sheetsOf(sides[1]!));
  return allRows(table, changeMembers(unit, options, sides.flat().length > 2), options.signal);
}
