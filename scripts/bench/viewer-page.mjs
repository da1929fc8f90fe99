// Measures tracedrop's viewer in a browser of its own.
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { launchChromium } from '../lib/chromium.mjs';

/** @typedef {import('tracedrop/viewer').TracedropViewer} Viewer */

/**
 * @typedef {object} Load
 * @property {number} readySeconds
 * @property {number} firstPictureSeconds
 * @property {number} slices
 * @property {boolean} isThinned
 * @property {number} peakBytes over all of the browser's processes, above their idle size; 0 except on Linux
 * @property {number} showMs the 95th percentile
 */

/** @param {number[]} pids @returns {number} */
function residentBytes(pids) {
  let total = 0;
  for (const pid of pids) {
    try {
      for (const [, size] of readFileSync(`/proc/${pid}/status`, 'utf8').matchAll(
        /^Rss(?:Anon|Shmem):\s*(\d+)/gm,
      ))
        total += Number(size) * 1024;
    } catch {
      // The process has ended, or this is not Linux.
    }
  }
  return total;
}

/** Runs in the page. Resolves when the next load ends. @returns {Promise<{ ready: number, firstPicture: number }>} */
function timeNextLoad() {
  const viewer = /** @type {Viewer} */ (document.querySelector('tracedrop-viewer'));
  const hasInk = () => {
    const canvas = /** @type {HTMLCanvasElement | null | undefined} */ (
      viewer.shadowRoot?.querySelector('canvas.tracks')
    );
    const pixels = canvas?.getContext('2d')?.getImageData(0, 0, 40, 400).data ?? [];
    return pixels.some(
      (red, i) =>
        i % 4 === 0 && Math.abs(red - (pixels[i + 2] ?? 0)) + Math.abs(red - (pixels[i + 1] ?? 0)) > 50,
    );
  };
  return new Promise((resolve, reject) => {
    let start = 0;
    let firstPicture = Infinity;
    const look = () => {
      if (viewer.summary?.slices && hasInk()) firstPicture = performance.now() - start;
      else if (viewer.state === 'loading') setTimeout(look, 30);
    };
    viewer.addEventListener('statechange', () => {
      start ||= performance.now();
      const elapsed = performance.now() - start;
      if (viewer.state === 'loading') look();
      if (viewer.state === 'ready')
        resolve({ ready: elapsed, firstPicture: Math.min(firstPicture, elapsed) });
      if (viewer.state === 'error')
        reject(new Error(viewer.shadowRoot?.querySelector('[role=alert]')?.textContent ?? ''));
    });
  });
}

/** Runs in the page: views from the whole trace down to a microsecond, a frame apart. @returns {Promise<number>} */
async function timeShows() {
  const viewer = /** @type {Viewer} */ (document.querySelector('tracedrop-viewer'));
  const { start = 0, end = 0 } = viewer.summary ?? {};
  const times = [];
  for (let i = 0; i < 240; i++) {
    const span = (end - start) ** (1 - (i % 40) / 40);
    const from = start + (end - start - span) * ((i * 0.618) % 1);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 8)));
    const before = performance.now();
    await viewer.show({ start: from, end: from + span });
    if (i >= 40) times.push(performance.now() - before);
  }
  return times.sort((a, b) => a - b)[Math.floor(times.length * 0.95)] ?? Infinity;
}

/**
 * @param {string} address of the site @param {{ path: string } | { url: string }} trace
 * @returns {Promise<Load>}
 */
export async function measureViewer(address, trace) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 }, serviceWorkers: 'block' });
    await page.goto(address);
    await delay(1000);
    const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
    const pids = processInfo.map(({ id }) => id);
    const idle = residentBytes(pids);
    let peak = idle;
    const sampler = setInterval(() => (peak = Math.max(peak, residentBytes(pids))), 100);

    const loading = page.evaluate(timeNextLoad);
    if ('path' in trace) await page.setInputFiles('input[type=file]', trace.path);
    else await page.evaluate((url) => location.assign(`#url=${url}`), trace.url);
    const { ready, firstPicture } = await loading.finally(() => clearInterval(sampler));
    return {
      readySeconds: ready / 1000,
      firstPictureSeconds: firstPicture / 1000,
      peakBytes: Math.max(peak, residentBytes(pids)) - idle,
      slices: await page.evaluate(() => document.querySelector('tracedrop-viewer')?.summary?.slices ?? 0),
      isThinned: (await page.getByText(/is thinned|do not fit in memory/).count()) > 0,
      showMs: await page.evaluate(timeShows),
    };
  } finally {
    await browser.close();
  }
}

/** Runs in a worker: reads a file as the viewer does, and drops its bytes. @param {MessageEvent<Blob>} event */
async function readAlone({ data }) {
  const before = performance.now();
  const reader = data.stream().getReader({ mode: 'byob' });
  Object.assign(globalThis, { reader }); // Or Chromium may collect it in the midst of a read.
  for (let read = await reader.read(new Uint8Array(1 << 20)); !read.done; )
    read = await reader.read(new Uint8Array(read.value.buffer));
  postMessage(performance.now() - before);
}

/** What no load can be faster than. @param {string} address of the site @param {string} path @returns {Promise<number>} */
export async function readingSeconds(address, path) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(address);
    await page.setContent('<input type="file">');
    await page.setInputFiles('input', path);
    const milliseconds = await page.evaluate((script) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script])));
      worker.postMessage(document.querySelector('input')?.files?.[0]);
      return new Promise((resolve) => worker.addEventListener('message', ({ data }) => resolve(data)));
    }, `onmessage = ${readAlone}`);
    return milliseconds / 1000;
  } finally {
    await browser.close();
  }
}
