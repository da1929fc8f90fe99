// The viewer's download, and its load of Trace Event JSON beside other viewers.
import { traceEventJson } from '../../generators/json.mjs';
import { downloadBytes, MAX_DOWNLOAD_BYTES } from '../../lib/download.mjs';
import { serveStatic } from '../../lib/static-server.mjs';
import { benchInput } from '../inputs.mjs';
import { RUNS } from '../measure.mjs';
import { reportAtLeast, reportAtMost, reportFigure } from '../report.mjs';
import { writeSite } from '../site.mjs';
import { measureViewer } from '../viewer-page.mjs';
import { peerLoadTimes } from '../viewer-peers.mjs';

export async function run() {
  const site = writeSite();
  const size = downloadBytes(site);
  reportAtMost(
    'Viewer: download, gzipped',
    size / 1000,
    MAX_DOWNLOAD_BYTES / 1000,
    'KB',
    'every file of the site',
  );

  const path = await benchInput('json.json', () => traceEventJson({ slices: 1_220_000 }));
  const server = await serveStatic(site);
  const loads = [];
  for (let i = 0; i < RUNS; i++) loads.push(await measureViewer(server.address, { path }));
  server.close();
  const best = loads.reduce((a, b) => (a.readySeconds < b.readySeconds ? a : b));
  reportFigure('Viewer: JSON, from drop to ready', best.readySeconds, 's', 'wall time');
  reportAtMost('Viewer: JSON, first picture', best.firstPictureSeconds, 1, 's');
  reportAtMost('Viewer: JSON, show()', best.showMs, 16, 'ms', '95th percentile, wall time');

  let fastest = Infinity;
  for await (const { name, seconds } of peerLoadTimes(path)) {
    reportFigure(`${name}: JSON, from drop to ready`, seconds, 's', 'wall time, one run');
    fastest = Math.min(fastest, seconds);
  }
  reportAtLeast('Viewer: JSON, sooner than the fastest peer', fastest / best.readySeconds, 20, 'times');
}
