import { TraceError } from '../../../lib/api/problems.js';
import { functionTitle } from '../../../lib/presentation/changes.js';
import { instanceRows, instancesCsv } from '../../../lib/presentation/instances.js';
import { formatCount, formatDuration } from '../../../lib/presentation/units.js';
import { Instances } from '../../../lib/store/queries.js';
import { sliceMaker } from '../../../lib/store/slices.js';
import { Store } from '../../../lib/store/store.js';
import type { Outline } from '../../../lib/store/store-model.js';
import { defineCommand } from '../command.js';
import { tellMissingSymbols } from '../missing-symbols.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { jsonText, lineWriter, OUTPUT_FLAGS, outputOf, parseChoice } from '../tables.js';
import { print, printMessage } from '../terminal.js';

const SUBJECTS = ['slices', 'frames', 'async', 'sched'] as const;
const USUAL_LIMIT = 25;

/** The set that --frames counts in: the main one, or else the first. */
function framesOf({ shelves }: Outline): { frames: number } {
  const sets = shelves.filter(({ kind }) => kind === 'frames');
  const set = sets.find(({ name }) => name === 'Frame') ?? sets[0];
  if (!set) throw new TraceError('invalid-argument', 'the trace has no frame marks');
  return { frames: set.id };
}

export const command = defineCommand({
  usage: 'slowest PATH... [--of frames] [--json | --csv]',
  about:
    'Lists the longest slices or frames.\nOne that reaches into the range of a filter counts with all of its duration.',
  flags: {
    of: { value: 'WHAT', help: `${SUBJECTS.join(', ')} (default: slices)` },
    ...OUTPUT_FLAGS,
    limit: { ...OUTPUT_FLAGS.limit, help: `print N rows, or "all" (default: ${USUAL_LIMIT})` },
    ...READING_FLAGS,
  },
  async run(paths, flags) {
    const subject = parseChoice('of', flags.of ?? 'slices', SUBJECTS);
    const { style, limit = USUAL_LIMIT } = outputOf(flags);
    const { filter, ...options } = await readingOptions(flags);
    const store = await Store.open(await inputsOf(paths), options);
    await store.load();
    store.warnIfArgsAreGone();
    tellMissingSymbols(store.core.info);
    const outline = store.outline();
    const isOfFrames = subject === 'frames';
    const query = isOfFrames
      ? new Instances(store, framesOf(outline), { filter })
      : new Instances(store, undefined, { filter, kind: subject === 'slices' ? 'slice' : subject });
    const items = (await query.list(limit)).map((item) => store.describeItself(item));
    if (items.length === 0 && limit > 0)
      printMessage(
        `warning: there are no ${subject === 'slices' || isOfFrames ? subject : `${subject} slices`} here`,
      );
    if (outline.dropped > 0 && (items.length < limit || items.at(-1)!.dur < outline.minDur))
      printMessage(
        `warning: the trace has too many slices to hold, so most under ${formatDuration(outline.minDur)} are missing`,
      );

    if (style === 'json')
      return print(`{"rows":[\n${instanceRows(store, items).map(jsonText).join(',\n')}\n]}\n`);
    if (style === 'csv') return print(instancesCsv(instanceRows(store, items)));
    const sliceOf = sliceMaker(store);
    const write = lineWriter(
      style,
      isOfFrames ? ['duration', 'start', 'frame', 'set'] : ['duration', 'self', 'start', 'thread', 'name'],
    );
    for (let first = 0; first < items.length; first += 1000) {
      const lines = items.slice(first, first + 1000).map((item) => {
        const start = `${((item.start - outline.start) / 1e9).toFixed(6)}s`;
        const duration = `${item.isUnfinished ? '≥ ' : ''}${formatDuration(item.dur)}`;
        if (isOfFrames) return [duration, start, formatCount(item.index), item.name ?? ''];
        return [
          duration,
          formatDuration(item.self ?? 0),
          start,
          sliceOf(item).thread,
          functionTitle(item.function!),
        ];
      });
      await print(write(lines));
    }
    return 0;
  },
});
