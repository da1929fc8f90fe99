// Slices with recorded nesting come neither in the order of their starts nor in that of their ends.
import assert from 'node:assert/strict';
import { test } from 'node:test';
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

async function warningsOf(trace, to) {
  const messages = [];
  await convertedBytes(trace, { to, onWarning: ({ message }) => messages.push(message) });
  return messages.join();
}

test('a slice that starts with its parent is no backward step of the clock', async () => {
  for (const to of ['json', 'cvf']) {
    assert.equal(await warningsOf(spallOf([...callsAt(0), ...callsAt(10)]), to), '');
    assert.match(await warningsOf(spallOf([...callsAt(10), ...callsAt(10)]), to), /backward step/);
  }
});

test('CVF output groups such slices by name all the same', async () => {
  const calls = spallOf(Array.from({ length: 2000 }, (_, i) => callsAt(10 * i)).flat());
  const written = Buffer.from(await convertedBytes(calls, { to: 'cvf' })).toString('latin1');
  assert.equal(written.split('second').length - 1, 1);
});
