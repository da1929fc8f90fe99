// Times decode() of the path in the first argument, and prints the result as JSON.
import { decode } from 'tracedrop';

const WARM_UPS = 2;
const RUNS = 3;
const path = process.argv[2] ?? '';

/** @param {(batch: import('tracedrop').Batch) => void} use @returns {Promise<number>} */
async function bestSeconds(use) {
  let best = Infinity;
  for (let run = -WARM_UPS; run < RUNS; run++) {
    const before = process.cpuUsage();
    for await (const batch of decode(path)) use(batch);
    const { user, system } = process.cpuUsage(before);
    if (run >= 0) best = Math.min(best, (user + system) / 1e6);
  }
  return best;
}

let events = 0;
let eventsWithArgs = 0;
const batchSeconds = await bestSeconds((batch) => {
  events += batch.length;
});
const objectSeconds = await bestSeconds((batch) => {
  for (const event of batch) if (event.args) eventsWithArgs++;
});
const passes = WARM_UPS + RUNS;
console.log(
  JSON.stringify({
    events: events / passes,
    eventsWithArgs: eventsWithArgs / passes,
    batchSeconds,
    objectSeconds,
  }),
);
