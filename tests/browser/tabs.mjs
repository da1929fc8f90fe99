// Reads and works the analysis tabs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fixture, read, slicesOf } from '../support/traces.mjs';

export const PYTHON = 'cvf/func-args.cvf';
export const GAME = 'utracy/two-threads/trace.utracy';
const UNITS = { ns: 1e-3, µs: 1, ms: 1e3, s: 1e6 };

export const slicesIn = async (name) =>
  slicesOf((await read(fixture(name))).events).sort((a, b) => a.ts - b.ts);
export async function settled(page) {
  await page.locator('.answer').first().waitFor();
  await page.locator('.answer[aria-busy=true]').first().waitFor({ state: 'detached' });
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const told = (page, selector, text) =>
  page.locator(selector).getByText(text, { exact: true }).waitFor();

export async function click(page, locator) {
  await locator.click();
  await settled(page);
}

export const openTab = (page, name) => click(page, page.getByRole('tab', { name }));

/** Shown durations have three digits. */
export function assertShows(text, micros) {
  const [, number, unit] = /([\d.]+) (ns|µs|ms|s)\b/.exec(text);
  assert.ok(Math.abs(number * UNITS[unit] - micros) <= 0.006 * micros, `"${text}" for ${micros} µs`);
}

/** The rows, as objects by heading. */
export function tableOf(page) {
  return page.locator('table.names').evaluate(({ rows }) => {
    const [headings, ...others] = [...rows].map(({ cells }) => [...cells].map((cell) => cell.textContent));
    return others.map((cells) => Object.fromEntries(cells.map((text, i) => [headings[i], text])));
  });
}

export async function choose(page, label, value) {
  await page.getByLabel(label, { exact: true }).selectOption(value);
  await settled(page);
}

/** The text of what the first CSV button downloads. */
export async function csvOf(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'CSV').first().click()]);
  return readFileSync(await download.path(), 'utf8');
}

export const boxOf = (graph, name) => graph.getByRole('button', { name, exact: true }).first();
