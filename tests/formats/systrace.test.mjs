// The kernel's trace as text, in JSON's "systemTraceEvents".
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { foldedOf } from '../support/stacks.mjs';
import { assertChunkingNeverShows, convertedBytes, convertedJson, read } from '../support/traces.mjs';

const TEXT = `# tracer: nop
#
          <idle>-0     (-----) [001] d..3  10.000000: sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=UI-1 [x] next_pid=21 next_prio=110
        UI-1 [x]-21    (   20) [001] ...1  10.000100: tracing_mark_write: B|20|draw|frame
        UI-1 [x]-21    (   20) [001] ...1  10.000200: tracing_mark_write: B|20|measure
        UI-1 [x]-21    (   20) [001] ...1  10.000250: tracing_mark_write: C|20|queued|3
        UI-1 [x]-21    (   20) [001] ...1  10.000300: tracing_mark_write: E
        UI-1 [x]-21    (   20) [001] ...1  10.000350: tracing_mark_write: S|20|load|7
        UI-1 [x]-21    (   20) [001] d.h4  10.000400: sched_wakeup: comm=io pid=22 prio=120 success=1 target_cpu=000
        UI-1 [x]-21    (   20) [001] d..2  10.000450: cpu_idle: state=1 cpu_id=0
           <...>-22 [000] 10.000500: 0: F|20|load|7
        UI-1 [x]-21    (   20) [001] ...1  10.000600: tracing_mark_write: E|20
        UI-1 [x]-21    (   20) [001] ...1  10.000650: cpu_frequency: state=960000 cpu_id=1
        UI-1 [x]-21    (   20) [001] d..3  10.000700: sched_switch: prev_comm=UI-1 [x] prev_pid=21 prev_prio=110 prev_state=D|K ==> next_comm=swapper/1 next_pid=0 next_prio=120`;
const OWN = { ph: 'X', name: 'own', pid: 20, tid: 21, ts: 10_000_220, dur: 30 };
const jsonWith = (systemTraceEvents) =>
  Buffer.from(JSON.stringify({ traceEvents: [OWN], systemTraceEvents }));

test('records and JSON output pass the text on as it is', async () => {
  assert.deepEqual((await read(jsonWith(TEXT))).events, [OWN]);
  assert.equal((await convertedJson(jsonWith(TEXT))).systemTraceEvents, TEXT);
});

test("its markers nest with the file's own slices", async () => {
  const folded = await foldedOf(jsonWith(TEXT), { filter: { thread: '21' } });
  assert.deepEqual(folded, {
    'draw|frame': 400_000,
    'draw|frame;measure': 70_000,
    'draw|frame;measure;own': 30_000,
  });
});

test('it gives switches, wake-ups, counters and async spans, with any line ends and in any chunks', async () => {
  for (const text of [TEXT, `${TEXT}\n`.replaceAll('\n', '\r\n')]) {
    const { events, info } = await assertChunkingNeverShows(jsonWith(text), { value: 'time' });
    const shown = events.map(({ ph, name, ts, dur, args }) => [ph, name, ts && ts - 10_000_000, dur, args]);
    assert.deepEqual(
      shown.filter(([ph, name]) => ph !== 'M' && !/draw|measure|own/.test(name)),
      [
        ['C', 'queued', 250, undefined, { value: 3 }],
        ['i', 'sched_wakeup', 400, undefined, { comm: 'io', pid: 22, target_cpu: 0, in_interrupt: true }],
        ['C', 'CPU 1 frequency', 650, undefined, { value: 960_000 }],
        ['X', 'UI-1 [x]', 0, 700, { end_state: 2, tid: 21, pid: 20 }],
        ['b', 'load', 350, undefined, undefined],
        ['e', 'load', 500, undefined, undefined],
      ],
    );
    assert.deepEqual(info.losses, [{ kind: 'unshown', name: 'cpu_idle events', count: 1 }]);
  }
});

test('a text that is cut keeps its whole lines', async () => {
  // Of a string that is not closed, JSON is read only from its first 4 KiB on.
  const bytes = jsonWith(`${'# a remark\n'.repeat(400)}${TEXT}`);
  const folded = await foldedOf(bytes.subarray(0, bytes.indexOf('S|20|load')));
  assert.equal(folded['draw|frame;measure'], 70_000);
});

test('a writer that drops the text has its slices, however many', async () => {
  const line = (i, marker) => `a-5 [000] ${(i / 1e6).toFixed(6)}: tracing_mark_write: ${marker}\n`;
  const text = Array.from({ length: 20_000 }, (_, i) => line(2 * i, 'B|5|step') + line(2 * i + 1, 'E')).join(
    '',
  );
  const { events } = await read(await convertedBytes(jsonWith(text), { to: 'spall' }));
  assert.equal(events.filter(({ name }) => name === 'step').length, 20_000);
});
