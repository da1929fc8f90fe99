// Totals as sorted pages of rows.
import type { DecodeOptions } from '../api/decode.js';
import { type Filter, storeFilter, storeTexts } from '../api/filter.js';
import { TraceError, TraceWarning } from '../api/problems.js';
import type { CoreDecoder } from '../bindings/core-decoder.js';
import { TD_ORDER_NESTED, td_page_wish, td_summing_wish } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import { startSession } from '../bindings/session.js';
import type { TraceInfo } from '../bindings/trace-info.js';
import type { Input } from '../input/input.js';
import { recordingTitle } from '../presentation/recordings.js';
import { newHost, Query, type Scope, storeList, storeScope } from './query.js';
import { COLUMN_CODES, type Gate, KIND_CODES, type Order, type Page, type Summing } from './query-model.js';
import { Store } from './store.js';
import type { Kind } from './store-model.js';

const ROWS_PER_PAGE = 2000;

/** A table's figures in a form that can go to another instance or worker. */
export type Sheet = Uint8Array<ArrayBuffer>;

export class Table extends Query {
  static of(store: Store, scope: Scope = {}, { groupBy = [], percentiles }: Summing = {}): Table {
    const titles = groupBy.length > 0 ? store.core.info.recordings.map(recordingTitle) : [];
    return new Table(
      store,
      (instance) => {
        const summing = instance.storeStruct(td_summing_wish.sizeof, {
          [td_summing_wish.keys]: storeTexts(instance, groupBy),
          [td_summing_wish.key_count]: groupBy.length,
          [td_summing_wish.recording_titles]: storeTexts(instance, titles),
          [td_summing_wish.recording_count]: titles.length,
          [td_summing_wish.has_percentiles]: !!percentiles,
        });
        return instance.exports.td_create_table(store.pointer, storeScope(instance, scope), summing);
      },
      scope,
    );
  }

  /** Of a trace that streams by. The names of `filter` choose its rows. */
  static async ofBatches(core: CoreDecoder, batches: AsyncIterable<void>, filter: Filter): Promise<Table> {
    const host = { instance: core.instance, heap: core.instance.exports.td_decoder_heap(core.pointer) };
    const table = new Table(host, (instance) =>
      instance.exports.td_create_streamed_table(core.pointer, storeFilter(instance, { filter })),
    );
    for await (const _ of batches)
      table.check(table.exports.td_query_add_batch(table.pointer, core.batchPointer));
    return table;
  }

  /** Of sheets added up. */
  static async sum(sheets: readonly Sheet[]): Promise<Table> {
    const host = await newHost();
    return new Table(host, (instance) =>
      instance.exports.td_create_summed_table(host.heap, storeList(instance, sheets), sheets.length),
    );
  }

  /** Each side has a sheet for each of its runs. */
  static async compare(
    before: readonly Sheet[],
    after: readonly Sheet[],
    { column, percent = NaN, noise = 0 }: Gate = { column: 'self' },
  ): Promise<Table> {
    const host = await newHost();
    return new Table(host, (instance) =>
      instance.exports.td_create_comparison(
        host.heap,
        storeList(instance, [...before, ...after]),
        before.length,
        after.length,
        COLUMN_CODES[column],
        percent,
        noise,
      ),
    );
  }

  sheet(signal?: AbortSignal): Promise<Sheet> {
    return this.run(
      signal,
      () => this.exports.td_query_ask_page(this.pointer, 0),
      (reply) => this.instance.bytesIn(reply).slice(),
    );
  }

  page(
    { column, isReversed, kind, isOfGrowth }: Order,
    first: number,
    count: number,
    signal?: AbortSignal,
  ): Promise<Page> {
    const at = td_page_wish;
    const wish = {
      [at.column]: COLUMN_CODES[column],
      [at.is_reversed]: isReversed,
      [at.is_of_one_kind]: !!kind,
      [at.kind]: kind && KIND_CODES[kind],
      [at.is_of_growth]: isOfGrowth,
      [at.first]: first,
      [at.count]: count,
    };
    return this.run(signal, () =>
      this.exports.td_query_ask_page(this.pointer, this.instance.storeStruct(at.sizeof, wish)),
    );
  }

  /** Those that it has rows of, with work on threads first. */
  async kinds(signal?: AbortSignal): Promise<Kind[]> {
    return (await this.page({ column: 'self' }, 0, 0, signal)).kinds.map(({ kind }) => kind);
  }

  /** The first `limit` rows, in at least one page. */
  async *pages(order: Order, limit: number, signal?: AbortSignal): AsyncGenerator<Page> {
    for (let first = 0; ; ) {
      const page = await this.page(order, first, Math.min(ROWS_PER_PAGE, limit - first), signal);
      yield page;
      first += page.rows.length;
      if (first >= Math.min(limit, page.names)) return;
    }
  }
}

/** A key can have dots of its own, so any start of a path may be the top-level one. */
function argsBehind(groupBy: readonly string[]): string[] {
  return groupBy.flatMap((key) => {
    const parts = key.replace(/^args\./, '').split('.');
    return parts.map((_, index) => parts.slice(0, index + 1).join('.'));
  });
}

/** Throws unless the figures of a part of the store, or by other things than functions, would be exact. */
export function requireEverySlice(store: Store): void {
  const { dropped, unshelved } = store.outline();
  if (dropped + unshelved === 0) return;
  throw new TraceError(
    'limit',
    'this answer needs every slice at once, and the trace has too many; take a part of it with a filter',
  );
}

/** The unit in which traces can be compared. */
export function requireOneUnit(infos: readonly Pick<TraceInfo, 'value'>[]): string {
  const [first, other] = new Map(infos.map(({ value }) => [value.unit, value])).values();
  if (!other) return first!.unit;
  throw new TraceError(
    'invalid-argument',
    `"${first!.name}" in ${first!.unit} cannot be compared with "${other.name}" in ${other.unit}; choose a value that both traces have`,
  );
}

/** Its times are counted from the start of all recordings. */
export function dependsOnPlacing({ from, until, frames }: Filter): boolean {
  return [from, until, frames].some((edge) => edge !== undefined);
}

/**
 * The totals of a whole trace, in an instance of its own. The filter's names choose rows, and change no figure.
 * Plain totals are taken as the trace streams by; groups and percentiles need its slices in a store.
 */
export async function readTable(
  inputs: readonly Input[],
  given: DecodeOptions,
  { groupBy = [], percentiles }: Summing = {},
): Promise<{ table: Table; info: TraceInfo }> {
  const { name, exclude, ...filter } = given.filter ?? {};
  const options = { ...given, filter };
  const ignoresPlacing = !dependsOnPlacing(filter);
  const tuning = { ignoresPlacing, keptArgs: argsBehind(groupBy) };
  if (ignoresPlacing) options.align = undefined;
  let core: CoreDecoder;
  let table: Table;
  if (groupBy.length > 0 || percentiles) {
    const store = await Store.open(inputs, options, tuning);
    core = store.core;
    await store.load();
    requireEverySlice(store);
    table = Table.of(store, { filter: { name, exclude } }, { groupBy, percentiles });
  } else {
    const session = await startSession(await Instance.create(), inputs, TD_ORDER_NESTED, options, tuning);
    core = session.core;
    table = await Table.ofBatches(core, session.batches, { name, exclude });
  }
  const isChosen = [name ?? [], exclude ?? []].flat().length > 0;
  if (isChosen && (await table.page({ column: 'self' }, 0, 0, options.signal)).names === 0)
    core.warn(new TraceWarning('notice', 'no slice passes the filter'));
  return { table, info: core.info };
}
