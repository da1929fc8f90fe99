// Opens our folded stacks and our JSON in speedscope, and has it export what it shows.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { convertedBytes, read } from '../support/traces.mjs';
import { startSpeedscope } from './consumers.mjs';
import { TRACES } from './inputs.mjs';
import { ns, selfTimes, slicesIn } from './model.mjs';

let speedscope;
before(async () => {
  speedscope = await startSpeedscope();
});
after(() => speedscope.close());

/** Whoever writes the JSON, speedscope cannot pair nameless ends, nor sort slices that touch at one time. */
const ONLY_AS_FOLDED = ["CMake's JSON", 'Spall with a coarse clock'];

/** speedscope appends a slice's args to its name. */
const shownName = ({ name, args }) => (args ? `${name} ${JSON.stringify(args)}` : name);

/** The slices of an evented profile. Its times count from the thread's first event. */
function slicesShown(frames, { events }, tid, inNanoseconds = ns) {
  const slices = [];
  const open = [];
  for (const { type, frame, at } of events) {
    if (type === 'C') open.pop().end = inNanoseconds(at);
    else open.push(slices[slices.push({ name: frames[frame].name, tid, start: inNanoseconds(at) }) - 1]);
  }
  return slices;
}

for (const [title, source] of Object.entries(TRACES)) {
  test(`speedscope shows the self times of ${title} as folded stacks`, async () => {
    const { shared, profiles } = await speedscope.open(
      'trace.folded',
      await convertedBytes(source, { to: 'folded' }),
    );
    const shown = selfTimes(slicesShown(shared.frames, profiles[0], 0, (at) => at));
    assert.deepEqual(
      shown,
      selfTimes(slicesIn((await read(source)).events), ({ name }) => name.replaceAll(';', ',')),
    );
  });

  if (ONLY_AS_FOLDED.includes(title)) continue;

  test(`speedscope shows the threads and self times of ${title} as JSON`, async () => {
    const slices = slicesIn((await read(source)).events);
    const { shared, profiles, complaints } = await speedscope.open(
      'trace.json',
      await convertedBytes(source),
    );
    assert.deepEqual(complaints, []);
    assert.equal(profiles.length, new Set(slices.map(({ pid, tid }) => `${pid} ${tid}`)).size);
    const shown = profiles.flatMap((profile, tid) => slicesShown(shared.frames, profile, tid));
    assert.deepEqual(selfTimes(shown), selfTimes(slices, shownName));
  });
}
