// Slices with recorded nesting come neither in the order of their starts nor in that of their ends.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode } from 'tracedrop';
import { begin, end, spallOf } from '../support/samples.mjs';
import { convertedBytes } from '../support/traces.mjs';

const callsAt = (t) => [
  begin(t, 'outer'),
  begin(t, 'first'),
  end(t + 2),
  begin(t + 3, 'second'),
  end(t + 5),
  end(t + 6),
];

async function warningsOf(trace, to, filter) {
  const messages = [];
  await convertedBytes(trace, { to, filter, onWarning: ({ message }) => messages.push(message) });
  return messages.join();
}

test('a slice that starts with its parent is no backward step of the clock', async () => {
  for (const to of ['json', 'cvf']) {
    assert.equal(await warningsOf(spallOf([...callsAt(0), ...callsAt(10)]), to), '');
    assert.match(await warningsOf(spallOf([...callsAt(10), ...callsAt(10)]), to), /backward step/);
  }
});

test('a range finds no backward step in a clock that has none, and hides none', async () => {
  const forward = spallOf([0, 10, 20].flatMap(callsAt));
  for (let from = 0; from < 24; from++) {
    for (let until = from + 3; until < 30; until += 3)
      assert.doesNotMatch(
        await warningsOf(forward, 'json', { from: `${from}us`, until: `${until}us` }),
        /backward/,
      );
  }
  const backward = spallOf([0, 10, 10, 20].flatMap(callsAt));
  assert.match(await warningsOf(backward, 'json', { from: '1us', until: '24us' }), /backward step/);
  assert.match(await warningsOf(backward, 'json', { from: '13us', until: '14us' }), /backward step/);
});

test('a choice of names has no nesting to lose at a backward step', async () => {
  const backward = spallOf([10, 0].flatMap(callsAt));
  assert.match(await warningsOf(backward, 'json'), /1 slice at a backward step/);
  assert.equal(await warningsOf(backward, 'json', { name: 'outer' }), '');
});

test('an empty slice at the end of its parent stays in it, also after a backward step', async () => {
  const trace = spallOf([...callsAt(100), begin(0, 'parent'), begin(5, 'empty'), end(5), end(5)]);
  const depths = [];
  const written = Buffer.from(await convertedBytes(trace, { to: 'spall' }));
  for await (const batch of decode(written)) {
    for (const [i, { name }] of [...batch].entries())
      if (name === 'empty') depths.push(batch.columns.depth[i]);
  }
  assert.deepEqual(depths, [1]);
});

test('CVF output groups such slices by name all the same', async () => {
  const calls = spallOf(Array.from({ length: 2000 }, (_, i) => callsAt(10 * i)).flat());
  const written = Buffer.from(await convertedBytes(calls, { to: 'cvf' })).toString('latin1');
  assert.equal(written.split('second').length - 1, 1);
});
