// Where the page gets a trace from without a drop: its address, its server or its own text.
import type { ServedTrace } from '../../lib/input/served-trace.js';
import { bytesFromBase64 } from '../../lib/presentation/base64.js';
import { filesOf, type TraceSource } from '../trace-files.js';
import { embeddedTrace } from './embedded-trace.js';

async function isFound(address: string): Promise<boolean> {
  const response = await fetch(address, { cache: 'no-cache' }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}

/** The values of `url` in a fragment. A `+` is a space, unless only the name with the `+` is found. */
export function addressesIn(fragment: string): Promise<string[]> {
  const literals = new URLSearchParams(fragment.replaceAll('+', '%2B')).getAll('url');
  const choose = async (spaced: string, index: number): Promise<string> =>
    spaced === literals[index] || (await isFound(spaced)) ? spaced : literals[index]!;
  return Promise.all(new URLSearchParams(fragment).getAll('url').map(choose));
}

export function addressSource(addresses: string[]): TraceSource {
  return { addresses, isRemote: true, list: async () => ({ files: await filesOf(addresses) }) };
}

function servedSource(listing: string): TraceSource {
  return {
    isPermanent: true,
    isRemote: true,
    async list() {
      const response = await fetch(listing).catch(() => {
        throw new Error('The server does not answer. Run “tracedrop view” again.');
      });
      if (!response.ok) throw new Error((await response.text()).trim());
      const { files, spans }: ServedTrace = await response.json();
      return {
        files: files.map((file) => ({ ...file, url: new URL(file.url, location.href).href })),
        spans: spans === undefined ? undefined : bytesFromBase64(spans),
      };
    },
  };
}

/** The trace that comes with the page, if any, and the view that it was saved with. */
export function ownTrace(element: HTMLElement): { source: TraceSource; view: string } | undefined {
  const embedded = embeddedTrace();
  if (embedded) return { source: { isPermanent: true, list: async () => embedded }, view: embedded.view };
  const listing = element.getAttribute('listing');
  return listing ? { source: servedSource(listing), view: '' } : undefined;
}
