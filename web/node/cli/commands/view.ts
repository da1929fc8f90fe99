import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants } from 'node:fs';
import { ioError, TraceError } from '../../../lib/api/problems.js';
import { type Input, streamInput } from '../../../lib/input/input.js';
import { commonFolder, readWhole } from '../../html.js';
import { openPaths } from '../../paths.js';
import { type ServedFile, serveViewer } from '../../view-server.js';
import { defineCommand, parsePort } from '../command.js';
import { READING_FLAGS, readSpans } from '../reading.js';
import { print, printMessage } from '../terminal.js';

/** A fixed address keeps the viewer's settings from one run to the next. */
const USUAL_PORT = 8573;

async function servedFile(input: Input, name: string): Promise<ServedFile> {
  try {
    if (input.size !== undefined) {
      accessSync(input.path, constants.R_OK);
      return { name, size: input.size, content: input.path };
    }
    const content = await readWhole(input);
    return { name, size: content.length, content };
  } catch (error) {
    throw ioError(error, input.path);
  }
}

async function servedFiles(paths: string[]): Promise<ServedFile[]> {
  if (paths.length === 0) return [];
  const inputs = openPaths(paths.filter((path) => path !== '-'));
  if (paths.includes('-')) inputs.push(streamInput('standard input', process.stdin));
  if (inputs.length === 0) throw new TraceError('empty', 'there is no file to read', paths[0]);
  for (const warning of inputs[0]?.warnings ?? []) printMessage(`warning: ${warning.message}`);
  const common = commonFolder(inputs.map(({ path }) => path));
  return Promise.all(inputs.map((input) => servedFile(input, input.path.slice(common.length))));
}

function openBrowser(address: string): void {
  const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };
  const opener = openers[process.platform];
  if (!opener && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return;
  // The address is on screen, so a missing opener is no failure.
  spawn(opener ?? 'xdg-open', [address], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

export const command = defineCommand({
  usage: 'view [PATH...] [--port N] [--no-open]',
  about: 'Serves the viewer on 127.0.0.1 with this trace open. "view" may be left out.',
  flags: {
    port: { value: 'N', help: `the port to listen on; ${USUAL_PORT} or else any free one by default` },
    'no-open': { help: 'only print the address, and start no browser' },
    spans: READING_FLAGS.spans,
  },
  async run(paths, flags) {
    const port = flags.port === undefined ? USUAL_PORT : parsePort(flags.port);
    const spans = await readSpans(flags.spans);
    const files = await servedFiles(paths);
    const { server, address } = await serveViewer(files, spans, port).catch(
      (error: NodeJS.ErrnoException) => {
        if (error.code !== 'EADDRINUSE') throw error;
        if (flags.port !== undefined) throw new Error(`port ${port} is in use; choose another with --port`);
        return serveViewer(files, spans, 0);
      },
    );
    await print(`The viewer is at ${address}\nPress Ctrl+C to stop.\n`);
    if (!flags['no-open']) openBrowser(address);
    await once(server, 'close');
    return 0;
  },
});
