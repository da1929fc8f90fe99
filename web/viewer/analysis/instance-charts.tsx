// The two pictures of the Instances tab.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatDuration } from '../../lib/presentation/units.js';
import type { InstanceSummary, Measured } from '../../lib/store/query-model.js';
import { counted } from '../words.js';

const REACH_PIXELS = 5;

interface StripProps {
  summary: InstanceSummary;
  budget: number | undefined;
  selected: Measured | undefined;
  describe(item: Measured): string;
  onPick(item: Measured): void;
}

/** A bar for each instance, in time order and as high as it is long. */
export function Strip({
  summary: { strip, max },
  budget = 0,
  selected,
  describe,
  onPick,
}: StripProps): JSX.Element {
  const [pointedAt, pointAt] = useState<Measured | undefined>(undefined);
  const top = Math.max(max, budget, 1);
  const first = strip[0]!.start;
  const span = strip.at(-1)!.start - first;
  const x = ({ start }: Measured): number => (span > 0 ? (start - first) / span : 0.5);
  const bars = (items: (Measured | undefined)[]): string =>
    items.map((item) => (item ? `M${x(item)} 1v${-Math.max(item.measure / top, 0.01)}` : '')).join('');
  /** The longest near the pointer, since a bar can be narrower than a pixel; or else the nearest. */
  const itemAt = ({ clientX, currentTarget }: MouseEvent): Measured => {
    const { left, width } = (currentTarget as Element).querySelector('svg')!.getBoundingClientRect();
    const distance = (item: Measured): number =>
      Math.max(Math.abs(left + x(item) * width - clientX), REACH_PIXELS);
    return strip.toSorted((a, b) => distance(a) - distance(b) || b.measure - a.measure)[0]!;
  };
  const longest = strip.find(({ measure }) => measure === max)!;
  const pointed = pointedAt && strip.includes(pointedAt) ? pointedAt : undefined;
  const width = Math.max(2, Math.min(10, 200 / strip.length));
  return (
    <figure class="strip">
      <button
        type="button"
        class="chart"
        aria-label="Durations over time"
        onPointerMove={(event) => pointAt(itemAt(event))}
        onPointerLeave={() => pointAt(undefined)}
        onClick={(event) => onPick(event.detail > 0 ? itemAt(event) : longest)}
      >
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" stroke-width={width} aria-hidden="true">
          <path d={bars(strip)} />
          {budget > 0 && <path class="late" d={bars(strip.filter(({ measure }) => measure > budget))} />}
          <path class="longest" d={bars([longest])} />
          <path class="current" d={bars([selected, pointed])} />
          {budget > 0 && <path class="budget" d={`M0 ${1 - budget / top}h1`} />}
        </svg>
      </button>
      <figcaption>{pointed ? describe(pointed) : `Over time. Longest: ${describe(longest)}`}</figcaption>
    </figure>
  );
}

interface HistogramProps {
  summary: InstanceSummary;
  onPick(maxDur: number): void;
}

export function Histogram({
  summary: { histogram, percentiles, min, max },
  onPick,
}: HistogramProps): JSX.Element {
  const most = Math.max(...histogram.map(([, count]) => count));
  const bin = ([least, count]: [number, number], index: number): JSX.Element => {
    const last = (histogram[index + 1]?.[0] ?? max + 1) - 1;
    const marks = percentiles.filter(([, dur]) => dur >= least && dur <= last);
    return (
      <button
        type="button"
        key={least}
        title={`${formatDuration(least)} to ${formatDuration(last)}: ${counted(count, 'instance')}`}
        disabled={count === 0}
        // By the square root, and with a least height, one outlier still shows beside millions.
        style={{ backgroundSize: `100% ${count && Math.max(4, 100 * Math.sqrt(count / most))}%` }}
        onClick={() => onPick(last)}
      >
        {marks.map((mark) => (
          <small key={mark[0]} style={{ top: `${percentiles.indexOf(mark)}lh` }}>
            p{mark[0]}
          </small>
        ))}
      </button>
    );
  };
  return (
    <figure class="histogram">
      <div class="chart">{histogram.map(bin)}</div>
      <figcaption>
        <span>{formatDuration(min)}</span> by duration, log scale <span>{formatDuration(max)}</span>
      </figcaption>
    </figure>
  );
}
