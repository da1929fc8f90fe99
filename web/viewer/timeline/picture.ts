import type { Label, Painting, PaintRequest, Range, Shelf } from '../../lib/store/store-model.js';
import { rowKey } from './scene.js';

export interface RowRequest {
  shelf: Shelf;
  depth: number;
  laneCount: number;
}

const MARK_WIDTH = 2;
const LABEL_WIDTH = 22;

export function paintRequest(
  { start, end }: Range,
  width: number,
  palette: Uint32Array,
  rows: readonly RowRequest[],
): PaintRequest {
  return {
    start,
    end,
    width,
    palette,
    markWidth: Math.round(MARK_WIDTH * devicePixelRatio),
    labelWidth: Math.round(LABEL_WIDTH * devicePixelRatio),
    rows: Uint32Array.from(rows.flatMap(({ shelf, depth, laneCount }) => [shelf.id, depth, laneCount])),
  };
}

/** The worker's last painting. It is shown, shifted and stretched if need be, until the next arrives. */
export class Picture implements Range {
  start = 0;
  end = 1;
  width = 0;
  readonly strips = document.createElement('canvas');
  #words = new Uint32Array();
  #lineOfRow = new Map<string, number>();
  #labels: Label[][] = [];

  set(request: PaintRequest, rows: readonly RowRequest[], { strips, labels }: Painting): void {
    ({ start: this.start, end: this.end, width: this.width } = request);
    this.#words = new Uint32Array(strips.buffer);
    this.#lineOfRow = new Map(rows.map((row, line) => [rowKey(row), line]));
    this.#labels = rows.map(() => []);
    for (const label of labels) this.#labels[label[0]]!.push(label);
    if (rows.length === 0) return;
    if (this.strips.width !== this.width || this.strips.height < rows.length) {
      this.strips.width = this.width;
      this.strips.height = rows.length;
    }
    this.strips.getContext('2d')!.putImageData(new ImageData(strips, this.width), 0, 0);
  }

  /** The line of `strips` that has this row, if any. */
  lineOf(row: RowRequest): number | undefined {
    return this.#lineOfRow.get(rowKey(row));
  }

  words(line: number): Uint32Array {
    return this.#words.subarray(line * this.width, (line + 1) * this.width);
  }

  labels(line: number): Label[] {
    return this.#labels[line]!;
  }
}
