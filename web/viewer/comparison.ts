// The second trace, which the Compare tab shows and saved HTML holds.
import { type TraceFile, titleOf } from './trace-files.js';
import type { Viewer } from './viewer.js';

export interface Comparison {
  /** Tells it from an earlier one with the same title. */
  number: number;
  files: TraceFile[];
  title: string;
  warnings: string[];
}

let count = 0;

/** The comparison that there is stays until the new one has been read. */
export async function compareWith(viewer: Viewer, files: TraceFile[]): Promise<void> {
  const warnings = await viewer.worker.compareWith(files);
  viewer.update({ comparison: { number: ++count, files, title: titleOf(files), warnings } });
}

export async function stopComparing(viewer: Viewer): Promise<void> {
  viewer.update({ comparison: undefined });
  await viewer.worker.stopComparing();
}
