// Quantities as people read them, for the viewer and the terminal.

/** With about three significant digits. */
function rounded(value: number): string {
  return value.toFixed(Math.abs(value) >= 99.95 ? 0 : Math.abs(value) >= 9.995 ? 1 : 2);
}

export function formatCount(count: number): string {
  // toLocaleString would load the locale data, which takes longer than decoding a small trace.
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return power === 0 ? `${bytes} B` : `${rounded(bytes / 1000 ** power)} ${' kMGT'[power]}B`;
}

export function formatDuration(nanoseconds: number): string {
  const size = Math.abs(nanoseconds);
  if (size < 999.5) return `${Math.round(nanoseconds)} ns`;
  if (size < 999.5e3) return `${rounded(nanoseconds / 1e3)} µs`;
  if (size < 999.5e6) return `${rounded(nanoseconds / 1e6)} ms`;
  if (size < 120e9) return `${rounded(nanoseconds / 1e9)} s`;
  return size < 7200e9 ? `${rounded(nanoseconds / 60e9)} min` : `${rounded(nanoseconds / 3600e9)} h`;
}

/** A counter's value, with about three significant digits. */
export function formatValue(value: number): string {
  const power = Math.floor(Math.log10(Math.abs(value)) / 3);
  if (power < 1 || power > 5 || Math.abs(value) < 1e4) return String(Number(value.toPrecision(4)));
  return `${rounded(value / 1000 ** power)} ${' kMGTP'[power]}`;
}

export const NANOSECONDS = 'nanoseconds';

/** An amount of a value, in its unit. Every figure of a table, a box or a tooltip goes through here. */
export function formatAmount(amount: number, unit: string): string {
  if (unit === NANOSECONDS) return formatDuration(amount);
  if (amount < 0) return `-${formatAmount(-amount, unit)}`;
  if (unit === 'bytes') return formatBytes(Math.round(amount));
  const number =
    Number.isInteger(amount) || amount >= 100
      ? formatCount(Math.round(amount))
      : String(Number(amount.toPrecision(3)));
  return unit === 'count' ? number : `${number} ${unit}`;
}

export function counted(count: number, noun: string): string {
  return `${formatAmount(count, 'count')} ${noun}${count === 1 ? '' : 's'}`;
}
