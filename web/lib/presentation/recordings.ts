import type { Recording } from '../bindings/trace-info.js';
import { sharedFolders } from '../input/paths.js';

/** Its file; or of several, their folder. */
export function recordingTitle({ paths, format }: Recording): string {
  return (paths.length > 1 && sharedFolders(paths).join('/')) || paths[0] || format;
}
