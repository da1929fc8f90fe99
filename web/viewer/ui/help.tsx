import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ViewerProps } from '../viewer.js';
import { IconButton } from './icons.js';

declare const VERSION: string;

/** Keys stand in angle brackets. */
const SECTIONS: Record<string, [string, string][]> = {
  Move: [
    ['<W> <S>', 'Zoom in, out, at the pointer'],
    ['<A> <D>', 'Pan left, right'],
    ['<+> <-> <0>', 'Zoom in, out, to the whole trace'],
    ['<Ctrl> + wheel, pinch', 'Zoom at the pointer'],
    ['Wheel, two fingers', 'Scroll the tracks'],
    ['<Shift> + wheel', 'Pan'],
    ['<Shift> + drag, right or middle drag', 'Pan and scroll'],
    ['Drag in the overview', 'Move or choose the view'],
    ['<Backspace> <Shift Backspace>', 'Previous, next view'],
  ],
  Select: [
    ['Click, double-click', 'Select a slice, zoom to it'],
    ['Drag; hold a finger, then drag', 'Select a range and threads'],
    ['<Alt> + drag', 'The same, without snapping'],
    ['<Shift> + click', 'Measure from the selected event'],
    ['<F>', 'Zoom to the selection'],
    ['<M>', 'Mark the slice’s range'],
    ['<,> <.> <←> <→>', 'Previous, next slice'],
    ['<↑> <↓>', 'Parent, child'],
    ['<[> <]>', 'Follow a flow or a wake-up back, on'],
    ['<Esc>', 'Clear'],
  ],
  Find: [
    ['</> <Ctrl F>', 'Search names, args and lines'],
    ['<Enter> <Shift Enter>', 'Next, previous hit'],
  ],
  'Flame graph': [
    ['<←> <→> <↑> <↓>', 'Go from box to box'],
    ['Click, <Enter>', 'Zoom to a box'],
    ['<Esc>', 'Zoom out'],
  ],
  Open: [
    ['<Ctrl O>, drop anywhere', 'Open a trace'],
    ['<?>', 'This help'],
  ],
};

function withKeys(text: string): (string | JSX.Element)[] {
  const command = navigator.platform.startsWith('Mac') ? '⌘' : 'Ctrl';
  return text
    .split(/<(.+?)>/)
    .map((part, index) => (index % 2 ? <kbd key={index}>{part.replace('Ctrl', command)}</kbd> : part));
}

export function Help({ viewer }: ViewerProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const { wheelZooms } = viewer.state;
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      class="help"
      ref={dialog}
      aria-label="Help"
      closedby="any"
      onClose={() => viewer.update({ isHelpOpen: false })}
    >
      <div class="details-heading">
        <h2>Keys and gestures</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </div>
      <div class="help-sections">
        {Object.entries(SECTIONS).map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl class="facts">
              {rows.flatMap(([keys, action]) => [
                <dt key={keys}>{withKeys(keys)}</dt>,
                <dd key={action}>{action}</dd>,
              ])}
            </dl>
          </section>
        ))}
      </div>
      <footer>
        <label>
          <input
            type="checkbox"
            checked={wheelZooms}
            onChange={() => viewer.changeSettings({ wheelZooms: !wheelZooms })}
          />
          The wheel zooms, and Shift + wheel scrolls
        </label>
        <span class="muted">tracedrop {VERSION}</span>
      </footer>
    </dialog>
  );
}
