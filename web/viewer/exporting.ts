// Gets a trace out of the viewer: as a download, as one HTML file, or into Perfetto.

import type { Filter } from '../lib/api/filter.js';
import { OUTPUT_FORMATS, type OutputFormat } from '../lib/api/output-formats.js';
import { ownScript } from './own-script.js';
import type { Selection } from './state.js';
import { describeView, linkText } from './view/link.js';
import type { Viewer } from './viewer.js';
import { withFullStop } from './words.js';
import type { Trace } from './worker/trace-host.js';

const PERFETTO = 'https://ui.perfetto.dev';
const PING_INTERVAL_MS = 100;
const PING_COUNT = 300;
const DOWNLOAD_MS = 60_000;

/** The trace's title without its endings, and marked if only a part is written. */
function fileName({ state }: Viewer, ending: string, part?: Selection): string {
  const stem = state.title.replace(/(\.(?!(gz|zst|lz4)$)[a-z]\w{0,11})?(\.(gz|zst|lz4))?$/i, '');
  return `${stem || 'trace'}${part ? '.cut' : ''}${ending}`;
}

function download(blob: Blob, name: string): void {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(new Blob([blob], { type: 'application/octet-stream' }));
  link.click();
  setTimeout(URL.revokeObjectURL, DOWNLOAD_MS, link.href);
}

export async function downloadTable(viewer: Viewer, title: string, writing: Promise<Blob>): Promise<void> {
  download(await writing, fileName(viewer, `.${title}.csv`));
}

/** Shows the export's progress in place of the menu, until it ends. */
function shown<Result>(viewer: Viewer, writing: Promise<Result>): Promise<Result> {
  viewer.update({ exporting: { loaded: 0, total: undefined } });
  return writing.finally(() => viewer.update({ exporting: undefined }));
}

function filterOf(trace: Trace, { start, end, tracks }: Selection): Filter {
  const thread = trace.tracks.flatMap(({ id, kind, ownId }) =>
    kind === 'thread' && tracks?.includes(id) ? String(ownId) : [],
  );
  return { from: Math.round(start) / 1000, until: Math.round(end) / 1000, absolute: true, thread };
}

async function convert(viewer: Viewer, to: OutputFormat, range: Selection | undefined): Promise<Blob> {
  const filter = range && filterOf(viewer.state.trace!, range);
  const { blob, warnings } = await shown(viewer, viewer.worker.convert({ to, filter }));
  const known = viewer.state.trace?.warnings ?? [];
  viewer.toast(
    warnings
      .filter((warning) => !known.includes(warning))
      .map(withFullStop)
      .join('\n') || `${OUTPUT_FORMATS[to].title} is ready.`,
  );
  return blob;
}

export async function exportTrace(
  viewer: Viewer,
  to: OutputFormat,
  range: Selection | undefined,
): Promise<void> {
  download(await convert(viewer, to, range), fileName(viewer, OUTPUT_FORMATS[to].extensions[0]!, range));
}

export async function saveAsHtml(viewer: Viewer): Promise<void> {
  const writing = viewer.worker.saveHtml(ownScript(), linkText(describeView(viewer)));
  download(await shown(viewer, writing), fileName(viewer, '.html'));
  viewer.toast(
    `The HTML file has the viewer, ${viewer.state.comparison ? 'both traces' : 'the trace'} and this view.`,
  );
}

/** Resolves when the Perfetto UI in that window listens. */
function perfettoReady(target: Window): Promise<void> {
  return new Promise((resolve, reject) => {
    let pings = 0;
    const finish = (settle: () => void): void => {
      clearInterval(timer);
      removeEventListener('message', onMessage);
      settle();
    };
    const onMessage = ({ source, data }: MessageEvent): void => {
      if (source === target && data === 'PONG') finish(resolve);
    };
    const timer = setInterval(() => {
      if (!target.closed && pings++ < PING_COUNT) target.postMessage('PING', PERFETTO);
      else
        finish(() =>
          reject(
            new Error('Perfetto did not answer. Download the trace in its format, and open that there.'),
          ),
        );
    }, PING_INTERVAL_MS);
    addEventListener('message', onMessage);
  });
}

/** Call it within a click, or the browser blocks the window. The trace goes from tab to tab, not to a server. */
export async function openInPerfetto(viewer: Viewer, range: Selection | undefined): Promise<void> {
  const target = window.open(PERFETTO);
  if (!target) throw new Error('The browser blocked the window for Perfetto.');
  const { title } = viewer.state;
  const converting = convert(viewer, 'perfetto', range);
  converting.catch(() => target.close());
  const [blob] = await Promise.all([converting, perfettoReady(target)]);
  const buffer = await blob.arrayBuffer();
  // Perfetto offers no download of a trace that is `localOnly`.
  const perfetto = { buffer, title, fileName: fileName(viewer, '.pftrace', range), localOnly: false };
  target.postMessage({ perfetto }, PERFETTO, [buffer]);
}
