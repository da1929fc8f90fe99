// The timeline's keys. Those for moving go by their place on the keyboard, the others by their character.
import type { ItemDetails } from '../../lib/store/store-model.js';
import type { PointerInput } from './pointer.js';
import type { TimelineStage } from './stage.js';

/** Per second: widths to pan, and the logarithm of the zoom. */
const MOTIONS: Record<string, { pan?: number; zoom?: number }> = {
  KeyW: { zoom: -3.5 },
  KeyS: { zoom: 3.5 },
  KeyA: { pan: -1.1 },
  KeyD: { pan: 1.1 },
};
/** A tap moves as far as holding for this long. */
const TAP_SECONDS = 0.05;
const ARROW_PAN = 0.1;
const ARROW_SCROLL = 60;

/** Whether a key belongs to a text field or a dialog. */
export function isTyping(event: KeyboardEvent): boolean {
  const [target] = event.composedPath();
  return (
    target instanceof Element &&
    target.closest('input:not([type=checkbox], [type=file]), textarea, select, dialog') !== null
  );
}

export class KeyInput {
  readonly #held = new Set<string>();
  #movedAt = 0;

  constructor(
    readonly stage: TimelineStage,
    readonly pointer: PointerInput,
    target: EventTarget,
  ) {
    const { signal } = stage;
    target.addEventListener('keydown', (event) => this.#down(event as KeyboardEvent), { signal });
    addEventListener('keyup', ({ code }) => this.#held.delete(code), { signal });
    addEventListener('blur', () => this.#held.clear(), { signal });
  }

  #down(event: KeyboardEvent): void {
    const hasModifier =
      (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph');
    if (isTyping(event) || hasModifier || event.defaultPrevented) return;
    // In the panel, the keys that would only scroll the tracks scroll the panel.
    const [target] = event.composedPath();
    const isInPanel = target instanceof Element && target.closest('.panel') !== null;
    if (MOTIONS[event.code]) this.#hold(event.code);
    else if (!this.#run(event) && !this.#runArrow(event.key, !isInPanel)) return;
    event.preventDefault();
  }

  #zoom(factor: number): void {
    const { position } = this.pointer;
    const { camera, state } = this.stage.viewer;
    const selectedAt =
      state.selected && (state.selected.start + state.selected.dur / 2 - camera.start) / camera.span;
    camera.zoom(
      factor,
      position
        ? position.x / this.stage.width
        : selectedAt && selectedAt > 0 && selectedAt < 1
          ? selectedAt
          : 0.5,
    );
  }

  #move(code: string, seconds: number): void {
    const { pan, zoom } = MOTIONS[code]!;
    if (pan) this.stage.viewer.camera.pan(pan * seconds);
    if (zoom) this.#zoom(Math.exp(zoom * seconds));
  }

  #hold(code: string): void {
    if (this.#held.has(code)) return;
    this.#held.add(code);
    this.#move(code, TAP_SECONDS);
    if (this.#movedAt) return;
    this.#movedAt = performance.now();
    const step = (): void => {
      const seconds = Math.min(0.1, (performance.now() - this.#movedAt) / 1000);
      for (const held of this.#held) this.#move(held, seconds);
      this.#movedAt = this.#held.size > 0 && !this.stage.signal.aborted ? performance.now() : 0;
      if (this.#movedAt) requestAnimationFrame(step);
    };
    requestAnimationFrame(step);
  }

  #run({ key }: KeyboardEvent): boolean {
    const { viewer } = this.stage;
    const { selected, selection } = viewer.state;
    const extent = selected && { start: selected.start, end: selected.start + selected.dur };
    const actions: Record<string, () => unknown> = {
      '+': () => this.#zoom(0.5),
      '=': () => this.#zoom(0.5),
      '-': () => this.#zoom(2),
      '0': () => viewer.attempt(viewer.history.jump(() => viewer.camera.showAll())),
      f: () => {
        if (selected) viewer.attempt(viewer.zoomTo(selected));
        else if (selection) viewer.attempt(viewer.history.jump(() => viewer.camera.frame(selection, 0.9)));
      },
      m: () => {
        if (!extent || extent.start === extent.end) return;
        viewer.update({
          selection: selection?.start === extent.start && selection.end === extent.end ? undefined : extent,
        });
      },
      ',': () => viewer.attempt(this.#step(-1)),
      '.': () => viewer.attempt(this.#step(1)),
      '[': () => this.#followFlow(false),
      ']': () => this.#followFlow(true),
    };
    actions[key.toLowerCase()]?.();
    return Object.hasOwn(actions, key.toLowerCase());
  }

  #runArrow(key: string, mayScroll: boolean): boolean {
    const { stage } = this;
    const { viewer } = stage;
    const { selected } = viewer.state;
    const direction = key === 'ArrowLeft' || key === 'ArrowUp' || key === 'PageUp' ? -1 : 1;
    if (key === 'ArrowLeft' || key === 'ArrowRight') {
      if (selected) viewer.attempt(this.#step(direction));
      else viewer.camera.pan(direction * ARROW_PAN);
    } else if (key === 'ArrowUp' || key === 'ArrowDown') {
      if (selected) viewer.attempt(this.#climb(selected, direction));
      else if (mayScroll) stage.scrollBy(direction * ARROW_SCROLL);
      else return false;
    } else if (mayScroll && (key === 'PageUp' || key === 'PageDown')) {
      stage.scrollBy(direction * 0.9 * stage.elements.scroller.clientHeight);
    } else {
      return false;
    }
    return true;
  }

  /** Selects a neighbour in the row; with nothing selected, an item of the first row that has any. */
  async #step(direction: number): Promise<void> {
    const { viewer, scene } = this.stage;
    const { camera, state } = viewer;
    let item =
      state.selected &&
      (await viewer.worker.describe({ ...state.selected, index: state.selected.index + direction }));
    for (const row of state.selected ? [] : scene.rows)
      item ??= await viewer.worker.pick(row.shelf.id, row.depth, camera.start, camera.span);
    if (item) await viewer.moveTo(item);
  }

  /** Selects the parent or the first child; past those, the nearest item of the next row. */
  async #climb(from: ItemDetails, direction: number): Promise<void> {
    const { viewer, scene } = this.stage;
    const at = scene.rows.findIndex(({ shelf, depth }) => shelf.id === from.shelf && depth === from.depth);
    const onward = direction > 0 ? scene.rows.slice(at + 1) : scene.rows.slice(0, Math.max(at, 0)).reverse();
    const rows = [
      { id: from.shelf, depth: from.depth + direction },
      ...onward
        .filter(({ shelf }) => shelf.id !== from.shelf)
        .map(({ shelf, depth }) => ({ id: shelf.id, depth })),
    ];
    for (const { id, depth } of rows) {
      const isKin = id === from.shelf;
      let item = await viewer.worker.pick(id, depth, from.start, isKin ? Infinity : viewer.camera.span);
      if (item && isKin && direction > 0 && item.start < from.start)
        item = await viewer.worker.describe({ ...item, index: item.index + 1 });
      if (item && (!isKin || item.start <= from.start + from.dur)) return viewer.moveTo(item);
    }
    this.stage.scrollBy(direction * ARROW_SCROLL);
  }

  #followFlow(isOutgoing: boolean): void {
    const { viewer } = this.stage;
    const flow = viewer.state.selected?.flows?.find((candidate) => candidate.isOutgoing === isOutgoing);
    if (flow) viewer.attempt(viewer.reveal(flow.other, false));
  }
}
