// The files of the static viewer.
import { readFileSync } from 'node:fs';
import { ICON, pageStart } from '../lib/presentation/saved-html.js';

const MANIFEST = {
  name: 'tracedrop',
  short_name: 'tracedrop',
  description: 'Opens profiler traces in this tab, offline.',
  start_url: './',
  scope: './',
  display: 'standalone',
  background_color: '#14171e',
  theme_color: '#1c2029',
  icons: [{ src: 'icon.svg', sizes: 'any', type: 'image/svg+xml' }],
};

function builtFile(name: string): string {
  return readFileSync(new URL(name, import.meta.url), 'utf8');
}

/** The viewer as a classic script: the module without its last line, which has the exports. */
export function viewerScript(): string {
  return `${builtFile('viewer.js').replace(/^export .*\n$/m, '')}tracedropViewer();\n`;
}

/** The page and its script alone. `attributes` go on the element. */
export function pageFiles(head: string, attributes: string): Record<string, string> {
  return {
    'index.html': `${pageStart("'self'", head, attributes)}<script src="viewer.js"></script>\n`,
    'viewer.js': viewerScript(),
  };
}

/** A site that works offline and can be installed, by file name. */
export function siteFiles(): Record<string, string> {
  return {
    ...pageFiles('<link rel="manifest" href="manifest.webmanifest">\n', ''),
    'service-worker.js': builtFile('service-worker.js'),
    'manifest.webmanifest': `${JSON.stringify(MANIFEST, null, 2)}\n`,
    'icon.svg': ICON,
    'licenses.txt': builtFile('licenses.txt'),
  };
}
