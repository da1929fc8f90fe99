// The worker's side of the analysis tabs.
import { instanceRows, instancesCsv } from '../../lib/presentation/instances.js';
import { changeMembers, csvOf, totalsMembers } from '../../lib/presentation/rows.js';
import { Flame } from '../../lib/store/flame.js';
import { ArgPaths, Instances, Search } from '../../lib/store/queries.js';
import { type Scope, using } from '../../lib/store/query.js';
import type {
  Bookmark,
  FlameView,
  Measuring,
  SearchTerms,
  Selection,
  Subject,
  ViewWish,
} from '../../lib/store/query-model.js';
import type { Store } from '../../lib/store/store.js';
import type { Kind, Place } from '../../lib/store/store-model.js';
import { Table } from '../../lib/store/table.js';
import type { TraceFile } from '../trace-files.js';
import { inputsOf } from '../worker/inputs.js';
import type { TraceHost } from '../worker/trace-host.js';
import { KeptQueries } from './kept-queries.js';
import { OtherTrace } from './other-trace.js';
import type {
  FlameSource,
  Narrowed,
  OfOneKind,
  Sides,
  TablePage,
  TableQuestion,
  TableSource,
} from './questions.js';

export function analysisMethods(host: TraceHost) {
  const kept = new KeptQueries(host);
  const other = new OtherTrace(host);
  /** Tells a search from an earlier one for the same text, which has taken its queries with it. */
  let searchNumber = 0;

  const search = (terms: SearchTerms): Promise<Search> =>
    kept.get('search', terms, () => {
      searchNumber++;
      return new Search(host.store, terms);
    });

  async function keep<Made extends Table | Flame | Instances | ArgPaths>(
    place: string,
    { terms, ...selection }: Narrowed,
    subject: unknown,
    make: (scope: Scope) => Made,
  ): Promise<Made> {
    const narrowing = terms && (await search(terms));
    await narrowing?.result;
    return kept.get(place, [selection, terms && searchNumber, subject], () =>
      make({ ...selection, search: narrowing }),
    );
  }

  async function ofBoth<Packed>(
    sides: Sides,
    pack: (store: Store, selection: Selection) => Promise<Packed>,
  ): Promise<[Packed, Packed]> {
    const [before, after] = await Promise.all(
      sides.map(async (side) => (side === 'other' ? pack(await other.store(), {}) : pack(host.store, side))),
    );
    return [before!, after!];
  }

  function tableOf(place: string, source: TableSource): Promise<Table> {
    if ('scope' in source)
      return keep(place, source.scope, source.summing, (scope) =>
        Table.of(host.store, scope, source.summing),
      );
    return kept.get(place, [source, other.number], async () => {
      const [before, after] = await ofBoth(source.sides, (store, selection) =>
        using(Table.of(store, selection), (table) => table.sheet()),
      );
      return Table.compare([before], [after]);
    });
  }

  function flameOf(place: string, source: FlameSource, kind: Kind): Promise<Flame> {
    if ('scope' in source)
      return keep(place, { ...source.scope, kind }, source.part, (scope) =>
        Flame.of(host.store, scope, source.part),
      );
    return kept.get(place, [source, other.number, kind], async () =>
      Flame.compare(
        ...(await ofBoth(source.sides, (store, selection) =>
          using(Flame.of(store, { ...selection, kind }), (flame) => flame.pack()),
        )),
      ),
    );
  }

  const instances = (subject: Subject, narrowed: Narrowed, measuring: Measuring): Promise<Instances> =>
    keep(
      'instances',
      narrowed,
      [subject, measuring],
      (scope) => new Instances(host.store, subject, scope, measuring),
    );

  const kindIn = (kinds: Kind[], wanted: Kind | undefined): Kind =>
    wanted && (wanted === 'instant' || kinds.includes(wanted)) ? wanted : (kinds[0] ?? 'slice');

  return {
    async table({ place, source, order }: TableQuestion, first: number, count: number): Promise<TablePage> {
      const signal = kept.overtake(place);
      const table = await tableOf(place, source);
      const kind = kindIn(await table.kinds(signal), order.kind);
      return { ...(await table.page({ ...order, kind }, first, count, signal)), kind };
    },

    /** As `top --csv` and `diff --csv` write it. */
    async tableAsCsv({ place, source, order }: TableQuestion): Promise<Blob> {
      const summing = 'summing' in source ? source.summing : {};
      const members = 'sides' in source ? changeMembers : totalsMembers;
      const { header, lines } = csvOf(members(host.store.core.info.value.unit, summing), summing);
      const parts = [header];
      for await (const { rows } of (await tableOf(place, source)).pages(order, Infinity))
        parts.push(lines(rows));
      return new Blob(parts);
    },

    async flame(
      place: string,
      source: FlameSource,
      wanted: Kind | undefined,
      wish: ViewWish,
    ): Promise<FlameView & OfOneKind> {
      const signal = kept.overtake(place);
      const totals = 'scope' in source ? { scope: source.scope, summing: {} } : source;
      const kinds = await (await tableOf(`kinds of ${place}`, totals)).kinds(signal);
      const kind = kindIn(kinds, wanted === 'instant' ? undefined : wanted);
      // The search box says what is wrong with a pattern.
      const sought = await (wish.sought &&
        search(wish.sought).then(
          () => wish.sought,
          () => undefined,
        ));
      const view = await (await flameOf(place, source, kind)).view({ ...wish, sought }, signal);
      return { ...view, kind, kinds };
    },

    async argKeys(narrowed: Narrowed): Promise<string[]> {
      const signal = kept.overtake('args');
      return (await keep('args', narrowed, undefined, (scope) => new ArgPaths(host.store, scope))).list(
        signal,
      );
    },

    async instances(subject: Subject, narrowed: Narrowed, measuring: Measuring) {
      const signal = kept.overtake('instances');
      return (await instances(subject, narrowed, measuring)).summary(signal);
    },

    async longest(subject: Subject, narrowed: Narrowed, measuring: Measuring, from: Bookmark) {
      const signal = kept.overtake('longest');
      return (await instances(subject, narrowed, measuring)).longest(from, signal);
    },

    async longestAsCsv(
      subject: Subject,
      narrowed: Narrowed,
      measuring: Measuring,
      limit: number,
    ): Promise<Blob> {
      const items = await (await instances(subject, narrowed, measuring)).list(limit);
      const rows = instanceRows(host.store, items);
      if (measuring.isByBusyTime)
        for (const [index, row] of rows.entries()) row.busyNs = items[index]!.measure;
      return new Blob([instancesCsv(rows)]);
    },

    /** The instance in the middle, by duration. */
    median: (subject: Subject) =>
      using(new Instances(host.store, subject), async (query) => {
        const maxDur = (await query.summary())?.percentiles[0]?.[1] ?? 0;
        return (await query.longest({ maxDur, skip: 0 }))[0];
      }),

    /** An empty text ends the search. */
    search: async (terms: SearchTerms) => (terms.text ? (await search(terms)).result : kept.drop('search')),

    hit: async (terms: SearchTerms, from: Place | number, isBackward: boolean) =>
      (await search(terms)).hit(from, isBackward),

    /** Reads another trace, and gives what its figures have to be read with. */
    async compareWith(files: TraceFile[]): Promise<{ warnings: string[]; minDur: number }> {
      const signal = kept.overtake('other');
      const store = await other.replace(await inputsOf(files), signal);
      return { warnings: store.core.info.warnings.map(String), minDur: store.outline().minDur };
    },

    cancelComparing: () => void kept.overtake('other'),

    stopComparing(): void {
      kept.overtake('other');
      other.remove();
    },
  };
}
