// The package as users get it, installed outside the checkout.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';
import { npmProgram } from '../../scripts/lib/dependencies.mjs';
import { capture, root } from '../../scripts/lib/system.mjs';
import { tool } from '../../scripts/lib/tools.mjs';
import { newPage, serveFolder } from '../support/browser.mjs';
import { codeBlocks } from '../support/docs.mjs';
import { sample } from '../support/samples.mjs';
import { compressed, outputOf, streamedZipOf, tarOf, writeTree } from '../support/tools.mjs';
import { convertedBytes, fixture } from '../support/traces.mjs';

const TRACE = fixture('spall/v1-hello/trace.spall');
const [EXAMPLE] = codeBlocks('README.md', 'js');
const PAGE_EXAMPLE = EXAMPLE.replace("'trace.spall'", "await fetch('trace.spall')");
const EXAMPLE_OUTPUT = 'main 47000\ngreet 10000\nload_config 6000\nformat 4000\nprint 4000';
const QUIET = ['--no-audit', '--no-fund'];

const work = mkdtempSync(join(tmpdir(), 'tracedrop-package-'));
after(() => rmSync(work, { recursive: true, force: true }));

/** Without what `npm test` tells its own scripts about this checkout. */
const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([key]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_TEST)/.test(key),
  ),
);

function install(name, spec, env, flags = []) {
  const cwd = writeTree(join(work, name), {
    'package.json': '{ "private": true, "type": "module" }',
    'trace.spall': TRACE,
    'example.js': EXAMPLE,
  });
  const run = (program, ...args) => `${outputOf(program, args, { cwd, env })}`;
  run('npm', 'install', ...QUIET, ...flags, spec);
  return { cwd, run };
}

function installTarball() {
  // `prepare` would rebuild dist/ under the other tests, and npm 10 runs it despite --ignore-scripts.
  const packed = outputOf(
    'npm',
    ['pack', '--json', `--script-shell=${tool('true')}`, `--pack-destination=${work}`],
    { cwd: root },
  );
  const bin = writeTree(join(work, 'bin'), { '.keep': '' });
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(tool('sh'), join(bin, 'sh'));
  return install('from-tarball', join(work, JSON.parse(packed)[0].filename), { ...USER_ENV, PATH: bin }, [
    '--offline',
  ]);
}

function installFromGit() {
  const cwd = join(work, 'repository');
  const filter = (path) => !['.git', 'build', 'dist', 'node_modules'].includes(relative(root, path));
  cpSync(root, cwd, { recursive: true, filter });
  const identity = [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  const env = Object.fromEntries(Object.entries(USER_ENV).filter(([key]) => !key.startsWith('GIT_')));
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Snapshot']])
    outputOf('git', args, { cwd, env });
  return install('from-git', `git+${pathToFileURL(cwd)}`, env, ['--prefer-offline']);
}

async function assertWorks({ cwd, run }) {
  assert.equal(run('npx', '--no', 'tracedrop', 'convert', 'trace.spall'), `${await convertedBytes(TRACE)}`);
  run('npx', '--no', 'tracedrop', 'site', 'site');
  assert.match(readFileSync(join(cwd, 'site/index.html'), 'utf8'), /<tracedrop-viewer/);
  assert.equal(run('node', 'example.js'), `${EXAMPLE_OUTPUT}\n`);

  const installed = join(cwd, 'node_modules/tracedrop');
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json')));
  const targets = Object.values(exports).flatMap((target) =>
    typeof target === 'string' ? target : Object.values(target),
  );
  assert.deepEqual(
    [...targets, 'LICENSE', 'README.md'].filter((path) => !existsSync(join(installed, path))),
    [],
  );
  assert.deepEqual(
    readdirSync(join(cwd, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['tracedrop'],
  );
}

/** Serves a folder, and gives what its page logs up to the first match of `last`. */
async function logOfPage(t, folder, last) {
  const [{ address }, page] = await Promise.all([serveFolder(t, folder), newPage(t)]);
  const lines = [];
  page.on('console', (message) => lines.push(message.text()));
  await Promise.all([
    page.waitForEvent('console', (message) => last.test(message.text())),
    page.goto(address),
  ]);
  return lines.join('\n');
}

const project = installTarball();

test('the tarball works with nothing but Node.js', () => assertWorks(project));

test('a git URL builds on installing, and works', () => assertWorks(installFromGit()));

test("the README's example works in a Vite build", async (t) => {
  const app = writeTree(join(project.cwd, 'app'), {
    'index.html': '<script type="module" src="main.js"></script>',
    'main.js': PAGE_EXAMPLE,
    'public/trace.spall': TRACE,
  });
  const warnings = [];
  await build({
    root: app,
    logLevel: 'silent',
    // The script has the module inside, which tests/package/download.test.mjs holds to its size.
    build: {
      chunkSizeWarningLimit: 700,
      rolldownOptions: { onwarn: (warning) => warnings.push(warning.message) },
    },
  });
  assert.deepEqual(warnings, []);
  assert.ok((await logOfPage(t, join(app, 'dist'), /^print /)).endsWith(EXAMPLE_OUTPUT));
});

const pageWith = (
  script,
) => `<script type="importmap">{"imports":{"tracedrop":"./node_modules/tracedrop/dist/index.js"}}</script>
<script type="module">${script}</script>`;

test("the README's example works from a plain script tag", async (t) => {
  writeTree(project.cwd, { 'index.html': pageWith(PAGE_EXAMPLE) });
  assert.ok((await logOfPage(t, project.cwd, /^print /)).endsWith(EXAMPLE_OUTPUT));
});

test('a page reads archives from Blobs and from streams', async (t) => {
  const large = sample(120_000);
  const tree = writeTree(
    join(work, 'tree'),
    Object.fromEntries([...'abcdefgh'].map((name) => [name, large])),
  );
  const script = `import { decode } from 'tracedrop';
    const counts = [];
    for (const source of [await fetch('traces.bin'), await (await fetch('traces.zip')).blob()]) {
      let count = 0;
      for await (const batch of decode(source, { strict: true })) for (const { ph } of batch) count += ph === 'X';
      counts.push(count);
    }
    console.log('counted ' + counts);`;
  writeTree(project.cwd, {
    'index.html': pageWith(script),
    'traces.bin': compressed('lz4', tarOf(tree)),
    'traces.zip': streamedZipOf(tree, ['-1']),
  });
  assert.match(await logOfPage(t, project.cwd, /^counted/), /counted 960000,960000$/);
});

test('the declarations compile for a strict project that has no types of Node.js', () => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noEmit: true,
    types: [],
    target: 'es2022',
    lib: ['es2022', 'dom'],
  };
  writeTree(project.cwd, { 'consumer.ts': readFileSync(new URL('consumer.ts', import.meta.url)) });
  for (const resolution of [{ module: 'nodenext' }, { module: 'esnext', moduleResolution: 'bundler' }]) {
    const config = { compilerOptions: { ...compilerOptions, ...resolution }, files: ['consumer.ts'] };
    writeTree(project.cwd, { 'tsconfig.json': JSON.stringify(config) });
    assert.equal(capture(npmProgram('tsc'), ['--project', project.cwd]), '');
  }
});
