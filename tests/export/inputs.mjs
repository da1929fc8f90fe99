// The traces that every writer is tried on.

import { fixturePath } from '../support/traces.mjs';

export const jsonOf = (events) => Buffer.from(JSON.stringify(events));

/** One or two of each input format, by a name for the test. */
export const TRACES = {
  'Spall v3': fixturePath('spall/v3-threads-names/trace.spall'),
  'Spall with a coarse clock': fixturePath('spall/v3-coarse-clock/trace.spall'),
  'Spall on the clock of 1970': [30193, 30195].map((tid) =>
    fixturePath(`spall/zig-tracer-threads/30193.${tid}.spall`),
  ),
  utracy: fixturePath('utracy/two-threads/trace.utracy'),
  Tracy: fixturePath('tracy/v0.14/trace.tracy'),
  CTF: fixturePath('ctf/ust-cyg-profile/trace'),
  CVF: fixturePath('cvf/func-args.cvf'),
  vmprof: fixturePath('vmprof/version-7-cpu.prof.gz'),
  "clang's JSON": fixturePath('json/clang.json.gz'),
  "CMake's JSON": fixturePath('json/cmake.json.gz'),
};

const on = (tid, ph, name, ts, rest) => ({ ph, name, pid: 7, tid, ts, ...rest });

/** Something of every kind. */
export const MIXED_EVENTS = [
  { ph: 'M', name: 'process_name', pid: 7, args: { name: 'server' } },
  on(1, 'X', 'request', 10, {
    dur: 90,
    cat: 'http',
    args: { path: '/é', status: -3, ok: true, share: 0.5, user: { ids: [4, 5] } },
  }),
  on(1, 'X', 'parse', 20, { dur: 10 }),
  on(1, 'X', 'overlap', 90, { dur: 30 }),
  on(2, 'B', 'reply', 40),
  on(2, 'E', undefined, 60, { args: { sent: 12 } }),
  on(1, 's', 'job', 25, { cat: 'queue', id: 1 }),
  on(2, 'f', 'job', 45, { cat: 'queue', id: 1, bp: 'e' }),
  on(1, 'b', 'fetch', 15, { cat: 'net', id: '0x1' }),
  on(2, 'e', 'fetch', 55, { cat: 'net', id: '0x1' }),
  on(2, 'i', 'tick', 50),
  on(undefined, 'i', 'flush', 70, { s: 'p' }),
  on(undefined, 'C', 'memory', 10, { args: { heap: 100, load: 0.25 } }),
  on(undefined, 'C', 'memory', 80, { args: { heap: -7 } }),
  on(1, 'N', 'object', 30, { id: 9 }),
  { ph: 'M', name: 'thread_sort_index', pid: 7, tid: 2, args: { sort_index: 1 } },
  { ph: 'M', name: 'thread_name', pid: 7, tid: 1, args: { name: 'main' } },
];
export const MIXED = jsonOf({ traceEvents: MIXED_EVENTS });
