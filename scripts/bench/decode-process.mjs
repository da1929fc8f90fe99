// Times decode() of the path in the first argument, and prints the result as JSON.
import { decode } from 'tracedrop';

/** The engine compiles in the background, for longer than a few passes over a small input take. */
const WARM_UP_MS = 1000;
const RUNS = 3;
const path = process.argv[2] ?? '';

/** @param {(batch: import('tracedrop').Batch) => number} count @returns {Promise<{ seconds: number, count: number }>} */
async function pass(count) {
  let sum = 0;
  const before = process.cpuUsage();
  for await (const batch of decode(path)) sum += count(batch);
  const { user, system } = process.cpuUsage(before);
  return { seconds: (user + system) / 1e6, count: sum };
}

/** @param {Parameters<typeof pass>[0]} count */
async function bestPass(count) {
  for (const warmAt = performance.now() + WARM_UP_MS; performance.now() < warmAt; ) await pass(count);
  const passes = [];
  for (let run = 0; run < RUNS; run++) passes.push(await pass(count));
  return passes.reduce((a, b) => (a.seconds < b.seconds ? a : b));
}

const batches = await bestPass((batch) => batch.length);
const objects = await bestPass((batch) => {
  let withArgs = 0;
  for (const event of batch) if (event.args) withArgs++;
  return withArgs;
});
console.log(
  JSON.stringify({
    events: batches.count,
    eventsWithArgs: objects.count,
    batchSeconds: batches.seconds,
    objectSeconds: objects.seconds,
  }),
);
