// The totals of several recordings add up, so each core takes files of its own.
import type { DecodeOptions } from '../api/decode.js';
import { TraceError, TraceWarning } from '../api/problems.js';
import { CoreDecoder } from '../bindings/core-decoder.js';
import { TD_ORDER_NESTED } from '../bindings/generated.js';
import { Instance } from '../bindings/instance.js';
import type { TraceInfo, Value } from '../bindings/trace-info.js';
import { type Input, totalSize } from '../input/input.js';
import type { Summing } from '../store/query-model.js';
import { dependsOnPlacing, readTable, type Sheet, Table } from '../store/table.js';
import { helperCount, MIN_HELPED_BYTES, startHelper } from './helper.js';

/** Each holds a recording, so more would cost more memory than they save time. */
const MAX_HELPERS = 3;
/** Well under the number at which the decoder stops listing them. */
const MAX_WARNINGS = 20;

/** What the commands that print totals need to know of a trace. */
export type TotalsInfo = Pick<TraceInfo, 'format' | 'value' | 'values' | 'missingSymbols'>;
type Part = { sheet: Sheet; info: TotalsInfo; warnings: TraceWarning[] };

export async function totalsOfFile(input: Input, options: DecodeOptions): Promise<Part> {
  // With no origin it gets no helper of its own, for which no core is left.
  const { table, info } = await readTable([{ ...input, origin: undefined }], options);
  const { format, value, values, missingSymbols, warnings } = info;
  return {
    sheet: await table.sheet(),
    info: { format, value, values, missingSymbols },
    warnings: [...warnings],
  };
}

async function mayShare(
  inputs: readonly Input[],
  { filter = {}, symbols, strict }: DecodeOptions,
): Promise<boolean> {
  const isPlain = (input: Input): boolean =>
    !!input.origin && !input.warnings?.length && !input.sideInputs?.length && !input.symbolFiles?.length;
  const needsAll = dependsOnPlacing(filter) || symbols !== undefined;
  if (inputs.length < 2 || needsAll || strict || helperCount() < 1) return false;
  if (!inputs.every(isPlain) || totalSize(inputs)! < 2 * MIN_HELPED_BYTES) return false;
  const paths = inputs.map(({ path }) => path);
  return new CoreDecoder(await Instance.create(), paths, TD_ORDER_NESTED, {}).areInputsApart;
}

/** Whether the file would have given the same among the others. */
function standsAlone({ info, warnings }: Part, other: Part | undefined): boolean {
  const hasSameValue = !other || JSON.stringify(info.value) === JSON.stringify(other.info.value);
  return hasSameValue && info.missingSymbols.length === 0 && warnings.every(({ file }) => file);
}

/** `undefined` as soon as one file turns out to depend on the others. */
async function readParts(inputs: readonly Input[], given: DecodeOptions): Promise<Part[] | undefined> {
  const { format, spans, filter, value, onProgress } = given;
  const options = { format, spans, filter, value };
  const helpers = await Promise.all(
    Array.from({ length: Math.min(helperCount(), MAX_HELPERS, inputs.length - 1) }, startHelper),
  );
  const stopped = new AbortController();
  const parts: Part[] = [];
  const pending = [...inputs.entries()];
  let loaded = 0;
  const work = async (read: (input: Input) => Promise<Part>): Promise<void> => {
    for (let next = pending.shift(); next; next = pending.shift()) {
      const [index, input] = next;
      const part = await read(input);
      if (!standsAlone(part, parts.find(Boolean)))
        throw new TraceError('invalid-argument', 'it depends on others');
      parts[index] = part;
      loaded += input.size!;
      onProgress?.({ loaded, total: totalSize(inputs) });
    }
  };
  try {
    await Promise.all([
      ...helpers.map(({ call }) => work((input) => call.totals(input.origin!, input.path, options))),
      work((input) => totalsOfFile(input, { ...options, signal: stopped.signal })),
    ]);
    return parts;
  } catch {
    return undefined; // Reading them in turn finds the cause, and words it.
  } finally {
    stopped.abort();
    for (const helper of helpers) helper.close();
  }
}

/** The same as `readTable`. */
export async function readTotals(
  inputs: readonly Input[],
  options: DecodeOptions,
  summing: Summing,
): Promise<{ table: Table; info: TotalsInfo }> {
  // Percentiles do not add up, and the titles of groups depend on the other recordings.
  const addsUp = !summing.percentiles && !summing.groupBy?.length;
  const parts = addsUp && (await mayShare(inputs, options)) ? await readParts(inputs, options) : undefined;
  const warnings = parts?.flatMap((part) => part.warnings) ?? [];
  if (!parts || warnings.length > MAX_WARNINGS) return readTable(inputs, options, summing);
  for (const warning of warnings) options.onWarning?.(Object.assign(new TraceWarning('notice', ''), warning));
  const values = parts.flatMap(({ info }) => info.values);
  const isFirst = (value: Value): boolean => values.find(({ name }) => name === value.name) === value;
  return {
    table: await Table.sum(parts.map(({ sheet }) => sheet)),
    info: { ...parts[0]!.info, values: values.filter(isFirst) },
  };
}
