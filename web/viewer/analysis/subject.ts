// The function, or the set of frames, that the tabs Function and Instances are about.
import { KIND_TITLES } from '../../lib/presentation/changes.js';
import type { FunctionName, Kind, Shelf } from '../../lib/store/store-model.js';
import type { ViewerState } from '../state.js';
import { trackNames } from '../timeline/names.js';
import { SUBJECT_KEY, viewJson } from '../view/choices.js';
import type { Viewer } from '../viewer.js';
import type { Trace } from '../worker/trace-host.js';
import { perTrace } from './answer.js';

export type Subject = FunctionName | { frames: number };

/** Links name a set of frames by its process and its name. */
type Named = FunctionName | { frames: string };

const namedOf = viewJson<Named>(SUBJECT_KEY, ({ frames, name, kind, file, line }) => {
  if (typeof frames === 'string') return { frames };
  if (typeof name !== 'string' || !Object.hasOwn(KIND_TITLES, String(kind))) return undefined;
  return {
    name,
    kind: kind as Kind,
    ...(typeof file === 'string' && { file }),
    ...(typeof line === 'number' && { line }),
  };
});

/** It stays when nothing is selected any more. */
const lastOf = perTrace<{ subject?: Subject | undefined }>({});

export function frameSetsOf(trace: Trace): Shelf[] {
  return trace.shelves.filter(({ kind }) => kind === 'frames');
}

function nameOfFrames(trace: Trace, { track, name = '' }: Shelf): string {
  return `${trackNames(trace).get(track)}/${name}`;
}

function identityOf({ name, kind, file, line }: FunctionName): FunctionName {
  return { name, kind, ...(file !== undefined && { file }), ...(line !== undefined && { line }) };
}

export function subjectOfSelected({ trace, selected }: ViewerState): Subject | undefined {
  if (selected && trace?.shelves[selected.shelf]?.kind === 'frames') return { frames: selected.shelf };
  return selected?.function && identityOf(selected.function);
}

export function subjectOf(viewer: Viewer): Subject | undefined {
  const trace = viewer.state.trace!;
  const [named] = namedOf(viewer);
  const [last] = lastOf(viewer);
  if (named && 'frames' in named) {
    const set = frameSetsOf(trace).find((shelf) => nameOfFrames(trace, shelf) === named.frames);
    last.subject = set && { frames: set.id };
  } else {
    last.subject = named ?? subjectOfSelected(viewer.state) ?? last.subject;
  }
  return last.subject;
}

/** Samples have no instances, so by default they are shown with their callers and callees. */
export function showSubject(viewer: Viewer, subject: Subject, panel?: 'function' | 'instances'): void {
  const trace = viewer.state.trace!;
  const isFrames = 'frames' in subject;
  viewer.attempt(
    viewer.history.jump(() => {
      namedOf(viewer)[1](
        isFrames ? { frames: nameOfFrames(trace, trace.shelves[subject.frames]!) } : identityOf(subject),
      );
      viewer.update({ panel: panel ?? (!isFrames && subject.kind === 'sample' ? 'function' : 'instances') });
    }),
  );
}
