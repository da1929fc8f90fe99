// The second trace, which the Compare tab shows and saved HTML holds.
import { type TraceFile, titleOf } from './trace-files.js';
import type { Viewer } from './viewer.js';

export interface Comparison {
  /** Tells it from an earlier one with the same title. */
  number: number;
  files: TraceFile[];
  title: string;
  warnings: string[];
  /** If not 0, it was thinned of shorter slices. */
  minDur: number;
}

let count = 0;

/** The comparison that there is stays until the new one has been read. */
export async function compareWith(viewer: Viewer, files: TraceFile[]): Promise<void> {
  const caveats = await viewer.worker.compareWith(files);
  viewer.update({ comparison: { number: ++count, files, title: titleOf(files), ...caveats } });
}

export async function stopComparing(viewer: Viewer): Promise<void> {
  viewer.update({ comparison: undefined });
  await viewer.worker.stopComparing();
}

/** Opens the second trace, and compares it with the one that was open. */
export async function exchangeTraces(viewer: Viewer): Promise<void> {
  const { source, comparison } = viewer.state;
  const { files: compared } = await source!.list();
  await viewer.loader.open({ list: async () => ({ files: comparison!.files, compared }) });
}
