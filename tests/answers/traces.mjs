// The traces on which what always holds is tried: every fixture that can be read, and generated ones.
import { analyze } from 'tracedrop';
import { openSource, readTable } from '../../build/wasm/internal.js';
import { seeded } from '../../scripts/generators/random.mjs';
import { findTraces } from '../../scripts/lib/traces.mjs';
import { randomJson, randomSpall, randomUtracy } from '../export/random-traces.mjs';
import { allRows, randomTrace } from '../query/model.mjs';

const MAX_EVENTS = 100_000;
const GENERATORS = { json: randomJson, spall: randomSpall, utracy: randomUtracy };

export const sourceOf = ({ files, symbols }, folder = '') =>
  Object.entries({ ...files, ...symbols }).map(([path, data]) => ({ path: folder + path, data }));

function* generated() {
  for (let seed = 1; seed <= 6; seed++) {
    for (const [format, make] of Object.entries(GENERATORS))
      yield { name: `${format} of seed ${seed}`, format, files: { trace: make(seeded(seed)) } };
    const files = { trace: Buffer.from(JSON.stringify(randomTrace(seed).events)) };
    yield { name: `calls of seed ${seed}`, format: 'json', files };
  }
}

/** The rows that `top` prints, from the trace as it streams by. */
export async function streamedRows(source, options = {}) {
  const { table, info } = await readTable(await openSource(source), options);
  return { rows: await allRows(table), info };
}

export async function analyzed(source, options, ask) {
  const analysis = await analyze(source, options);
  return ask(analysis).finally(() => analysis.close());
}

export const keyOf = ({ kind, name, file, line }) => JSON.stringify([kind, name, file, line]);

/** From each key to the sums of these figures. Those that are all 0 are left out. */
export function summed(rows, figures, key = keyOf) {
  const sums = new Map();
  for (const row of rows)
    sums.set(
      key(row),
      figures.map((figure, i) => (sums.get(key(row))?.[i] ?? 0) + (row[figure] ?? 0)),
    );
  // Fractional weights depend on the order in which they are added.
  const rounded = (sum) => (Number.isInteger(sum) ? sum : Number(sum.toPrecision(11)));
  return new Map([...sums].filter(([, all]) => all.some(Boolean)).map(([id, all]) => [id, all.map(rounded)]));
}

/** Each has its `rows` and its `info`. */
export const TRACES = [];
for (const trace of [...findTraces(), ...generated()]) {
  const answer = await streamedRows(sourceOf(trace)).catch((error) => {
    if (error.name !== 'TraceError') throw error;
  });
  const count = answer?.rows.reduce((sum, row) => sum + row.count, 0);
  if (answer?.rows.length > 0 && count <= MAX_EVENTS) TRACES.push({ ...trace, ...answer });
}
