import type { JSX } from 'preact';

const MIN_SIZE = 90;

interface ResizerProps {
  label: string;
  /** It is the right edge of what it widens, or the top edge of what it heightens. */
  axis: 'x' | 'y';
  size(): number;
  /** A double-click asks for the usual size, as `undefined`. */
  onSize(size: number | undefined): void;
}

export function Resizer({ label, axis, size, onSize }: ResizerProps): JSX.Element {
  const positionOf = (event: PointerEvent): number => (axis === 'x' ? event.clientX : -event.clientY);
  const drag = (down: PointerEvent): void => {
    const handle = down.currentTarget as HTMLElement;
    const offset = size() - positionOf(down);
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => onSize(Math.max(MIN_SIZE, Math.round(offset + positionOf(move))));
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
    };
  };
  return (
    <hr class={`resizer ${axis}`} title={label} onPointerDown={drag} onDblClick={() => onSize(undefined)} />
  );
}
