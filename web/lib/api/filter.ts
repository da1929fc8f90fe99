// The `filter` option, and its way into a td_filter.
import { type Pointer, td_filter } from '../bindings/generated.js';
import type { Instance } from '../bindings/instance.js';
import { TraceError } from './problems.js';

/** Microseconds, or text with a unit: `ns`, `us`, `ms`, `s`, `min` or `h`, such as `'1.5s'`. */
export type Time = number | string;

/** The part of a trace to keep. An event has to pass every criterion that is given. */
export interface Filter {
  /** Counted from the trace's earliest event. Slices that cross it are clipped. */
  from?: Time | undefined;
  /** Likewise. The time itself is outside the range. */
  until?: Time | undefined;
  /** Take `from` and `until` as values of `ts`. This never needs a first pass. */
  absolute?: boolean | undefined;
  /** `'A:B'` or `[A, B]` is frame A up to, not including, frame B. Frame 0 starts at the first frame mark. */
  frames?: string | number | readonly [number, number?] | undefined;
  /** Of slices and async spans, before they are clipped. */
  minDuration?: Time | undefined;
  /** Tids, or whole names in which `*` is any text. */
  thread?: number | bigint | string | readonly (number | bigint | string)[] | undefined;
  /** Parts of an event's name. `*` is any text, a leading `^` the start and a trailing `$` the end. */
  name?: string | readonly string[] | undefined;
  /** The opposite of `name`. */
  exclude?: string | readonly string[] | undefined;
}

const KEYS = ['from', 'until', 'absolute', 'frames', 'minDuration', 'thread', 'name', 'exclude'];
const NS_PER_UNIT = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9, min: 60e9, h: 3600e9 };
const MAX_NS = 2n ** 62n;
const ALL_FRAMES = 2 ** 32 - 1;

function refuse(cause: string): never {
  throw new TraceError('invalid-argument', cause);
}

/** By decimal digits, since a double would lose the nanoseconds of a long time. */
function nanoseconds(time: Time = 0): bigint {
  const text = typeof time === 'number' ? `${Math.max(-1e18, Math.min(time, 1e18)).toFixed(3)}us` : time;
  const [, sign = '', whole = '', fraction = '', unit = ''] =
    /^(-?)(?=\.?\d)(\d*)\.?(\d*) ?(\D+)$/.exec(text === '0' ? '0s' : text) ?? [];
  if (!Object.hasOwn(NS_PER_UNIT, unit))
    refuse(`"${time}" is not a time; give a number with ns, us, ms, s, min or h, such as 1.5s`);
  const scale = 10n ** BigInt(fraction.length);
  const size = (BigInt(whole + fraction) * BigInt(NS_PER_UNIT[unit as 'ns']) + scale / 2n) / scale;
  return (size < MAX_NS ? size : MAX_NS) * (sign ? -1n : 1n);
}

function firstAndCount(frames: Filter['frames']): [number, number] {
  if (frames === undefined) return [0, 0];
  const text = Array.isArray(frames) ? `${frames[0]}:${frames[1] ?? ''}` : String(frames);
  const [match, from, colon, until] = /^(?=.)(\d{0,9})(?:(:)(\d{0,9}))?$/.exec(text) ?? [];
  const count = !colon ? 1 : until ? Number(until) - Number(from) : ALL_FRAMES;
  if (!match || count <= 0)
    refuse(`"${text}" is not a range of frames; give A:B with B after A, or A:, :B or a single frame`);
  return [Number(from), count];
}

/** Copies texts into the module, as an array of C strings. */
export function storeTexts(instance: Instance, texts: readonly string[]): Pointer {
  return instance.store(new Uint8Array(Uint32Array.from(texts, (text) => instance.store(text)).buffer));
}

function textsOf(key: string, list: unknown, types: readonly string[]): string[] {
  const items = [list].flat();
  if (!items.every((item) => types.includes(typeof item)))
    refuse(`a filter's "${key}" takes a ${types.join(' or ')}, or a list of them`);
  return items.map(String);
}

/** The td_filter of some options, or the null pointer if there is no criterion. */
export function storeFilter(instance: Instance, options: { filter?: Filter | undefined }): Pointer {
  const misplaced = KEYS.find((key) => key in options);
  if (misplaced) refuse(`"${misplaced}" belongs in the option "filter"`);
  if (typeof (options.filter ?? {}) !== 'object') refuse('a filter has to be an object');
  const given = Object.entries(options.filter ?? {}).filter(
    ([, value]) => value !== undefined && value !== null,
  );
  for (const [key] of given)
    if (!KEYS.includes(key)) refuse(`a filter has no "${key}"; it has ${KEYS.join(', ')}`);
  if (given.length === 0) return 0;

  const {
    from,
    until,
    absolute,
    frames,
    minDuration,
    thread = [],
    name = [],
    exclude = [],
  }: Filter = Object.fromEntries(given);
  if (nanoseconds(minDuration) < 0) refuse('the least duration cannot be negative');
  const [firstFrame, frameCount] = firstAndCount(frames);
  const threads = textsOf('thread', thread, ['string', 'number', 'bigint']);
  const names = textsOf('name', name, ['string']);
  const excluded = textsOf('exclude', exclude, ['string']);
  const at = td_filter;
  return instance.storeStruct(at.sizeof, {
    [at.from_ns]: nanoseconds(from),
    [at.until_ns]: nanoseconds(until),
    [at.has_from]: from !== undefined,
    [at.has_until]: until !== undefined,
    [at.is_absolute]: !!absolute,
    [at.first_frame]: firstFrame,
    [at.frame_count]: frameCount,
    [at.min_duration_ns]: nanoseconds(minDuration),
    [at.threads]: storeTexts(instance, threads),
    [at.thread_count]: threads.length,
    [at.names]: storeTexts(instance, names),
    [at.name_count]: names.length,
    [at.excluded_names]: storeTexts(instance, excluded),
    [at.excluded_name_count]: excluded.length,
  });
}
