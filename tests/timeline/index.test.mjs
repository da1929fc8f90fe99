// Holds the answers of the level-of-detail index against a scan of all events.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { asEvent, jsonBytes, loadStore, randomTree, shuffled, storedItems } from './support.mjs';

const WIDTH = 500;
const PALETTE = Uint32Array.from({ length: 32 }, (_, index) => 0xff000000 + 0x030507 * (index + 1));

function paintRow(store, view, shelf, depth) {
  const { strips, labels } = store.paint({
    ...view,
    width: WIDTH,
    markWidth: 1,
    labelWidth: 20,
    palette: PALETTE,
    rows: Uint32Array.of(shelf, depth, 1),
  });
  return { pixels: new Uint32Array(strips.buffer), labels };
}

/** Around one of `times`, at any zoom. The span is WIDTH times a power of two, so pixels are exact. */
function randomView(random, times) {
  const pixel = 2 ** random(32);
  const start = times[random(times.length)] - random(WIDTH * pixel);
  return { start, end: start + WIDTH * pixel, pixelOf: (time) => Math.floor((time - start) / pixel) };
}

for (const seed of [1, 2, 3]) {
  const random = seeded(seed);
  const slices = randomTree(random, 12_000);
  const starts = slices.map(({ start }) => start);
  const loading = loadStore(jsonBytes(shuffled(slices, random).map(asEvent)));

  test(`seed ${seed}: shuffled slices get their depth and self time back`, async () => {
    const items = storedItems(await loading).sort((a, b) => a.start - b.start);
    assert.deepEqual(
      items.map(({ name, start, dur, depth, self }) => ({ name, start, dur, depth, self })),
      slices,
    );
  });

  test(`seed ${seed}: every occupied pixel has ink, no gap wider than two pixels has, and wide slices have labels`, async () => {
    const store = await loading;
    for (let round = 0; round < 150; round++) {
      const view = randomView(random, starts);
      const depth = random(5);
      const { pixels, labels } = paintRow(store, view, 0, depth);
      const mustHaveInk = new Uint8Array(WIDTH);
      const mayHaveInk = new Uint8Array(WIDTH);
      const wide = [];
      for (const { name, start, dur } of slices.filter((slice) => slice.depth === depth)) {
        const [from, to] = [view.pixelOf(start), view.pixelOf(start + dur)];
        if (to < 0 || from >= WIDTH) continue;
        mustHaveInk.fill(1, Math.max(from, 0), Math.max(from + 1, to, 0));
        mayHaveInk.fill(1, Math.max(from - 1, 0), to + 2);
        if (Math.min(to - 1, WIDTH) - Math.max(from, -1) >= 20) wide.push([name, dur]);
      }
      for (let x = 1; x < WIDTH - 1; x++) {
        assert.ok(pixels[x] ? mayHaveInk[x] : !mustHaveInk[x], `pixel ${x} of round ${round}`);
      }
      assert.deepEqual(
        labels.map(([, , , , dur, name]) => [name, dur]),
        wide,
      );
    }
  });

  test(`seed ${seed}: picking finds the slice at a time, or the nearest within the tolerance`, async () => {
    const store = await loading;
    for (let round = 0; round < 300; round++) {
      const depth = random(5);
      const time = starts[random(starts.length)] + random(2000) - 1000;
      const tolerance = random(300);
      const distance = ({ start, dur }) => Math.max(0, start - time, time - start - dur);
      const nearest = Math.min(...slices.filter((slice) => slice.depth === depth).map(distance));
      const picked = store.pick(0, depth, time, tolerance);
      assert.equal(picked && distance(picked), nearest <= tolerance ? nearest : null);
    }
  });
}

test('a counter that came out of order shows the extremes of each pixel', async () => {
  const random = seeded(4);
  const points = randomTree(random, 5000).map(({ start }, index) => ({
    start,
    value: index < 2 ? index * 65534 : random(65535),
  }));
  const store = await loadStore(
    jsonBytes(
      shuffled(points, random).map(({ start, value }) => ({
        ph: 'C',
        pid: 1,
        name: 'n',
        ts: start / 1000,
        args: { value },
      })),
    ),
  );
  assert.deepEqual(
    storedItems(store).map(({ start, value }) => ({ start, value })),
    points,
  );
  for (let round = 0; round < 60; round++) {
    const view = randomView(
      random,
      points.map(({ start }) => start),
    );
    const { pixels } = paintRow(store, view, 0, 0);
    const inForce = Array.from({ length: WIDTH + 4 }, () => []);
    for (const [index, { start, value }] of points.entries()) {
      const last = Math.min(WIDTH + 1, view.pixelOf(points[index + 1]?.start ?? start));
      for (let x = Math.max(-2, view.pixelOf(start)); x <= last; x++) inForce[x + 2].push(value);
    }
    for (let x = 0; x < WIDTH; x++) {
      const [own, near] = [inForce[x + 2], inForce.slice(x, x + 5).flat()];
      const [low, high] = [(pixels[x] & 0xffff) - 1, (pixels[x] >>> 16) - 1];
      assert.equal(pixels[x] !== 0, own.length > 0, `pixel ${x} of round ${round}`);
      if (own.length === 0) continue;
      assert.ok(
        Math.min(...near) <= low && low <= Math.min(...own),
        `the low of pixel ${x} of round ${round}`,
      );
      assert.ok(
        Math.max(...near) >= high && high >= Math.max(...own),
        `the high of pixel ${x} of round ${round}`,
      );
    }
  }
});

test('instants have labels only once few of them are on screen', async () => {
  const store = await loadStore(
    jsonBytes(Array.from({ length: 20 }, (_, ts) => ({ ph: 'i', name: 'tick', tid: 1, ts }))),
  );
  const labelsUpTo = (end) => paintRow(store, { start: 0, end }, 0, 0).labels.length;
  assert.deepEqual([labelsUpTo(20_000), labelsUpTo(2900)], [0, 3]);
});
