// The viewer's download, and its load of Trace Event JSON and of Perfetto's traces beside other viewers.
import { traceEventJson } from '../../generators/json.mjs';
import { perfetto } from '../../generators/perfetto.mjs';
import { downloadBytes, MAX_DOWNLOAD_BYTES } from '../../lib/download.mjs';
import { serveStatic } from '../../lib/static-server.mjs';
import { benchInput } from '../inputs.mjs';
import { RUNS } from '../measure.mjs';
import { reportAtLeast, reportAtMost, reportFigure } from '../report.mjs';
import { writeSite } from '../site.mjs';
import { measureViewer, readingSeconds } from '../viewer-page.mjs';
import { peerLoadTimes } from '../viewer-peers.mjs';

/** @param {string} address @param {string} title @param {string} path @param {RegExp} peers @param {number} timesSooner */
async function reportLoad(address, title, path, peers, timesSooner) {
  const loads = [];
  for (let i = 0; i < RUNS; i++) loads.push(await measureViewer(address, { path }));
  const best = loads.reduce((a, b) => (a.readySeconds < b.readySeconds ? a : b));
  const note = `wall time; reading alone takes ${(await readingSeconds(address, path)).toFixed(2)} s`;
  reportFigure(`Viewer: ${title}, from drop to ready`, best.readySeconds, 's', note);
  reportAtMost(`Viewer: ${title}, first picture`, best.firstPictureSeconds, 1, 's');
  reportAtMost(`Viewer: ${title}, show()`, best.showMs, 16, 'ms', '95th percentile, wall time');

  let fastest = Infinity;
  for await (const { name, seconds } of peerLoadTimes(path, peers)) {
    reportFigure(`${name}: ${title}, from drop to ready`, seconds, 's', 'wall time, one run');
    fastest = Math.min(fastest, seconds);
  }
  reportAtLeast(
    `Viewer: ${title}, sooner than the fastest peer`,
    fastest / best.readySeconds,
    timesSooner,
    'times',
  );
}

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

  const server = await serveStatic(site);
  const json = await benchInput('json.json', () => traceEventJson({ slices: 1_220_000 }));
  await reportLoad(server.address, 'JSON', json, /./, 20);
  const protobuf = await benchInput('perfetto.pftrace', () => perfetto({ slices: 990_000 }));
  await reportLoad(server.address, 'Perfetto', protobuf, /Perfetto/, 30);
  server.close();
}
