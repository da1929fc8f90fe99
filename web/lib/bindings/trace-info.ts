// A td_info as JavaScript has it.
import type { TraceWarning } from '../api/problems.js';
import { type Args, ArgsReader } from './args.js';
import type { Extras } from './extras.js';
import {
  type Format,
  type Pointer,
  TD_LOSS_UNPAIRED,
  TD_LOSS_UNREADABLE,
  TD_LOSS_UNSHOWN,
  td_info,
  td_loss,
  type td_loss_kind,
  td_missing_symbols,
  td_recording,
  td_value,
} from './generated.js';
import type { Instance } from './instance.js';

/** What one run of a profiler wrote, in one file or several. */
export interface Recording {
  readonly paths: readonly string[];
  readonly format: Format;
  readonly version: string | undefined;
  /** The time on its own clock at which `ts` is 0, in nanoseconds, as a decimal string. */
  readonly originNs: string;
  /** Facts from its header. */
  readonly metadata: Args;
}

/** Something that the input holds, and the events do not. */
export interface Loss {
  /** Events that are damaged, ends whose begin is not in the trace, or data that tracedrop does not show. */
  readonly kind: 'unreadable' | 'unpaired' | 'unshown';
  /** In the plural, such as `context switches`. */
  readonly name: string;
  readonly count: number;
}

/** What an answer can be about: `time` in slices, the number of `samples`, or a value of the file's own. */
export interface Value {
  readonly name: string;
  /** `nanoseconds`, `bytes`, `count`, or the file's own word. */
  readonly unit: string;
}

/** A module with addresses that a further symbol file would name. */
export interface MissingSymbols {
  /** As the trace has it. */
  readonly path: string;
  readonly buildId: string | undefined;
  /** What to give as `symbols`, in words. */
  readonly needs: string;
  /** From 0 to 1: of the samples by their innermost frame, or of the traced calls. */
  readonly share: number;
}

/** What is known of a trace. It is final once the last batch has been taken. */
export interface TraceInfo {
  /** Of the first recording, as are the next three. `undefined` until enough has been read. */
  readonly format: Format | undefined;
  readonly version: string | undefined;
  /** The time on the file's own clock at which `ts` is 0, in nanoseconds, as a decimal string. */
  readonly originNs: string;
  /** Facts from the file's header. */
  readonly metadata: Args;
  readonly warnings: readonly TraceWarning[];
  /** The input's other top-level members, such as VizTracer's `file_info`. Empty until the end. */
  readonly extras: Args;
  readonly recordings: readonly Recording[];
  readonly losses: readonly Loss[];
  /** The largest share first. */
  readonly missingSymbols: readonly MissingSymbols[];
  readonly values: readonly Value[];
  /** The one that was chosen. */
  readonly value: Value;
}

const LOSS_KINDS = {
  [TD_LOSS_UNREADABLE]: 'unreadable',
  [TD_LOSS_UNPAIRED]: 'unpaired',
  [TD_LOSS_UNSHOWN]: 'unshown',
} as const;

const NO_FACTS = { format: undefined, version: undefined, originNs: '0', metadata: {} };

export const TIME: Value = { name: 'time', unit: 'nanoseconds' };

export const NO_INFO: TraceInfo = {
  ...NO_FACTS,
  warnings: [],
  recordings: [],
  losses: [],
  missingSymbols: [],
  values: [],
  value: TIME,
  extras: {},
};

/** A function of its own, so that the getter keeps the extras alive and not the decoder's memory. */
function withExtras(facts: Omit<TraceInfo, 'extras'>, extras: Extras | undefined): TraceInfo {
  return {
    ...facts,
    get extras() {
      return extras?.parse() ?? {};
    },
  };
}

export function readInfo(
  instance: Instance,
  info: Pointer,
  warnings: readonly TraceWarning[],
  extras: Extras | undefined,
): TraceInfo {
  const text = (at: Pointer, offset = 0): string => instance.cString(instance.u32(at, offset));
  const list = (at: Pointer, items: number, count: number, size: number): Pointer[] =>
    Array.from({ length: instance.u32(at, count) }, (_, index) => instance.u32(at, items) + index * size);
  const value = (at: Pointer): Value => ({ name: text(at, td_value.name), unit: text(at, td_value.unit) });
  const recording = (at: Pointer): Recording => {
    const metadata = instance.bytesAt(at, td_recording.metadata);
    return {
      paths: list(at, td_recording.paths, td_recording.path_count, 4).map((path) => text(path)),
      format: text(at, td_recording.format) as Format,
      version: text(at, td_recording.version) || undefined,
      originNs: String(instance.i64(at, td_recording.origin_ns)),
      metadata: new ArgsReader(metadata).read(0, metadata.length, undefined, {}) ?? {},
    };
  };
  const loss = (at: Pointer): Loss => ({
    kind: LOSS_KINDS[instance.u32(at, td_loss.kind) as td_loss_kind],
    name: text(at, td_loss.name),
    count: Number(instance.i64(at, td_loss.count)),
  });
  const missing = (at: Pointer): MissingSymbols => ({
    path: text(at, td_missing_symbols.path),
    buildId: text(at, td_missing_symbols.build_id) || undefined,
    needs: text(at, td_missing_symbols.needs),
    share: instance.view.getFloat64(at + td_missing_symbols.share, true),
  });

  const recordings = list(info, td_info.recordings, td_info.recording_count, td_recording.sizeof).map(
    recording,
  );
  const { format, version, originNs, metadata } = recordings[0] ?? NO_FACTS;
  const facts = {
    format,
    version,
    originNs,
    metadata,
    warnings,
    recordings,
    losses: list(info, td_info.losses, td_info.loss_count, td_loss.sizeof).map(loss),
    missingSymbols: list(
      info,
      td_info.missing_symbols,
      td_info.missing_symbol_count,
      td_missing_symbols.sizeof,
    ).map(missing),
    values: list(info, td_info.values, td_info.value_count, td_value.sizeof).map(value),
    value: value((info >>> 0) + td_info.value),
  };
  return withExtras(facts, extras);
}
