// What the element does only when it is the whole page: the address, the title and working offline.

import type { ServedTrace } from '../../lib/input/served-trace.js';
import { bytesFromBase64 } from '../../lib/presentation/base64.js';
import { statusOf } from '../state.js';
import { type TraceFile, type TraceSource, urlFile } from '../trace-files.js';
import { describeView, linkText, restoreView } from '../view-link.js';
import type { Viewer } from '../viewer.js';
import { embeddedTrace } from './embedded-trace.js';

const LINK_DELAY_MS = 250;

function currentLink(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

class Page {
  /** The view for the next trace that loads, since a link to a local file comes before the file does. */
  #pending: URLSearchParams | undefined = currentLink();
  /** The addresses of the open trace, if the link has opened it. */
  #urls: string[] = [];
  #source: TraceSource | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly element: HTMLElement,
    readonly viewer: Viewer,
  ) {}

  async openInitialTrace(): Promise<void> {
    const listing = this.element.getAttribute('listing');
    const embedded = embeddedTrace();
    if (currentLink().has('url')) {
      await this.followLink();
    } else if (embedded) {
      if (!location.hash) this.#pending = new URLSearchParams(embedded.view);
      await this.#open(embedded.files, embedded.spans);
    } else if (listing) {
      const { files, spans }: ServedTrace = await (await fetch(listing)).json();
      const located = files.map((file) => ({ ...file, url: new URL(file.url, location.href).href }));
      await this.#open(located, spans === undefined ? undefined : bytesFromBase64(spans));
    }
  }

  async #open(
    files: TraceFile[] | Promise<TraceFile[]>,
    spans?: Uint8Array,
    urls: string[] = [],
  ): Promise<void> {
    const opening = this.viewer.loader.open({ list: async () => ({ files: await files, spans }) });
    this.#urls = urls;
    await opening.catch(() => {}); // The page shows the error.
  }

  async followLink(): Promise<void> {
    const link = currentLink();
    const urls = link.getAll('url');
    const isAnotherTrace = urls.length > 0 && urls.join() !== this.#urls.join();
    if (!isAnotherTrace && statusOf(this.viewer.state) === 'ready') return restoreView(this.viewer, link);
    this.#pending = link;
    if (isAnotherTrace) await this.#open((async () => urls.map(urlFile))(), undefined, urls);
  }

  async restorePending(): Promise<void> {
    const link = this.#pending;
    this.#pending = undefined;
    if (link) await restoreView(this.viewer, link);
  }

  onChange(): void {
    const { source, title } = this.viewer.state;
    if (this.#source && source !== this.#source) this.#urls = [];
    this.#source = source;
    const fullTitle = title ? `${title} · tracedrop` : 'tracedrop';
    if (document.title !== fullTitle) document.title = fullTitle;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#writeLink(), LINK_DELAY_MS);
  }

  #writeLink(): void {
    if (this.#pending || statusOf(this.viewer.state) === 'loading') return;
    const text = linkText(
      new URLSearchParams([...this.#urls.map((url) => ['url', url]), ...describeView(this.viewer)]),
    );
    if (text !== location.hash.slice(1))
      history.replaceState(null, '', text ? `#${text}` : location.href.split('#')[0]);
  }
}

export function runAsPage(element: HTMLElement, viewer: Viewer, signal: AbortSignal): void {
  const page = new Page(element, viewer);
  const onChange = (): void => page.onChange();
  viewer.loader.onLoaded = () => page.restorePending();
  viewer.listeners.add(onChange);
  viewer.camera.listeners.add(onChange);
  signal.addEventListener('abort', () => {
    viewer.listeners.delete(onChange);
    viewer.camera.listeners.delete(onChange);
  });
  addEventListener('hashchange', () => viewer.attempt(page.followLink()), { signal });
  viewer.attempt(page.openInitialTrace());

  // Only a site has a manifest. Where service workers are not allowed, the page works while it is online.
  if (document.querySelector('link[rel=manifest]'))
    navigator.serviceWorker?.register('service-worker.js').catch(() => {});
}
