// Holds what is read from Perfetto's traces against the tables of its own trace processor.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { analyze } from 'tracedrop';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { startPerfetto } from '../export/consumers.mjs';
import { ns, unordered } from '../export/model.mjs';
import { itemsIn, loaded } from '../query/model.mjs';
import { fixture } from '../support/traces.mjs';

let perfetto;
before(async () => {
  perfetto = await startPerfetto();
});
after(() => perfetto.close());

async function recordChromium() {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const session = await browser.newBrowserCDPSession();
    await session.send('Tracing.start', {
      transferMode: 'ReturnAsStream',
      streamFormat: 'proto',
      traceConfig: {
        includedCategories: ['blink', 'cc', 'devtools.timeline', 'v8'],
        excludedCategories: ['*'],
      },
    });
    await page.setContent(`<ul>${'<li>item'.repeat(500)}</ul>`);
    await page.evaluate(async () => {
      for (const item of [...document.querySelectorAll('li')].slice(0, 10))
        item.textContent = await new Promise(requestAnimationFrame);
    });
    const completed = new Promise((resolve) => session.once('Tracing.tracingComplete', resolve));
    await session.send('Tracing.end');
    const { stream: handle } = await completed;
    const pieces = [];
    for (let isOver = false; !isOver; ) {
      const { data, eof } = await session.send('IO.read', { handle });
      pieces.push(Buffer.from(data, 'base64'));
      isOver = eof;
    }
    return Buffer.concat(pieces);
  } finally {
    await browser.close();
  }
}

test('a trace that Chromium records now has the same slices on its threads', async () => {
  const bytes = await recordChromium();
  await perfetto.open(bytes);
  const expected = await perfetto.query(`select s.name, tid, cast(ts as text), dur from slice s
    join thread_track t on t.id = s.track_id join thread using (utid) where dur > 0 and t.name is null`);
  const analysis = await analyze(bytes);
  const actual = [];
  for await (const { name, kind, tid, ts, dur, unfinished } of analysis.slices()) {
    if (kind === 'slice' && dur > 0 && !unfinished)
      actual.push([name, tid, `${BigInt(analysis.info.originNs) + BigInt(ns(ts))}`, ns(dur)]);
  }
  assert.ok(expected.length > 200);
  assert.deepEqual(unordered(actual), unordered(expected));
});

test('threads have the states of its table thread_state', async () => {
  const bytes = fixture('perfetto/traced-deflate/trace.pftrace');
  await perfetto.open(bytes);
  // It skips what a CPU records before the second of its switches.
  const [[from]] = await perfetto.query(
    'select max(first) from (select min(ts) first from sched group by cpu)',
  );
  const expected = await perfetto.query(`select tid, cast(ts as text), dur, case
      when state = 'Running' then 'running' when state in ('R', 'R+') then 'runnable'
      when state like 'D%' then 'blocked' else 'sleeping' end
    from thread_state join thread using (utid) where ts >= ${from} and tid > 0 and dur > 0 and state not in ('X', 'Z')`);
  const store = await loaded(bytes);
  const { shelves, tracks } = store.outline();
  const origin = BigInt(store.core.info.originNs);
  const actual = shelves
    .filter(({ kind }) => kind === 'states')
    .flatMap(({ id, track }) => {
      const tid = tracks.find((each) => each.id === track).ownId;
      return [...itemsIn(store, id, 0)]
        .filter(({ start, dur, isUnfinished }) => Number(origin) + start >= from && dur > 0 && !isUnfinished)
        .map(({ start, dur, cat }) => [tid, `${origin + BigInt(start)}`, dur, cat]);
    });
  assert.equal(new Set(expected.map((row) => row[3])).size, 4);
  assert.deepEqual(unordered(actual), unordered(expected));
});
