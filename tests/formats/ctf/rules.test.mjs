// Rule files, their schema, and the examples in their documentation.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import { temporaryFolder, tracedrop } from '../../support/cli.mjs';
import { lttng, readCtf } from '../../support/ctf.mjs';
import { fixturePath, read } from '../../support/traces.mjs';

const source = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(source('docs/span-rules.schema.json')),
);
const fileOf = (...spans) => ({ version: 1, spans });
const RULE = { name: 'job', begin: 'open', end: 'close' };
const PAIR = [
  [0, 'open', { id: 1 }],
  [1, 'close', { id: 1 }],
];

function apply(rules, events, layout) {
  assert.ok(fitsSchema(fileOf(...rules)), JSON.stringify(fitsSchema.errors));
  return readCtf(lttng(events, layout), { spans: fileOf(...rules) });
}

test('fields pair a begin with its end, and name the span', async () => {
  const rule = { ...RULE, name: '{{{verb}}} {id:hex} {delta}', match: ['verb', { begin: 'id', end: 'job' }] };
  const events = [
    [0, 'open', { id: 255, verb: 'GET', delta: -1 }],
    [1, 'open', { id: 2, verb: 'GET', delta: 1 }],
    [2, 'close', { job: 255n, verb: 'PUT' }],
    [3, 'close', { job: 255n, verb: 'GET' }],
    [4, 'close', { job: 2n, verb: 'GET' }],
  ];
  assert.deepEqual((await apply([rule], events)).outline(), [
    ['{GET} 0xff -1', 0, 3, 2],
    ['{GET} 0x2 1', 1, 4, 2],
  ]);
});

test('a name shows the label of an enumeration', async () => {
  const spans = fileOf({ name: '{state} on {cpu_id}', begin: 'shop:cache', end: 'shop:request_end' });
  const { events } = await read(fixturePath('ctf/ust-rotation/trace'), { spans });
  assert.match(events.find(({ name }) => name.includes(' on ')).name, /^(NEW|PAID) on \d$/);
});

test('a span that crosses threads is async, and pairs in its process or in the whole trace', async () => {
  const events = [
    [0, 'open', { id: 1 }],
    [1, 'close', { id: 1 }, { vpid: 8, vtid: 8 }],
    [2, 'close', { id: 1 }, { vtid: 3 }],
  ];
  for (const [within, end] of [
    ['process', 2],
    ['trace', 1],
  ]) {
    const { events: records } = await apply([{ ...RULE, within, match: 'id', category: 'gpu' }], events);
    const edges = records.filter(({ cat }) => cat === 'gpu');
    assert.deepEqual(
      edges.map(({ ph, ts, pid, id }) => [ph, ts, pid, id]),
      [
        ['b', 0, 1, 1],
        ['e', end, 1, 1],
      ],
    );
  }
});

test('a field picks the track', async () => {
  const events = [
    [0, 'open', { id: 1 }],
    [1, 'open', { id: 2 }],
    [2, 'close', { id: 1 }, { vtid: 3 }],
    [3, 'close', { id: 2 }],
  ];
  const { outline } = await apply([{ ...RULE, within: 'process', match: 'id', track: 'Queue {id}' }], events);
  assert.deepEqual(outline(), [
    ['job', 0, 2, 'Queue 1'],
    ['job', 1, 3, 'Queue 2'],
  ]);
});

test('a star has to stand for the same text at both ends', async () => {
  const events = [
    [0, 'in_a'],
    [1, 'in_b'],
    [2, 'out_a'],
    [3, 'out_b'],
  ];
  assert.deepEqual((await apply([{ name: 'x{*}', begin: 'in_*', end: 'out_*' }], events)).outline(), [
    ['xa', 0, 2, 2],
    ['xb', 1, 3, 2],
  ]);
});

test('an event can end one span and begin the next; a span that does not nest replaces the open one', async () => {
  const ticks = [0, 1, 3].map((micros) => [micros, 'tick']);
  const frames = await apply([{ name: 'frame', begin: 'tick', end: 'tick' }], ticks);
  assert.deepEqual(frames.outline(), [
    ['frame', 0, 1, 2],
    ['frame', 1, 3, 2],
    ['frame', 3, 3, 2],
  ]);
  const events = [
    [0, 'open'],
    [1, 'open'],
    [2, 'close'],
    [3, 'close'],
  ];
  assert.deepEqual((await apply([RULE], events)).outline(), [
    ['job', 0, 3, 2],
    ['job', 1, 2, 2],
  ]);
  assert.deepEqual((await apply([{ ...RULE, nests: false }], events)).outline(), [['job', 1, 2, 2]]);
});

test('a rule replaces the built-in ones that have the same begin, and no others', async () => {
  const events = [
    [0, 'a_begin'],
    [1, 'isr_enter'],
    [2, 'isr_exit'],
    [3, 'b_begin'],
    [4, 'b_end'],
    [5, 'a_end'],
  ];
  const { outline } = await apply(
    [{ name: 'mine', begin: ['a_begin', 'isr_enter'], end: ['a_end', 'isr_exit'] }],
    events,
  );
  assert.deepEqual(
    outline().map(([name]) => name),
    ['mine', 'mine', 'b'],
  );
});

test('many keys that have come and gone do not disturb an open span', async () => {
  const pairs = Array.from({ length: 40_000 }, (_, i) => [1, i % 2 ? 'close' : 'open', { id: 2 + (i >> 1) }]);
  const { slices } = await apply(
    [{ ...RULE, match: 'id' }],
    [PAIR[0], PAIR[0], ...pairs, PAIR[1], [2, 'close', { id: 1 }]],
  );
  assert.equal(slices.length, 20_002);
  assert.deepEqual(
    slices
      .filter(({ args }) => args.id === 1)
      .map(({ dur }) => dur)
      .sort(),
    [1, 2],
  );
});

test('a rule that cannot work says why', async () => {
  const warningOf = async (rule) => (await apply([{ ...RULE, ...rule }], PAIR)).warnings.join();
  assert.match(
    await warningOf({ end: 'clsoe' }),
    /span rule 1 \("job"\) is not used: no event matches its "end"/,
  );
  assert.match(
    await warningOf({ begin: 'a', end: 'b' }),
    /no event of this trace matches any of the span rules/,
  );
  assert.match(
    await warningOf({ name: '{size}' }),
    /skips open, which has no integer or string called "size"/,
  );
  assert.deepEqual((await apply([RULE, { ...RULE, begin: 'a', end: 'b' }], PAIR)).warnings, []);
});

test('a rule file may have a byte-order mark, CR LF or version 1.0, and be UTF-16', async () => {
  const text = `\ufeff${JSON.stringify(fileOf({ ...RULE, name: 'größe' }), null, 2)
    .replace('1', '1.0')
    .replaceAll('\n', '\r\n')}`;
  for (const spans of [
    Buffer.from(text),
    Buffer.from(text, 'utf16le'),
    Buffer.from(text, 'utf16le').swap16(),
  ])
    assert.deepEqual((await readCtf(lttng(PAIR), { spans })).outline(), [['größe', 0, 1, 2]]);
});

for (const [name, file, message] of [
  ['is an array', [RULE], /expected \{"version": 1/],
  ['has no version', { spans: [] }, /"version" is missing/],
  ['has a later version', { version: 2, spans: [] }, /reads only "version": 1/],
  ['has an unknown key', { ...fileOf(), rules: [] }, /"rules" is not a known key/],
  [
    'misspells a key',
    fileOf(RULE, { ...RULE, mach: 'id' }),
    /span rule 2 \("job"\) is not valid: "mach" is not a known key/,
  ],
  ['lacks a name', fileOf({ ...RULE, name: undefined }), /"name" is missing/],
  ['lacks an end', fileOf({ ...RULE, end: [] }), /"end" has to be the name of an event/],
  ['has a number for an event', fileOf({ ...RULE, begin: ['a', 1] }), /"begin" has to be/],
  ['has two stars', fileOf({ ...RULE, begin: '*a*' }), /more than one \*/],
  ['has an open brace', fileOf({ ...RULE, name: '{id' }), /braces have to hold a field/],
  ['has an unknown form', fileOf({ ...RULE, track: '{id:octal}' }), /braces have to hold a field/],
  ['has half a match', fileOf({ ...RULE, match: { begin: 'id' } }), /"end" is missing/],
  ['has an unknown reach', fileOf({ ...RULE, within: 'host' }), /one of "thread" "cpu" "process" "trace"/],
  ['quotes a boolean', fileOf({ ...RULE, nests: 'false' }), /"nests" has to be true or false/],
  ['puts an async span on a track', fileOf({ ...RULE, async: true, track: 'a' }), /cannot have a "track"/],
]) {
  test(`the decoder and the schema reject a file that ${name}`, async () => {
    await assert.rejects(readCtf(lttng(PAIR), { spans: file }), { code: 'invalid-span-rules', message });
    assert.ok(!fitsSchema(JSON.parse(JSON.stringify(file))));
  });
}

test('a bad rule file ends the command with status 1, even beside a trace that needs none', (t) => {
  const path = join(temporaryFolder(t), 'rules.json');
  const inputs = [fixturePath('ctf/ust-fields/trace'), fixturePath('utracy/minimal/trace.utracy')];
  for (const [text, message] of [
    ['{"version": 1,\n "spans": [}', /line 2, column 12/],
    ['', /span rules are not valid/],
  ]) {
    writeFileSync(path, text);
    const { status, stderr } = tracedrop(['info', ...inputs, '--spans', path]);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test("the built-in rules and the documentation's examples fit the schema, and load", async () => {
  const builtIn = [...source('src/formats/ctf/derive/built_in_rules.c').matchAll(/= JSON\((.*?)\);/gs)];
  const examples = [...source('docs/span-rules.md').matchAll(/```json\n(.*?)```/gs)];
  assert.ok(builtIn.length === 2 && examples.length > 2);
  for (const [, text] of [...builtIn, ...examples]) {
    const value = JSON.parse(text);
    const spans = value.spans ? value : fileOf(value);
    assert.ok(fitsSchema(spans), JSON.stringify(fitsSchema.errors));
    assert.equal((await readCtf(lttng(PAIR), { spans })).instants.length, PAIR.length);
  }
});
