// The ways from a selected item to the answers about it.
import type { JSX } from 'preact';
import { isWhole } from '../state.js';
import type { ViewerProps } from '../viewer.js';
import { compareWithTypical, hasTypical } from './sides.js';
import { showSubject, subjectOfSelected } from './subject.js';

export function ItemActions({ viewer }: ViewerProps): JSX.Element | null {
  const subject = subjectOfSelected(viewer.state);
  if (!subject || !isWhole(viewer.state)) return null;
  const kind = 'kind' in subject ? subject.kind : undefined;
  return (
    <>
      {kind !== 'sample' && (
        <button type="button" onClick={() => showSubject(viewer, subject, 'instances')}>
          {kind ? 'All instances' : 'All frames'}
        </button>
      )}
      {kind && kind !== 'instant' && (
        <button type="button" onClick={() => showSubject(viewer, subject, 'function')}>
          Callers and callees
        </button>
      )}
      {hasTypical(viewer.state) && (
        <button type="button" onClick={() => compareWithTypical(viewer)}>
          Compare with typical
        </button>
      )}
    </>
  );
}
