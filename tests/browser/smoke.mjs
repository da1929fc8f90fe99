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
  const until = async (holds) => {
    for (let tries = 0; !holds(); tries++) {
      if (tries > 1000) throw new Error(`never: ${holds}`);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  await viewer.open(await (await fetch('trace')).blob());
  await viewer.show(viewer.view);
  const canvas = find('canvas.tracks');
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const colored = data.filter((red, i) => i % 4 === 0 && Math.abs(red - data[i + 2]) > 30).length;
  dispatchEvent(new KeyboardEvent('keydown', { key: '.' }));
  await until(() => find('.details h2'));
  const before = viewer.view;
  await viewer.show({ start: before.start + 1000, end: before.start + 1100 });
  const zoomedIn = viewer.view;
  const isAt = (view) => Math.abs(viewer.view.end - view.end) < 0.01;
  dispatchEvent(new KeyboardEvent('keydown', { key: '0' }));
  await until(() => !find('[aria-label="Previous view"]').disabled);
  history.back();
  await until(() => isAt(zoomedIn));
  find('[aria-label="Next view"]').click();
  await until(() => isAt(before));
  history.go(-2);
  await until(() => viewer.state === 'empty');
  history.forward();
  await until(() => viewer.state === 'ready' && isAt(zoomedIn));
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
