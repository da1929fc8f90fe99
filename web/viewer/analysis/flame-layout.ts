// Where the boxes of a flame graph lie, and which lie beside each other.
import { BOTTOM_UP, type FlameBox, TOP_DOWN } from '../../lib/store/query-model.js';

export interface PlacedBox extends FlameBox {
  row: number;
  /** Shares of the whole width. */
  left: number;
  share: number;
  /** It stands for those of its parent's children that are too narrow or too deep to draw. */
  isRest?: true;
}

export const isRoot = ({ id }: FlameBox): boolean => id === TOP_DOWN || id === BOTTOM_UP;

function restOf({ id, kind, rest }: FlameBox): (FlameBox & { isRest: true })[] {
  return rest ? [{ ...rest, id: -1 - id, parent: id, name: '', kind, isRest: true }] : [];
}

/** The callers of the focus, each across the whole width; then the focus, with its widest children leftmost. */
export function layOut(callers: readonly FlameBox[], [focus, ...others]: readonly FlameBox[]): PlacedBox[] {
  if (!focus?.width) return [];
  const children = new Map<number, FlameBox[]>();
  for (const box of others.toSorted((a, b) => b.width - a.width)) {
    if (!children.get(box.parent)?.push(box)) children.set(box.parent, [box]);
  }
  const placed: PlacedBox[] = [...callers, focus].map((box, row) => ({ ...box, row, left: 0, share: 1 }));
  for (let next = callers.length; next < placed.length; next++) {
    const parent = placed[next]!;
    let { left } = parent;
    for (const box of [...(children.get(parent.id) ?? []), ...restOf(parent)]) {
      const share = box.width / focus.width;
      placed.push({ ...box, row: parent.row + 1, left, share });
      left += share;
    }
  }
  return placed;
}

/** The box that an arrow key leads to. Boxes are in rows, each from left to right. */
export function neighbourOf(boxes: readonly PlacedBox[], box: PlacedBox, key: string): PlacedBox | undefined {
  if (key === 'ArrowUp') return isRoot(box) ? undefined : boxes.find(({ id }) => id === box.parent);
  if (key === 'ArrowDown') return boxes.find(({ parent, row }) => parent === box.id && row === box.row + 1);
  const beside = boxes[boxes.indexOf(box) + (key === 'ArrowLeft' ? -1 : 1)];
  return beside?.row === box.row ? beside : undefined;
}
