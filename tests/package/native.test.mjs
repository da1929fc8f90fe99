import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { compileNative } from '../../scripts/lib/compile.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { codeBlocks } from '../support/docs.mjs';
import { outputOf, writeTree } from '../support/tools.mjs';
import { convertedBytes, fixture } from '../support/traces.mjs';

test("the manual's C program builds against the native install, and agrees with WebAssembly", async (t) => {
  const folder = temporaryFolder(t);
  const [prefix, build] = [join(folder, 'prefix'), join(folder, 'build')];
  const library = await compileNative('native', []);
  outputOf('cmake', ['--install', library, '--prefix', prefix]);
  writeTree(folder, {
    'example.c': codeBlocks('docs/c-api.md', 'c')[0],
    'CMakeLists.txt': codeBlocks('docs/c-api.md', 'cmake')[0],
  });
  const strict = '-DCMAKE_C_FLAGS=-Wall -Wextra -Wpedantic -Werror';
  outputOf('cmake', ['-S', folder, '-B', build, `-DCMAKE_PREFIX_PATH=${prefix}`, strict]);
  outputOf('cmake', ['--build', build]);

  const example = (input) => execFileSync(join(build, 'example'), ['jsonl'], { input, stdio: 'pipe' });
  for (const name of ['spall/v3-threads-names/trace.spall', 'utracy/odd-names/trace.utracy.zst'])
    assert.deepEqual(example(fixture(name)), await convertedBytes(fixture(name), { to: 'jsonl' }));
  assert.throws(() => example('only words'), { status: 1, message: /not a trace/ });

  for (const header of readdirSync(join(prefix, 'include/tracedrop'))) {
    const alone = { input: `#include <tracedrop/${header}>\n` };
    outputOf(
      'cc',
      ['-std=c11', '-Wpedantic', '-Werror', '-fsyntax-only', `-I${prefix}/include`, '-xc', '-'],
      alone,
    );
  }
});
