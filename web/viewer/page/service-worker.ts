// Keeps a copy of the site for when the network is off. It asks the network first, so a new release shows at
// the next visit. Traces are never kept.

interface LifetimeEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

interface FetchEvent extends LifetimeEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

interface Scope {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: 'install' | 'activate', listener: (event: LifetimeEvent) => void): void;
  addEventListener(type: 'fetch', listener: (event: FetchEvent) => void): void;
}

const PATIENCE_MS = 3000;

const scope = self as unknown as Scope;
const base = scope.registration.scope;
const files = ['index.html', 'viewer.js', 'manifest.webmanifest', 'icon.svg'].map((name) => base + name);
const openCache = (): Promise<Cache> => caches.open(`tracedrop ${base}`);

async function refresh(url: string): Promise<Response> {
  const fetched = await fetch(url, { cache: 'no-cache' });
  if (!fetched.ok) throw new Error(`${url}: ${fetched.status}`);
  // Some hosts redirect index.html to its folder, and a page may not be answered with a redirected response.
  const response = new Response(await fetched.blob(), {
    headers: { 'content-type': fetched.headers.get('content-type') ?? '' },
  });
  await (await openCache()).put(url, response.clone());
  return response;
}

async function answer(url: string, fresh: Promise<Response>): Promise<Response> {
  const kept = await (await openCache()).match(url);
  if (!kept) return fresh;
  return Promise.race([
    fresh.catch(() => kept),
    new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept)),
  ]);
}

scope.addEventListener('install', (event) =>
  event.waitUntil(Promise.all(files.map(refresh)).then(() => scope.skipWaiting())),
);
scope.addEventListener('activate', (event) => event.waitUntil(scope.clients.claim()));
scope.addEventListener('fetch', (event) => {
  const address = event.request.url.replace(/[?#].*/, '');
  const url = address === base ? `${base}index.html` : address;
  if (event.request.method !== 'GET' || !files.includes(url)) return;
  const fresh = refresh(url);
  event.waitUntil(fresh.catch(() => {}));
  event.respondWith(answer(url, fresh));
});

export {};
