// The search box in the toolbar.
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../../lib/presentation/units.js';
import type { Hit } from '../../lib/store/query-model.js';
import { Icon, IconButton } from '../ui/icons.js';
import type { ViewerProps } from '../viewer.js';
import { counted } from '../words.js';
import { isSamePlace, thinningNote, useAnswer, useScoped } from './answer.js';

export function SearchBox({ viewer }: ViewerProps): JSX.Element {
  const { search: text, isRegex, selected } = viewer.state;
  const terms = { text, isRegex };
  const { value: result, error, isStale } = useAnswer(viewer, terms, async () => viewer.worker.search(terms));
  const [hit, setHit] = useScoped<Hit | null>(terms, null);
  useEffect(() => {
    // An update renders at once, and effects can run within a render.
    queueMicrotask(() => viewer.update({ hitCounts: result?.histogram }));
    viewer.stage?.repaint();
  }, [result]);

  // Each move starts where the one before has ended, however fast they come.
  const moves = useRef(Promise.resolve());
  const move = (isBackward: boolean): void => {
    moves.current = moves.current.then(async () => {
      const { camera, state } = viewer;
      if (!text || state.search !== text || state.isRegex !== isRegex) return;
      const from = state.selected ?? (isBackward ? camera.end + 1 : camera.start);
      const found = await viewer.worker.hit(terms, from, isBackward);
      setHit(found);
      if (found) await viewer.reveal(found);
    });
    viewer.attempt(moves.current);
    moves.current = moves.current.catch(() => {});
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === 'Enter') move(event.shiftKey);
    if (event.key !== 'Escape') return;
    event.stopPropagation();
    viewer.update({ search: '' });
    viewer.stage?.focus();
  };

  const note = thinningNote(viewer.state, {});
  const isOnHit = hit && isSamePlace(hit, selected);
  return (
    <div class="search" aria-busy={isStale}>
      <Icon name="search" />
      <input
        aria-label="Search"
        aria-invalid={error !== undefined}
        placeholder="Search names, args and lines"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => viewer.update({ search: currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <output class="muted figures" title={note}>
        {result &&
          (isOnHit
            ? `${formatCount(hit.rank)} of ${formatCount(result.count)}`
            : counted(result.count, 'hit'))}
        {result && note && ' (thinned)'}
      </output>
      <button
        type="button"
        class="quiet square"
        title="Regular expression"
        aria-label="Regular expression"
        aria-pressed={isRegex}
        onClick={() => viewer.update({ isRegex: !isRegex })}
      >
        .*
      </button>
      <IconButton icon="up" label="Previous hit" disabled={!result?.count} onClick={() => move(true)} />
      <IconButton icon="down" label="Next hit" disabled={!result?.count} onClick={() => move(false)} />
      {error && <p role="alert">{error}</p>}
    </div>
  );
}
