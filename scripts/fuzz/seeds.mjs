// Makes each target's first inputs from traces. tests/fuzz/case.h has their layout.
import { ByteWriter } from '../generators/byte-writer.mjs';
import { seeded } from '../generators/random.mjs';
import { JSON_MEMBERS, MANGLED_NAMES, SPAN_RULES } from './texts.mjs';
import { filtered, metadataText, tracyBody, unwrapped, WRAPPERS, withStoredBlocks } from './unpack.mjs';

/** @typedef {import('../lib/traces.mjs').Trace} Trace */
/** @typedef {[name: string, bytes: Buffer]} Part The fuzzer changes only the last of a case. */

/** Longer inputs run too seldom to find anything. */
const MAX_INPUT_BYTES = 96 << 10;
const PART_BYTES = 12 << 10;
const SIDE_PART_BYTES = 5 << 10;
const MAX_STREAMS = 3;

/** @param {Trace} trace @returns {Part[]} */
const partsOf = ({ files }) => Object.entries(files);

/** @param {Part[]} parts @param {number} size @returns {Part[]} */
const shortened = (parts, size) => parts.map(([name, bytes]) => [name, bytes.subarray(0, size)]);

/**
 * @param {string} format @param {(bytes: Buffer) => Buffer} [prepare] @param {number} [size]
 * @returns {(trace: Trace) => Part[][]}
 */
function fileOf(format, prepare = (bytes) => bytes, size = PART_BYTES) {
  return (trace) =>
    trace.format === format
      ? partsOf(trace).map(([, bytes]) => shortened([['trace', prepare(unwrapped(bytes))]], size))
      : [];
}

/** @param {(metadata: Buffer, streams: Part[]) => Part[][]} make @returns {(trace: Trace) => Part[][]} */
function ctfCases(make) {
  return (trace) => {
    const streams = partsOf(trace).filter(([name]) => name !== 'metadata');
    const largest = streams.sort(([, one], [, other]) => other.length - one.length).slice(0, MAX_STREAMS);
    return trace.files.metadata ? make(trace.files.metadata, shortened(largest, SIDE_PART_BYTES)) : [];
  };
}

/** @param {boolean} isCtf2 */
function metadataCases(isCtf2) {
  return ctfCases((metadata, streams) => {
    const text = metadataText(metadata);
    if ((text[0] === 0x1e) !== isCtf2) return [];
    return [...new Set([text, metadata])].map((bytes) => [...streams.slice(0, 1), ['metadata', bytes]]);
  });
}

/** @param {Trace} trace @returns {Part[][]} */
function wrappedCases(trace) {
  const [[, bytes] = []] = partsOf(trace);
  // What is inside makes no difference to a wrapper.
  if (!bytes || !['spall', 'json'].includes(trace.format) || bytes.length > SIDE_PART_BYTES) return [];
  const members = WRAPPERS.map((program) => filtered(program, ['-c'], bytes));
  const skippable = new ByteWriter().u32(0x184d2a50).u32(3).bytes('abc').take();
  const mixed = Buffer.concat([skippable, ...members, Buffer.alloc(9)]);
  return [...members, mixed, filtered('gzip', ['-c'], mixed)].map((wrapped) => [['trace', wrapped]]);
}

/** Each symbol file of a kind in turn comes last. @param {boolean} isElf @returns {(trace: Trace) => Part[][]} */
function symbolCases(isElf) {
  return (trace) => {
    /** @type {Part[]} */
    const files = Object.entries(trace.symbols).map(([name, bytes]) => [`+${name}`, bytes]);
    return files
      .filter(([, bytes]) => (bytes.toString('latin1', 1, 4) === 'ELF') === isElf)
      .map((file) => [...partsOf(trace), file]);
  };
}

/** Begins and ends of every kind, on few threads and at few times. @param {number} seed @returns {Buffer} */
function tangledEdges(seed) {
  const random = seeded(seed);
  const events = Array.from({ length: 40 }, () => ({
    ph: 'BBEEXbeSFsf'[random(11)],
    name: ['a', 'b', undefined][random(3)],
    cat: 'c',
    id: random(2),
    pid: random(2),
    tid: random(2),
    ts: random(20),
    dur: random(9) || undefined,
  }));
  return Buffer.from(JSON.stringify(events));
}

/** @param {string} program @param {Record<string, Buffer[]>} inputs by target @returns {Target[]} */
const targetsOf = (program, inputs) =>
  Object.entries(inputs).map(([name, seeds]) => ({
    name,
    program,
    maxBytes: PART_BYTES,
    seeds: () => seeds,
  }));

/** @param {Buffer[]} traces @returns {Buffer[]} a case for each writer */
const withEachWriter = (traces) =>
  Array.from({ length: 20 }, (_, i) =>
    encodeCase([['trace', /** @type {Buffer} */ (traces[i % traces.length])]], i),
  );

/**
 * The cases that a trace gives, for each target of tests/fuzz/trace_fuzz.c.
 * @type {Record<string, (trace: Trace) => Part[][]>}
 */
const CASES = {
  spall: fileOf('spall'),
  utracy: fileOf('utracy'),
  json: fileOf('json'),
  v8: fileOf('v8'),
  speedscope: fileOf('speedscope'),
  firefox: fileOf('firefox', undefined, MAX_INPUT_BYTES - 100),
  cvf: fileOf('cvf', withStoredBlocks),
  vmprof: fileOf('vmprof'),
  pprof: fileOf('pprof'),
  perfetto: fileOf('perfetto'),
  folded: fileOf('folded'),
  perf: (trace) => (trace.files['perf.data'] ? fileOf('perf', undefined, MAX_INPUT_BYTES - 100)(trace) : []),
  'perf-script': (trace) => (trace.files['perf.data'] ? [] : fileOf('perf')(trace)),
  elf: symbolCases(true),
  'symbol-maps': symbolCases(false),
  tracy: fileOf('tracy'),
  'tracy-body': (trace) =>
    fileOf(
      'tracy',
      tracyBody,
      Infinity,
    )(trace)
      .flat()
      .map(([, body]) => [['@tracy', body]]),
  tsdl: metadataCases(false),
  'ctf2-metadata': metadataCases(true),
  'ctf-streams': ctfCases((metadata, streams) =>
    streams.length > 0 ? [[['metadata', metadataText(metadata)], ...streams.toReversed()]] : [],
  ),
  'span-rules': ctfCases((metadata, streams) => [
    [
      ['metadata', metadataText(metadata)],
      ...streams.slice(0, 1),
      ['@spans', Buffer.from(JSON.stringify(SPAN_RULES))],
    ],
  ]),
  wrappers: wrappedCases,
};

/**
 * @param {Part[]} parts
 * @param {number} seed draws the plan. Seeds in a row take the writers in turn, and every third has a filter.
 * @returns {Buffer}
 */
function encodeCase(parts, seed) {
  const random = seeded(seed);
  const switches = random(2) | (random(3) === 0 ? 2 : 0);
  const out = new ByteWriter().bytes([
    seed % 250,
    4 + random(10),
    random(256),
    switches,
    random(256) & random(256),
  ]);
  out.bytes([8 + random(8), random(8), random(256), random(256), random(256)]).u16(random(200));
  parts.forEach(([name, bytes], i) => {
    out
      .bytes(name)
      .u8(0)
      .u32(i + 1 < parts.length ? bytes.length : 2 ** 32 - 1)
      .bytes(bytes);
  });
  return out.take();
}

/** @typedef {{ name: string, program: string, maxBytes: number, seeds: (traces: Trace[]) => Buffer[] }} Target */

/** @type {Target[]} */
export const TARGETS = [
  ...Object.entries(CASES).map(([name, casesOf]) => ({
    name,
    program: 'trace_fuzz',
    maxBytes: MAX_INPUT_BYTES,
    /** @param {Trace[]} traces */
    seeds: (traces) =>
      traces
        .flatMap(casesOf)
        .map(encodeCase)
        .filter((seed) => seed.length <= MAX_INPUT_BYTES),
  })),
  ...targetsOf('trace_fuzz', {
    pairing: withEachWriter([1, 2, 3].map(tangledEdges)),
    'json-members': withEachWriter(JSON_MEMBERS.map((trace) => Buffer.from(JSON.stringify(trace)))),
  }),
  ...targetsOf('demangle_fuzz', { demangle: MANGLED_NAMES.map((name) => Buffer.from(name)) }),
  // Queries are so short that the fuzzer finds their layout by itself.
  { name: 'replay', program: 'replay_fuzz', maxBytes: 600, seeds: () => [Buffer.alloc(40)] },
  {
    name: 'query',
    program: 'query_fuzz',
    maxBytes: PART_BYTES,
    seeds: (traces) =>
      traces
        .flatMap(partsOf)
        .filter(
          ([path, bytes]) =>
            /\.(spall|utracy|json|folded|pftrace)$/.test(path) && bytes.length < SIDE_PART_BYTES,
        )
        .map(([, bytes]) => bytes)
        .concat(JSON_MEMBERS.map((trace) => Buffer.from(JSON.stringify(trace))))
        .map((bytes) => Buffer.concat([Buffer.from('a(b|c)*[d-f]{2}\\b|e\n'), bytes])),
  },
];
