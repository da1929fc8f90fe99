// Draws the ruler and the tracks onto the timeline's canvas.

import { formatDuration } from '../../lib/presentation/units.js';
import type { Item, ItemDetails, Range, Shelf } from '../../lib/store/store-model.js';
import { fitText, textWidth } from '../canvas.js';
import type { Selection } from '../state.js';
import { cssColor, type Theme, textColorOn } from '../theme.js';
import type { Picture, RowRequest } from './picture.js';
import type { Ticks } from './ruler.js';
import type { Scene, VisibleBand, VisibleRow } from './scene.js';

export const RULER_HEIGHT = 22;

export interface Frame {
  context: CanvasRenderingContext2D;
  theme: Theme;
  view: Range;
  scene: Scene;
  picture: Picture;
  ticks: Ticks;
  /** The frame marks that lines are drawn at. */
  frameRow: RowRequest | undefined;
  shelves: Shelf[];
  selected: ItemDetails | undefined;
  hovered: Item | undefined;
  selection: Selection | undefined;
}

class Drawing {
  readonly #context: CanvasRenderingContext2D;
  readonly #theme: Theme;
  readonly #ratio = devicePixelRatio;
  readonly #width: number;
  readonly #height: number;
  readonly #hairline = Math.max(1, Math.floor(devicePixelRatio));
  /** From the picture's pixels to the canvas's. */
  readonly #scale: number;
  readonly #shift: number;

  constructor(readonly frame: Frame) {
    this.#context = frame.context;
    this.#theme = frame.theme;
    ({ width: this.#width, height: this.#height } = frame.context.canvas);
    this.#shift = this.#x(frame.picture.start);
    this.#scale = (this.#x(frame.picture.end) - this.#shift) / frame.picture.width;
  }

  #x(time: number): number {
    const { start, end } = this.frame.view;
    return ((time - start) / (end - start)) * this.#width;
  }

  /** Far beyond the edges a canvas loses precision, so this stops just outside them. */
  #nearX(time: number): number {
    return Math.round(Math.max(-20, Math.min(this.#width + 20, this.#x(time))));
  }

  #y(trackY: number): number {
    return Math.round((trackY + RULER_HEIGHT) * this.#ratio);
  }

  #fill(color: string, x: number, y: number, width: number, height: number): void {
    this.#context.fillStyle = color;
    this.#context.fillRect(x, y, width, height);
  }

  #clipped(top: number, draw: () => void): void {
    this.#context.save();
    this.#context.beginPath();
    this.#context.rect(0, this.#y(top), this.#width, this.#height);
    this.#context.clip();
    draw();
    this.#context.restore();
  }

  #gridLines(): void {
    const { picture, frameRow, ticks } = this.frame;
    const line = frameRow && picture.lineOf(frameRow);
    const frames = line === undefined ? [] : picture.labels(line).filter(([, left]) => left >= 0);
    const xs =
      frames.length > 0
        ? frames.map(([, left]) => this.#shift + left * this.#scale)
        : ticks.ticks.map(({ time }) => this.#x(time));
    for (const x of xs)
      this.#fill(
        frames.length > 0 ? this.#theme.line : this.#theme.grid,
        Math.round(x),
        this.#y(0),
        this.#hairline,
        this.#height,
      );
  }

  #band({ band, y }: VisibleBand): void {
    const bottom = this.#y(y + band.height);
    if (band.isHeading) this.#fill(this.#theme.raised, 0, this.#y(y), this.#width, bottom - this.#y(y));
    this.#fill(this.#theme.line, 0, bottom - this.#hairline, this.#width, this.#hairline);
  }

  #labels(line: number, middle: number, kind: Shelf['kind']): void {
    const pad = 3 * this.#ratio;
    for (const [, from, to, color, dur, name] of this.frame.picture.labels(line)) {
      const left = Math.max(0, this.#shift + from * this.#scale) + pad;
      const right = Math.min(this.#width, this.#shift + to * this.#scale);
      const fitted = fitText(
        this.#context,
        kind === 'frames' ? formatDuration(dur) : name,
        right - left - pad / 2,
      );
      // Part of a duration would read as another, and so would "Runn…".
      if (!fitted || ((kind === 'frames' || kind === 'states') && fitted.endsWith('…'))) continue;
      this.#context.fillStyle = textColorOn(color, this.#theme);
      this.#context.fillText(fitted, Math.round(left), middle);
    }
  }

  #counter({ shelf }: VisibleRow, line: number, top: number, height: number): void {
    const words = this.frame.picture.words(line);
    const color = cssColor(this.#theme.palette[(shelf.id * 5) % this.#theme.palette.length]!);
    const yOf = (level: number): number =>
      top + Math.round((1 - level / 65535) * (height - 2 * this.#hairline));
    for (let from = 0, to = 1; from < words.length; from = to++) {
      const word = words[from]!;
      while (words[to] === word) to++;
      if (word === 0) continue;
      const x = this.#shift + from * this.#scale;
      const width = (to - from) * this.#scale;
      const high = yOf(word >>> 16);
      this.#context.globalAlpha = 0.55;
      this.#fill(color, x, high, width, top + height - high);
      this.#context.globalAlpha = 1;
      this.#fill(this.#theme.muted, x, high, width, yOf(word & 0xffff) - high + this.#hairline);
    }
  }

  #row(row: VisibleRow): void {
    const { picture } = this.frame;
    const line = picture.lineOf(row);
    if (line === undefined) return;
    const top = this.#y(row.y);
    const height = this.#y(row.y + row.height) - top - this.#hairline;
    if (row.shelf.kind === 'counter') {
      this.#counter(row, line, top, height);
      return;
    }
    // Only what is on screen, since a picture from much farther out would be stretched past any limit.
    const first = Math.max(0, Math.floor(-this.#shift / this.#scale));
    const count = Math.min(picture.width, Math.ceil((this.#width - this.#shift) / this.#scale)) - first;
    if (count > 0)
      this.#context.drawImage(
        picture.strips,
        first,
        line,
        count,
        1,
        this.#shift + first * this.#scale,
        top,
        count * this.#scale,
        height,
      );
    this.#labels(line, Math.round(top + height / 2 + this.#ratio / 2), row.shelf.kind);
  }

  #outline(item: Item | undefined, rows: VisibleRow[], color: string, weight: number): void {
    const row =
      item &&
      rows.find(
        ({ shelf, depth, laneCount }) =>
          shelf.id === item.shelf && item.depth >= depth && item.depth < depth + laneCount,
      );
    if (!row) return;
    const left = this.#nearX(item.start);
    const width = Math.max(this.#nearX(item.start + item.dur) - left, 2 * this.#ratio);
    const lineWidth = weight * this.#hairline;
    this.#context.strokeStyle = color;
    this.#context.lineWidth = lineWidth;
    const top = this.#y(row.y);
    this.#context.strokeRect(
      left - lineWidth / 2,
      top - lineWidth / 2,
      width + lineWidth,
      this.#y(row.y + row.height) - top - this.#hairline + lineWidth,
    );
  }

  #section(clipTop: number): void {
    const { scene, hovered, selected } = this.frame;
    const rows = scene.rows.filter((row) => row.clipTop === clipTop);
    for (const band of scene.bands) if (band.clipTop === clipTop) this.#band(band);
    for (const row of rows) this.#row(row);
    this.#outline(hovered, rows, this.#theme.muted, 1);
    this.#outline(selected, rows, this.#theme.text, 2);
  }

  #arrow(fromTime: number, fromY: number, toTime: number, toY: number): void {
    const context = this.#context;
    const [x0, y0, x1, y1] = [this.#nearX(fromTime), this.#y(fromY), this.#nearX(toTime), this.#y(toY)];
    const size = 4 * this.#ratio;
    const bend = Math.max(6 * size, (x1 - x0) / 2);
    context.strokeStyle = context.fillStyle = this.#theme.accent;
    context.lineWidth = 1.5 * this.#ratio;
    context.stroke(new Path2D(`M${x0} ${y0}C${x0 + bend} ${y0} ${x1 - bend} ${y1} ${x1 - size} ${y1}`));
    context.fill(new Path2D(`M${x1} ${y1}l${-2 * size} ${-size}v${2 * size}z`));
    context.fillRect(x0 - size / 2, y0 - size / 2, size, size);
  }

  #flows(): void {
    const { selected, scene, shelves } = this.frame;
    const ownY = selected?.flows?.length ? scene.rowMiddle(selected.shelf, selected.depth) : undefined;
    if (ownY === undefined) return;
    for (const { isOutgoing, ownTime, otherTime, other, role } of selected?.flows ?? []) {
      // A wake-up can be among the span events, which are hidden.
      const otherY =
        scene.rowMiddle(other.shelf, other.depth) ?? scene.trackMiddle(shelves[other.shelf]!.track);
      if (otherY === undefined || role === 'cpu') continue;
      if (isOutgoing) this.#arrow(ownTime, ownY, otherTime, otherY);
      else this.#arrow(otherTime, otherY, ownTime, ownY);
    }
  }

  #ruler(): void {
    const bottom = this.#y(0);
    this.#fill(this.#theme.raised, 0, 0, this.#width, bottom);
    this.#fill(this.#theme.line, 0, bottom - this.#hairline, this.#width, this.#hairline);
    for (const { time, label } of this.frame.ticks.ticks) {
      const x = Math.round(this.#x(time));
      this.#fill(this.#theme.muted, x, Math.round(bottom * 0.3), this.#hairline, Math.round(bottom * 0.7));
      // A label that the edge cuts would read as another time.
      const left = x + 4 * this.#ratio;
      if (left + textWidth(this.#context, label) <= this.#width)
        this.#context.fillText(label, left, bottom / 2);
    }
  }

  #selection({ start, end, tracks }: Selection): void {
    const left = this.#nearX(start);
    const right = this.#nearX(end);
    const covered = tracks && new Set(tracks);
    for (const { band, y, clipTop } of this.frame.scene.bands) {
      const top = this.#y(Math.max(y, clipTop));
      const isCovered = !covered || (covered.has(band.track) && band.isTrack);
      if (isCovered) this.#fill(this.#theme.wash, left, top, right - left, this.#y(y + band.height) - top);
    }
    this.#fill(this.#theme.wash, left, 0, right - left, this.#y(0));
    for (const x of [left, right]) this.#fill(this.#theme.accent, x, 0, this.#hairline, this.#height);
    if (right < 0 || left > this.#width) return;

    const text = formatDuration(end - start);
    const width = textWidth(this.#context, text) + 12 * this.#ratio;
    const x = Math.round((Math.max(left, 0) + Math.min(right, this.#width) - width) / 2);
    this.#fill(this.#theme.accent, x, 3 * this.#ratio, width, this.#y(0) - 6 * this.#ratio);
    this.#context.fillStyle = this.#theme.surface;
    this.#context.fillText(text, x + 6 * this.#ratio, this.#y(0) / 2 + this.#ratio / 2);
  }

  draw(): void {
    const { scene, selection } = this.frame;
    this.#fill(this.#theme.surface, 0, 0, this.#width, this.#height);
    this.#gridLines();
    this.#clipped(scene.fixedHeight, () => this.#section(scene.fixedHeight));
    if (scene.fixedHeight > 0) {
      this.#section(0);
      this.#fill(
        this.#theme.muted,
        0,
        this.#y(scene.fixedHeight) - this.#hairline,
        this.#width,
        this.#hairline,
      );
    }
    this.#flows();
    this.#ruler();
    if (selection) this.#selection(selection);
  }
}

export function drawTimeline(frame: Frame): void {
  new Drawing(frame).draw();
}
