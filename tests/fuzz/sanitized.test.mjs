// Runs the fuzz targets on fixed inputs, natively and under ASan and UBSan.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { TARGETS } from '../../scripts/fuzz/seeds.mjs';
import { compileTests } from '../../scripts/lib/compile.mjs';
import { findTraces } from '../../scripts/lib/traces.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { writeTree } from '../support/tools.mjs';

const REGRESSIONS = fileURLToPath(new URL('regressions', import.meta.url));
const build = await compileTests();
const traces = findTraces();

function assertPasses(program, folder) {
  const inputs = readdirSync(folder);
  assert.ok(inputs.length > 0, 'no fixture gives an input');
  const { status, stderr } = spawnSync(join(build, `${program}_once`), inputs, {
    cwd: folder,
    encoding: 'utf8',
  });
  assert.equal(status, 0, stderr);
  assert.equal(stderr, inputs.map((name) => `${name}\n`).join(''));
}

/** CTF metadata takes thousands of allocations, and a sweep is quadratic in them. So few traces get one. */
const SWEPT_CTF = /ust-discarded|ctf2-ust-per-channel/;
const swept = traces.filter(({ format, name }) => format !== 'ctf' || SWEPT_CTF.test(name));

for (const { name, program, seeds } of TARGETS) {
  const folderOf = (t, from) => writeTree(temporaryFolder(t), { ...seeds(from) });
  test(`${name}: the seeds pass`, (t) => assertPasses(program, folderOf(t, traces)));
  if (program !== 'trace_fuzz') continue;
  test(`${name}: any allocation can fail, with a clean error and no leak`, (t) =>
    assertPasses('allocation_sweep', folderOf(t, swept)));
}

for (const program of readdirSync(REGRESSIONS)) {
  test(`the faults that ${program} has found stay fixed`, () =>
    assertPasses(program, join(REGRESSIONS, program)));
}
