import type { Batch } from '../../../lib/api/batch.js';
import { decodeTuned } from '../../../lib/api/decode.js';
import { printable } from '../../../lib/api/problems.js';
import { recordingTitle } from '../../../lib/presentation/recordings.js';
import { formatCount, formatDuration } from '../../../lib/presentation/units.js';
import { defineCommand, twoColumns } from '../command.js';
import { describeMissing } from '../missing-symbols.js';
import { READING_FLAGS, readingOptions, sourceOf } from '../reading.js';
import { print } from '../terminal.js';

const METADATA = 'M'.charCodeAt(0);
const PHASE_NAMES: Record<string, string> = {
  X: 'slices',
  B: 'begins',
  E: 'ends',
  i: 'instants',
  I: 'instants',
  C: 'counter values',
  M: 'metadata',
  b: 'async begins',
  e: 'async ends',
};

const LOSS_TITLES = { unreadable: 'unreadable', unpaired: 'unpaired', unshown: 'not shown' };

/** With no `tid`, these are on a thread that has none. */
const SLICE_PHASES = [...'XB'].map((phase) => phase.charCodeAt(0));

class Tally {
  readonly #byPhase = new Float64Array(256);
  readonly #threadsByProcess = new Map<number, Set<number>>();
  #start = Infinity;
  #end = -Infinity;

  add({ columns: { ph, ts, dur, pid, tid }, length }: Batch): void {
    for (let i = 0; i < length; i++) {
      this.#byPhase[ph[i]!]!++;
      if (i === 0 || pid[i] !== pid[i - 1] || tid[i] !== tid[i - 1]) this.#addThread(pid[i]!, tid[i]!);
      if (tid[i] === -1 && SLICE_PHASES.includes(ph[i]!)) this.#threadsByProcess.get(pid[i]!)!.add(-1);
      if (ph[i] === METADATA) continue;
      this.#start = Math.min(this.#start, ts[i]!);
      this.#end = Math.max(this.#end, ts[i]! + dur[i]!);
    }
  }

  #addThread(pid: number, tid: number): void {
    const threads = this.#threadsByProcess.get(pid) ?? new Set();
    this.#threadsByProcess.set(pid, tid === -1 ? threads : threads.add(tid));
  }

  summary() {
    const phases = [...this.#byPhase.entries()].filter(([, count]) => count > 0);
    const hasTimes = this.#start <= this.#end;
    return {
      events: phases.reduce((sum, [, count]) => sum + count, 0),
      phases: Object.fromEntries(
        phases.map(([code, count]) => [code ? String.fromCharCode(code) : '', count]),
      ),
      processes: this.#threadsByProcess.size,
      threads: [...this.#threadsByProcess.values()].reduce((sum, threads) => sum + threads.size, 0),
      start: hasTimes ? this.#start : 0,
      end: hasTimes ? Math.round(this.#end * 1000) / 1000 : 0,
    };
  }
}

export const command = defineCommand({
  usage: 'info PATH... [--json]',
  about: 'Decodes a whole trace and prints a summary.',
  flags: { json: { help: 'print the summary as JSON' }, ...READING_FLAGS },
  async run(paths, flags) {
    const decoding = decodeTuned(sourceOf(paths), await readingOptions(flags), { countsStrays: true });
    const tally = new Tally();
    for await (const batch of decoding) tally.add(batch);
    const { format, version, originNs, metadata, warnings, recordings, losses, values, value } =
      decoding.info;
    const { missingSymbols } = decoding.info;
    const summary = tally.summary();
    if (flags.json)
      return print(
        `${JSON.stringify({ format, version, ...summary, originNs, metadata, warnings, recordings, losses, values, value, missingSymbols }, null, 2)}\n`,
      );

    const phases = Object.entries(summary.phases).map(
      ([ph, count]) =>
        `${formatCount(count)} ${(count === 1 ? PHASE_NAMES[ph]?.replace(/s$/, '') : PHASE_NAMES[ph]) ?? `of phase "${ph}"`}`,
    );
    const rows: [string, string][] = [
      ['format', version ? `${format}, version ${version}` : `${format}`],
      ['events', phases.length > 0 ? `${formatCount(summary.events)} (${phases.join(', ')})` : '0'],
      [
        'duration',
        metadata.axis === 'value'
          ? 'none: its samples have no times'
          : formatDuration((summary.end - summary.start) * 1000),
      ],
      ['processes', formatCount(summary.processes)],
      ['threads', formatCount(summary.threads)],
      [
        'values',
        values
          .map(({ name, unit }) => `${name} (${unit}${name === value.name ? ', chosen' : ''})`)
          .join(', '),
      ],
      ...(recordings.length > 1 ? recordings : []).map((recording): [string, string] => [
        'recording',
        `${recordingTitle(recording)} (${recording.format})`,
      ]),
      ...losses.map(({ kind, name, count }): [string, string] => [
        LOSS_TITLES[kind],
        `${name}: ${formatCount(count)}`,
      ]),
      ...missingSymbols.map((module): [string, string] => ['no symbols', describeMissing(module)]),
      ['warnings', formatCount(warnings.length)],
      ...Object.entries(metadata).map(([key, value]): [string, string] => [
        key,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    ];
    return print(twoColumns(rows.map(([key, value]) => [printable(key), printable(value)])));
  },
});
