import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Instance } from '../../build/wasm/internal.js';
import { convertedBytes } from '../support/traces.mjs';

// V8 may collect its whole heap at each growth, which is slow in a program that has a large one.
test("the module's memory grows in few steps", async (t) => {
  const { instantiate } = WebAssembly;
  let steps = 0;
  t.mock.method(WebAssembly, 'instantiate', (module, imports) => {
    const notify = imports.env.emscripten_notify_memory_growth;
    imports.env.emscripten_notify_memory_growth = () => {
      steps++;
      notify();
    };
    return instantiate(module, imports);
  });
  const slice = (_, ts) => ({ ph: 'X', name: 'a', ts, dur: 1, args: { text: `${ts}`.padEnd(2000) } });
  const trace = Buffer.from(JSON.stringify(Array.from({ length: 15_000 }, slice)));
  await convertedBytes(trace, { to: 'spall' }); // It holds all slices, to sort them.
  assert.ok(steps >= 1 && steps <= 5, `${steps} steps`);
});

test('nearly all of the 4 GiB can be had, and then it is out of memory', async () => {
  const instance = await Instance.create();
  for (let taken = 0; taken < 4000; taken += 50) instance.allocate(50 * 2 ** 20);
  assert.throws(() => instance.allocate(100 * 2 ** 20), { code: 'out-of-memory' });
});
