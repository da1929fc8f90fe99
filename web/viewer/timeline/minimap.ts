import type { Outline, Range } from '../../lib/store/store-model.js';
import { prepareCanvas } from '../canvas.js';
import type { Theme } from '../theme.js';
import type { Viewer } from '../viewer.js';
import { Picture, paintRequest, type RowRequest } from './picture.js';
import type { Band } from './tracks.js';

const MINIMAP_HEIGHT = 44;
const MAX_ROWS = 44;
const MAX_SHELVES = 11;
const MAX_ROW_HEIGHT = 15;
const MIN_WINDOW_WIDTH = 3;

/** The outer rows of the busiest shelves, in the timeline's order. */
function overviewRows(bands: readonly Band[]): RowRequest[] {
  const all = bands.flatMap(({ shelves }) => shelves);
  const slices = all.filter(({ kind }) => kind === 'slices');
  const sliceCount = slices.reduce((sum, { count }) => sum + count, 0);
  // Other events show where they are most of the trace.
  const candidates = all.filter(
    ({ kind, count }) => kind === 'slices' || (kind !== 'counter' && count > sliceCount),
  );
  const busiest = new Set(candidates.toSorted((a, b) => b.count - a.count).slice(0, MAX_SHELVES));
  const share = Math.floor(MAX_ROWS / busiest.size);
  return candidates
    .filter((shelf) => busiest.has(shelf))
    .flatMap((shelf) => {
      // Of a deep stack every few levels, so that its outline survives.
      const stride = Math.ceil(Math.min(shelf.depth, 4 * share) / share);
      return Array.from({ length: Math.min(share, Math.ceil(shelf.depth / stride)) }, (_, row) => ({
        shelf,
        depth: row * stride,
        laneCount: 1,
      }));
    });
}

/** The whole trace in small, with the part on screen marked. Dragging moves that part, or chooses a new one. */
export class Minimap {
  readonly #picture = new Picture();
  #rowCount = 0;
  #paintedFor: unknown[] = [];

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly viewer: Viewer,
  ) {
    canvas.onpointerdown = (down) => viewer.attempt(viewer.history.jump(() => this.#drag(down)));
    canvas.ondblclick = () => viewer.attempt(viewer.history.jump(() => viewer.camera.showAll()));
  }

  #timeAt(event: PointerEvent): number {
    const { left, width } = this.canvas.getBoundingClientRect();
    const { start, end } = this.viewer.camera.limits;
    return start + Math.max(0, Math.min(1, (event.clientX - left) / width)) * (end - start);
  }

  async #drag(down: PointerEvent): Promise<void> {
    const { camera } = this.viewer;
    const { start, end, span, showsAll } = camera;
    const grabbed = this.#timeAt(down);
    const slack = (4 * (camera.limits.end - camera.limits.start)) / this.canvas.clientWidth;
    const movesWindow = !showsAll && grabbed >= start - slack && grabbed <= end + slack;
    let hasMoved = false;
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.onpointermove = (move) => {
      hasMoved ||= Math.abs(move.clientX - down.clientX) > 3;
      const time = this.#timeAt(move);
      if (movesWindow) camera.moveTo(start + time - grabbed, span);
      else if (hasMoved) camera.moveTo(Math.min(time, grabbed), Math.abs(time - grabbed));
    };
    await new Promise((resolve) => {
      this.canvas.onlostpointercapture = resolve;
    });
    this.canvas.onpointermove = null;
    if (!hasMoved) camera.moveTo(grabbed - span / 2, span);
  }

  /** Has the worker paint it, unless nothing that it shows has changed. */
  async refresh(
    trace: Outline,
    bands: readonly Band[],
    width: number,
    theme: Theme,
    version: number,
  ): Promise<void> {
    const needs = [trace, width, theme, version];
    if (needs.every((need, index) => need === this.#paintedFor[index])) return;
    const rows = overviewRows(bands);
    const request = {
      ...paintRequest(this.viewer.camera.limits, width, theme.palette, rows),
      markWidth: 1,
      labelWidth: 2 ** 30,
    };
    this.#picture.set(request, rows, await this.viewer.worker.paint(request));
    this.#rowCount = rows.length;
    this.#paintedFor = needs;
  }

  draw(cssWidth: number, theme: Theme): void {
    const context = prepareCanvas(this.canvas, cssWidth, MINIMAP_HEIGHT);
    const { width, height } = this.canvas;
    const { camera, state } = this.viewer;
    const { limits } = camera;
    const x = (time: number): number =>
      Math.round(((time - limits.start) / (limits.end - limits.start)) * width);
    const fill = (color: string, { start, end }: Range, top = 0): void => {
      context.fillStyle = color;
      context.fillRect(x(start), top, Math.max(x(end) - x(start), devicePixelRatio), height);
    };
    fill(theme.surface, limits);
    const picture = this.#picture;
    const rowsHeight = Math.min(height, this.#rowCount * MAX_ROW_HEIGHT * devicePixelRatio);
    if (this.#rowCount > 0)
      context.drawImage(
        picture.strips,
        0,
        0,
        picture.width,
        this.#rowCount,
        x(picture.start),
        0,
        x(picture.end) - x(picture.start),
        rowsHeight,
      );
    if (state.selection) fill(theme.wash, state.selection);

    const left = x(camera.start);
    const right = Math.max(x(camera.end), left + MIN_WINDOW_WIDTH * devicePixelRatio);
    context.fillStyle = theme.veil;
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, width - right, height);

    const { hitCounts = [], trace } = state;
    const part = trace ? (trace.end - trace.start) / hitCounts.length : 0;
    for (let i = 0; trace && i < hitCounts.length; i++) {
      if (hitCounts[i])
        fill(theme.hit, { start: trace.start + i * part, end: trace.start + (i + 1) * part }, height * 0.7);
    }
    if (camera.showsAll) return;
    const lineWidth = Math.round(1.5 * devicePixelRatio);
    context.strokeStyle = theme.accent;
    context.lineWidth = lineWidth;
    context.strokeRect(left, lineWidth / 2, right - left, height - lineWidth);
  }
}
