// The viewer with 1 million, 100 million and 1 billion zones, and with 2 GB of args. It takes some minutes, and 5 GB of disk.
import { shapedJson } from '../../generators/shapes.mjs';
import { repeatedUtracy } from '../../generators/utracy.mjs';
import { serveStatic } from '../../lib/static-server.mjs';
import { withTemporaryTrace } from '../inputs.mjs';
import { CLI, processTimes } from '../measure.mjs';
import { reportAtLeast, reportAtMost } from '../report.mjs';
import { writeSite } from '../site.mjs';
import { measureViewer, readingSeconds } from '../viewer-page.mjs';

export async function run() {
  const server = await serveStatic(writeSite(), { '/billion.utracy': () => repeatedUtracy(1e9) });
  /** @param {number} slices */
  const fromFile = (slices) =>
    withTemporaryTrace(repeatedUtracy(slices), async (path) => ({
      ...(await measureViewer(server.address, { path })),
      infoSeconds: processTimes([process.execPath, CLI, 'info', path], 1).wall,
      readingSeconds: await readingSeconds(server.address, path),
    }));
  try {
    const args = await withTemporaryTrace(shapedJson('args of 1 KB', 2e6), (path) =>
      measureViewer(server.address, { path }),
    );
    const loaded = `loaded in ${args.readySeconds.toFixed(1)} s`;
    reportAtMost(
      'Viewer: 2 GB of args in full, memory',
      args.isThinned ? Infinity : args.peakBytes / 1e6,
      1000,
      'MB',
      loaded,
    );

    const small = await fromFile(1e6);
    reportAtMost('Viewer: show(), 1 million slices', small.showMs, 16, 'ms', '95th percentile, wall time');

    const large = await fromFile(100e6);
    reportAtLeast(
      'Viewer: slices in full detail',
      large.isThinned ? 0 : large.slices / 1e6,
      100,
      'million',
      `loaded in ${large.readySeconds.toFixed(1)} s`,
    );
    const times = `info takes ${large.infoSeconds.toFixed(1)} s, and reading the file alone ${large.readingSeconds.toFixed(1)} s`;
    reportAtMost(
      'Viewer: 100 million slices, beside info',
      large.readySeconds / large.infoSeconds,
      2,
      'times',
      times,
    );
    reportAtMost('Viewer: first picture, 100 million slices', large.firstPictureSeconds, 1, 's');
    if (large.peakBytes > 0)
      reportAtMost(
        'Viewer: memory a slice',
        large.peakBytes / large.slices,
        28,
        'bytes',
        'peak of all processes, above idle',
      );
    reportAtMost(
      'Viewer: show(), 100 million slices',
      large.showMs,
      Math.min(16, 2 * small.showMs),
      'ms',
      'at most twice that of 1 million',
    );

    const huge = await measureViewer(server.address, { url: 'billion.utracy' });
    const note = `loaded in ${Math.round(huge.readySeconds)} s, ${(huge.peakBytes / 1e9).toFixed(1)} GB at the peak`;
    reportAtLeast('Viewer: slices, thinned', huge.slices / 1e6, 1000, 'million', note);
  } finally {
    server.close();
  }
}
