import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seeded } from '../../scripts/generators/random.mjs';
import { sample } from '../support/samples.mjs';
import { compressed, skippableFrame, WRAPPERS } from '../support/tools.mjs';
import { assertChunkingNeverShows, fixture, joined, read, readInChunks } from '../support/traces.mjs';

const SMALL = sample(300);
const LARGE = sample(12_000);
const { events: SMALL_EVENTS } = await read(SMALL);
const { events: LARGE_EVENTS } = await read(LARGE);
/** So that the large trace has several blocks. */
const BLOCK_FLAGS = { lz4: ['-B4'] };

async function assertClean(bytes, expected = SMALL_EVENTS) {
  const { events, error, info } = await assertChunkingNeverShows(bytes);
  assert.deepEqual([error, info.warnings], [undefined, []]);
  assert.deepEqual(events, expected);
}

for (const wrapper of WRAPPERS) {
  const pack = (bytes) => compressed(wrapper, bytes, BLOCK_FLAGS[wrapper]);
  const named = new RegExp(`the ${wrapper} stream cannot be read to its end`, 'i');

  test(`${wrapper} wraps any format`, async () => {
    const utracy = fixture('utracy/two-threads/trace.utracy');
    await assertClean(pack(SMALL));
    await assertClean(pack(utracy), (await read(utracy)).events);
    assert.deepEqual((await read(pack(LARGE))).events, LARGE_EVENTS);
  });

  test(`${wrapper} members split records anywhere, and may be empty`, async () => {
    const cuts = [0, 0, 3, 40, 40, 1001, SMALL.length];
    await assertClean(joined(cuts.slice(1).map((cut, i) => pack(SMALL.subarray(cuts[i], cut)))));
  });

  test(`zeros behind ${wrapper} are padding, and other bytes are a warning`, async () => {
    await assertClean(joined([pack(SMALL), Buffer.alloc(700)]));
    const { events, info } = await assertChunkingNeverShows(joined([pack(SMALL), Buffer.from('garbage')]));
    assert.deepEqual(events, SMALL_EVENTS);
    assert.match(info.warnings.join(), /bytes follow that are not part of it/);
  });

  test(`an unfinished ${wrapper} frame gives what can be decoded, and a warning`, async () => {
    const bytes = pack(LARGE);
    const { events, info } = await read({ path: 'cut', data: bytes.subarray(0, bytes.length * 0.8) });
    assert.ok(events.length > 6000);
    assert.deepEqual(events.slice(0, 6000), LARGE_EVENTS.slice(0, 6000));
    const [{ message, file, offset }] = info.warnings;
    assert.match(message, named);
    assert.ok(file === 'cut' && offset > LARGE.length / 2 && offset < LARGE.length);
  });

  test(`${wrapper} without its last byte keeps every event, and warns`, async () => {
    const { events, info } = await assertChunkingNeverShows(pack(SMALL).subarray(0, -1));
    assert.deepEqual(events, SMALL_EVENTS);
    assert.match(info.warnings.join(), named);
  });

  test(`${wrapper} with no whole event is an error`, async () => {
    await assert.rejects(read(pack(SMALL).subarray(0, 12)), { code: 'damaged', message: named });
    await assert.rejects(read(pack(Buffer.alloc(0))), { code: 'empty' });
  });

  test(`damaged ${wrapper} data is noticed, and chunking does not show in it`, async () => {
    const random = seeded(7);
    for (const [trace, rounds, largest] of [
      [sample(40), 40, 1],
      [LARGE, 12, 3000],
    ]) {
      const bytes = pack(trace);
      const clean = await readInChunks(bytes, () => Infinity);
      for (let round = 0; round < rounds; round++) {
        const damaged = Buffer.from(bytes);
        damaged[random(bytes.length)] ^= 1 << random(8);
        const whole = await readInChunks(damaged, () => Infinity);
        assert.deepEqual(await readInChunks(damaged, () => 1 + random(largest)), whole);
        // Some bits, such as those of gzip's time, mean nothing.
        if (!whole.error && whole.info.warnings.length === 0) assert.deepEqual(whole, clean);
      }
    }
  });
}

test('the options of LZ4 frames and of zstd make no difference', async () => {
  for (const flags of [['-B4', '-BD'], ['-B5', '-BX'], ['--no-frame-crc'], ['-12', '-B7']])
    assert.deepEqual((await read(compressed('lz4', LARGE, flags))).events, LARGE_EVENTS);
  for (const flags of [['--long=27'], ['--no-check', '--fast=5'], ['-15']])
    assert.deepEqual((await read(compressed('zstd', LARGE, flags))).events, LARGE_EVENTS);
  assert.deepEqual((await read(compressed('pzstd', LARGE))).events, LARGE_EVENTS);
});

for (const wrapper of ['zstd', 'lz4']) {
  test(`skippable frames around ${wrapper} frames are stepped over`, async () => {
    const [head, tail] = [SMALL.subarray(0, 500), SMALL.subarray(500)].map((part) =>
      compressed(wrapper, part),
    );
    const bytes = joined([
      skippableFrame(5),
      head,
      skippableFrame(0, 15),
      skippableFrame(300, 7),
      tail,
      skippableFrame(17, 14),
    ]);
    await assertClean(bytes);
    assert.deepEqual((await read(bytes)).events, SMALL_EVENTS);
    assert.match((await read(bytes.subarray(0, -2))).warnings.join(), /cut short/);
  });
}

test('wrappers can follow each other, and hold each other', async () => {
  await assertClean(
    joined(
      WRAPPERS.map((name, i) => compressed(name, SMALL.subarray(i * 999, i < 2 ? (i + 1) * 999 : undefined))),
    ),
  );
  await assertClean(WRAPPERS.reduce((bytes, name) => compressed(name, bytes), SMALL));
});

test('a fault in the last event is told before the damage of the wrapper behind it', async () => {
  for (const encoding of ['utf8', 'utf16le']) {
    for (const length of [600, 700, 800]) {
      const text = `\ufeff[{"ph":"i","ts":1,"name":"a"},{"ph":"i","args":{"list":[${'1,'.repeat(length)}@`;
      const stored = compressed('gzip', Buffer.from(text, encoding), ['-1']);
      const { warnings } = (await assertChunkingNeverShows(stored.subarray(0, -4))).info;
      assert.match(warnings[0].message, /not valid JSON/);
      assert.match(warnings[1].message, /gzip stream/);
    }
  }
});
