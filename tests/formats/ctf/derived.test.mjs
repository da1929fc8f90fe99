// The slices, tracks and names that need no rule file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ctf, lttngMetadata, PacketWriter } from '../../../scripts/generators/ctf.mjs';
import { loaded } from '../../query/model.mjs';
import { lttng, readCtf } from '../../support/ctf.mjs';
import { joined, read, slicesOf } from '../../support/traces.mjs';

const KERNEL = { env: { domain: 'kernel' } };
const COMMS = { 0: 'swapper', 7: 'bash', 8: 'cat', 9: 'worker' };
const outlineOf = async (...trace) => (await readCtf(lttng(...trace))).outline();
const switchOf = (prev, next) => ({
  prev_comm: COMMS[prev],
  prev_tid: prev,
  prev_state: 1,
  next_comm: COMMS[next],
  next_tid: next,
});
const switchAt = (micros, prev, next, cpu = 0) => [micros, 'sched_switch', switchOf(prev, next), { cpu }];

test('the naming conventions pair events of one thread, across CPUs', async () => {
  for (const [begin, end] of [
    ['_begin', '_end'],
    ['_start', '_end'],
    ['_entry', '_exit'],
    ['_enter', '_exit'],
    ['.begin', '.end'],
    ['', '__return'],
  ]) {
    const events = [
      [0, `a:work${begin}`],
      [1, `a:work${begin}`, {}, { vtid: 3 }],
      [2, `a:work${end}`, {}, { cpu: 1 }],
      [5, `a:work${end}`, {}, { vtid: 3 }],
    ];
    assert.deepEqual(await outlineOf(events), [
      ['a:work', 0, 2, 2],
      ['a:work', 1, 5, 3],
    ]);
  }
});

test('a span has the args of its begin, and those of its end apart', async () => {
  const long = 'x'.repeat(300);
  const { slices } = await readCtf(
    lttng([
      [0, 'a_begin', { n: 1, long }],
      [1, 'a_end', { n: 2 }],
      [2, 'b_begin', { end: 3 }],
      [3, 'b_end', { n: 4 }],
    ]),
  );
  assert.deepEqual(
    slices.map(({ cat, args }) => [cat, args]),
    [
      ['span', { n: 1, long, end: { n: 2 } }],
      ['span', { end: 3, 'end event': { n: 4 } }],
    ],
  );
});

test('a begin needs a class of ends, and an end needs a begin', async () => {
  assert.deepEqual(
    await outlineOf([
      [0, 'timer_start'],
      [1, 'a_end'],
      [2, 'a_begin'],
      [3, 'a_end'],
    ]),
    [['a', 2, 3, 2]],
  );
});

test('an open span lasts to the end of the trace, unless the span around it has ended', async () => {
  const events = [
    [0, 'b_end'],
    [1, 'a_begin'],
    [2, 'b_begin'],
    [3, 'a_end'],
    [4, 'a_begin'],
    [9, 'tick'],
  ];
  const { slices } = await readCtf(lttng(events));
  assert.deepEqual(
    slices.map(({ name, ts, dur, args }) => [name, ts, dur, args?.unfinished]),
    [
      ['a', 1, 2, undefined],
      ['a', 4, 5, true],
    ],
  );
});

test('of spans with the same extent, the outer comes first', async () => {
  const events = [
    ...['a', 'b', 'c'].map((name) => [0, `${name}_begin`]),
    ...['c', 'b', 'a'].map((name) => [1, `${name}_end`]),
  ];
  for (const list of [events, events.map(([micros, name]) => [micros, name, {}, { vtid: 2 + micros }])]) {
    assert.deepEqual(
      (await readCtf(lttng(list))).slices.map(({ name }) => name),
      ['a', 'b', 'c'],
    );
  }
});

test('without thread ids, spans pair on their CPU', async () => {
  const events = [
    [0, 'a_begin'],
    [1, 'a_begin', {}, { cpu: 1 }],
    [2, 'a_end'],
    [3, 'a_end', {}, { cpu: 1 }],
  ];
  const expected = [
    ['a', 0, 2, 'CPU 0'],
    ['a', 1, 3, 'CPU 1'],
  ];
  assert.deepEqual(await outlineOf(events, {}), expected);
  const { outline, slices, processOf } = await readCtf(
    lttng(events, { env: { vpid: 40, procname: 'shop' } }),
  );
  assert.deepEqual([outline(), slices[0].pid, processOf(slices[0])], [expected, 40, 'shop']);
});

test('CPU tracks show what runs, from before the first switch to the end, and nothing while idle', async () => {
  const events = [[0, 'tick'], switchAt(1, 7, 8), switchAt(2, 0, 7, 1), switchAt(4, 8, 0), [6, 'tick']];
  const { outline, slices, events: records, trackOf } = await readCtf(lttng(events, KERNEL));
  assert.deepEqual(outline(), [
    ['bash', 0, 1, 'CPU 0'],
    ['cat', 1, 4, 'CPU 0'],
    ['bash', 2, 6, 'CPU 1'],
  ]);
  assert.deepEqual([slices[1].cat, slices[1].args], ['sched', { end_state: 1, tid: 8 }]);
  const order = records
    .filter(({ name }) => name === 'thread_sort_index')
    .sort((a, b) => a.args.sort_index - b.args.sort_index);
  assert.deepEqual(order.map(trackOf), ['CPU 0', 'CPU 1']);
});

test('a system call follows its thread to another CPU; clone exits twice and exit never', async () => {
  const events = [
    switchAt(0, 0, 7),
    [1, 'syscall_entry_read', { fd: 3 }],
    switchAt(2, 7, 0),
    switchAt(3, 0, 7, 1),
    [4, 'syscall_exit_read', { ret: -11 }, { cpu: 1 }],
    [5, 'syscall_entry_rt_sigreturn', {}, { cpu: 1 }],
    [6, 'syscall_entry_clone', {}, { cpu: 1 }],
    [
      7,
      'sched_process_fork',
      { parent_tid: 7, parent_pid: 7, child_comm: 'bash', child_tid: 9, child_pid: 7 },
      { cpu: 1 },
    ],
    [8, 'syscall_exit_clone', {}, { cpu: 1 }],
    switchAt(9, 0, 9),
    [10, 'syscall_exit_clone'],
    [11, 'compat_syscall_entry_exit'],
    [12, 'sched_process_exit', { comm: 'worker', tid: 9 }],
    [20, 'tick'],
  ];
  const { slices, trackOf, processOf } = await readCtf(lttng(events, KERNEL));
  const calls = slices.filter(({ cat }) => cat === 'span');
  assert.deepEqual(
    calls.map((call) => [call.name, call.ts, call.dur, call.pid, call.tid, processOf(call), trackOf(call)]),
    [
      ['read', 1, 3, 7, 7, 'bash', 'bash'],
      ['clone', 6, 2, 7, 7, 'bash', 'bash'],
      ['exit', 11, 1, 7, 9, 'bash', 'worker'],
    ],
  );
  assert.deepEqual(calls[0].args, { fd: 3, end: { ret: -11 } });
});

test('the state dump gives threads their names and processes, but no empty tracks', async () => {
  const state = (tid, pid, name) => [0, 'lttng_statedump_process_state', { tid, pid, name }];
  const events = [
    state(5, 5, 'server'),
    state(6, 6, 'asleep'),
    state(9, 5, 'worker'),
    switchAt(1, 0, 9),
    [2, 'sys_open'],
    [3, 'exit_syscall'],
  ];
  const { slices, events: records, processOf } = await readCtf(lttng(events, KERNEL));
  const call = slices.find(({ name }) => name === 'open');
  assert.deepEqual([call.pid, call.tid, processOf(call)], [5, 9, 'server']);
  assert.ok(!records.some(({ pid }) => pid === 6));
});

test('interrupts have a track for each CPU', async () => {
  const events = [
    [0, 'irq_softirq_entry', { vec: 3 }],
    [1, 'irq_handler_entry', { irq: 23, name: 'eth0' }],
    [2, 'irq_handler_exit', { irq: 23 }],
    [3, 'timer_hrtimer_expire_entry', { hrtimer: 1n }, { cpu: 1 }],
    [4, 'irq_softirq_exit', { vec: 3 }],
    [5, 'timer_hrtimer_expire_exit', { hrtimer: 1n }, { cpu: 1 }],
  ];
  assert.deepEqual(await outlineOf(events, KERNEL), [
    ['softirq NET_RX', 0, 4, 'CPU 0 interrupts'],
    ['irq 23 eth0', 1, 2, 'CPU 0 interrupts'],
    ['hrtimer', 3, 5, 'CPU 1 interrupts'],
  ]);
});

test('no slice claims to know what ran while packets were lost', async () => {
  const fields = { prev_comm: 'string', prev_tid: 's32', next_comm: 'string', next_tid: 's32' };
  const layout = { ...KERNEL, events: { sched_switch: fields, a_begin: {}, a_end: {} } };
  const out = new PacketWriter(layout, 0);
  const first = out.event(0, 'sched_switch', switchOf(0, 7)).event(2000, 'a_begin', {}).packet();
  out.sequence++;
  const second = out.event(8000, 'a_end', {}).event(9000, 'sched_switch', switchOf(8, 0)).packet();
  assert.deepEqual(
    (await readCtf({ metadata: lttngMetadata(layout), s: joined([first, second]) })).outline(),
    [
      ['bash', 0, 2, 'CPU 0'],
      ['Lost packets', 2, 8, 'Lost from s'],
      ['cat', 8, 9, 'CPU 0'],
    ],
  );
});

test('user-space events without ids go to the thread that the kernel trace has on their CPU', async () => {
  const kernel = lttng([switchAt(0, 0, 8), switchAt(5, 8, 0)], KERNEL);
  const user = lttng(
    [
      [1, 'a_begin'],
      [2, 'a_end'],
    ],
    { recording: 2 },
  );
  const files = {
    'kernel/metadata': kernel.metadata,
    'kernel/s': kernel.channel_0,
    'ust/metadata': user.metadata,
    'ust/s': user.channel_0,
  };
  assert.deepEqual((await readCtf(files)).outline(), [
    ['cat', 0, 5, 'CPU 0'],
    ['a', 1, 2, 'cat'],
  ]);
});

test("perf's ids and CPU are in the payload", async () => {
  const sample = (micros, prev, next) => [
    micros,
    'sched:sched_switch',
    {
      perf_pid: prev,
      perf_tid: prev,
      perf_cpu: 3,
      prev_comm: COMMS[prev],
      prev_pid: prev,
      next_comm: COMMS[next],
      next_pid: next,
    },
  ];
  const { outline, instants } = await readCtf(
    lttng([sample(0, 0, 7), sample(2, 7, 0), [3, 'lost', { perf_pid: -1, perf_tid: -1 }]], KERNEL),
  );
  assert.deepEqual(outline(), [['bash', 0, 2, 'CPU 3']]);
  assert.deepEqual(
    instants.map(({ pid, tid }) => [pid, tid]),
    [
      [0, 0],
      [7, 7],
      [-1, -1],
    ],
  );
});

test('ROS 2 callbacks are named by their symbol in their process, inside the states of the executor', async () => {
  const callback = 0xabcn;
  const events = [
    [0, 'ros2:rclcpp_callback_register', { callback, symbol: 'Talker::on_timer()' }],
    [1, 'ros2:rclcpp_executor_wait_for_work'],
    [2, 'ros2:rclcpp_executor_execute'],
    [3, 'ros2:callback_start', { callback }],
    [4, 'ros2:callback_end', { callback }],
    [5, 'ros2:rclcpp_executor_get_next_ready'],
    [6, 'ros2:callback_start', { callback }, { vpid: 5, vtid: 5 }],
    [7, 'ros2:callback_end', { callback }, { vpid: 5, vtid: 5 }],
  ];
  assert.deepEqual(await outlineOf(events), [
    ['executor: wait_for_work', 1, 2, 2],
    ['executor: execute', 2, 5, 2],
    ['Talker::on_timer()', 3, 4, 2],
    ['executor: get_next_ready', 5, 7, 2],
    ['0xabc', 6, 7, 5],
  ]);
});

test('begins that never end are forgotten, oldest first, and other spans go on', async () => {
  const files = Object.entries(ctf({ events: 700_000, cpus: 1, neverEnds: true })).map(([path, pieces]) => ({
    path,
    data: joined(pieces),
  }));
  const { events, warnings } = await read(files);
  const open = slicesOf(events).filter(({ args }) => args.unfinished);
  assert.match(warnings.join(), /^too many spans have begun and not ended/);
  assert.equal(slicesOf(events).length - open.length, 140_000);
  assert.ok(open.length > 10_000 && open.length <= 131_072 && open.every(({ ts }) => ts > 0));
});

test('a filter that leaves no slice of a kernel trace says so', async () => {
  const files = lttng(
    [switchAt(0, 0, 7), switchAt(9, 7, 0), [5, 'sched_waking', { tid: 8 }, { cpu: 1 }]],
    KERNEL,
  );
  const source = Object.entries(files).map(([path, data]) => ({ path, data }));
  assert.match((await read(source, { filter: { minDuration: '1s' } })).warnings.join(), /no slice/);
});

test('a thread whose process is told late is one track, with its states and a colour for its runs', async () => {
  const told = { tid: 9, pid: 7, name: 'worker' };
  const files = lttng(
    [
      switchAt(0, 0, 9),
      [1, 'syscall_entry_read'],
      [2, 'syscall_exit_read'],
      [3, 'lttng_statedump_process_state', told],
      [4, 'syscall_entry_read'],
      [5, 'syscall_exit_read'],
      switchAt(9, 9, 0),
    ],
    KERNEL,
  );
  const { tracks, shelves } = (
    await loaded(Object.entries(files).map(([path, data]) => ({ path, data })))
  ).outline();
  const shown = tracks.filter(
    ({ kind, ownId, sameAs }) => kind === 'thread' && ownId === 9 && sameAs === undefined,
  );
  assert.deepEqual(
    shown.map(({ process }) => tracks.find(({ id }) => id === process).ownId),
    [7],
  );
  assert.ok(
    shown[0].color >= 0 && shelves.some(({ kind, track }) => kind === 'states' && track === shown[0].id),
  );
});
