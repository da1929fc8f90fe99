// What an answer is about: the selected range, narrowed by the search and the track filter, and one kind.
import type { JSX } from 'preact';
import { KIND_TITLES } from '../../lib/presentation/changes.js';
import { formatDuration } from '../../lib/presentation/units.js';
import type { Selection } from '../../lib/store/query-model.js';
import type { Kind } from '../../lib/store/store-model.js';
import type { Selection as SelectedRange } from '../state.js';
import { filteredTracks } from '../timeline/tracks.js';
import { viewChoice, viewSwitch } from '../view/choices.js';
import type { Viewer, ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import type { Narrowed } from './questions.js';

const onlyHitsOf = viewSwitch('only-hits');
const onlyFilteredOf = viewSwitch('only-filtered');

export const kindOf = viewChoice<Kind | undefined>({
  key: 'kind',
  initial: undefined,
  parse: (text) => (Object.keys(KIND_TITLES) as Kind[]).find((kind) => kind === text),
});

export function selectionOf(selected: SelectedRange | undefined): Selection {
  return selected ? { range: { start: selected.start, end: selected.end }, tracks: selected.tracks } : {};
}

export function narrowedOf(viewer: Viewer): Narrowed {
  const { state } = viewer;
  const narrowed: Narrowed = selectionOf(state.selection);
  if (state.search && onlyHitsOf(viewer)[0]) narrowed.terms = { text: state.search, isRegex: state.isRegex };
  if (state.trackFilter.trim() && onlyFilteredOf(viewer)[0])
    narrowed.tracks = filteredTracks(state.trace!, state).filter(
      (id) => narrowed.tracks?.includes(id) ?? true,
    );
  return narrowed;
}

export function rangeTitle({ start, end, tracks }: SelectedRange): string {
  return `${formatDuration(end - start)} of ${tracks ? counted(tracks.length, 'track') : 'all tracks'}`;
}

interface ToggleProps {
  state: [boolean, (isOn: boolean) => void];
  children: string;
}

export function Toggle({ state: [isOn, set], children }: ToggleProps): JSX.Element {
  return (
    <button type="button" aria-pressed={isOn} onClick={() => set(!isOn)}>
      {children}
    </button>
  );
}

export function Narrowing({ viewer }: ViewerProps): JSX.Element {
  const { selection, search, trackFilter } = viewer.state;
  const isNarrowed = Object.keys(narrowedOf(viewer)).length > 0;
  return (
    <>
      {selection && (
        <button
          type="button"
          title="Clear the selection"
          onClick={() => viewer.update({ selection: undefined })}
        >
          {rangeTitle(selection)} ×
        </button>
      )}
      {!isNarrowed && <span class="muted">Whole trace</span>}
      {search && <Toggle state={onlyHitsOf(viewer)}>Only search hits</Toggle>}
      {trackFilter.trim() && <Toggle state={onlyFilteredOf(viewer)}>Only filtered tracks</Toggle>}
    </>
  );
}

/** Kinds do not add up, so they are shown one at a time. */
export function KindMenu({
  viewer,
  kind,
  kinds,
}: ViewerProps & { kind: Kind; kinds: Kind[] }): JSX.Element | null {
  const choices = [...new Set([...kinds, kind])];
  if (choices.length === 1 && (kind === 'slice' || kind === 'sample')) return null;
  return (
    <select
      aria-label="Kind"
      value={kind}
      onChange={({ currentTarget }) => kindOf(viewer)[1](currentTarget.value as Kind)}
    >
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {KIND_TITLES[choice]}
        </option>
      ))}
    </select>
  );
}
