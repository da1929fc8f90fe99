// How the scripts start and install programs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { spawnable } from '../../scripts/lib/system.mjs';
import { tool } from '../../scripts/lib/tools.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { writeTree } from '../support/tools.mjs';

/** Installs as a user who is not root, with a stand-in for sudo. With an `answer`, on a terminal. */
function usesSudo(t, { answer, CI = '' }) {
  const packages = new URL('../../scripts/lib/packages.mjs', import.meta.url);
  const cwd = writeTree(temporaryFolder(t), {
    sudo: '#!/bin/sh\n: > "$0.called"\n',
    'apt-get': '#!/bin/sh\n',
    'install.mjs': `import { installDebianPackages } from '${packages}';
      process.getuid = () => 1000;
      installDebianPackages(['hello']);`,
  });
  for (const name of ['sudo', 'apt-get']) chmodSync(join(cwd, name), 0o755);
  const env = {
    ...process.env,
    CI,
    PATH: cwd + delimiter + process.env.PATH,
    NODE: process.execPath,
    SHELL: 'sh',
  };
  const call = '"$NODE" install.mjs 2>&1';
  const [program, ...args] = answer ? [tool('script'), '-qec', call, 'typescript'] : ['sh', '-c', call];
  assert.match(`${spawnSync(program, args, { cwd, env, input: answer }).stdout}`, /hello/);
  return existsSync(join(cwd, 'sudo.called'));
}

test('sudo is used only after a yes, or in CI', (t) => {
  const situations = [{}, { answer: '\n' }, { answer: 'n\n' }, { answer: 'y\n' }, { CI: 'true' }];
  assert.deepEqual(
    situations.map((situation) => usesSudo(t, situation)),
    [false, false, false, true, true],
  );
});

test('on Windows a batch file goes through the shell, with its words quoted', () => {
  const args = ['-S', 'C:\\My Code\\'];
  assert.deepEqual(spawnable('C:\\Program Files\\emcmake.bat', args, 'win32'), {
    file: '"C:\\Program Files\\emcmake.bat" "-S" "C:\\My Code\\\\"',
    args: [],
    shell: true,
  });
  assert.deepEqual(spawnable('cmake.exe', args, 'win32'), { file: 'cmake.exe', args, shell: false });
});
