// Which traces of a folder are one recording, and what is counted as lost.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lttng, readCtf } from '../../support/ctf.mjs';

const DAY_US = 86_400e6;
const CLASSES = { a_begin: {}, a_end: {}, tick: {} };

/** Each trace is `[events, layout]`, and gets a folder of its own. */
function folder(...traces) {
  const filesOf = ([events, layout], i) =>
    Object.entries(lttng(events, { context: { vpid: 1, vtid: 2 }, events: CLASSES, ...layout })).map(
      ([name, bytes]) => [`${i}/${name}`, bytes],
    );
  return Object.fromEntries(traces.flatMap(filesOf));
}

const foldersOf = ({ recordings }) =>
  recordings.map(({ paths }) => [...new Set(paths.map((path) => path[0]))].sort().join(''));
const durations = ({ slices }) => slices.map(({ dur, args }) => [dur, args?.unfinished ?? false]).sort();
const span = (start, end) => [
  [start, 'a_begin'],
  [end, 'a_end'],
];
const openSpan = (start, end) => [
  [start, 'a_begin'],
  [end, 'tick'],
];

test('traces that share a UUID, of their own or of their clock, are one recording', async () => {
  const layouts = [
    { recording: 1, boot: 1 },
    { recording: 2, boot: 2 },
    { recording: 3, boot: 1 },
    { recording: 4, boot: 4 },
    { recording: 4, boot: 2 },
  ];
  const { info, warnings } = await readCtf(
    folder(...layouts.map((layout, i) => [span(10 * i, 10 * i + 1), layout])),
  );
  assert.deepEqual(foldersOf(info), ['02', '134']);
  assert.deepEqual(warnings, []);
});

test('a span can begin in one chunk of a trace and end in the next', async () => {
  const read = await readCtf(folder([[[0, 'a_begin']]], [[[7, 'a_end']]]));
  assert.deepEqual(durations(read), [[7, false]]);
});

test('a trace ends its own unfinished spans, although another on its clock comes days later', async () => {
  for (const boot of [1, 2]) {
    const later = [openSpan(3 * DAY_US, 3 * DAY_US + 2), { recording: 2, boot }];
    assert.deepEqual(durations(await readCtf(folder([openSpan(0, 5)], later))), [
      [2, true],
      [5, true],
    ]);
  }
});

test('an end of another recording closes nothing, and the same thread gets a pid of its own', async () => {
  const read = await readCtf(
    folder([openSpan(0, 5)], [[[1, 'a_end'], ...span(2, 3)], { recording: 2, boot: 2 }]),
  );
  assert.deepEqual(durations(read), [
    [1, false],
    [5, true],
  ]);
  assert.notEqual(read.slices[0].pid, read.slices[1].pid);
  assert.deepEqual(read.info.losses, [{ kind: 'unpaired', name: 'ends with no begin', count: 1 }]);
});

test('each recording has its own environment', async () => {
  const traces = [1, 2].map((n) => [span(0, 1), { recording: n, boot: n, env: { hostname: `host${n}` } }]);
  const { info } = await readCtf(folder(...traces));
  assert.deepEqual(
    info.recordings.map(({ metadata }) => metadata.hostname),
    ['host1', 'host2'],
  );
});

test('a span whose end was missed is counted', async () => {
  const events = [
    [0, 'syscall_entry_read'],
    [1, 'syscall_entry_read'],
    [3, 'syscall_exit_read'],
  ];
  const read = await readCtf(lttng(events));
  assert.deepEqual(durations(read), [[2, false]]);
  assert.deepEqual(read.info.losses, [{ kind: 'unshown', name: 'spans whose end was lost', count: 1 }]);
});
