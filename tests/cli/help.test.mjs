import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { tracedrop } from '../support/cli.mjs';

const MANUAL = readFileSync(new URL('../../docs/cli.md', import.meta.url), 'utf8');
const overview = tracedrop(['--help']);

for (const file of readdirSync(new URL('../../web/node/cli/commands', import.meta.url))) {
  const command = file.replace('.ts', '');
  test(`${command} is in the overview, and has help whose flags are all in the manual`, () => {
    assert.deepEqual([overview.status, overview.stderr], [0, '']);
    assert.match(overview.stdout, new RegExp(`tracedrop \\[?${command}\\b`));
    const { status, stdout } = tracedrop([command, '--help']);
    assert.deepEqual([status, tracedrop(['help', command]).stdout], [0, stdout]);
    const flags = stdout.match(/(?<=^ {2}(-\w,| {3}) )--[\w-]+/gm);
    assert.ok(flags.includes('--help'));
    assert.deepEqual(
      flags.filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(MANUAL)),
      [],
    );
  });
}
