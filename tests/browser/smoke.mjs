// What is tried in the browsers that Playwright cannot drive.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { tracedrop } from '../support/cli.mjs';
import { fixturePath, read, slicesOf } from '../support/traces.mjs';

const TRACE = fixturePath('spall/v3-threads-names/trace.spall');

export function writeSiteWithTrace(folder) {
  tracedrop(['site', folder]);
  copyFileSync(TRACE, join(folder, 'trace'));
}

/** Runs in that site's page. It opens the trace, draws it and selects a slice. */
export async function inPage() {
  const viewer = document.querySelector('tracedrop-viewer');
  const find = (selector) => viewer.shadowRoot.querySelector(selector);
  await viewer.open(await (await fetch('trace')).blob());
  await viewer.show(viewer.view);
  const canvas = find('canvas.tracks');
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const colored = data.filter((red, i) => i % 4 === 0 && Math.abs(red - data[i + 2]) > 30).length;
  dispatchEvent(new KeyboardEvent('keydown', { key: '.' }));
  while (!find('.details h2')) await new Promise((resolve) => setTimeout(resolve, 50));
  return {
    slices: viewer.summary.slices,
    hasInk: colored > 10_000,
    selected: find('.details h2').textContent,
  };
}

export const EXPECTED_IN_PAGE = {
  slices: slicesOf((await read(TRACE)).events).length,
  hasInk: true,
  selected: 'main',
};
