// Helper threads change no result. A stream has no origin, so it is always read without one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { convert, decode } from 'tracedrop';
import { openSource, readTable, readTotals } from '../../build/wasm/internal.js';
import { allRows } from '../query/model.mjs';
import { CLI, temporaryFolder, tracedrop } from '../support/cli.mjs';
import { noisyJson } from '../support/samples.mjs';
import { compressed, WRAPPERS, writeTree } from '../support/tools.mjs';
import { fixture } from '../support/traces.mjs';

const needsCores = { skip: availableParallelism() < 2 && 'there is no core for a helper' };
const JSON_TEXT = noisyJson(1);
const GZIP = compressed('gzip', JSON_TEXT, ['-1']);

let started = 0;
let running = 0;
process.on('worker', (worker) => {
  started++;
  running++;
  worker.on('exit', () => running--);
});

async function outcomeOf(source) {
  const [hash, warnings] = [createHash('md5'), []];
  let progress;
  const options = { onWarning: (warning) => warnings.push(warning), onProgress: (now) => (progress = now) };
  for await (const piece of convert(source, options)) hash.update(piece);
  return { output: hash.digest('hex'), warnings, loaded: progress.loaded };
}

const flipped = (bytes, at) =>
  Buffer.from(bytes).fill(bytes.at(at) ^ 1, bytes.length + at, bytes.length + at + 1);
const FILES = {
  ...Object.fromEntries(WRAPPERS.map((name) => [name, [compressed(name, JSON_TEXT, ['-1']), 0]])),
  'gzip in zstd': [compressed('zstd', GZIP), 0],
  'a cut file': [GZIP.subarray(0, -1000), 2],
  'a wrong checksum': [flipped(GZIP, -6), 1],
  'bytes behind the end': [Buffer.concat([GZIP, Buffer.from('trailing text')]), 1],
  'a cut file in zstd': [compressed('zstd', GZIP).subarray(0, -200_000), 2],
};

for (const [title, [data, warningCount]] of Object.entries(FILES)) {
  test(`${title} gives the same events and warnings when a helper decompresses it`, needsCores, async (t) => {
    const path = join(temporaryFolder(t), 'trace');
    writeFileSync(path, data);
    const before = started;
    const alone = await outcomeOf({ path, data });
    assert.equal(started, before);
    assert.deepEqual(await outcomeOf(path), alone);
    assert.deepEqual([started, alone.warnings.length], [before + 1, warningCount]);
  });
}

test('a small file starts no helper, and leaving early ends one', needsCores, async (t) => {
  const folder = writeTree(temporaryFolder(t), { small: fixture('json/clang.json.gz'), large: GZIP });
  const before = started;
  await outcomeOf(join(folder, 'small'));
  for await (const _ of decode(join(folder, 'large'))) break;
  assert.equal(started, before + 1);
  while (running > 0) await new Promise(setImmediate);
});

test('a bundle that lacks the script of helpers reads all the same', (t) => {
  const folder = writeTree(temporaryFolder(t), { a: GZIP, b: GZIP, 'package.json': '{"type":"module"}' });
  mkdirSync(join(folder, 'dist'));
  for (const name of ['cli.js', 'tracedrop.wasm'])
    cpSync(join(dirname(CLI), name), join(folder, 'dist', name));
  const args = ['top', '--json', 'a', 'b'];
  const output = execFileSync(process.execPath, ['dist/cli.js', ...args], { cwd: folder });
  assert.equal(String(output), tracedrop(args, { cwd: folder }).stdout);
});

const OTHER = noisyJson(2);
const FOLDERS = {
  'several recordings': {
    a: GZIP,
    b: OTHER,
    c: fixture('spall/v1-hello/trace.spall'),
    d: OTHER.subarray(0, -50),
  },
  'recordings with other values': { a: GZIP, b: OTHER, c: fixture('pprof/go-allocs/allocs.pb.gz') },
  'a stray file among recordings': { a: GZIP, b: OTHER, c: 'notes' },
  'the parts of one recording': {
    'node.1.log': `[{"ph":"B","name":"across","pid":1,"tid":9,"ts":0},${JSON_TEXT.subarray(1)}`,
    'node.2.log': `[{"ph":"E","name":"across","pid":1,"tid":9,"ts":7},${OTHER.subarray(1)}`,
  },
};

for (const [title, files] of Object.entries(FOLDERS)) {
  test(`the totals of ${title} are the same on all cores as on one`, needsCores, async (t) => {
    const inputs = await openSource(writeTree(temporaryFolder(t), files));
    const answer = async (read, given) => {
      const warnings = [];
      const { table, info } = await read(given, { onWarning: (warning) => warnings.push(warning) }, {});
      return [await allRows(table), warnings, info.format, info.value, info.values];
    };
    const before = started;
    const alone = await answer(
      readTable,
      inputs.map((input) => ({ ...input, origin: undefined })),
    );
    assert.deepEqual(await answer(readTotals, inputs), alone);
    assert.equal(started > before, !title.includes('parts'));
  });
}
