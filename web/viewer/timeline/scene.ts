// Which bands and rows are on screen, and where. Lengths are CSS pixels from the top of the tracks.
import type { Shelf } from '../../lib/store/store-model.js';
import type { Layout, PlacedBand } from './tracks.js';

/** Pinned bands stay in place only while they leave room for the others. */
const MAX_PINNED_SHARE = 0.7;

export interface VisibleBand {
  band: PlacedBand;
  y: number;
  /** Nothing of it shows above this, where pinned bands are. */
  clipTop: number;
}

export interface VisibleRow extends VisibleBand {
  shelf: Shelf;
  depth: number;
  laneCount: number;
  height: number;
}

export interface Scene {
  bands: VisibleBand[];
  rows: VisibleRow[];
  /** The height of what does not scroll. */
  fixedHeight: number;
  /** The middle of a row, on screen or not; `undefined` if its band is hidden. */
  rowMiddle(shelf: number, depth: number): number | undefined;
  /** The same for the first row of a track. */
  trackMiddle(track: number): number | undefined;
}

export function rowKey({
  shelf,
  depth,
  laneCount,
}: Pick<VisibleRow, 'shelf' | 'depth' | 'laneCount'>): string {
  return `${shelf.id} ${depth} ${laneCount}`;
}

function rowsOf({ band, y, clipTop }: VisibleBand, viewHeight: number): VisibleRow[] {
  return band.blocks.flatMap(({ shelf, top, rowCount, rowHeight, lanesPerRow }) => {
    const first = Math.max(0, Math.floor((clipTop - y - top) / rowHeight));
    const end = Math.min(rowCount, Math.ceil((viewHeight - y - top) / rowHeight));
    return Array.from({ length: Math.max(0, end - first) }, (_, i) => {
      const depth = first + i;
      return {
        band,
        clipTop,
        shelf,
        depth,
        laneCount: lanesPerRow,
        y: y + top + depth * rowHeight,
        height: rowHeight,
      };
    });
  });
}

export function sceneOf({ bands, pinnedHeight }: Layout, scrollTop: number, viewHeight: number): Scene {
  const fixedHeight = pinnedHeight <= viewHeight * MAX_PINNED_SHARE ? pinnedHeight : 0;
  const yOf = (band: PlacedBand): number => (band.top < fixedHeight ? band.top : band.top - scrollTop);
  const visible: VisibleBand[] = [];
  for (const band of bands) {
    const y = yOf(band);
    const clipTop = band.top < fixedHeight ? 0 : fixedHeight;
    if (y >= viewHeight) break;
    if (y + band.height > clipTop) visible.push({ band, y, clipTop });
  }
  return {
    bands: visible,
    rows: visible.flatMap((band) => rowsOf(band, viewHeight)),
    fixedHeight,
    trackMiddle(track) {
      const shelf = bands.find((band) => band.isTrack && band.track === track)?.shelves[0];
      return shelf && this.rowMiddle(shelf.id, 0);
    },
    rowMiddle(shelf, depth) {
      const band = bands.find(({ shelves }) => shelves.some(({ id }) => id === shelf));
      const block = band?.blocks.find((candidate) => candidate.shelf.id === shelf) ?? band?.blocks[0];
      return (
        band && block && yOf(band) + block.top + (Math.min(depth, block.rowCount - 1) + 0.5) * block.rowHeight
      );
    },
  };
}

export function rowAt({ rows }: Scene, y: number): VisibleRow | undefined {
  return rows.find((row) => y >= Math.max(row.y, row.clipTop) && y < row.y + row.height);
}
