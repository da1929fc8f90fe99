import { basename } from 'node:path';
import { Instance } from '../../../lib/bindings/instance.js';
import { serve } from '../../replay/connection.js';
import { canReadAgain, cue, findStart } from '../../replay/cue.js';
import { Encoder, knownProtocols } from '../../replay/encoder.js';
import { Lobby } from '../../replay/lobby.js';
import { defineCommand, parsePort, UsageError } from '../command.js';
import { inputsOf, READING_FLAGS, readingOptions } from '../reading.js';
import { print, printMessage } from '../terminal.js';

const DEFAULT_HOST = '127.0.0.1';
const DEFAULT_PORT = '8086';

const EARLY_ENDS = {
  left: 'The profiler left before the end of the trace',
  rubbish: 'The client sent something that is not a Tracy query, and was dropped',
};

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

async function listen(lobby: Lobby, host: string, port: number): Promise<string> {
  try {
    return await lobby.listen(host, port);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'the port is in use; choose another with --port' : message;
    throw new Error(`cannot listen on ${host}:${port}: ${cause}`);
  }
}

export const command = defineCommand({
  usage: 'replay PATH... [--port N] [--host ADDRESS]',
  about: 'Serves a trace to a Tracy profiler or to tracy-capture.\nIt ends once one of them has all of it.',
  flags: {
    port: { value: 'N', help: `listen on this port instead of ${DEFAULT_PORT}; 0 picks a free one` },
    host: { value: 'ADDRESS', help: `listen on this address instead of ${DEFAULT_HOST}` },
    ...READING_FLAGS,
  },
  async run(paths, { host = DEFAULT_HOST, port = DEFAULT_PORT, ...flags }) {
    // Node would take an empty host for "every interface".
    if (host === '') throw new UsageError('--host takes an address');
    const portNumber = parsePort(port);
    const options = await readingOptions(flags);
    const inputs = await inputsOf(paths);
    const program = paths[0] === '-' ? 'standard input' : basename(paths[0]!);
    const start = await findStart(inputs, options);
    let trace = await cue(inputs, options, start);

    const lobby = new Lobby(knownProtocols(await Instance.create()), printMessage);
    try {
      await print(
        `Listening on ${await listen(lobby, host, portNumber)}. Connect with Tracy or tracy-capture.\n`,
      );
      for (;;) {
        const { socket, protocol } = await lobby.nextClient();
        printMessage(`Tracy ${protocol.releases} connected (protocol ${protocol.number}).`);
        const encoder = new Encoder(trace.core, protocol, trace.start, program);
        const outcome = await serve(socket, trace, encoder);
        if (outcome === 'complete') {
          printMessage(
            `Sent ${counted(encoder.sent.zones, 'zone')} and ${counted(encoder.sent.frames, 'frame')}.`,
          );
          return 0;
        }
        if (!canReadAgain(inputs)) {
          printMessage(`${EARLY_ENDS[outcome]}.`);
          throw new Error('the replay is incomplete, and a pipe cannot be read again');
        }
        printMessage(`${EARLY_ENDS[outcome]}. Waiting for the next one.`);
        await trace.batches.return(undefined);
        trace = await cue(inputs, options, start);
      }
    } finally {
      lobby.close();
    }
  },
});
