import { pathToFileURL } from 'node:url';
import { spallV1 } from '../../generators/spall.mjs';
import { utracy } from '../../generators/utracy.mjs';
import { root } from '../../lib/system.mjs';
import { MAX_MEGABYTES } from '../format-rows.mjs';
import { withTemporaryTrace } from '../inputs.mjs';
import { CLI, peakMegabytes, processSeconds, RUNS, y } from '../measure.mjs';
import { reportAtMost, reportFigure } from '../report.mjs';

const SLICES = 10_000_000;
const TARGET_Y = 1.5;
const DEEP_TARGET_Y = 4;

/** @type {typeof import('../../../web/node/internal.js')} */
const { BOTTOM_UP, Flame, Instances, openSource, Search, Store, Table, TOP_DOWN } = await import(
  pathToFileURL(`${root}/build/wasm/internal.js`).href
);

/**
 * The best CPU time of a new query and its answer, and in that run the longest that a message would wait.
 * @template {{ close(): void }} Query
 * @param {() => Query} create @param {(query: Query) => Promise<unknown>} ask
 * @returns {Promise<{ inY: number, note: string }>}
 */
async function measure(create, ask) {
  let best = { inY: Infinity, note: '' };
  for (let run = 0; run < RUNS; run++) {
    const before = process.cpuUsage();
    const milliseconds = () => Object.values(process.cpuUsage(before)).reduce((a, b) => a + b) / 1000;
    let turnAt = 0;
    let longestWait = 0;
    const turn = () => {
      longestWait = Math.max(longestWait, milliseconds() - turnAt);
      turnAt = milliseconds();
      return setImmediate(() => {
        next = turn();
      });
    };
    let next = turn();
    const query = create();
    await ask(query);
    query.close();
    clearImmediate(next);
    clearImmediate(turn());
    const inY = turnAt / 1000 / y();
    if (inY < best.inY) best = { inY, note: `busy for at most ${longestWait.toFixed(0)} ms at a time` };
  }
  return best;
}

/** @param {string} format @param {string} path @param {string} key to group by */
async function reportQueries(format, path, key) {
  const store = await Store.open(await openSource(path), {});
  await store.load();
  const { start, end } = store.outline();
  const range = { start: start + 1, end: end - 1 };
  const order = /** @type {const} */ ({ column: 'self' });
  const name = (await Table.of(store).page(order, 0, 1)).rows[0]?.name ?? '';
  /** @param {string} text @param {boolean} isRegex */
  const search = (text, isRegex) =>
    measure(
      () => new Search(store, { text, isRegex }),
      (query) => query.hit(start, false),
    );

  const targeted = {
    'range table': await measure(
      () => Table.of(store, { range }),
      (table) => table.page(order, 0, 100),
    ),
    search: await search('mesh', false),
    'regular expression, all hit': await search('^(.*_)+\\w+$', true),
  };
  for (const [what, { inY, note }] of Object.entries(targeted))
    reportAtMost(`10 M slices of ${format}: ${what}`, inY, TARGET_Y, 'Y', note);
  const middle = (start + end) / 2;
  const deep = {
    [`by ${key}, with percentiles`]: await measure(
      () => Table.of(store, {}, { groupBy: [key], percentiles: true }),
      (table) => table.page(order, 0, 100),
    ),
    'callers and callees': await measure(
      () => Flame.of(store, { subject: { name } }, 'callers'),
      async (callers) => {
        const callees = Flame.of(store, { subject: { name } }, 'callees');
        for (const flame of [callers, callees]) await flame.view({ focus: TOP_DOWN, minShare: 1e-3 });
        callees.close();
      },
    ),
    'two ranges compared': await measure(
      () => Table.of(store, { range: { start, end: middle } }),
      async (before) => {
        const after = Table.of(store, { range: { start: middle, end } });
        await (await Table.compare([await before.sheet()], [await after.sheet()])).page(order, 0, 100);
        after.close();
      },
    ),
  };
  for (const [what, { inY, note }] of Object.entries(deep))
    reportAtMost(`10 M slices of ${format}: ${what}`, inY, DEEP_TARGET_Y, 'Y', note);
  const others = {
    instances: await measure(
      () => new Instances(store, { name }),
      (query) => query.summary(),
    ),
    'flame graph, random paths': await measure(
      () => Flame.of(store),
      (flame) => flame.view({ focus: BOTTOM_UP, minShare: 1e-3 }),
    ),
  };
  for (const [what, { inY, note }] of Object.entries(others))
    reportFigure(`10 M slices of ${format}: ${what}`, inY, 'Y', note);
  reportFigure(
    `10 M slices of ${format}: top`,
    processSeconds([process.execPath, CLI, 'top', path]) / y(),
    'Y',
  );
  reportAtMost(
    `10 M slices of ${format}: top, peak memory`,
    peakMegabytes(['top', path]),
    MAX_MEGABYTES,
    'MB',
  );
}

export async function run() {
  await withTemporaryTrace(utracy({ slices: SLICES }), (path) => reportQueries('utracy', path, 'file'));
  await withTemporaryTrace(spallV1({ slices: SLICES }), (path) => reportQueries('Spall', path, 'args.args'));
}
