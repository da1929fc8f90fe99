// `tracedrop convert`: the choice of format, the filter flags, and the safety of the output file.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { CLI, temporaryFolder, tracedrop } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { writeTree } from '../support/tools.mjs';
import { convertedBytes, read } from '../support/traces.mjs';
import { MIXED, TRACES } from './inputs.mjs';

const TRACE = sample(5000);

/** A folder with in.spall and an earlier out.json. */
function workplace(t) {
  const cwd = writeTree(temporaryFolder(t), { 'in.spall': TRACE, 'out.json': 'earlier' });
  const contents = (name) => fs.readFileSync(join(cwd, name));
  return {
    cwd,
    contents,
    convert: (args, options) => tracedrop(['convert', ...args], { cwd, ...options }),
    inShell: (line) => spawnSync('bash', ['-c', line, process.execPath, CLI], { cwd, encoding: 'utf8' }),
    assertUntouched() {
      assert.deepEqual(
        fs.readdirSync(cwd).filter((name) => name.includes('out')),
        ['out.json'],
      );
      assert.equal(String(contents('out.json')), 'earlier');
      assert.ok(contents('in.spall').equals(TRACE));
    },
  };
}

test("the format is that of --to, or of the output's extension, and .gz compresses", async (t) => {
  const { convert, contents } = workplace(t);
  const formats = {
    'a.pftrace': 'perfetto',
    'a.SPALL': 'spall',
    'a.cvf.gz': 'cvf',
    'a.folded': 'folded',
    'a.pprof': 'pprof',
    'a.jsonl.gz': 'jsonl',
    'a.gz': 'json',
    'a.txt': 'json',
  };
  for (const [name, to] of Object.entries(formats)) {
    assert.equal(convert(['in.spall', '-o', name]).stderr, '');
    const bytes = name.endsWith('.gz') ? gunzipSync(contents(name)) : contents(name);
    assert.ok(bytes.equals(await convertedBytes(TRACE, { to })), name);
  }
  convert(['in.spall', '-o', 'old.spall', '--to', 'spall-v1']);
  assert.equal((await read(contents('old.spall'))).info.version, '1');
  const piped = convert(['in.spall', '--to', 'folded', '--gzip'], { encoding: 'buffer' });
  assert.ok(gunzipSync(piped.stdout).equals(contents('a.folded')));
  for (const name of ['a.html', 'a.html.gz']) convert(['in.spall', '-o', name]);
  for (const page of [contents('a.html'), gunzipSync(contents('a.html.gz'))])
    assert.ok(/^<!doctype html>.*class="tracedrop-bytes"/s.test(page));
});

test('the filter flags are the filter option, for info too', async (t) => {
  const { convert, cwd } = workplace(t);
  const flags =
    '--from 20us --until 0.9ms --min-duration 300ns --thread 101 --thread 103 --name draw --name load'.split(
      ' ',
    );
  const filter = { from: 20, until: 900, minDuration: 0.3, thread: [101, 103], name: ['draw', 'load'] };
  const { events } = await read(TRACE, { filter });
  assert.ok(events.length > 10 && events.length < 500);
  assert.deepEqual(JSON.parse(convert(['in.spall', ...flags]).stdout).traceEvents, events);
  assert.equal(
    JSON.parse(tracedrop(['info', 'in.spall', '--json', ...flags], { cwd }).stdout).events,
    events.length,
  );
});

test('standard input is refused only where it would have to be read twice', async (t) => {
  const { convert, assertUntouched } = workplace(t);
  const refused = convert(['-', '--from', '1ms', '-o', 'out.json'], { input: TRACE });
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /first pass.*standard input/);
  assertUntouched();
  assert.equal(convert(['-', '--from', '1ms', '--absolute'], { input: TRACE }).status, 0);
  const { stdout } = convert(['-', '--frames', '1:2', '--thread', 'main'], {
    input: fs.readFileSync(TRACES.utracy),
  });
  assert.deepEqual(
    JSON.parse(stdout).traceEvents,
    (await read(TRACES.utracy, { filter: { frames: 1 } })).events,
  );
});

test('a wrong call, bad input and a loss under --strict leave the output as it was', (t) => {
  const { convert, assertUntouched } = workplace(t);
  const failures = [
    [2, ['in.spall', '--to', 'xml']],
    [2, ['in.spall', '--from', 'soon']],
    [2, ['in.spall', '-o', 'out.tracy']],
    [1, ['-'], 'not a trace'],
    [1, ['-', '--strict'], TRACE.subarray(0, -1)],
    [1, ['-', '--strict', '--to', 'spall'], MIXED],
    [1, ['in.spall', '-o', 'out/of/reach.json']],
  ];
  for (const [status, args, input] of failures) {
    const result = convert(['-o', 'out.json', ...args], { input });
    assert.deepEqual([result.status, result.stderr.slice(0, 6)], [status, 'error:'], args.join(' '));
    assertUntouched();
  }
  const lossy = convert(['-', '--to', 'folded'], { input: MIXED });
  assert.equal(lossy.status, 0);
  assert.match(lossy.stderr, /^warning: folded output .* 2 counter values, .*\n$/);
});

test('a write that fails leaves the output as it was', (t) => {
  const { inShell, assertUntouched } = workplace(t);
  const { status, stderr } = inShell('ulimit -f 64; "$0" "$1" convert in.spall -o out.json');
  assert.deepEqual([status, stderr], [1, 'error: out.json: file too large\n']);
  assertUntouched();
});

test('a full disk is an error', { skip: !fs.existsSync('/dev/full') }, (t) => {
  const { status, stderr } = workplace(t).inShell('"$0" "$1" convert in.spall > /dev/full');
  assert.deepEqual([status, stderr], [1, 'error: standard output: no space left on device\n']);
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  test(`${signal} leaves the output as it was, even as the input ends with it`, async (t) => {
    const { cwd, assertUntouched } = workplace(t);
    const child = spawn(process.execPath, [CLI, 'convert', '-', '-o', 'out.json'], { cwd });
    t.after(() => child.kill());
    await new Promise((resolve) => child.stdin.write(TRACE, resolve));
    const hasWritten = (name) => name.endsWith('.partial') && fs.statSync(join(cwd, name)).size > 0;
    while (!fs.readdirSync(cwd).some(hasWritten) && child.exitCode === null) await delay(20);
    child.kill(signal);
    child.stdin.destroy();
    assert.deepEqual(await once(child, 'exit'), [null, signal]);
    assertUntouched();
  });
}

test('the output may not be an input, by any way to it', (t) => {
  const { cwd, inShell, assertUntouched } = workplace(t);
  fs.symlinkSync('in.spall', join(cwd, 'soft'));
  fs.linkSync(join(cwd, 'in.spall'), join(cwd, 'hard'));
  const calls = [
    'in.spall -o ./in.spall',
    'in.spall -o soft',
    'hard -o in.spall',
    '. -o in.spall',
    '- -o in.spall < in.spall',
    'in.spall >> in.spall',
    'in.spall --spans out.json -o out.json',
  ];
  for (const call of calls) {
    const { status, stderr } = inShell(`"$0" "$1" convert ${call}`);
    assert.equal(status, 2, call);
    assert.match(stderr, /is also an input/);
    assertUntouched();
  }
});

test('a replaced file keeps its mode, and a link keeps leading to it', async (t) => {
  const { cwd, convert, contents } = workplace(t);
  fs.chmodSync(join(cwd, 'out.json'), 0o662);
  for (const target of ['out.json', 'new.json']) {
    fs.symlinkSync(target, join(cwd, `to-${target}`));
    convert(['in.spall', '-o', `to-${target}`]);
    assert.ok(fs.lstatSync(join(cwd, `to-${target}`)).isSymbolicLink());
    assert.ok(contents(target).equals(await convertedBytes(TRACE)));
  }
  assert.equal(fs.statSync(join(cwd, 'out.json')).mode & 0o777, 0o662);
});
