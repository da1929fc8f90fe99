// What a profiler gets of each kind of trace.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { spallV3 } from '../../scripts/generators/spall.mjs';
import { utracyHead, utracyRecord } from '../../scripts/generators/utracy.mjs';
import { begin, end, spallOf } from '../support/samples.mjs';
import { fixturePath, joined, read, slicesOf } from '../support/traces.mjs';
import { MAX_LOCATIONS } from './mock-profiler.mjs';
import { captureAll, startReplay } from './server.mjs';
import { PROTOCOLS } from './wire.mjs';

const SOME_AT_ONCE = { concurrency: 4, timeout: 300_000 };
const ns = (micros) => Math.round(micros * 1000);
const json = (events) => Buffer.from(JSON.stringify(events));
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);

/** Holds what the profiler got against the decoded trace. Gives that, and by how much the times were moved. */
async function assertSameZones(profiler, trace) {
  const decoded = await read(trace);
  const slices = slicesOf(decoded.events);
  const names = new Map(
    decoded.events.filter((e) => e.name === 'thread_name').map((e) => [e.tid, e.args.name]),
  );
  const zones = profiler.resolvedZones;
  const shift = least(slices.map(({ ts }) => ns(ts))) - least(zones.map(({ start }) => start));
  const expected = slices.map(({ tid, name, ts, dur, args: { file = '', line = 0, color } = {} }) =>
    JSON.stringify([tid, names.get(tid) ?? String(tid), name, ns(ts) - shift, ns(dur), file, line, color]),
  );
  const actual = zones.map(({ tid, thread, name, start, end, file, line, color }) => {
    const hex = color === undefined ? undefined : `#${color.toString(16).padStart(6, '0')}`;
    return JSON.stringify([tid, thread, name, start, end - start, file, line, hex]);
  });
  assert.ok(expected.length > 0);
  assert.deepEqual(actual.sort(), expected.sort());
  assert.deepEqual(
    profiler.frames.map(({ key, time }) => [key ? profiler.known.frameName.get(key) : 'Frame', time]),
    decoded.events
      .filter(({ ph, cat }) => ph === 'i' && cat === 'frame')
      .map(({ name, ts }) => [name, ns(ts) - shift]),
  );
  return { ...decoded, shift };
}

/** What Tracy sends for a source file that it does not find on its own disk, and the other rare queries. */
function askRareQueries(profiler) {
  if (profiler.known.plotName.size > 0) return;
  profiler.ask('plotName', 5n);
  profiler.askForRefusal('transfer', 20, 'acknowledge');
  profiler.askForRefusal('transferPart', 0, 'acknowledge');
  profiler.askForRefusal('sourceCode', 42, 'noSourceCode');
  profiler.askForRefusal('symbolCode', 7, 'noSymbolCode');
}

describe('each protocol', SOME_AT_ONCE, () => {
  for (const protocol of PROTOCOLS) {
    test(`${protocol} gets a utracy file with its own header and clock`, async (t) => {
      const path = fixturePath('utracy/long-uptime/trace.utracy');
      const profiler = await captureAll(await startReplay(t, path), protocol, {
        split: true,
        onFrame: askRareQueries,
      });
      const { info, shift } = await assertSameZones(profiler, path);
      assert.equal(shift, 0);
      assert.ok(profiler.frames.length > 0);
      assert.ok(profiler.resolvedZones.some(({ locationColor }) => locationColor === 0x4444af));
      for (const [key, value] of Object.entries(profiler.welcome))
        assert.equal(String(value), String(info.metadata[key]), key);
    });

    test(`${protocol} gets colours and frames of a Tracy capture`, async (t) => {
      const path = fixturePath('tracy/v0.14/trace.tracy');
      const profiler = await captureAll(await startReplay(t, path, ['--thread', 'Main thread']), protocol);
      const { events } = await read(path, { filter: { thread: 'Main thread' } });
      const colored = (zones, colorOf) =>
        zones
          .filter(colorOf)
          .map((zone) => `${zone.name} ${colorOf(zone)}`)
          .sort();
      const expected = colored(slicesOf(events), ({ args }) => Number.parseInt(args?.color?.slice(1), 16));
      assert.ok(expected.length > 0);
      assert.deepEqual(
        colored(profiler.resolvedZones, ({ color }) => color),
        expected,
      );
    });

    for (const name of ['spall/v3-threads-names/trace.spall', 'cvf/basic.cvf']) {
      test(`${protocol} gets ${name}`, async (t) =>
        void (await assertSameZones(
          await captureAll(await startReplay(t, fixturePath(name)), protocol),
          fixturePath(name),
        )));
    }
  }
});

describe('what is sent', SOME_AT_ONCE, () => {
  const replayed = async (t, trace, protocol = 82) => {
    const server = await startReplay(t, trace);
    const profiler = await captureAll(server, protocol);
    return { profiler, zones: profiler.resolvedZones, output: server.output };
  };

  for (const name of [
    'utracy/two-threads/trace.utracy',
    'spall/v1-clock-steps-back/trace.spall',
    'spall/v3-unbalanced/trace.spall',
    'cvf/names-unicode.cvf',
    'tracy/v0.8-byond/trace.tracy',
    'tracy/v0.13-fibers/trace.tracy',
  ]) {
    test(
      name,
      async (t) =>
        void (await assertSameZones((await replayed(t, fixturePath(name))).profiler, fixturePath(name))),
    );
  }

  test('times at the edges of the packed forms', async (t) => {
    const out = utracyHead(1);
    let ticks = 10;
    for (const delta of [0, 65_535, 65_536, 2 ** 32 + 65_535, 2 ** 32 + 65_536, 2 ** 40]) {
      for (const type of [15, 17]) {
        ticks += delta;
        utracyRecord(out, type, 1, 0, ticks / 4);
      }
    }
    const trace = utracyRecord(utracyRecord(out, 15, 1, 0, 1), 17, 1, 0, 2).take();
    await assertSameZones((await replayed(t, trace)).profiler, trace);
  });

  test('a late start is moved to 0, also when the earliest slice comes last', async (t) => {
    const days = 9 * 86_400e6;
    const late = Array.from({ length: 9000 }, (_, i) => [begin(days + i, 'late'), end(days + i + 1)]);
    const trace = spallOf([...late.flat(), begin(days - 7200e6, 'early', { tid: 2 }), end(days, { tid: 2 })]);
    const { profiler, zones } = await replayed(t, trace);
    await assertSameZones(profiler, trace);
    assert.equal(zones.at(-1).start, 0);
  });

  test("times past Tracy's clock are moved to its end, with a warning", async (t) => {
    const { zones, output } = await replayed(t, spallOf([begin(0, 'long'), end(50 * 3600e6)]));
    assert.equal(zones[0].end, 2 ** 47 - 1);
    assert.match(output, /warning: some times lie outside/);
  });

  test('locations past the limit are folded into one, with a warning', async (t) => {
    const { zones, output } = await replayed(t, joined(spallV3({ slices: 150_000, uniqueNames: true })));
    const own = zones.filter(({ name }) => name !== '(other source locations)');
    assert.deepEqual([zones.length, own.length], [150_000, MAX_LOCATIONS - 1]);
    assert.ok(own.every(({ name }, i) => name.endsWith(` #${i}`)));
    assert.equal(output.match(/warning: .*32,767 source locations/g).length, 1);
  });

  test('overlapping slices, async spans and equal tids get threads of their own', async (t) => {
    const slice = (name, pid, ts, dur) => ({ ph: 'X', name, pid, tid: 7, ts, dur });
    const { zones } = await replayed(
      t,
      json([
        slice('first', 1, 0, 10),
        slice('crossing', 1, 5, 10),
        slice('elsewhere', 2, 1, 1),
        { ph: 'b', name: 'fetch', cat: 'net', id: 1, pid: 1, ts: 2 },
        { ph: 'e', name: 'fetch', cat: 'net', id: 1, pid: 1, ts: 30 },
        { ph: 'M', name: 'thread_name', pid: 1, tid: 7, args: { name: 'main' } },
      ]),
    );
    assert.deepEqual(zones.map(({ name, thread, start, end }) => [name, thread, start, end]).sort(), [
      ['crossing', 'main (2)', 5000, 15_000],
      ['elsewhere', '7', 1000, 2000],
      ['fetch', 'net', 2000, 30_000],
      ['first', 'main', 0, 10_000],
    ]);
    assert.equal(new Set(zones.map(({ tid }) => tid)).size, 4);
  });

  test('JSON gives its file, line and colour, and a long name is cut between characters', async (t) => {
    const args = { file: 'a.c', line: 3, color: '#123456' };
    const { zones } = await replayed(
      t,
      json([{ ph: 'X', name: 'é'.repeat(40_000), tid: 1, ts: 1, dur: 1, args }]),
    );
    assert.deepEqual(
      [zones[0].name, zones[0].file, zones[0].line, zones[0].color],
      ['é'.repeat(32_767), 'a.c', 3, 0x123456],
    );
  });

  test('frame sets keep their names, and a mark that goes back is left out', async (t) => {
    const marks = [
      ['Frame', 5],
      ['physics', 2],
      ['Frame', 4],
      ['Frame', 6],
    ];
    const { profiler, output } = await replayed(
      t,
      json(marks.map(([name, ts]) => ({ ph: 'i', cat: 'frame', name, ts }))),
    );
    assert.deepEqual(
      profiler.frames.map(({ key, time }) => [profiler.known.frameName.get(key), time]),
      [
        [undefined, 5000],
        ['physics', 2000],
        [undefined, 6000],
      ],
    );
    assert.match(output, /warning: frame marks that go back/);
  });

  test('threads past the limit are left out, with a warning', async (t) => {
    const slices = Array.from({ length: 65_010 }, (_, tid) => [begin(1, 'a', { tid }), end(2, { tid })]);
    const { zones, output } = await replayed(t, spallOf(slices.flat()));
    assert.equal(zones.filter(({ tid, thread }) => thread === String(tid)).length, 65_000);
    assert.match(output, /warning: the trace has more threads/);
  });

  test('an empty trace ends too', async (t) => {
    const { zones, output } = await replayed(t, spallOf([]));
    assert.deepEqual(zones, []);
    assert.match(output, /Sent 0 zones and 0 frames/);
  });
});
