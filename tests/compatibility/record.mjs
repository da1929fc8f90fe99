// Keeps what a release gives and makes, for later releases to be held against:
//   node tests/compatibility/record.mjs RELEASE CHECKOUT NATIVE_BUILD
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { serveStatic } from '../../scripts/lib/static-server.mjs';
import { capture } from '../../scripts/lib/system.mjs';
import { writeTree } from '../support/tools.mjs';
import { Project, releasePath } from './programs.mjs';

const [release, checkout, library] = process.argv.slice(2);
const cwd = mkdtempSync(join(tmpdir(), 'tracedrop-record-'));
const project = new Project(cwd, release, resolve(checkout));
const tracedrop = (...args) =>
  capture(process.execPath, [resolve(checkout, 'dist/cli.js'), ...args], { cwd });

/** Makes a view as a user would, and gives its fragment. */
async function link() {
  tracedrop('site', '.');
  const [server, browser] = await Promise.all([serveStatic(cwd), launchChromium()]);
  const page = await browser.newPage();
  await page.goto(`${server.address}#url=/shop.json`);
  const viewer = page.locator('tracedrop-viewer[state=ready]');
  await viewer.getByLabel('Search', { exact: true }).fill('query');
  await page.locator('.search output', { hasText: '1 hit' }).waitFor();
  await page.keyboard.press('Enter');
  await page.waitForURL(/item=/);
  await page.getByRole('tab', { name: 'Details' }).click();
  await page.keyboard.press('m');
  await viewer.evaluate((element) => element.show({ start: 100, end: 500 }));
  await page.waitForURL(/view=100000,500000.*range=/);
  const { hash } = new URL(page.url());
  await browser.close();
  server.close();
  return hash;
}

const files = {
  'calls.json': JSON.stringify(project.runCalls()),
  'script.json': JSON.stringify(project.runScript()),
  'c.txt': project.runC(resolve(library)),
  'link.txt': await link(),
};
project.compileTypeScript();
for (const to of ['json', 'jsonl', 'perfetto', 'spall', 'spall-v1', 'cvf', 'folded']) {
  tracedrop('convert', 'spall', '--to', to, '-o', `${to}.out`);
  files[`exports/${to}`] = readFileSync(join(cwd, `${to}.out`));
}
// The viewer in it is build output, and is not what later releases read.
const saved = tracedrop('convert', 'ctf', '--spans', 'rules.json', '--to', 'html');
files['saved.html'] = saved.replace(/(<script nonce="[^"]*">).*/s, '$1</script>\n');
writeTree(releasePath(release, 'recorded'), files);
rmSync(cwd, { recursive: true });
