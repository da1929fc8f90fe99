// What the viewer's canvases share. They draw in device pixels, so that lines and text are sharp.
import { FONT } from './theme.js';

const MAX_CACHED_WIDTHS = 20_000;

/** Sizes a canvas's bitmap to its box, and returns its context with the font set. */
export function prepareCanvas(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D {
  const deviceWidth = Math.max(1, Math.round(width * devicePixelRatio));
  const deviceHeight = Math.max(1, Math.round(height * devicePixelRatio));
  if (canvas.width !== deviceWidth || canvas.height !== deviceHeight) {
    canvas.width = deviceWidth;
    canvas.height = deviceHeight;
    canvas.style.width = `${deviceWidth / devicePixelRatio}px`;
    canvas.style.height = `${deviceHeight / devicePixelRatio}px`;
  }
  const context = canvas.getContext('2d')!;
  context.font = `${11 * devicePixelRatio}px ${FONT}`;
  context.textBaseline = 'middle';
  context.imageSmoothingEnabled = false;
  return context;
}

const widths = new Map<string, number>();
let measuredAtRatio = 0;

export function textWidth(context: CanvasRenderingContext2D, text: string): number {
  if (widths.size > MAX_CACHED_WIDTHS || measuredAtRatio !== devicePixelRatio) widths.clear();
  measuredAtRatio = devicePixelRatio;
  let width = widths.get(text);
  if (width === undefined) {
    width = context.measureText(text).width;
    widths.set(text, width);
  }
  return width;
}

/** As much of `text` as fits, with an ellipsis; nothing if too little does to be read. */
export function fitText(context: CanvasRenderingContext2D, text: string, room: number): string {
  const width = textWidth(context, text);
  if (width <= room) return text;
  for (let count = Math.floor((text.length * room) / width) - 1; count >= 2; count--) {
    const shortened = `${text.slice(0, count).replace(/[\ud800-\udbff]$/, '')}…`;
    if (textWidth(context, shortened) <= room) return shortened;
  }
  return '';
}
