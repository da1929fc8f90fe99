// The ticks of a time axis, counted from the start of the trace.
import type { Range } from '../../lib/store/store-model.js';

const UNITS = [
  [1e9, 's'],
  [1e6, 'ms'],
  [1e3, 'µs'],
  [1, 'ns'],
] as const;

/** A time with every digit down to `precision` nanoseconds, such as "1.234 567 s". */
export function formatTime(nanoseconds: number, precision = 1, magnitude = nanoseconds): string {
  const [size, unit] = UNITS.find(([candidate]) => Math.abs(magnitude) >= candidate) ?? UNITS[3];
  const digits = Math.max(0, Math.ceil(Math.log10(size / precision) - 1e-9));
  const [whole, fraction] = (nanoseconds / size).toFixed(digits).split('.');
  return `${whole}${fraction ? `.${fraction.replace(/(\d{3})(?=\d)/g, '$1\u202f')}` : ''} ${unit}`;
}

export interface Ticks {
  /** What the labels count from, where writing each in full would be long. */
  base: string | undefined;
  ticks: { time: number; label: string }[];
}

/** At most about `count` ticks at round times. */
export function ticksOf({ start, end }: Range, zero: number, count: number): Ticks {
  const rough = Math.max(1, (end - start) / Math.max(count, 1));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const block = 1000 ** Math.ceil(Math.log10(step * 10) / 3);
  const base = Math.abs(start - zero) > 1000 * step ? Math.floor((start - zero) / block) * block : 0;
  const largest = Math.max(Math.abs(start - zero - base), Math.abs(end - zero - base));
  const ticks: Ticks['ticks'] = [];
  for (
    let index = Math.ceil((start - zero) / step);
    zero + index * step <= end && ticks.length <= count + 1;
    index++
  ) {
    const offset = index * step - base;
    ticks.push({
      time: zero + index * step,
      label: `${base ? '+' : ''}${formatTime(offset, step, largest)}`,
    });
  }
  return { base: base ? formatTime(base, block) : undefined, ticks };
}
