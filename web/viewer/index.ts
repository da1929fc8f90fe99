// `tracedrop/viewer`. Importing it defines the <tracedrop-viewer> element.
import { TracedropViewer } from './element.js';

export type { TraceSummary, ViewerStatus } from './element.js';
export { TracedropViewer };

declare global {
  interface HTMLElementTagNameMap {
    'tracedrop-viewer': TracedropViewer;
  }
}

if (!customElements.get('tracedrop-viewer')) customElements.define('tracedrop-viewer', TracedropViewer);
