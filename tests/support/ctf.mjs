// CTF traces for tests, as `{ path: bytes }`.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lttngMetadata, PacketWriter } from '../../scripts/generators/ctf.mjs';
import { assertChunkingNeverShows, fixturePath } from './traces.mjs';

export function recordedTrace(name) {
  const folder = fixturePath(`ctf/${name}/trace`);
  const paths = readdirSync(folder, { recursive: true }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(folder, path))]));
}

/** Decodes in chunks of several sizes, and sorts the result into its parts. */
export async function readCtf(files, options) {
  const { events, error, info } = await assertChunkingNeverShows(files, options);
  const nameOf = (record, pid, tid) =>
    events.find((event) => event.name === record && event.pid === pid && event.tid === tid)?.args.name;
  const trackOf = ({ pid, tid }) => nameOf('thread_name', pid, tid) ?? tid;
  const slices = events.filter(({ ph }) => ph === 'X');
  return {
    events,
    error,
    info,
    slices,
    trackOf,
    processOf: ({ pid }) => nameOf('process_name', pid, undefined),
    instants: events.filter(({ ph, cat }) => ph === 'i' && !cat),
    warnings: info.warnings.map(String),
    /** Slices as `[name, start, end, track]`, in the order of their starts. */
    outline: () =>
      slices
        .map((slice) => [slice.name, slice.ts, slice.ts + slice.dur, trackOf(slice)])
        .sort((a, b) => a[1] - b[1]),
  };
}

/** The args of each event of a trace that has to be clean. */
export async function argsOf(files) {
  const { instants, error, warnings } = await readCtf(files);
  assert.deepEqual({ error, warnings }, { error: undefined, warnings: [] });
  return instants.map(({ args }) => args);
}

const typeOf = (value) => ({ string: 'string', bigint: 'u64' })[typeof value] ?? 's32';
const fieldsOf = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, typeOf(value)]));

/** An event is `[microseconds, name, fields, { cpu, ...context }]`. The types follow from the values. */
export function lttng(events, { context, ...rest } = { context: { vpid: 1, vtid: 2 } }) {
  const classes = Object.fromEntries(events.map(([, name, fields = {}]) => [name, fieldsOf(fields)]));
  const layout = { ...rest, context: fieldsOf(context ?? {}), events: { ...rest.events, ...classes } };
  const writers = [];
  for (const [micros, name, fields = {}, { cpu = 0, ...own } = {}] of events) {
    writers[cpu] ??= new PacketWriter(layout, cpu);
    writers[cpu].event(1000 * micros, name, fields, { ...context, ...own });
  }
  const streams = writers.flatMap((writer) => [[`channel_${writer.cpu}`, writer.packet()]]);
  return { metadata: lttngMetadata(layout), ...Object.fromEntries(streams) };
}

export const TSDL_HEAD = `typealias integer { size = 8; } := u8; typealias integer { size = 64; } := u64;
trace { byte_order = le; };
`;

/** A stream with no packets and no headers, whose one class of events has these fields. */
export const tsdl = (fields, bytes, declarations = '') => ({
  metadata: Buffer.from(`${TSDL_HEAD}${declarations}\nevent { name = e; fields := struct { ${fields} }; };`),
  stream: Buffer.from(bytes),
});

export const integer = (length, more) => ({
  type: 'fixed-length-unsigned-integer',
  length,
  'byte-order': 'little-endian',
  ...more,
});

export const structure = (members) => ({
  type: 'structure',
  'member-classes': Object.entries(members).map(([name, type]) => ({ name, 'field-class': type })),
});

export const fragments = (...list) =>
  Buffer.from(list.map((item) => `\x1e${JSON.stringify(item)}\n`).join(''));

export const PREAMBLE = { type: 'preamble', version: 2 };

/** The same as `tsdl`, for CTF 2. */
export const ctf2 = (members, bytes, { stream, uuid, before = [] } = {}) => ({
  metadata: fragments(
    { ...PREAMBLE, uuid },
    ...before,
    { type: 'data-stream-class', ...stream },
    {
      type: 'event-record-class',
      name: 'e',
      'payload-field-class': structure(members),
    },
  ),
  stream: Buffer.from(bytes),
});
