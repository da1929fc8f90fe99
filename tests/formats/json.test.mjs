import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { traceEventJson } from '../../scripts/generators/json.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import {
  assertChunkingNeverShows,
  convertedBytes,
  convertedJson,
  fixture,
  joined,
  read,
  slicesOf,
} from '../support/traces.mjs';

const utf8 = (text) => Buffer.from(text);
const slice = (name, ts = 1) => ({ ph: 'X', name, pid: 1, tid: 2, ts, dur: 3 });
const EVENTS = [slice('a'), { ...slice('é 😀', 2), args: { n: [1, { b: null }] } }, slice('c', 3)];
const [A, B, C] = EVENTS.map((event) => JSON.stringify(event));

/** Reads a text whole and in chunks. Gives its events, its extras and its warnings' messages. */
async function readText(text) {
  const { events, error, info } = await assertChunkingNeverShows(Buffer.from(text));
  return { events, error, extras: info.extras, warnings: info.warnings.map(String), info };
}

test('real traces come out as JSON.parse reads them, to the nanosecond', async () => {
  const toNanoseconds = (event) => (event.dur ? { ...event, dur: Number(event.dur.toFixed(3)) } : event);
  for (const name of ['viztracer.json', 'node.log.gz', 'cmake.json.gz', 'clang.json.gz']) {
    const bytes = fixture(`json/${name}`);
    const parsed = JSON.parse(name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
    const { traceEvents, ...extras } = Array.isArray(parsed) ? { traceEvents: parsed } : parsed;
    const expected = traceEvents.map(toNanoseconds);
    assert.deepEqual(await convertedJson(bytes), { traceEvents: expected, ...extras, originNs: '0' }, name);
    const { events, info } = await assertChunkingNeverShows(bytes);
    assert.deepEqual([events, info.extras, info.warnings, info.format], [expected, extras, [], 'json'], name);
  }
});

test('every member of an event survives, whatever its type', async () => {
  const events = [
    { ph: 'b', name: 'a', cat: 'c', pid: 'Browser', tid: 'IO', ts: 1, id2: { local: '0x1' }, scope: 's' },
    { ph: 'f', pid: -1, tid: 2 ** 40, ts: 2, id: 7, bp: 'e', cname: 'good', tts: 1.5, dur: 0.25, args: {} },
    { ph: 'X', name: '', cat: '', ts: 0, sf: 5, '': true, args: { ph: 'B', ts: 'late' } },
    { ph: 'X', name: 7, cat: ['a'], pid: null, tid: 1.5, ts: 'soon', dur: null, args: [1] },
    { ph: 'XY', ts: 1, args: null },
    { ph: 'é', ts: 1, dur: 2 },
    { ph: '"', ts: 1 },
    { ph: 5, tid: 3 },
    { name: 'no phase', ts: 4, dur: -1 },
    { ph: 'M', name: 'thread_sort_index', pid: 1, tid: 2, args: { sort_index: -1 } },
  ];
  const text = JSON.stringify({ traceEvents: events });
  const result = await readText(text);
  assert.deepEqual(result.events, events);
  assert.match(result.warnings.join('\n'), /^[^\n]*times that are not numbers[^\n]*$/);
  assert.deepEqual((await convertedJson(utf8(text))).traceEvents, events);
});

test('wide integers become strings; NaN becomes null, or no point of a counter', async () => {
  const { events, extras } = await readText(`{"traceEvents":[
    {"ph":"i","pid":7.0,"tid":18446744073709551615,"ts":1,"id":9007199254740993,"args":{"a":NaN,"b":[-inf]}},
    {"ph":"C","ts":2,"args":{"a":Infinity,"b":1.5,"c":-Infinity},"id":1},
    {"ph":"C","ts":3,"args":{"a":NaN}}],"loss":[NaN,1]}`);
  assert.deepEqual(events, [
    {
      ph: 'i',
      pid: 7,
      tid: '18446744073709551615',
      ts: 1,
      id: '9007199254740993',
      args: { a: null, b: [null] },
    },
    { ph: 'C', ts: 2, args: { b: 1.5 }, id: 1 },
    { ph: 'C', ts: 3, args: {} },
  ]);
  assert.deepEqual(extras, { loss: [null, 1] });
});

test('a time is the nearest nanosecond, however it is spelled', async () => {
  const random = seeded(3);
  const digits = (count) => Array.from({ length: count }, () => random(10)).join('');
  const cases = Array.from({ length: 3000 }, () => {
    const whole = BigInt(digits(1 + random(12)));
    const fraction = digits(random(20));
    const exponent = random(3) === 0 ? random(13) - 9 : 0;
    const text = `${whole}${fraction && `.${fraction}`}${exponent ? `e${exponent}` : ''}`;
    const scale = 10n ** BigInt(fraction.length + 9 - exponent);
    const ns = (BigInt(whole + fraction) * 10n ** 12n + scale / 2n) / scale;
    return { text: random(8) === 0 ? `"${text}"` : text, ns };
  });
  const json = await convertedBytes(utf8(`[${cases.map(({ text }) => `{"ph":"X","ts":0,"dur":${text}}`)}]`));
  const written = [...String(json).matchAll(/"dur":(\d+)\.?(\d*)/g)];
  assert.deepEqual(
    written.map(([, whole, fraction]) => BigInt(whole + fraction.padEnd(3, '0'))),
    cases.map(({ ns }) => ns),
  );
});

test('times since 1970 keep their nanoseconds, also through a second conversion', async () => {
  const once = await convertedBytes(fixture('json/loose-syntax.json'));
  for (const { traceEvents, originNs } of [JSON.parse(once), await convertedJson(once)]) {
    assert.deepEqual(
      traceEvents.map(({ name, ts }) => [name, BigInt(originNs) + BigInt(Math.round(ts * 1000))]),
      [
        ['raw \x01 control', 1798173106853821125n],
        ['bad \ufffd byte', 1798173106853822001n],
        ['pair 🚀 /', 1798173106853900000n],
        ['keys reversed', 1798173106854000000n],
        ['quoted ts', 1798173106854001000n],
      ],
    );
  }
  const { info, extras } = await readText(once);
  assert.equal(info.originNs, JSON.parse(once).originNs);
  assert.deepEqual(Object.keys(extras), ['otherData', 'displayTimeUnit']);
});

test('files read the same however they were saved', async () => {
  const pretty = JSON.stringify({ displayTimeUnit: 'ns', traceEvents: EVENTS }, null, '\t');
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  const forms = {
    pretty,
    'BOM and CRLF': `\ufeff${pretty.replaceAll('\n', '\r\n')}\r\n`,
    'much white space first': `${'\n'.repeat(500)}${pretty}`,
    'UTF-16 LE': utf16(`\ufeff${pretty}\r\n`),
    'UTF-16 BE': utf16(`\ufeff${pretty}`).swap16(),
    'UTF-16 with no mark': utf16(pretty),
    'JSON Lines': `${A}\n${B}\r\n\n${C}`,
    'lines with commas': `${A},\n${B},\n${C},\n`,
    'an open array': `[\n${A},\n${B},\n${C},\n`,
    'placeholders and spare commas': `[{},${A}\n,${B},,${C},{ },]`,
    'appended runs': `[${A},\n[${B},\n[${C}]`,
    'joined files': `{"traceEvents":[${A}],"n":1}\n[${B}]\n{"traceEvents":[${C}]}`,
    'an object behind lines': `${A}\n{"traceEvents":[${B}]}\n${C}`,
    'an object behind open arrays': `[${A},\n[\n{"n":[1],"traceEvents":[${B}]}[${C}]`,
    'escaped keys': `{"trace\\u0045vents":[${A.replace('"ts"', '"\\u0074s" ')},${B},${C}]}`,
  };
  for (const [form, text] of Object.entries(forms)) {
    const { events, warnings, error } = await readText(text);
    assert.deepEqual({ events, warnings, error }, { events: EVENTS, warnings: [], error: undefined }, form);
  }
});

test('a trace that is appended to a cut one keeps its events and its members', async () => {
  const next = `{"m":[1],"traceEvents":[${B},${C}],"n":2}`;
  const heads = [
    [`{"traceEvents":[${A},\n`, /a trace is cut short, and another follows it/],
    [`{"traceEvents":[${A},{"ph":"X","na\n`, /not valid JSON/],
    [`\ufeff[${A}]\n\ufeff`, /not valid JSON/],
  ];
  for (const [head, warning] of heads) {
    const { events, extras, warnings } = await readText(head + next);
    assert.deepEqual({ events, extras }, { events: EVENTS, extras: { m: [1], n: 2 } }, head);
    assert.equal(warnings.length, 1, head);
    assert.match(warnings[0], warning);
  }
  const decoy = { ...EVENTS[0], traceEvents: [1] };
  assert.deepEqual((await readText(JSON.stringify([decoy]))).events, [decoy]);
});

test('large members pass through before and behind the events, in UTF-8 and UTF-16', async () => {
  const before = { systemTraceEvents: 'é "line" 😀\\\n'.repeat(150_000) };
  const after = { samples: Array.from({ length: 600_000 }, (_, sf) => ({ sf, ph: 1 })), last: true };
  const text = JSON.stringify({ ...before, traceEvents: EVENTS, ...after });
  for (const bytes of [utf8(text), Buffer.from(`\ufeff${text}`, 'utf16le')]) {
    const expected = { ...before, traceEvents: EVENTS, ...after, originNs: '0' };
    assert.deepEqual(await convertedJson(bytes), expected);
  }
});

test('a cut at any byte keeps the whole events, warns, and gives valid JSON', async () => {
  const head = `{"a":{"b":"x"},"traceEvents":[${A}`;
  const bytes = utf8(`${head},${B}],"originNs":"5","c":[{"d":"é\\ud83d\\ude00\\n"},1.5e3,true]}`);
  for (let size = head.length; size < bytes.length; size++) {
    const cut = bytes.subarray(0, size);
    const whole = EVENTS.slice(0, cut.includes(B) ? 2 : 1);
    const { events, warnings, extras } = await readText(cut);
    assert.deepEqual(events, whole);
    assert.match(warnings.join('\n'), /^[^\n]*cut short[^\n]*$/);
    const { traceEvents, originNs, ...others } = await convertedJson(cut);
    assert.deepEqual([traceEvents, others], [whole, extras]);
  }
});

test('damage costs only the event that it hits', async () => {
  const damaged = [B.slice(0, 20), B.slice(0, -4), B.replace(':', ''), '\0\0\0', '{"ph":"X","ts":01}', '7'];
  for (const middle of damaged) {
    const { events, extras, warnings } = await readText(`{"traceEvents":[${A},\n${middle}\n${C}],"n":1}`);
    assert.deepEqual([events, extras, warnings.length], [[EVENTS[0], EVENTS[2]], { n: 1 }, 1], middle);
  }
  const { events, info } = await readText(`{"otherData":{"a":[1 2]},"traceEvents":[${A}]}`);
  assert.deepEqual(events, [EVENTS[0]]);
  assert.match(info.warnings[0].message, /not valid JSON: expected ',' or '\]'/);
  assert.equal(info.warnings[0].offset, 21);
});

test('the events that are lost are counted, also in a row', async () => {
  const bad = '{"name":"x","ph":"X","args":{"in":{"name":"y","n":1 2}},"ts":1}';
  const { events, warnings, info } = await readText(
    `[${A},\n${bad},\n${bad},\n${bad},\n${B},\n${bad},\n${C}]`,
  );
  assert.deepEqual(events, EVENTS);
  assert.match(warnings.join('\n'), /not valid JSON: expected.*\n.*\b4 events are left out/);
  assert.deepEqual(info.losses, [{ kind: 'unreadable', name: 'events', count: 4 }]);
});

test('bare quotes in a name are part of it, where nothing else can be meant', async () => {
  const names = ['gen({"k": 1})', 'f("a", "b")', 'x["é"]', '5" disk', 'say ""', 'g({"a": "b"}, 2)'];
  const first = names.map((name) => `{"name": "${name}", "ph": "i", "ts": 1}`);
  const last = names.map((name) => `{"ph":"i","ts":1,"name":"${name}"}`);
  const { events, warnings } = await readText(`[${[...first, ...last].join(',\n')}]`);
  assert.deepEqual(
    events,
    [...names, ...names].map((name) => ({ ph: 'i', ts: 1, name })),
  );
  assert.match(warnings.join('\n'), /^[^\n]*12 events had bare quotes[^\n]*$/);

  for (const next of [C, `{"id":"x",${C.slice(1)}`]) {
    const cut = await readText(`[${A},{"ph":"X","name":"cu${next}]`);
    assert.deepEqual(cut.events, [EVENTS[0], JSON.parse(next)]);
  }
});

test('data that is not shown is counted, and warns if there is nothing else', async () => {
  const other = {
    otherData: { note: 'x'.repeat(2000) },
    powerTraceAsString: '1 2 3',
    heapDump: Array(1000).fill(1),
  };
  const { warnings } = await readText(JSON.stringify({ traceEvents: [], ...other }));
  assert.match(
    warnings[0],
    /does not show: bytes of "powerTraceAsString" \(7\), bytes of "heapDump" \(2001\)$/,
  );
  assert.deepEqual((await readText(JSON.stringify({ traceEvents: EVENTS, ...other }))).warnings, []);
});

test('a string with an invalid escape was never escaped', async () => {
  const paths = [
    'pkg\\utils\\tree.py',
    'a\\nn\\layers\\fold.py',
    'C:\\temp\\dir\\',
    '\\\\host\\é\\u12\\"x\\" y',
  ];
  for (const path of paths) {
    const long = `${path}${'\\t'.repeat(5000)}`;
    const text = `{"traceEvents":[{"ph":"i","name":"${path}","ts":1,"args":{"a":"${path}","b":"\\t"}}],"otherData":"${long}"}`;
    const { events, extras, warnings } = await readText(text);
    assert.deepEqual(events, [{ ph: 'i', name: path, ts: 1, args: { a: path, b: '\t' } }]);
    assert.deepEqual([extras, warnings], [{ otherData: long }, []]);
  }
  const { extras } = await readText(`{"traceEvents":[],"late":"${'\\n'.repeat(3000)}\\q"}`);
  assert.equal(extras.late, `${'\n'.repeat(3000)}\\q`);
});

test('a main thread without a tid is a thread, and its records keep having none', async () => {
  const main = [
    { ph: 'M', name: 'thread_name', pid: 4, args: { name: 'app' } },
    { ph: 'X', name: 'main', pid: 4, ts: 1, dur: 9 },
    { ph: 'i', name: 'tick', pid: 4, ts: 2 },
  ];
  const shared = [
    { ph: 'C', name: 'heap', pid: 4, ts: 3, args: { bytes: 1 } },
    { ph: 'i', name: 'flush', pid: 4, ts: 4, s: 'p' },
  ];
  const other = { ph: 'X', name: 'helper', pid: 4, tid: 0, ts: 5, dur: 1 };
  const source = utf8(JSON.stringify([...main, ...shared, other]));
  assert.deepEqual((await read(source)).events, [...main, ...shared, other]);
  const namesOn = async (thread) =>
    (await read(source, { filter: { thread } })).events
      .filter(({ ph }) => ph !== 'M')
      .map(({ name }) => name);
  assert.deepEqual(await namesOn('app'), ['main', 'tick', 'heap', 'flush']);
  assert.deepEqual(await namesOn(0), ['heap', 'flush', 'helper']);
});

test('offsets count the bytes of the file, also in UTF-16', async () => {
  const good = `\ufeff[${B},{"ph"`;
  const { info } = await readText(Buffer.from(`${good}?},${C}]`, 'utf16le'));
  assert.equal(info.warnings[0].offset, 2 * good.length);
});

test('an empty trace is valid, and other JSON is refused', async () => {
  for (const text of ['[]', '[', '[{}]', '{"traceEvents":[]}'])
    assert.deepEqual(
      await read(utf8(text)).then(({ events, warnings }) => [events, warnings]),
      [[], []],
      text,
    );
  for (const text of [
    '{}',
    '{"name":"demo"}',
    '[{"a":1},2]',
    '{"a":{"traceEvents":[]}}',
    `{"a":"${'x'.repeat(2e6)}"}`,
  ])
    await assert.rejects(read(utf8(text)), { code: 'unknown-format', message: /no "traceEvents"/ });
  await assert.rejects(read(utf8('{"traceEvents":null}')), /"traceEvents" is not an array/);
  await assert.rejects(read(utf8('[INFO] started')), /not a trace that tracedrop reads/);
});

test('each limit is told', async () => {
  const nested = (depth) => `{"ph":"i","ts":1,"args":${'['.repeat(depth)}${']'.repeat(depth)}}`;
  assert.deepEqual((await read(utf8(`[${nested(1999)}]`))).warnings, []);
  await assert.rejects(read(utf8(`[${nested(2000)}]`)), { code: 'limit', message: /nested more than 2000/ });

  const deepExtra = await read(utf8(`{"traceEvents":[${A}],"a":${'['.repeat(1e6)}`));
  assert.match(deepExtra.warnings[0], /nested more than 2000/);
  assert.ok(Array.isArray(deepExtra.info.extras.a));

  const long = await read(Buffer.concat([utf8(`[${A},{"name":"`), Buffer.alloc(129 << 20, 'a')]));
  assert.deepEqual(long.events, [EVENTS[0]]);
  assert.match(long.warnings[0], /larger than 128 MiB/);

  assert.match((await read(utf8('[{"ph":"i","ts":1e300}]'))).warnings[0], /beyond 146 years/);

  const late = utf8(`{"traceEvents":[${A}],"a":"${'x'.repeat(9 << 20)}"}[${C}]`);
  assert.match((await read(late)).warnings[0], /more than 8 MiB behind the last event/);
  assert.deepEqual((await convertedJson(late)).traceEvents, [EVENTS[0]]);
});

test('many batches of names that are all different', async () => {
  const bytes = joined(traceEventJson({ slices: 100_000, uniqueNames: true }));
  assert.deepEqual(slicesOf((await read(bytes)).events), slicesOf(JSON.parse(bytes).traceEvents));
});
