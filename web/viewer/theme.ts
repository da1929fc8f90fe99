// The colours for canvases. Those of the interface are in styles/controls.css, and are read from there.

const PALETTE_SIZE = 32;
const CHROMA = 0.095;
const TOKENS = [
  'surface',
  'raised',
  'line',
  'grid',
  'text',
  'muted',
  'accent',
  'wash',
  'hit',
  'veil',
] as const;

export type Theme = Record<(typeof TOKENS)[number], string> & {
  /** The colours of names, as RGBA bytes. */
  palette: Uint32Array;
};

export const FONT = 'system-ui, -apple-system, "Segoe UI", sans-serif';

/** Hues at equal lightness, in OKLCH, so that no name stands out by its colour alone. */
function paletteColor(index: number, isDark: boolean): number {
  const hue = (2 * Math.PI * ((index * 13) % PALETTE_SIZE)) / PALETTE_SIZE;
  const lightness = (isDark ? 0.68 : 0.79) + (index % 2) * 0.055;
  const a = CHROMA * Math.cos(hue);
  const b = CHROMA * Math.sin(hue);
  const l = (lightness + 0.3963 * a + 0.2158 * b) ** 3;
  const m = (lightness - 0.1056 * a - 0.0639 * b) ** 3;
  const s = (lightness - 0.0895 * a - 1.2915 * b) ** 3;
  const linear = [
    4.0767 * l - 3.3077 * m + 0.231 * s,
    -1.2684 * l + 2.6098 * m - 0.3413 * s,
    -0.0042 * l - 0.7034 * m + 1.7076 * s,
  ];
  return linear.reduce(
    (color, value, i) => color | (Math.round(255 * Math.max(0, Math.min(1, value)) ** (1 / 2.2)) << (8 * i)),
    0xff << 24,
  );
}

export function readTheme(element: Element): Theme {
  const style = getComputedStyle(element);
  const isDark = style.colorScheme === 'dark';
  const colors = Object.fromEntries(TOKENS.map((token) => [token, style.getPropertyValue(`--${token}`)]));
  return {
    ...colors,
    palette: Uint32Array.from({ length: PALETTE_SIZE }, (_, index) => paletteColor(index, isDark)),
  } as Theme;
}

export function cssColor(rgba: number): string {
  return `rgb(${rgba & 255} ${(rgba >> 8) & 255} ${(rgba >> 16) & 255})`;
}

/** The colour for text on `rgba`, which may be dimmed or absent. */
export function textColorOn(rgba: number, theme: Theme): string {
  if (rgba >>> 24 < 255) return theme.muted;
  const luma = 0.3 * (rgba & 255) + 0.59 * ((rgba >> 8) & 255) + 0.11 * ((rgba >> 16) & 255);
  return luma > 118 ? '#14171f' : '#ffffff';
}
