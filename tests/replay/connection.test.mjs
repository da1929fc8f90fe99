// The server's side of a connection: slow, wrong and absent clients, and input from a pipe.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { ByteWriter } from '../../scripts/generators/byte-writer.mjs';
import { seeded } from '../../scripts/generators/random.mjs';
import { spallBuffer, spallHeader } from '../../scripts/generators/spall.mjs';
import { utracy, utracyHead, utracyRecord } from '../../scripts/generators/utracy.mjs';
import { CLI, tracedrop } from '../support/cli.mjs';
import { sample } from '../support/samples.mjs';
import { fixturePath, joined } from '../support/traces.mjs';
import { connectTo, MockProfiler } from './mock-profiler.mjs';
import { captureAll, LISTENING, startReplay } from './server.mjs';
import { handshake, queriesOf, query } from './wire.mjs';

/** All that the server says to a client that sends these bytes, until the server closes the connection. */
async function replyTo(port, bytes) {
  const socket = await connectTo(port);
  const pieces = [];
  socket.on('data', (piece) => pieces.push(piece)).on('error', () => {});
  socket.write(bytes);
  await new Promise((resolve) => socket.on('close', resolve));
  return joined(pieces);
}

/** A server that reads standard input, which starts with `head` and stays open. */
async function startOnPipe(t, head) {
  const child = spawn(process.execPath, [CLI, 'replay', '-', '--port', '0']);
  t.after(() => child.kill());
  const server = { stdin: child.stdin.on('error', () => {}), exited: once(child, 'close'), output: '' };
  child.stderr.on('data', (text) => {
    server.output += text;
  });
  child.stdin.write(head);
  server.port = Number(LISTENING.exec(await once(child.stdout, 'data'))[1]);
  return server;
}

describe('the server', { concurrency: 4, timeout: 300_000 }, () => {
  test('refuses an unknown protocol, lists the releases, and waits on', async (t) => {
    const server = await startReplay(t, sample(10));
    for (const protocol of [55, 58, 83, 256 + 76])
      assert.deepEqual([...(await replyTo(server.port, handshake(protocol)))], [2]);
    assert.equal((await captureAll(server)).zones.length, 10);
    assert.match(
      server.output,
      /unknown protocol 83\. These Tracy releases work: 0\.8\.1, 0\.8\.2, .*0\.14\.0\./,
    );
  });

  test('outlives clients that say nothing, leave at once or send rubbish', async (t) => {
    const server = await startReplay(t, sample(10));
    const silent = await connectTo(server.port);
    t.after(() => silent.destroy());
    silent.on('error', () => {});
    (await connectTo(server.port)).end('Tracy');
    assert.equal((await replyTo(server.port, 'GET / HTTP/1.1\r\n\r\n')).length, 0);
    const random = seeded(1);
    const noise = Uint8Array.from({ length: 100_000 }, () => random(256));
    await replyTo(server.port, joined([handshake(76), query(200), noise]));
    await replyTo(server.port, joined([handshake(56), query(queriesOf(56).disconnect)]));
    const hasty = await connectTo(server.port);
    hasty.write(handshake(82), () => hasty.resetAndDestroy());
    await once(hasty, 'close');
    assert.equal((await captureAll(server)).zones.length, 10);
    assert.match(server.output, /not a Tracy profiler.*not a Tracy query.*left before the end/s);
  });

  test('starts again for the next profiler when one leaves', async (t) => {
    const server = await startReplay(t, sample(50_000));
    const first = await new MockProfiler(63, { onFrame: () => true }).capture(server.port);
    assert.ok(first.zones.length < 50_000);
    assert.equal((await captureAll(server, 82)).zones.length, 50_000);
  });

  test('tells a second profiler that it is busy', async (t) => {
    const server = await startReplay(t, sample(10));
    let reply;
    const onFrame = async () => {
      reply ??= await replyTo(server.port, handshake(76));
    };
    assert.equal((await captureAll(server, 76, { onFrame })).zones.length, 10);
    assert.deepEqual([...reply], [3]);
  });

  test('answers a key that it never sent', async (t) => {
    const onFrame = (profiler) => {
      for (const type of ['string', 'threadName', 'frameName']) profiler.ask(type, 2n ** 40n);
    };
    const { known } = await captureAll(await startReplay(t, sample(10)), 76, { onFrame });
    for (const type of ['string', 'threadName', 'frameName']) assert.equal(known[type].get(2n ** 40n), '???');
  });

  test('answers while its input stalls, and holds back a thread name that is still to come', async (t) => {
    const zone = new ByteWriter().u8(3).u64(1).u8(4).u8(0).bytes('work').u8(4).u64(2).take();
    const server = await startOnPipe(
      t,
      joined([spallHeader(3, 1).take(), spallBuffer(9, joined([zone, zone]))]),
    );
    const onFrame = ({ known }) => {
      if (server.stdin.writableEnded || ![...known.string.values()].includes('work')) return;
      assert.deepEqual([...known.threadName], [[9n, undefined]]);
      server.stdin.end(spallBuffer(9, new ByteWriter().u8(9).u8(4).bytes('late').take()));
    };
    assert.equal((await captureAll(server, 76, { onFrame })).resolvedZones[0].thread, 'late');
  });

  test('stops reading while the profiler does not', async (t) => {
    const random = seeded(2);
    const out = new ByteWriter();
    // Times that do not compress, so that the socket fills soon.
    for (let i = 0; i < 40_000; i++)
      utracyRecord(out, i % 2 ? 17 : 15, 1, 0, random(2 ** 30) * 1000 + random(1000));
    const records = out.take();
    const server = await startOnPipe(t, joined([utracyHead(1).take(), records]));
    const socket = await connectTo(server.port);
    t.after(() => socket.destroy());
    socket.on('error', () => {}).write(handshake(76));
    const isTaken = () =>
      Promise.race([
        new Promise((resolve) => server.stdin.write(records, () => resolve(true))),
        delay(1500, false),
      ]);
    let megabytes = 0;
    while (megabytes < 300 && (await isTaken())) megabytes++;
    assert.ok(megabytes < 300, 'it read on with nowhere to send');
    const drained = once(server.stdin, 'drain');
    socket.resume();
    await drained;
  });

  test('fails when a profiler leaves and the input was a pipe', async (t) => {
    const server = await startOnPipe(t, joined(utracy({ slices: 100, functions: 5 })));
    await new MockProfiler(76, { onFrame: () => true }).capture(server.port);
    assert.deepEqual(await server.exited, [1, null]);
    assert.match(server.output, /a pipe cannot be read again/);
  });

  test('says when its port is taken', async (t) => {
    const { port } = await startReplay(t, sample(10));
    const { status, stderr } = tracedrop(['replay', fixturePath('cvf/basic.cvf'), '--port', String(port)]);
    assert.deepEqual(
      [status, stderr],
      [1, `error: cannot listen on 127.0.0.1:${port}: the port is in use; choose another with --port\n`],
    );
  });

  test('does not listen for a wrong call or an unreadable trace', () => {
    const trace = fixturePath('cvf/basic.cvf');
    for (const [args, expected] of [
      [[trace, '--port', '70000'], 2],
      [[trace, '--port', '0', '--host', ''], 2],
      [['--port', '0'], 2],
      [[fixturePath('utracy/future-version/trace.utracy'), '--port', '0'], 1],
    ]) {
      const { status, stdout } = tracedrop(['replay', ...args]);
      assert.deepEqual([status, stdout], [expected, '']);
    }
  });
});
