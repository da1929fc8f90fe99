import type { Range } from '../lib/store/store-model.js';

const MIN_SPAN_NS = 20;
/** A margin around the whole trace, as a share of its length, so that its first and last events show. */
const MARGIN = 0.004;

/** The stretch of time on screen. It changes at every frame, so it is kept apart from the other state. */
export class Camera implements Range {
  start = 0;
  end = 1;
  /** The farthest that it zooms out. */
  limits: Range = { start: 0, end: 1 };
  /** What a trace opens on. */
  #home = this.limits;
  /** Until someone navigates, it stays at home, also while the trace grows. */
  followsTrace = true;
  readonly listeners = new Set<() => void>();

  get span(): number {
    return this.end - this.start;
  }

  get showsAll(): boolean {
    return this.start === this.limits.start && this.end === this.limits.end;
  }

  #withMargin({ start, end }: Range): Range {
    const margin = Math.max((end - start) * MARGIN, this.#minSpan(start, end) / 2);
    return { start: start - margin, end: end + margin };
  }

  setExtent(whole: Range, home?: Range): void {
    this.limits = this.#withMargin(whole);
    this.#home = home ? this.#withMargin(home) : this.limits;
    if (this.followsTrace) this.goHome();
  }

  goHome(): void {
    this.show(this.#home);
    this.followsTrace = true;
  }

  showAll(): void {
    this.show(this.limits);
    this.followsTrace = this.#home === this.limits;
  }

  /** Far from 0, a double no longer tells the pixels of a few nanoseconds apart. */
  #minSpan(start: number, end: number): number {
    return Math.max(MIN_SPAN_NS, Math.max(Math.abs(start), Math.abs(end)) * 2 ** -44);
  }

  /** Shows exactly this range, even outside the trace, unless it is too narrow. */
  show({ start, end }: Range): void {
    const lack = Math.max(0, this.#minSpan(start, end) - (end - start));
    this.start = start - lack / 2;
    this.end = end + lack / 2;
    this.followsTrace = false;
    for (const listener of this.listeners) listener();
  }

  /** The same, kept within the limits. */
  moveTo(start: number, span: number): void {
    const { limits } = this;
    if (span >= limits.end - limits.start) {
      this.showAll();
      return;
    }
    const first = Math.max(limits.start, Math.min(start, limits.end - span));
    this.show({ start: first, end: first + span });
  }

  /** Shows a range so that it takes this share of the width. */
  frame({ start, end }: Range, share: number): void {
    const span = Math.max((end - start) / share, this.#minSpan(start, end));
    this.moveTo((start + end - span) / 2, span);
  }

  /** `factor` is above 1 to zoom out. The time at `anchor`, a share of the width, stays where it is. */
  zoom(factor: number, anchor: number): void {
    const span = Math.max(this.span * factor, this.#minSpan(this.start, this.end));
    this.moveTo(this.start + (this.span - span) * anchor, span);
  }

  /** By a share of the width. */
  pan(share: number): void {
    this.moveTo(this.start + this.span * share, this.span);
  }
}
