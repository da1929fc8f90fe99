// Thread states, and who ended a wait.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { colorAt, drop, pointAt, viewPage } from '../support/browser.mjs';
import { bandTitles, clickAt, detailsOf, selectedName } from './support.mjs';
import { openTab } from './tabs.mjs';

const TIDS = { idle: 0, ui: 21, io: 22 };
const line = (task, micros, text) =>
  `${task}-${TIDS[task]} (20) [000] ...1 0.${`${micros}`.padStart(6, 0)}: ${text}\n`;
const switched = (from, micros, state, to) =>
  line(
    from,
    micros,
    `sched_switch: prev_comm=${from} prev_pid=${TIDS[from]} prev_prio=120 prev_state=${state} ==> next_comm=${to} next_pid=${TIDS[to]} next_prio=120`,
  );

const TRACE = JSON.stringify({
  traceEvents: [{ ph: 'X', name: 'save', pid: 20, tid: 21, ts: 50, dur: 900 }],
  systemTraceEvents: [
    switched('idle', 0, 'R', 'ui'),
    switched('ui', 200, 'D', 'io'),
    line('io', 600, 'sched_waking: comm=ui pid=21 prio=120 target_cpu=000'),
    switched('io', 700, 'S', 'ui'),
    switched('ui', 1000, 'S', 'idle'),
  ].join(''),
});

async function pageWithStates(t) {
  const page = await viewPage(t);
  await drop(page, { 'trace.json': TRACE });
  return page;
}

test('a thread has a strip of its states, and a wait leads to who ended it', async (t) => {
  const page = await pageWithStates(t);
  assert.deepEqual(
    (await bandTitles(page)).filter((title) => /^(ui|io)$/.test(title)),
    ['ui', 'io'],
  );
  const colors = [];
  for (const time of [180, 580, 690]) colors.push(await colorAt(page, await pointAt(page, /^ui/, 0, time)));
  assert.equal(new Set(colors).size, 3);

  await clickAt(page, /^ui/, 0, 400);
  await selectedName(page, 'Blocked');
  const details = await detailsOf(page);
  assert.match(details.Duration, /^400 µs/);
  assert.match(details['Woken by'], /^io/);
  await page.keyboard.press('[');
  await selectedName(page, 'Running on CPU 0');
  assert.match((await detailsOf(page)).Thread, /^io/);
});

test('a slice and a range are split by state, and a run on a CPU leads to its thread', async (t) => {
  const page = await pageWithStates(t);
  await clickAt(page, /^ui/, 1, 400);
  await selectedName(page, 'save');
  const { Running, Runnable, Blocked } = await detailsOf(page);
  assert.deepEqual([Running, Runnable, Blocked], ['400 µs 44.4%', '100 µs 11.1%', '400 µs 44.4%']);

  await clickAt(page, 'CPU 0', 0, 400);
  await selectedName(page, 'io');
  await page.locator('.details').getByRole('button', { name: 'io', exact: true }).click();
  await selectedName(page, 'Running on CPU 0');

  await openTab(page, 'Totals');
  assert.match(
    await page.locator('.state-totals summary').textContent(),
    /2 threads Running 1\.00 ms Runnable 100 µs Blocked 400 µs/,
  );
});
