import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { accessSync, constants, statSync } from 'node:fs';
import { ioError, TraceError } from '../../../lib/api/problems.js';
import { type Input, streamInput } from '../../../lib/input/input.js';
import { symbolFilesOf } from '../../../lib/input/symbol-files.js';
import { commonFolder, readWhole } from '../../html.js';
import { openPaths } from '../../paths.js';
import { type FileLister, type ServedFile, serveViewer } from '../../view-server.js';
import { defineCommand, parsePort, UsageError } from '../command.js';
import { READING_FLAGS, readSpans } from '../reading.js';
import { print, printMessage } from '../terminal.js';

/** A fixed address keeps the viewer's settings from one run to the next. */
const USUAL_PORT = 8573;

function servedFile({ path, size }: Input, name: string, piped: Buffer | undefined): ServedFile {
  if (piped) return { name, size: piped.length, content: piped };
  try {
    accessSync(path, constants.R_OK);
    return { name, size: size ?? 0, content: path };
  } catch (error) {
    throw ioError(error, path);
  }
}

/** What comes through a pipe is read at once, and kept. */
async function listerOf(paths: string[]): Promise<FileLister> {
  const list = (): Input[] => {
    const inputs = openPaths(paths.filter((path) => path !== '-'));
    if (paths.includes('-')) inputs.push(streamInput('standard input', process.stdin));
    if (inputs.length === 0) throw new TraceError('empty', 'there is no file to read', paths[0]);
    return inputs;
  };
  const first = list();
  for (const warning of first[0]?.warnings ?? []) printMessage(`warning: ${warning.message}`);
  const piped = new Map<string, Buffer>();
  for (const input of first.filter(({ size }) => size === undefined)) {
    piped.set(
      input.path,
      await readWhole(input).catch((error) => Promise.reject(ioError(error, input.path))),
    );
  }
  return () => {
    const inputs = piped.size > 0 ? first : list();
    const common = commonFolder(inputs.map(({ path }) => path));
    return inputs.map((input) => servedFile(input, input.path.slice(common.length), piped.get(input.path)));
  };
}

/** Of a folder, only the symbol files are served. Those that are not plain files on disk are read at once. */
async function symbolListerOf(symbols: string[] | undefined): Promise<FileLister> {
  const { files, warnings } = await symbolFilesOf([], { symbols });
  for (const warning of warnings) printMessage(`warning: ${warning.message}`);
  const sizeOnDisk = ({ path }: Input): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;
  const held = new Map<Input, Buffer>();
  for (const file of files) {
    if (file.isInArchive || !file.size || file.size !== sizeOnDisk(file))
      held.set(file, await readWhole(file));
  }
  return () =>
    files.flatMap((file) => {
      const size = held.get(file)?.length ?? sizeOnDisk(file);
      return size === undefined ? [] : servedFile({ ...file, size }, file.path, held.get(file));
    });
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
    symbols: READING_FLAGS.symbols,
  },
  async run(paths, flags) {
    const port = flags.port === undefined ? USUAL_PORT : parsePort(flags.port);
    const spans = await readSpans(flags.spans);
    if (flags.symbols && paths.length === 0) throw new UsageError('--symbols needs a trace');
    const listers = paths.length > 0 && [await listerOf(paths), await symbolListerOf(flags.symbols)];
    const list = listers ? () => listers.flatMap((lister) => lister()) : undefined;
    const { server, address } = await serveViewer(list, spans, port).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EADDRINUSE') throw error;
      if (flags.port !== undefined) throw new Error(`port ${port} is in use; choose another with --port`);
      return serveViewer(list, spans, 0);
    });
    await print(`The viewer is at ${address}\nPress Ctrl+C to stop.\n`);
    if (!flags['no-open']) openBrowser(address);
    await once(server, 'close');
    return 0;
  },
});
