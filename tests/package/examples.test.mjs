import assert from 'node:assert/strict';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/system.mjs';
import { temporaryFolder } from '../support/cli.mjs';
import { codeBlocks } from '../support/docs.mjs';
import { outputOf, writeTree } from '../support/tools.mjs';
import { fixture, fixturePath } from '../support/traces.mjs';

const THREADS = readdirSync(fixturePath('spall/zig-tracer-threads')).filter((name) =>
  name.endsWith('.spall'),
);
const EXAMPLES = codeBlocks('docs/javascript-api.md', 'js');

test('the manual has an example for each export', async () => {
  for (const name of Object.keys(await import('tracedrop')))
    assert.ok(
      EXAMPLES.some((code) => new RegExp(`^import .*\\b${name}\\b.* from 'tracedrop'`, 'm').test(code)),
      name,
    );
});

for (const [index, code] of EXAMPLES.entries()) {
  test(`example ${index + 1} of the JavaScript API prints what its comment says`, (t) => {
    const cwd = writeTree(temporaryFolder(t), {
      'example.mjs': code,
      'trace.spall': fixture('spall/v1-hello/trace.spall'),
      'node_modules/.keep': '',
      ...Object.fromEntries(
        THREADS.map((name) => [`threads/${name}`, fixture(`spall/zig-tracer-threads/${name}`)]),
      ),
    });
    symlinkSync(root, join(cwd, 'node_modules/tracedrop'));
    const lastLine = `${outputOf('node', ['example.mjs'], { cwd, env: {} })}`.trimEnd().split('\n').at(-1);
    assert.equal(lastLine, /console\.log\(.*\); \/\/ (.*)/.exec(code)[1]);
  });
}
