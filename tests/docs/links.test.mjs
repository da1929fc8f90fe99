import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { sourceFiles } from '../../scripts/lib/source-files.mjs';
import { root } from '../../scripts/lib/system.mjs';

function anchorsOf(path) {
  const headings = readFileSync(path, 'utf8').matchAll(/^#+ (.+)$/gm);
  return Array.from(headings, ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link in the manual leads to a file, and to a heading in it', () => {
  const broken = [];
  for (const page of ['README.md', 'CONTRIBUTING.md', ...sourceFiles(['docs'], /\.md$/)]) {
    const prose = readFileSync(join(root, page), 'utf8').replace(/```.*?```|`.*?`/gs, '');
    for (const [link, file, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = file ? join(root, dirname(page), file) : join(root, page);
      if (!existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)))
        broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});
