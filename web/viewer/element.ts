import { h, render } from 'preact';
import type { Format } from '../lib/bindings/generated.js';
import { partsOf, type Source } from '../lib/input/sources.js';
import { droppedFiles } from './dropped-files.js';
import { runAsPage } from './page/page.js';
import { statusOf } from './state.js';
import { filesOf, isAddress } from './trace-files.js';
import { App } from './ui/app.js';
import { Viewer } from './viewer.js';

declare const STYLES: string;

export type ViewerStatus = 'empty' | 'loading' | 'ready' | 'error';

/** Times are microseconds on the axis of the records' `ts`. */
export interface TraceSummary {
  format: Format | undefined;
  events: number;
  slices: number;
  start: number;
  end: number;
  warnings: string[];
}

/** The `<tracedrop-viewer>` element. Its `state` attribute is a ViewerStatus. */
export class TracedropViewer extends HTMLElement {
  readonly #viewer = new Viewer();
  readonly #root = this.attachShadow({ mode: 'open' });
  #connected: AbortController | undefined;
  #isRendering = false;
  #announced: ViewerStatus = 'empty';

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    this.#root.adoptedStyleSheets = [sheet];
    this.#viewer.loader.memoryBudget = () => Number(this.getAttribute('memory-budget')) * 1e6 || undefined;
    this.#viewer.listeners.add(() => {
      this.#render();
      if (this.#announced === this.state) return;
      this.#announced = this.state;
      this.dispatchEvent(new Event('statechange'));
    });
    this.addEventListener('dragover', (event) => {
      if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
    });
    this.addEventListener('drop', (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      this.#viewer.attempt(this.#viewer.loader.accept(droppedFiles(event.dataTransfer)));
    });
  }

  #render(): void {
    if (this.getAttribute('state') !== this.state) this.setAttribute('state', this.state);
    if (!this.#connected) return;
    // An effect that changes the state must not start a render inside the one that it belongs to.
    if (this.#isRendering) return void queueMicrotask(() => this.#render());
    this.#isRendering = true;
    const focused = this.#root.activeElement;
    try {
      render(h(App, { viewer: this.#viewer, host: this }), this.#root);
      // The keys go on working when the control that was clicked has gone, or has been disabled.
      if (focused && (!focused.isConnected || focused.matches(':disabled'))) this.#viewer.stage?.focus();
    } finally {
      this.#isRendering = false;
    }
  }

  connectedCallback(): void {
    if (this.#connected) return;
    this.#connected = new AbortController();
    this.#render();
    this.#viewer.loader.warmUp();
    // People record again in another window, and come back.
    addEventListener('focus', () => this.#viewer.loader.revalidate(), { signal: this.#connected.signal });
    if (this.hasAttribute('page')) runAsPage(this, this.#viewer, this.#connected.signal);
  }

  disconnectedCallback(): void {
    // Moving the element disconnects it too, and then it keeps its trace.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#connected?.abort();
      this.#connected = undefined;
      render(null, this.#root);
      this.#viewer.loader.dispose();
    });
  }

  get state(): ViewerStatus {
    return statusOf(this.#viewer.state);
  }

  /** `null` without a trace. While loading, it tells what there is so far. */
  get summary(): TraceSummary | null {
    const { trace, load } = this.#viewer.state;
    if (!trace || load.phase === 'trying') return null;
    const { format, events, slices, start, end, warnings } = trace;
    return { format, events, slices, start: start / 1000, end: end / 1000, warnings: [...warnings] };
  }

  /** The times on screen, in microseconds. */
  get view(): { start: number; end: number } {
    const { start, end } = this.#viewer.camera;
    return { start: start / 1000, end: end / 1000 };
  }

  /**
   * Opens a trace; a string is its address. Resolves to `ready`, or to the state at that time if the load is
   * cancelled or replaced. Rejects with a TraceError as the state becomes `error`.
   */
  open(source: Source | URL): Promise<ViewerStatus> {
    return this.#viewer.loader.open({
      isRemote: partsOf(source).every(isAddress),
      list: async () => ({ files: await filesOf(source) }),
    });
  }

  /**
   * Moves the view, in microseconds. Resolves once that view is drawn in full detail; while loading, with
   * what has been read.
   */
  async show({ start, end }: { start: number; end: number }): Promise<void> {
    if (!(Number.isFinite(start * 1000) && Number.isFinite(end * 1000) && start <= end)) {
      throw new RangeError('show() needs a start and an end in microseconds, in that order');
    }
    const viewer = this.#viewer;
    while (this.state === 'loading' && (viewer.state.load.phase === 'trying' || !viewer.stage))
      await viewer.changed();
    viewer.camera.show({ start: start * 1000, end: end * 1000 });
    await viewer.stage?.drawn();
  }
}
