import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { drop, show, viewOf, viewPage } from '../support/browser.mjs';
import { recordProgram } from '../symbols/program.mjs';
import { openTab, tableOf } from './tabs.mjs';

test('a program that is dropped after its trace names the functions, and the view stays', async (t) => {
  const { trace, program } = recordProgram(t, ['parse', 'render']);
  const page = await viewPage(t);
  assert.equal(await drop(page, { 'trace.spall': readFileSync(trace) }), 'ready');
  const notice = page.getByText('/srv/program: this file');
  await notice.waitFor();
  await show(page, { start: 2, end: 5 });
  await openTab(page, 'Totals');
  const names = async () => (await tableOf(page)).map((row) => row.Name).sort();
  assert.match((await names()).join(), /^(0x[\da-f]+,?){3}$/);
  const view = await viewOf(page);

  assert.equal(await drop(page, { program: readFileSync(program) }), 'ready');
  await page.getByRole('button', { name: 'render' }).waitFor();
  assert.deepEqual(await names(), ['main', 'parse', 'render']);
  assert.deepEqual(await viewOf(page), view);
  assert.equal(await notice.count(), 0);
});
