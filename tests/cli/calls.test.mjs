// What every command shares: help, exit statuses, messages, standard input and output.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { tool } from '../../scripts/lib/tools.mjs';
import { CLI, temporaryFolder, tracedrop } from '../support/cli.mjs';
import { endlessTrace, oneSlice, sample } from '../support/samples.mjs';
import { compressed, outputOf, writeTree } from '../support/tools.mjs';
import { convertedBytes, fixture } from '../support/traces.mjs';

const TRACE = sample(5000);
const JSON_TEXT = `${await convertedBytes(TRACE)}`;
const FILES = {
  'trace.txt': TRACE,
  'cut.spall': TRACE.subarray(0, -1),
  'empty.spall': '',
  'new.spall': fixture('spall/unknown-version/trace.spall'),
  'notes.spall': 'only words',
};
const ON_LINUX = { skip: process.platform !== 'linux' };

function inFolder(t) {
  const cwd = writeTree(temporaryFolder(t), FILES);
  const run = (args, options) => {
    const { status, stdout, stderr } = tracedrop(args, { cwd, ...options });
    return { status, stdout, stderr };
  };
  return Object.assign(run, { cwd });
}

/** The output of a shell script in which `"$0" "$1"` is tracedrop. */
const shell = (script, cwd) => `${outputOf('bash', ['-c', script, process.execPath, CLI], { cwd })}`;

test('--version prints the version', () => {
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)));
  assert.equal(tracedrop(['--version']).stdout, `${version}\n`);
});

test('convert prints JSON, whatever the file is called', (t) => {
  assert.deepEqual(inFolder(t)(['convert', 'trace.txt']), { status: 0, stdout: JSON_TEXT, stderr: '' });
  assert.equal(JSON.parse(JSON_TEXT).traceEvents.length, 5000);
});

test('- is standard input, which may be compressed, and may stand beside paths', (t) => {
  const run = inFolder(t);
  for (const input of [TRACE, compressed('zstd', TRACE)])
    assert.equal(run(['convert', '-'], { input }).stdout, JSON_TEXT);
  const both = run(['info', '--json', 'trace.txt', '-'], { input: oneSlice('piped') });
  assert.equal(JSON.parse(both.stdout).phases.X, 5001);
  assert.equal(run(['info', '-'], { input: '' }).stderr, 'error: standard input: the file is empty\n');
});

test('a redirected file and a named pipe are read', (t) => {
  const { cwd } = inFolder(t);
  for (const operand of ['- < trace.txt', '<(cat trace.txt)', '<(tar -cz trace.txt)'])
    assert.equal(shell(`"$0" "$1" convert ${operand}`, cwd), JSON_TEXT);
});

test('a warning goes to standard error with status 0, and is an error under --strict', (t) => {
  const run = inFolder(t);
  const problem = `cut.spall: the file is cut short: it ends inside a record (at byte ${TRACE.length - 17})\n`;
  for (const command of ['convert', 'info']) {
    const { status, stderr } = run([command, 'cut.spall']);
    assert.deepEqual([status, stderr], [0, `warning: ${problem}`]);
    const strict = run([command, '--strict', 'cut.spall']);
    assert.deepEqual([strict.status, strict.stderr], [1, `error: ${problem}`]);
  }
  assert.equal(JSON.parse(run(['convert', 'cut.spall']).stdout).traceEvents.length, 5000);
});

test('input that cannot be read gives one line, no output and status 1', (t) => {
  const run = inFolder(t);
  for (const [args, cause] of [
    [['missing.spall'], /^missing\.spall: no such file/],
    [['empty.spall'], /^empty\.spall: the file is empty/],
    [['new.spall'], /^new\.spall: .*version/],
    [['notes.spall'], /^notes\.spall: this is not a trace/],
    [['trace.txt', '--format', 'utracy'], /not a utracy trace/],
    [['trace.txt', '--spans', 'missing.json'], /^missing\.json: no such file/],
    [['trace.txt', '--spans', 'notes.spall'], /^notes\.spall: the span rules are not valid: at line 1/],
    [[temporaryFolder(t)], /no file to read/],
  ]) {
    for (const command of ['convert', 'info']) {
      const { status, stdout, stderr } = run([command, ...args]);
      assert.deepEqual([status, stdout], [1, ''], stderr);
      assert.match(/^error: ([^\n]*)\n$/.exec(stderr)[1], cause);
    }
  }
});

test('view refuses faulty span rules before it serves anything', (t) => {
  const { status, stdout, stderr } = inFolder(t)(['trace.txt', '--no-open', '--spans', 'notes.spall']);
  assert.deepEqual([status, stdout], [1, '']);
  assert.match(stderr, /^error: notes\.spall: the span rules are not valid/);
});

test('a wrong call gives status 2', (t) => {
  const run = inFolder(t);
  for (const [args, cause] of [
    [['convert'], /name a trace/],
    [['convret', 'trace.txt'], /neither a command nor a file/],
    [['info', 'trace.txt', '--jsno'], /unknown option '--jsno'/],
    [['convert', 'trace.txt', '-o'], /argument missing/],
    [['convert', 'trace.txt', '--from', '-5us'], /--from needs a value; .* as --from=-VALUE$/],
    [['convert', 'trace.txt', '-o', '--gzip'], /--output needs a value/],
    [['convert', 'trace.txt', '-o', 'flame.svg'], /does not write \.svg files/],
    [['convert', 'trace.txt', '-o', 'out.json.zst', '--to', 'json'], /does not write \.zst files/],
    [['convert', 'trace.txt', '--to', 'pdf'], /pdf/],
    [['info', 'trace.txt', '--format', 'pdf'], /no format called "pdf"/],
  ]) {
    const { status, stdout, stderr } = run(args);
    assert.deepEqual([status, stdout], [2, ''], stderr);
    assert.match(stderr.split('\n')[0], cause);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});

test('info --json has the format, the events and the warnings', (t) => {
  const { stdout } = inFolder(t)(['info', '--json', 'cut.spall']);
  const { format, version, events, phases, threads, warnings } = JSON.parse(stdout);
  assert.deepEqual([format, version, events, phases, threads], ['spall', '1', 5000, { X: 5000 }, 4]);
  assert.deepEqual(
    warnings.map(({ code, file }) => [code, file]),
    [['damaged', 'cut.spall']],
  );
});

test('info prints a summary in which text from the trace cannot steer the terminal', () => {
  const input = Buffer.from(fixture('utracy/minimal/trace.utracy'));
  input.write('\x1b[2Jx\0', 108);
  const { stdout } = tracedrop(['info', '-'], { input });
  assert.match(
    stdout,
    /format +utracy, version 2\n +events +\d+ \(.*\d+ slices.*\)\n +duration +[\d.]+ ms\n/,
  );
  assert.match(stdout, /program +\\x1b\[2Jx\n/);
});

test('a closed pipe ends the command quietly, with its input still open', async (t) => {
  const child = spawn(process.execPath, [CLI, 'convert', '-']);
  t.after(() => child.kill());
  const input = Readable.fromWeb(endlessTrace().stream);
  input.pipe(child.stdin).on('error', () => {});
  const errors = child.stderr.toArray();
  await once(child.stdout, 'data');
  child.stdout.destroy();
  assert.deepEqual([await once(child, 'close'), await errors], [[0, null], []]);
});

test('a full disk is an error', ON_LINUX, (t) => {
  const output = shell('"$0" "$1" convert trace.txt 2>&1 >/dev/full; echo $?', inFolder(t).cwd);
  assert.equal(output, 'error: standard output: no space left on device\n1\n');
});

test('progress shows on a terminal only, and is wiped before the result', ON_LINUX, (t) => {
  const { cwd } = inFolder(t);
  // The first part is more than a pipe holds, so the pause starts once tracedrop reads.
  const slow = '(head -c 150000 trace.txt; sleep 0.5; tail -c +150001 trace.txt) | "$NODE" "$CLI" info -';
  const env = { ...process.env, NODE: process.execPath, CLI, SHELL: tool('bash'), TERM: 'xterm' };
  const onTerminal = `${outputOf('script', ['-qec', slow, join(cwd, 'typescript')], { cwd, env })}`;
  assert.match(onTerminal.replaceAll('\x1b[K', '<wipe>'), /^(\rReading [\d.]+ k?B<wipe>)+\r<wipe> +format/);
  assert.match(`${outputOf('bash', ['-c', `${slow} 2>&1`], { cwd, env })}`, /^ +format/);
});

test('more files are read than a process may have open', (t) => {
  const files = Object.fromEntries(
    Array.from({ length: 400 }, (_, tid) => [`${tid}`, oneSlice('a', { tid })]),
  );
  const output = shell('ulimit -n 128; "$0" "$1" info --json .', writeTree(temporaryFolder(t), files));
  assert.equal(JSON.parse(output).threads, 400);
});

test('a new output in the input folder comes with a warning', (t) => {
  const run = inFolder(t);
  const warningFor = (output) =>
    /inside .*part of that trace/.test(run(['convert', '.', '-o', output]).stderr);
  assert.deepEqual(
    [warningFor('.hidden.json'), warningFor(join(temporaryFolder(t), 'out.json')), warningFor('out.json')],
    [false, false, true],
  );
});

test("a terminal is written through Node's streams, which a Windows console needs for text outside ASCII", (t) => {
  const cwd = writeTree(temporaryFolder(t), {
    trace: oneSlice('größe'),
    notes: 'no trace',
    'mark.cjs': `for (const stream of [process.stdout, process.stderr]) {
      const write = stream.write.bind(stream);
      stream.write = (text, done) => write('[' + text + ']', done);
    }`,
  });
  const env = { ...process.env, NODE: process.execPath, CLI, SHELL: tool('bash'), TERM: 'dumb' };
  const call = '"$NODE" -r ./mark.cjs "$CLI" top trace notes';
  const shown = `${outputOf('script', ['-qec', call, 'typescript'], { cwd, env })}`;
  assert.match(shown, /^\[warning: notes[^\]]*\]\[[^\]]*größe/);
});
