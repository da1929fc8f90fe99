// Opens our protobuf and our JSON in Perfetto, and asks it what it has loaded.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { begin, end, sample, spallOf } from '../support/samples.mjs';
import { convertedBytes, read } from '../support/traces.mjs';
import { startPerfetto } from './consumers.mjs';
import { MIXED, TRACES } from './inputs.mjs';
import { ns, spansOf, unordered } from './model.mjs';

let perfetto;
before(async () => {
  perfetto = await startPerfetto();
});
after(() => perfetto.close());

const open = async (source, options) =>
  assert.deepEqual(await perfetto.open(await convertedBytes(source, { to: 'perfetto', ...options })), []);
const rowsOf = async (sql) => unordered(await perfetto.query(sql));

/** Perfetto reads a `dur` of JSON as a double and cuts off its fraction, which can cost a nanosecond. */
function expectedSlices(events, to) {
  const shown = (dur, isAsync) => (to === 'json' && !isAsync ? Math.trunc((dur / 1000) * 1000) : dur);
  const instants = events
    .filter(({ ph, name }) => ph === 'i' && name !== undefined)
    .map(({ name, ts }) => [name, ns(ts), 0]);
  return unordered([
    ...spansOf(events).map(({ name, start, end, isAsync }) => [name, start, shown(end - start, isAsync)]),
    ...instants,
  ]);
}

for (const [title, source] of Object.entries(TRACES)) {
  for (const to of ['perfetto', 'json']) {
    test(`Perfetto shows the slices, instants and counters of ${title} as ${to}`, async () => {
      const { events } = await read(source);
      await open(source, { to });
      assert.deepEqual(await rowsOf('select name, ts, dur from slice'), expectedSlices(events, to));
      const values = events
        .filter(({ ph }) => ph === 'C')
        .flatMap(({ ts, args }) => Object.values(args).map((value) => [ns(ts), value]));
      assert.deepEqual(await rowsOf('select ts, value from counter'), unordered(values));
    });
  }
}

test('Perfetto shows tracks, args, counters, flows and async spans from a compressed file', async () => {
  await open(MIXED, { gzip: true });
  const places = `select s.name, s.category, s.depth, t.name, thread.tid, thread.name, process.name from slice s
    join track t on t.id = s.track_id left join thread_track tt on tt.id = t.id left join thread using (utid)
    left join process_track pt on pt.id = t.id join process on process.upid = coalesce(thread.upid, pt.upid)`;
  assert.deepEqual(
    await rowsOf(places),
    unordered([
      ['request', 'http', 0, null, 1, 'main', 'server'],
      ['parse', null, 1, null, 1, 'main', 'server'],
      ['job', 'queue', 2, null, 1, 'main', 'server'],
      ['overlap', null, 0, 'main (overlapping)', 1, 'main', 'server'],
      ['reply', null, 0, null, 2, null, 'server'],
      ['job', 'queue', 1, null, 2, null, 'server'],
      ['tick', null, 1, null, 2, null, 'server'],
      ['fetch', 'net', 0, 'net', null, null, 'server'],
      ['flush', null, 0, null, null, null, 'server'],
    ]),
  );
  const args =
    "select key, display_value from slice join args using (arg_set_id) where name in ('request', 'reply')";
  assert.deepEqual(Object.fromEntries(await perfetto.query(args)), {
    'debug.path': '/é',
    'debug.status': '-3',
    'debug.ok': 'true',
    'debug.share': '0.5',
    'debug.user.ids[0]': '4',
    'debug.user.ids[1]': '5',
    'debug.sent': '12',
  });
  assert.deepEqual(
    await perfetto.query(
      'select name, ts, value from counter join counter_track t on t.id = track_id order by 1, 2',
    ),
    [
      ['memory heap', 10_000, 100],
      ['memory heap', 80_000, -7],
      ['memory load', 10_000, 0.25],
    ],
  );
  const flows =
    'select a.ts, b.ts from flow join slice a on a.id = slice_out join slice b on b.id = slice_in';
  assert.deepEqual(await perfetto.query(flows), [[25_000, 45_000]]);
});

test('Perfetto shows both arrows of a flow with two targets, and a counter value in quotes', async () => {
  const slice = (ts, flow) => ({ ph: 'X', name: 'a', pid: 1, tid: ts, ts, dur: 1, bind_id: 7, [flow]: true });
  const counter = { ph: 'C', name: 'queue', pid: 1, ts: 2, args: { value: '2.5' } };
  await open(
    Buffer.from(JSON.stringify([slice(1, 'flow_out'), slice(3, 'flow_in'), slice(5, 'flow_in'), counter])),
  );
  const flows =
    'select a.ts, b.ts from flow join slice a on a.id = slice_out join slice b on b.id = slice_in';
  assert.deepEqual(
    await rowsOf(flows),
    unordered([
      [1000, 3000],
      [1000, 5000],
    ]),
  );
  assert.deepEqual(await perfetto.query('select value from counter'), [[2.5]]);
});

test('Perfetto shows source locations, and args that came after the begin', async () => {
  const slices = spansOf((await read(TRACES.utracy)).events);
  assert.ok(slices.some(({ args }) => args?.color));
  await open(TRACES.utracy);
  const keys = ['source.file_name', 'source.line_number', 'debug.color'].map(
    (key) => `extract_arg(arg_set_id, '${key}')`,
  );
  assert.deepEqual(
    await rowsOf(`select ts, ${keys} from slice where name != 'Frame'`),
    unordered(slices.map(({ start, args }) => [start, args?.file, args?.line, args?.color])),
  );
});

test('Perfetto shows true times where the clock steps back', async () => {
  const source = spallOf([
    begin(10, 'a'),
    begin(20, 'b'),
    end(30),
    begin(25, 'c'),
    begin(5, 'd'),
    end(26),
    end(28),
    end(40),
  ]);
  await open(source);
  assert.deepEqual(
    await rowsOf('select name, ts, dur from slice'),
    expectedSlices((await read(source)).events),
  );
});

test('Perfetto gets every name when the interned ones are forgotten on the way', async () => {
  const source = sample(80_000, { uniqueNames: true });
  await open(source);
  assert.deepEqual(
    await rowsOf('select name, ts, dur from slice'),
    expectedSlices((await read(source)).events),
  );
});
