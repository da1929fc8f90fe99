import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { seeded } from '../../scripts/generators/random.mjs';
import { tracedrop } from '../support/cli.mjs';
import { outputOf } from '../support/tools.mjs';
import { expectedIn, fixture, fixturePath, read, slicesOf } from '../support/traces.mjs';
import { recordProgram } from './program.mjs';

const inOrder = (events) =>
  slicesOf(events)
    .sort((a, b) => a.ts - b.ts || b.dur - a.dur)
    .map(({ name }) => name);
const namesIn = async (source, options) => inOrder((await read(source, options)).events);
const NAMES = ['main', 'parse', 'render'];

/** Beside each symbol, what c++filt and rustfilt print for it. */
const MANGLED = {
  _ZN4bank6Ledger4postEi: 'bank::Ledger::post(int)',
  _Z3sumIdET_PKS0_m: 'double sum<double>(double const*, unsigned long)',
  _ZN5tides4moon5phase17h0123456789abcdefE: 'tides::moon::phase',
  '_ZN42_$LT$tides..Moon$u20$as$u20$core..Drop$GT$4drop17h0123456789abcdefE':
    '<tides::Moon as core::Drop>::drop',
  _RINvCs1234_5tides6sum_upmEB2_: 'tides::sum_up::<u32>',
  _RNCNvCs1234_5tides4main0B3_: 'tides::main::{closure#0}',
  _ZNnonsense: '_ZNnonsense',
  [`_Z1f${'P'.repeat(5000)}i`]: `_Z1f${'P'.repeat(5000)}i`,
};

for (const flags of [['-pie', '-fPIE'], ['-no-pie']]) {
  test(`a program that is built with ${flags[0]} has its functions found by name`, async (t) => {
    const { trace, program } = recordProgram(t, NAMES.slice(1), flags);
    assert.deepEqual(await namesIn(trace, { symbols: program }), NAMES);
    assert.deepEqual(await namesIn([trace, program]), NAMES);
  });
}

test('names of C++ and Rust are demangled, and what is invalid or too long stays as it is', async (t) => {
  const { trace, program } = recordProgram(t, Object.keys(MANGLED));
  assert.deepEqual(await namesIn(trace, { symbols: program }), ['main', ...Object.values(MANGLED)]);
});

test('a debug file names a stripped program, also when it is compressed, and however large', async (t) => {
  const { trace, program, folder } = recordProgram(t, NAMES.slice(1));
  const debug = `${program}.debug`;
  outputOf('objcopy', ['--only-keep-debug', program, debug]);
  outputOf('strip', [program]);
  assert.match((await namesIn(trace, { symbols: program }))[1], /0x/);
  assert.deepEqual(await namesIn(trace, { symbols: folder }), NAMES);
  const symbols = { path: 'program.debug.gz', data: gzipSync(readFileSync(debug)) };
  assert.deepEqual(await namesIn(trace, { symbols: [symbols] }), NAMES);
  // No module could hold this much.
  truncateSync(debug, 5e9);
  assert.deepEqual(await namesIn(trace, { symbols: debug }), NAMES);
});

test('the command line lists what lacks symbols, and an export has the names', (t) => {
  const { trace, program, folder } = recordProgram(t, NAMES.slice(1));
  assert.match(tracedrop(['top', trace]).stderr, /--symbols:\n +100\.0% +\/srv\/program: /);
  const { missingSymbols } = JSON.parse(tracedrop(['info', '--json', trace]).stdout);
  assert.deepEqual(
    missingSymbols.map(({ path, share }) => [path, share]),
    [['/srv/program', 1]],
  );
  for (const name of ['out.json', 'out.html']) {
    const out = join(folder, name);
    assert.equal(tracedrop(['convert', trace, '-o', out, '--symbols', program]).status, 0);
    const { stdout, stderr } = tracedrop(['top', '--json', out]);
    assert.deepEqual(
      [
        JSON.parse(stdout)
          .rows.map((row) => row.name)
          .sort(),
        stderr,
      ],
      [NAMES, ''],
    );
  }
});

test('a path that a trace records is not opened', async (t) => {
  const { trace, program, folder } = recordProgram(t, NAMES.slice(1));
  const bytes = readFileSync(trace);
  bytes.write('././/program', bytes.indexOf('/srv/program'));
  writeFileSync(trace, bytes);
  copyFileSync(program, join(folder, 'program.debug'));
  assert.doesNotMatch(tracedrop(['top', 'trace.spall'], { cwd: folder }).stdout, /render/);
});

for (const [name, path] of Object.entries({
  'lttng-plugins': 'trace',
  'spall-pie': 'trace.spall',
  'spall-v2': 'trace.spall',
})) {
  test(`${name} has the names that its program's symbols give`, async () => {
    const options = { symbols: fixturePath(`symbols/${name}/bin`) };
    const { traceEvents } = expectedIn(`symbols/${name}/expected.json`);
    assert.deepEqual(await namesIn(fixturePath(`symbols/${name}/${path}`), options), inOrder(traceEvents));
  });
}

test('a damaged symbol file costs only its own names', async () => {
  const [trace, program, library] = ['perf.data', 'bin/shapes', 'bin/libgeom.so'].map((path) =>
    fixture(`perf/pie-and-library/${path}`),
  );
  const random = seeded(18);
  for (let round = 0; round < 60; round++) {
    const data = Buffer.from(program.subarray(0, round % 4 ? undefined : 64 + random(program.length - 64)));
    // The headers lie at both ends.
    for (let i = 0; i < 12; i++) data[i % 2 ? 4 + random(800) : data.length - random(2500)] = random(256);
    const symbols = [
      { path: 'shapes', data },
      { path: 'libgeom.so', data: library },
    ];
    assert.ok((await namesIn(trace, { symbols })).includes('geom_edge'), `round ${round}`);
  }
});
