// Seeds for the parsers that no fixture reaches.

/** They use every key, and match events of any trace. */
export const SPAN_RULES = {
  version: 1,
  description: 'seed',
  spans: [
    {
      name: '{*} {{{vtid:hex}}}',
      begin: ['*_begin', '*e'],
      end: '*',
      within: 'process',
      track: '{cpu_id}',
      nests: false,
    },
    {
      name: '{addr:symbol}',
      begin: '*',
      end: ['*t', '*d'],
      match: ['vtid', { begin: 'id', end: 'id' }],
      within: 'trace',
    },
    { name: '{vec:softirq}', begin: '*y', end: '*s', async: true, category: 'lock', within: 'cpu' },
  ],
};

export const MANGLED_NAMES = [
  '_ZN4bank6Ledger4postEi',
  '_ZNSt6vectorIS_IiSaIiEESaIS1_EE9push_backERKS1_.cold',
  '_ZZ4mainENKUlT_E_clIiEEDaS_',
  '_ZN42_$LT$tides..Moon$u20$as$u20$core..Drop$GT$4drop17h0123456789abcdefE.llvm.12',
  '_RINvCs1234_5tides6sum_upmRL_hTeAaj3_EFG_KCmEuDNtB2_4Drawp4ItemlEL_Kb1_Kc61_EB2_',
  '_RNCNvXs_Cs1234_5tidesNtB6_4MoonNtB6_u7caf_dma4drop0B6_',
];

const KERNEL_LINES = [
  'sched_switch: prev_comm=idle prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=ui next_pid=21 next_prio=110',
  ...['B|20|draw', 'C|20|queued|3', 'S|20|load|7', 'E', 'F|20|load|7'].map(
    (mark) => `tracing_mark_write: ${mark}`,
  ),
  'sched_wakeup: comm=io pid=22 prio=120 target_cpu=000',
  'cpu_frequency: state=960000 cpu_id=1',
  'sched_switch: prev_comm=ui prev_pid=21 prev_prio=110 prev_state=D|K ==> next_comm=io next_pid=22 next_prio=120',
  'sched_waking: comm=ui pid=21 prio=110 target_cpu=001',
  'sched_switch: prev_comm=io prev_pid=22 prev_prio=120 prev_state=S ==> next_comm=ui next_pid=21 next_prio=110',
];
const ON_THREAD = { pid: 20, tid: 21, ts: 5 };
const CALL_FRAME = { functionName: 'run', url: 'app.js', lineNumber: 3, columnNumber: 1 };

/** Trace Event JSON with the kernel's text, with samples of its own, and with V8's. */
export const JSON_MEMBERS = [
  {
    traceEvents: [{ ph: 'X', name: 'own', ...ON_THREAD, dur: 30 }],
    systemTraceEvents: KERNEL_LINES.map((line, i) => `ui-21 (20) [001] ...1 0.0000${10 + i}: ${line}\n`).join(
      '',
    ),
  },
  {
    traceEvents: [],
    samples: [
      { ...ON_THREAD, sf: 2, weight: 1 },
      { ...ON_THREAD, ts: 9, sf: '1' },
    ],
    stackFrames: { 1: { name: 'main', category: 'c' }, 2: { name: 'run', parent: 1 } },
  },
  [
    { ph: 'P', name: 'Profile', id: '0x1', ...ON_THREAD, args: { data: { startTime: 1 } } },
    {
      ph: 'P',
      name: 'ProfileChunk',
      id: '0x1',
      ...ON_THREAD,
      args: {
        data: {
          cpuProfile: {
            nodes: [
              { id: 1, callFrame: CALL_FRAME },
              { id: 2, parent: 1, callFrame: CALL_FRAME },
            ],
            samples: [2, 1, 2],
          },
          timeDeltas: [3, -1, 4],
          lines: [4, 0, 5],
        },
      },
    },
  ],
];
