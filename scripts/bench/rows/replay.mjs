import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { spallV3 } from '../../generators/spall.mjs';
import { utracy } from '../../generators/utracy.mjs';
import { SetupError } from '../../lib/system.mjs';
import { MAX_MEGABYTES } from '../format-rows.mjs';
import { withTemporaryTrace } from '../inputs.mjs';
import { CLI, PRINT_PEAK } from '../measure.mjs';
import { reportAtMost } from '../report.mjs';

const ZONES = 20_000_000;
const HANDSHAKE = Buffer.from('TracyPrf\x52\0\0\0', 'latin1');
const TERMINATE = Buffer.alloc(13);
const SILENCE_MS = 2000;

/**
 * Replays to a client that throws everything away, and takes silence for the end.
 * @param {string} path @returns {Promise<number>} the server's peak memory in MB
 */
async function replayToNowhere(path) {
  const server = spawn(process.execPath, ['--import', PRINT_PEAK, CLI, 'replay', path, '--port', '0']);
  let messages = '';
  server.stderr.on('data', (text) => {
    messages += text;
  });
  server.stdout.once('data', (address) => {
    const socket = connect(Number(/:(\d+)/.exec(address)?.[1]), '127.0.0.1').resume();
    socket.setTimeout(SILENCE_MS, () => socket.end(TERMINATE)).write(HANDSHAKE);
    socket.on('close', () => setTimeout(() => server.kill(), SILENCE_MS).unref());
  });
  const [status] = await once(server, 'close');
  if (status !== 0) throw new SetupError(`tracedrop replay ${path} failed\n${messages}`);
  return (Number(messages.trim().split('\n').at(-1)) * 1024) / 1e6;
}

export async function run() {
  const traces = {
    utracy: utracy({ slices: ZONES }),
    'Spall, unique names': spallV3({ slices: ZONES, uniqueNames: true }),
  };
  for (const [name, trace] of Object.entries(traces)) {
    const peak = await withTemporaryTrace(trace, replayToNowhere);
    reportAtMost(`replay: ${name}, peak memory`, peak, MAX_MEGABYTES, 'MB', `${ZONES / 1e6} million zones`);
  }
}
