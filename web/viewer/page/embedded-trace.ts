// The trace that was saved with this page.
import { SAVED_ELEMENTS, SavedTraceReader } from '../../lib/input/saved-trace.js';

export function embeddedTrace(): SavedTraceReader | undefined {
  const saved = new SavedTraceReader();
  for (const element of document.querySelectorAll<HTMLElement>(SAVED_ELEMENTS)) saved.add(element);
  return saved.files.length > 0 ? saved : undefined;
}
