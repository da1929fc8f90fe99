import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createDecoder, TraceError } from 'tracedrop';
import { field } from '../../scripts/generators/protobuf.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { oneSlice, sample } from '../support/samples.mjs';
import { compressed, outputOf, streamedZipOf, tarOf, writeTree } from '../support/tools.mjs';
import { assertChunkingNeverShows, convertedJson, fixture, read, slicesOf } from '../support/traces.mjs';

const TRACE = sample(100);

function cProfileFile(t) {
  const path = join(temporaryFolder(t), 'out.prof');
  outputOf('python3', ['-c', 'import cProfile, sys; cProfile.run("sorted(range(9))", sys.argv[1])', path]);
  return readFileSync(path);
}

const FOREIGN = {
  cProfile: [cProfileFile, /cProfile.*pstats/],
  'trace-cmd': [() => Buffer.concat([Buffer.from('\x17\x08Dtracing')], 104), /trace-cmd.*KernelShark/],
  xz: [() => compressed('xz', TRACE), /xz file.*xz -d/],
  bzip2: [() => compressed('bzip2', TRACE), /bzip2 file.*bzip2 -d/],
  'legacy LZ4': [() => compressed('lz4', TRACE, ['-l']), /legacy.*lz4 -d/],
  'XLA .xplane.pb': [
    () => field(1, [field(1, 1), field(2, '/host:CPU'), field(3, [field(1, 7), field(2, 'main')])]),
    /XLA|not a trace that tracedrop reads/,
  ],
  text: [() => Buffer.from('Dear diary,\n'.repeat(500)), /not a trace that tracedrop reads/],
  'one-byte': [() => Buffer.from([0x0d]), /not a trace that tracedrop reads/],
};

for (const [kind, [make, message]] of Object.entries(FOREIGN)) {
  test(`a ${kind} file is refused in one sentence that says what it is`, async (t) => {
    const data = make(t);
    await assert.rejects(read({ path: 'given', data }), { code: 'unknown-format', file: 'given', message });
    assert.match((await assertChunkingNeverShows(data)).error, /^trace: [^\n]+$/);
  });
}

test('an archive that is pushed says where archives are read', async (t) => {
  const tree = writeTree(temporaryFolder(t), { a: TRACE });
  for (const archive of [tarOf(tree), streamedZipOf(tree)]) {
    const decoder = await createDecoder();
    assert.throws(() => [...decoder.push(archive), ...decoder.end()], /archive.*decode\(\)/);
  }
});

test('an empty file is an error', async () => {
  const error = await read(new File([], 'nothing')).catch((thrown) => thrown);
  assert.ok(error instanceof TraceError && error instanceof Error);
  assert.deepEqual(
    [error.code, error.file, error.offset, error.message],
    ['empty', 'nothing', undefined, 'nothing: the file is empty'],
  );
  await assert.rejects(convertedJson(new Uint8Array()), { code: 'empty' });
});

test('random bytes are refused', async () => {
  const random = seeded(1);
  for (let round = 0; round < 100; round++) {
    const bytes = Uint8Array.from({ length: 1 + random(3000) }, () => random(256));
    await assert.rejects(read(bytes), TraceError);
  }
});

test('a damaged file with no whole event is an error, with no warning before it', async () => {
  for (const size of [8, 31, 40]) {
    const onWarning = assert.fail;
    await assert.rejects(read(oneSlice('a').subarray(0, size), { onWarning }), {
      code: 'damaged',
      message: /cut short/,
    });
  }
});

test('a valid trace without events is no error', async () => {
  const trace = fixture('spall/v3-never-flushed/trace.spall');
  const { events, warnings } = await read(trace, { strict: true });
  assert.deepEqual([events, warnings, (await convertedJson(trace)).traceEvents], [[], [], []]);
});

test('a warning has the file, the offset and the cause, and strict makes it the error', async () => {
  const source = { path: 'a/cut.spall', data: TRACE.subarray(0, -5) };
  const offset = TRACE.length - 17;
  const message = `a/cut.spall: the file is cut short: it ends inside a record (at byte ${offset})`;
  const { events, info } = await read(source);
  assert.equal(events.length, 100);
  assert.deepEqual(
    info.warnings.map((warning) => ({ ...warning })),
    [{ code: 'damaged', file: source.path, offset, message }],
  );
  await assert.rejects(read(source, { strict: true }), {
    code: 'strict',
    file: source.path,
    offset,
    message,
  });
});

test('one bad file among several costs only itself', async () => {
  const files = {
    a: oneSlice('a'),
    b: fixture('spall/unknown-version/trace.spall'),
    c: Buffer.alloc(0),
    d: oneSlice('d'),
  };
  const { events, info } = await assertChunkingNeverShows(files);
  assert.deepEqual(
    slicesOf(events).map(({ name }) => name),
    ['a', 'd'],
  );
  assert.deepEqual(
    info.warnings.map(({ file, code }) => [file, code]),
    [
      ['b', 'unsupported-version'],
      ['c', 'empty'],
    ],
  );
});

test('the format option accepts only that format', async () => {
  assert.equal((await read(TRACE, { format: 'spall' })).events.length, 100);
  await assert.rejects(read(TRACE, { format: 'utracy' }), {
    code: 'unknown-format',
    message: /not a utracy trace/,
  });
});

test('span rules are checked whatever the format, and valid ones change only CTF', async () => {
  const rule = { name: 'job', begin: 'open', end: 'close' };
  const faulty = { version: 1, spans: [{ ...rule, within: 'room' }] };
  const refusal = { code: 'invalid-span-rules', message: /^span rule 1 \("job"\) is not valid: "within"/ };
  await assert.rejects(read(TRACE, { spans: faulty }), refusal);
  await assert.rejects(createDecoder({ spans: faulty }), refusal);
  const { events, warnings } = await read(TRACE, { spans: { version: 1, spans: [rule] } });
  assert.deepEqual([events, warnings], [(await read(TRACE)).events, []]);
});

test('control characters in a message are escaped', async () => {
  await assert.rejects(read(new File([], '\x1b[2J\n\u202e')), {
    message: '\\x1b[2J\\x0a\\u202e: the file is empty',
  });
});
