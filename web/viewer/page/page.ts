// What the element does only when it is the whole page: the address and its history, the title and working offline.
import type { TraceSource } from '../trace-files.js';
import type { Step, Trail } from '../view/history.js';
import { describeView, type Link, linkText } from '../view/link.js';
import type { Viewer } from '../viewer.js';
import { addressesIn, addressSource, ownTrace } from './sources.js';

const LINK_DELAY_MS = 250;
/** A source can hold its bytes in memory. */
const MAX_KEPT_SOURCES = 5;
const OWN_TRACE = 'own';

/** What an entry of the browser's history holds beside its address. */
interface Entry {
  /** Stands for one opening of a trace; none on the landing screen. */
  visit: string | undefined;
  /** The number of views of that visit before this one. */
  step: number;
}

const newVisit = (): string => String(Math.random());
const storedEntry = (): Entry | undefined => history.state?.tracedrop;

class Page implements Trail {
  #entry: Entry = { visit: undefined, step: 0 };
  /** The trace of that entry, which may still be on its way. */
  #source: TraceSource | undefined;
  /** By visit. */
  readonly #sources = new Map<string, TraceSource>();
  readonly #lastSteps = new Map<string | undefined, number>();
  /** A link to a local file comes before the file does. */
  #waiting: Link | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #arrival: object | undefined;

  constructor(
    readonly viewer: Viewer,
    readonly own: ReturnType<typeof ownTrace>,
  ) {}

  #enter(entry: Entry, source: TraceSource | undefined): void {
    this.#entry = entry;
    this.#source = source;
    if (source) this.#sources.set(entry.visit!, source);
    for (const visit of [...this.#sources.keys()].slice(0, -MAX_KEPT_SOURCES)) this.#sources.delete(visit);
  }

  #write(method: 'pushState' | 'replaceState', view: Link): void {
    const urls = this.#source?.addresses?.map((address) => ['url', address]) ?? [];
    const text = linkText(new URLSearchParams([...urls, ...view]));
    if (method === 'replaceState' && text === location.hash.slice(1)) return;
    history[method]({ tracedrop: this.#entry }, '', `${location.href.split('#')[0]}${text && `#${text}`}`);
  }

  /** A new entry takes the place of all that followed the current one. */
  #advance(entry: Entry, source: TraceSource | undefined): void {
    this.#lastSteps.set(this.#entry.visit, this.#entry.step).set(entry.visit, entry.step);
    this.#enter(entry, source);
  }

  #save(): void {
    const { viewer } = this;
    if (!this.#arrival && viewer.history.isSettled && viewer.state.source === this.#source)
      this.#write('replaceState', describeView(viewer));
  }

  begin(source: TraceSource | undefined): Link | undefined {
    if (!source && !this.#source) return undefined;
    const waiting = this.#waiting;
    this.#waiting = this.#arrival = undefined;
    this.#advance({ visit: source && newVisit(), step: 0 }, source);
    this.#write('pushState', waiting ?? new URLSearchParams());
    return waiting;
  }

  touch(): void {
    const { title } = this.viewer.state;
    const fullTitle = title ? `${title} · tracedrop` : 'tracedrop';
    if (document.title !== fullTitle) document.title = fullTitle;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), LINK_DELAY_MS);
  }

  add(before: Link, after: Link): void {
    this.#write('replaceState', before);
    this.#advance({ ...this.#entry, step: this.#entry.step + 1 }, this.#source);
    this.#write('pushState', after);
  }

  canGo(direction: Step): boolean {
    const { visit, step } = this.#entry;
    return direction < 0 ? step > 0 : step < (this.#lastSteps.get(visit) ?? 0);
  }

  go(step: Step): void {
    this.#save();
    history.go(step);
  }

  /** The trace of the entry that the browser is at. An entry that was typed or clicked has not been stored yet. */
  #sourceFor(addresses: string[], stored: Entry | undefined, isFirst: boolean): TraceSource | undefined {
    if (addresses.length > 0)
      return String(addresses) === String(this.#source?.addresses) ? this.#source : addressSource(addresses);
    if (isFirst || stored?.visit === OWN_TRACE) return this.own?.source;
    return stored ? this.#sources.get(stored.visit!) : this.#source;
  }

  /** Shows what the entry that the browser has come to stands for. */
  async arrive(isFirst: boolean): Promise<void> {
    const { viewer, own } = this;
    const stored = storedEntry();
    const fragment = location.hash.slice(1);
    const arrival = {};
    this.#arrival = arrival;
    // With nothing to wait for, a program's first `open` must not come before this.
    const addresses = new URLSearchParams(fragment).has('url') ? await addressesIn(fragment) : [];
    if (arrival !== this.#arrival) return;
    this.#arrival = undefined;

    const source = this.#sourceFor(addresses, stored, isFirst);
    const isOwn = source !== undefined && source === own?.source;
    // After a reload, the page's own trace takes the place of one that was dropped.
    const isUsurped = isOwn && stored !== undefined && stored.visit !== OWN_TRACE;
    if (stored && !isUsurped) this.#enter(stored, source);
    else if (source && source === this.#source)
      this.#advance({ ...this.#entry, step: this.#entry.step + 1 }, source);
    else this.#advance({ visit: isOwn ? OWN_TRACE : source && newVisit(), step: 0 }, source);
    history.replaceState({ tracedrop: this.#entry }, '');

    const link = new URLSearchParams(isFirst && isOwn && (isUsurped || !fragment) ? own.view : fragment);
    this.#waiting = source || !fragment ? undefined : link;
    if (!source) viewer.loader.close();
    else if (source === viewer.state.source) await viewer.loader.showView(link, !stored);
    else await viewer.loader.open(source, link).catch(() => {}); // The page shows the error.
  }
}

export function runAsPage(element: HTMLElement, viewer: Viewer, signal: AbortSignal): void {
  const page = new Page(viewer, ownTrace(element));
  const { trail } = viewer.history;
  viewer.history.trail = page;
  signal.addEventListener('abort', () => {
    viewer.history.trail = trail;
  });
  addEventListener('popstate', () => viewer.attempt(page.arrive(false)), { signal });
  viewer.attempt(page.arrive(true));

  // Only a site has a manifest. Where service workers are not allowed, the page works while it is online.
  if (document.querySelector('link[rel=manifest]'))
    navigator.serviceWorker?.register('service-worker.js').catch(() => {});
}
