// Steps back and forth through views. A jump adds an entry, and any other change belongs to the current one.
import { isWhole } from '../state.js';
import type { TraceSource } from '../trace-files.js';
import type { Viewer } from '../viewer.js';
import { applyView, describeView, findItem, type Link, readingIn } from './link.js';

export type Step = -1 | 1;

/** Keeps the entries: the element itself, or the browser where the element is the page. */
export interface Trail {
  /** The user has opened or closed a trace. Gives a link that has been waiting for it, if any. */
  begin(source: TraceSource | undefined): Link | undefined;
  /** The view may have changed. */
  touch(): void;
  /** Overwrites the current entry, and adds one in place of all that follow. */
  add(before: Link, after: Link): void;
  /** Within the views of the open trace. */
  canGo(step: Step): boolean;
  go(step: Step): void;
}

class OwnTrail implements Trail {
  #links: Link[] = [];
  #index = 0;

  constructor(readonly viewer: Viewer) {}

  begin(): undefined {
    this.#links = [];
    this.#index = 0;
  }

  touch(): void {}

  add(before: Link, after: Link): void {
    this.#links.splice(this.#index++, Infinity, before, after);
  }

  canGo(step: Step): boolean {
    return this.#links[this.#index + step] !== undefined;
  }

  go(step: Step): void {
    const { viewer } = this;
    if (viewer.history.isSettled) this.#links[this.#index] = describeView(viewer);
    this.#index += step;
    viewer.attempt(viewer.history.restore(this.#links[this.#index]!, false));
  }
}

export class ViewHistory {
  trail: Trail;
  /** The link that is being restored. */
  #target: Link | undefined;
  #restoreCount = 0;

  constructor(readonly viewer: Viewer) {
    this.trail = new OwnTrail(viewer);
  }

  /** Whether what is on screen is the view of the current entry, and not one on the way there. */
  get isSettled(): boolean {
    return !this.#target && this.viewer.state.load.phase === 'ready';
  }

  /** Makes a change that a step back undoes. */
  async jump(change: () => unknown): Promise<void> {
    const { viewer } = this;
    const { source } = viewer.state;
    const restoreCount = this.#restoreCount;
    const before = !this.#target && isWhole(viewer.state) ? describeView(viewer) : undefined;
    await change();
    if (!before || source !== viewer.state.source || restoreCount !== this.#restoreCount) return;
    const after = describeView(viewer);
    if (String(after) === String(before)) return;
    this.trail.add(before, after);
    viewer.update({});
  }

  go(step: Step): void {
    if (this.trail.canGo(step)) this.trail.go(step);
  }

  /** Brings a view back, and reads the files again if it needs that. The last call wins. */
  async restore(link: Link, isForeign: boolean): Promise<void> {
    const { viewer } = this;
    const { source, reading, sourceSpans } = viewer.state;
    const count = ++this.#restoreCount;
    const isWanted = (): boolean => count === this.#restoreCount && source === viewer.state.source;
    this.#target = link;
    try {
      await viewer.loader.readAs(readingIn(link, isForeign ? reading.spans : sourceSpans));
      const selected = isWanted() ? await findItem(viewer, link) : undefined;
      if (isWanted()) applyView(viewer, link, selected, isForeign);
    } finally {
      if (count === this.#restoreCount) this.#target = undefined;
      this.trail.touch();
    }
  }
}
