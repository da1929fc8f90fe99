// Gets a trace out of the viewer: as a download, as one HTML file, or into Perfetto.
import { OUTPUT_FORMATS, type OutputFormat } from '../lib/api/output-formats.js';
import type { Range } from '../lib/store/store-model.js';
import { describeView, linkText } from './view/link.js';
import type { Viewer } from './viewer.js';

/** The build wraps the whole viewer in this function, so that it can write itself into a file. */
declare function tracedropViewer(): unknown;

const PERFETTO = 'https://ui.perfetto.dev';
const PING_INTERVAL_MS = 100;
const PING_COUNT = 300;
const DOWNLOAD_MS = 60_000;

function download(viewer: Viewer, blob: Blob, ending: string): void {
  const link = document.createElement('a');
  link.download = viewer.state.title.replace(/(\.\w{1,7}){1,2}$/, '') + ending;
  link.href = URL.createObjectURL(new Blob([blob], { type: 'application/octet-stream' }));
  link.click();
  setTimeout(URL.revokeObjectURL, DOWNLOAD_MS, link.href);
}

/** Shows the export's progress in place of the menu, until it ends. */
function shown<Result>(viewer: Viewer, writing: Promise<Result>): Promise<Result> {
  viewer.update({ exporting: { loaded: 0, total: undefined } });
  return writing.finally(() => viewer.update({ exporting: undefined }));
}

async function convert(viewer: Viewer, to: OutputFormat, range: Range | undefined): Promise<Blob> {
  const filter = range && {
    from: Math.round(range.start) / 1000,
    until: Math.round(range.end) / 1000,
    absolute: true,
  };
  const { blob, warnings } = await shown(viewer, viewer.worker.convert({ to, filter }));
  const known = viewer.state.trace?.warnings ?? [];
  viewer.toast(
    warnings.filter((warning) => !known.includes(warning)).join('\n') ||
      `${OUTPUT_FORMATS[to].title} is ready.`,
  );
  return blob;
}

export async function exportTrace(viewer: Viewer, to: OutputFormat, range: Range | undefined): Promise<void> {
  download(viewer, await convert(viewer, to, range), OUTPUT_FORMATS[to].extensions[0]!);
}

export async function saveAsHtml(viewer: Viewer): Promise<void> {
  const writing = viewer.worker.saveHtml(`(${tracedropViewer})()`, linkText(describeView(viewer)));
  download(viewer, await shown(viewer, writing), '.html');
  viewer.toast('The HTML file has the viewer, the trace and this view.');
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
export async function openInPerfetto(viewer: Viewer, range: Range | undefined): Promise<void> {
  const target = window.open(PERFETTO);
  if (!target) throw new Error('The browser blocked the window for Perfetto.');
  const { title } = viewer.state;
  const converting = convert(viewer, 'perfetto', range);
  converting.catch(() => target.close());
  const [blob] = await Promise.all([converting, perfettoReady(target)]);
  const buffer = await blob.arrayBuffer();
  target.postMessage({ perfetto: { buffer, title, fileName: `${title}.pftrace` } }, PERFETTO, [buffer]);
}
