import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { convert } from 'tracedrop';
import { seeded } from '../../scripts/generators/random.mjs';
import { begin, chunksOf, end, oneSlice, sample, spallOf } from '../support/samples.mjs';
import { convertedBytes, convertedJson, fixturePath, read } from '../support/traces.mjs';
import { jsonOf, MIXED, MIXED_EVENTS, TRACES } from './inputs.mjs';
import { callsOf, parseFolded, selfTimes, slicesIn, spansOf, unordered } from './model.mjs';

const FORMATS = ['json', 'jsonl', 'perfetto', 'spall', 'spall-v1', 'cvf', 'folded', 'pprof'];
const FIRST_MADE_UP_TID = 2_100_000_001;
const timesOf = (spans) => unordered(spans.map(({ name, start, end }) => [name, start, end]));
const linesOf = (bytes) =>
  bytes
    .toString()
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const through = async (source, to) => (await read(await convertedBytes(source, { to }))).events;
const extentsOf = (slices) =>
  unordered(slices.map(({ name, pid = 0, tid, start, end }) => [name, pid, tid, start, end]));
const threadNames = (events) =>
  unordered(events.filter(({ name }) => name === 'thread_name').map(({ tid, args }) => [tid, args.name]));

/** What the one warning lists. */
async function leftOut(source, to) {
  const warnings = [];
  await convertedBytes(source, { to, onWarning: (warning) => warnings.push(warning) });
  assert.ok(warnings.length <= 1 && warnings.every(({ code }) => code === 'notice'));
  return warnings[0]?.message.replace(`${to} output cannot hold everything; left out: `, '');
}

for (const [title, source] of Object.entries(TRACES)) {
  test(`${title} keeps its slices in every format`, async () => {
    const { events } = await read(source);
    const slices = slicesIn(events);
    assert.ok(slices.length > 5);
    assert.deepEqual(await through(source, 'json'), events);
    assert.deepEqual(linesOf(await convertedBytes(source, { to: 'jsonl' })), events);

    for (const to of ['spall', 'spall-v1']) {
      const all = await through(source, to);
      const [back, madeUp] = [false, true].map((is) =>
        all.filter(({ tid }) => tid >= FIRST_MADE_UP_TID === is),
      );
      assert.deepEqual(
        timesOf(slicesIn(madeUp)),
        timesOf(spansOf(events).filter(({ isAsync }) => isAsync)),
        to,
      );
      assert.deepEqual(extentsOf(slicesIn(back)), extentsOf(slices), to);
      assert.deepEqual(selfTimes(slicesIn(back)), selfTimes(slices), to);
      assert.deepEqual(threadNames(back), to === 'spall' ? threadNames(events) : []);
    }

    const back = await through(source, 'cvf');
    assert.deepEqual(callsOf(back), callsOf(events));
    assert.deepEqual(threadNames(back), threadNames(events));

    const foldedName = ({ name }) => name.replaceAll(';', ',');
    assert.deepEqual(
      parseFolded(await convertedBytes(source, { to: 'folded' })),
      selfTimes(slices, foldedName),
    );
  });
}

test('CVF keeps the order of slices that have one extent', async () => {
  const foldedOf = async (source) => parseFolded(await convertedBytes(source, { to: 'folded' }));
  const slice = (name, ts, dur, rest) => ({ ph: 'X', name, pid: 1, tid: 1, ts, dur, ...rest });
  const random = seeded(5);
  const stacks = Array.from({ length: 300 }, (_, at) =>
    Array.from({ length: 1 + random(5) }, () =>
      slice('abcd'[random(4)], at, 1, random(9) ? {} : { cat: 'own' }),
    ),
  );
  const byDepth = [0, 1, 2, 3, 4].flatMap((depth) => stacks.flatMap((stack) => stack[depth] ?? []));
  const withoutCategory = byDepth.map(({ cat, ...event }) => event);
  for (const source of [TRACES.vmprof, jsonOf(stacks.flat()), jsonOf(withoutCategory)]) {
    const once = await convertedBytes(source, { to: 'cvf' });
    const twice = await convertedBytes(once, { to: 'cvf' });
    const paths = async (trace) =>
      [...(await foldedOf(trace))].filter(([, ns]) => ns >= 1000).map(([path]) => path);
    assert.deepEqual((await paths(once)).sort(), (await paths(source)).sort());
    assert.deepEqual(await foldedOf(twice), await foldedOf(once));
  }
  const calleeFirst = jsonOf([slice('inner', 1.002, 1), slice('outer', 1, 1.005)]);
  assert.equal((await foldedOf(await convertedBytes(calleeFirst, { to: 'cvf' }))).get('outer;inner'), 1000);
});

test('Spall keeps its own args and backward times, and has other args as JSON', async () => {
  const source = fixturePath('spall/v1-clock-steps-back/trace.spall');
  assert.deepEqual(await through(source, 'spall'), (await read(source)).events);
  const own = oneSlice('a', { args: '{"not": parsed' });
  assert.deepEqual(await through(own, 'spall-v1'), (await read(own)).events);
  const request = (await through(MIXED, 'spall')).find(({ name }) => name === 'request');
  assert.deepEqual(JSON.parse(request.args.args), MIXED_EVENTS[1].args);
});

test('Spall gets threads for overlapping slices, async spans and ids that do not fit', async () => {
  const odd = [
    { ph: 'X', name: 'text', pid: 7, tid: 'GPU', ts: 1, dur: 1 },
    { ph: 'X', name: 'wide', pid: 7, tid: 2 ** 32 + 1, ts: 1, dur: 1 },
  ];
  const back = await through(jsonOf([...MIXED_EVENTS, ...odd]), 'spall');
  const threadOf = ({ tid }) =>
    back.find((event) => event.name === 'thread_name' && event.tid === tid)?.args.name ?? tid;
  assert.deepEqual(Object.fromEntries(slicesIn(back).map((slice) => [slice.name, threadOf(slice)])), {
    request: 'main',
    parse: 'main',
    overlap: 'main (overlapping)',
    reply: 2,
    fetch: 'net',
    text: 'GPU',
    wide: '4294967297',
  });
  assert.equal(back.find(({ name }) => name === 'process_name').args.name, 'server');
});

test('one warning counts what a format cannot hold', async () => {
  const source = jsonOf({
    note: 'a "}," b',
    traceEvents: MIXED_EVENTS,
    file_info: { files: {}, functions: {} },
    list: [1, [2]],
  });
  const points = '2 counter values, 2 instants, 2 flow events';
  const members = '3 top-level members (note, file_info, list)';
  const expected = {
    json: undefined,
    jsonl: members,
    perfetto: `1 event of other kinds, 1 metadata record, ${members}`,
    spall: `${points}, 1 event of other kinds, 1 metadata record, the category of 2 slices, ${members}`,
    'spall-v1': `${points}, 1 event of other kinds, 1 metadata record, 2 track names, the category of 2 slices, ${members}`,
    cvf: '2 top-level members (note, list)',
    folded: `${points}, 1 async span, 1 event of other kinds, ${members}`,
    pprof: `${points}, 1 async span, 1 event of other kinds, ${members}`,
  };
  for (const to of FORMATS) {
    assert.equal(await leftOut(source, to), expected[to]);
    assert.equal(await leftOut(chunksOf(source, 3), to), expected[to]);
    assert.equal(await leftOut(sample(100), to), undefined);
  }
  await assert.rejects(convertedBytes(source, { to: 'spall', strict: true }), { code: 'strict' });
});

test('long texts are cut between characters in Spall, and counted', async () => {
  const slice = (name, args) => ({ ph: 'X', name, pid: 1, tid: 1, ts: 1, dur: 1, ...(args && { args }) });
  const source = jsonOf([slice('é'.repeat(200)), slice('a'.repeat(255), { args: 'b'.repeat(256) })]);
  assert.equal(
    await leftOut(source, 'spall'),
    'the end of 1 name over 255 bytes, args past 255 bytes in 1 slice',
  );
  assert.deepEqual(await through(source, 'spall'), [
    slice('é'.repeat(127)),
    slice('a'.repeat(255), { args: 'b'.repeat(255) }),
  ]);
});

test('times before the origin are counted where a format has no sign', async () => {
  const source = spallOf([begin(5, 'a'), end(6), begin(-5, 'b', { tid: 2 }), end(1, { tid: 2 })]);
  const warnings = [];
  const bytes = await convertedBytes(source, {
    to: 'spall',
    onWarning: (warning) => warnings.push(warning.message),
  });
  assert.match(warnings.at(-1), /left out: the true value of 1 negative or backward time$/);
  assert.equal((await read(bytes)).events.at(-1).ts, 0);
});

test('a name cannot break a line or a path of folded stacks', async () => {
  const source = spallOf([begin(0, 'a;b\nc 5'), begin(1, ''), end(3), end(4)]);
  assert.equal(
    String(await convertedBytes(source, { to: 'folded' })),
    'a,b c 5 2000\na,b c 5;(unnamed) 2000\n',
  );
  assert.equal(await leftOut(source, 'folded'), 'semicolons or control characters in the name of 1 slice');
});

test('JSON output escapes every text, wherever in it the special character lies', async () => {
  const random = seeded(1);
  const text = () =>
    `${'a'.repeat(random(40))}${['', '"', '\\', '\n', '\0', 'é', '😀'][random(7)]}${'b'.repeat(random(20))}`;
  const events = Array.from({ length: 1000 }, (_, ts) => ({
    ph: 'i',
    name: text(),
    pid: text(),
    ts,
    args: { [text()]: text(), n: ts - 500 },
  }));
  events.push({ ph: '"', ts: 1 }, { ph: 'i', ts: 2, args: {} }, { ph: 'b', ts: 3, id: 5, args: { a: 1 } });
  assert.deepEqual((await convertedJson(jsonOf(events))).traceEvents, events);
});

test('writers hold up when every name is different, and has to be forgotten on the way', async () => {
  const source = sample(700_000, { uniqueNames: true });
  const sampleOf = async (bytes) => {
    const events = (await read(bytes, { filter: { name: '77' } })).events;
    return unordered(events.map(({ name, tid, ts, dur, args }) => [name, tid, ts, dur, args]));
  };
  const expected = await sampleOf(source);
  for (const to of ['json', 'spall', 'cvf'])
    assert.deepEqual(await sampleOf(await convertedBytes(source, { to })), expected, to);

  const totals = new Map();
  for (const [path, time] of parseFolded(await convertedBytes(source, { to: 'folded' }))) {
    for (const name of path.split(';'))
      if (name.includes('77')) totals.set(name, (totals.get(name) ?? 0) + time);
  }
  assert.deepEqual(
    totals,
    new Map(expected.map((row) => JSON.parse(row)).map(([name, , , dur]) => [name, Math.round(dur * 1000)])),
  );
});

test('every format can be compressed, comes in bounded pieces and ignores how the input was split', async () => {
  const source = sample(60_000);
  for (const to of FORMATS) {
    const pieces = [];
    for await (const piece of convert(source, { to })) pieces.push(piece);
    assert.ok(pieces.every(({ length }) => length > 0 && length < 400_000));
    const plain = Buffer.concat(pieces);
    assert.ok(plain.equals(gunzipSync(await convertedBytes(chunksOf(source, 9973), { to, gzip: true }))), to);
  }
});

test('an empty trace gives a valid empty file', async () => {
  for (const to of ['json', 'spall', 'spall-v1', 'cvf']) {
    const { events, warnings } = await read(await convertedBytes(spallOf([]), { to, gzip: true }));
    assert.deepEqual([events, warnings], [[], []]);
  }
  for (const to of ['jsonl', 'folded'])
    assert.equal(gunzipSync(await convertedBytes(spallOf([]), { to, gzip: true })).length, 0);
  await assert.rejects(convertedBytes(spallOf([]), { to: 'xml' }), {
    code: 'invalid-argument',
    message: /"xml".*folded/,
  });
});
