import { seeded } from './random.mjs';

/** The text of `perf script`. @param {number} samples @returns {Generator<Uint8Array>} */
export function* perfScript(samples) {
  const random = seeded(1);
  /** @type {string[]} */
  const stack = [];
  for (let i = 0; i < samples; i++) {
    stack.length = Math.max(0, stack.length - random(4));
    while (stack.length < 12)
      stack.push(`\t${1000 + random(9)} step_${stack.length}_${random(5)}+0x1c (/srv/app)\n`);
    yield Buffer.from(
      `app 7 ${(1 + i / 4000).toFixed(6)}: 250000 cpu-clock:\n${stack.toReversed().join('')}\n`,
    );
  }
}
