// `convert --to html`: the viewer with a trace inside.

import { convertInputs } from '../lib/api/convert.js';
import type { DecodeOptions } from '../lib/api/decode.js';
import type { TraceInfo } from '../lib/bindings/trace-info.js';
import { bytesInput, type Input, streamInput } from '../lib/input/input.js';
import { sharedFolders } from '../lib/input/paths.js';
import { sideOptions } from '../lib/input/side-inputs.js';
import { htmlPieces } from '../lib/presentation/saved-html.js';
import { readNames } from '../lib/presentation/saved-names.js';
import { viewerScript } from './site.js';

/** All the bytes of an input. */
export async function readWhole(input: Input): Promise<Buffer> {
  const reader = input.open();
  const chunks: Buffer[] = [];
  for (let chunk = await reader.read(1 << 20); chunk; chunk = await reader.read(1 << 20))
    chunks.push(Buffer.from(chunk));
  reader.close();
  return Buffer.concat(chunks);
}

function rereadable(inputs: readonly Input[]): Promise<Input[]> {
  return Promise.all(
    inputs.map(async (input) =>
      input.isOneShot
        ? { ...input, isOneShot: false, ...bytesInput(input.path, await readWhole(input)) }
        : input,
    ),
  );
}

/** The files go in as they are, which is smallest. Decoding them shows that they can be, and gives the names. */
export async function* savedHtmlPieces(
  inputs: readonly Input[],
  options: DecodeOptions,
  onEnd: (info: TraceInfo) => void,
): AsyncGenerator<Uint8Array> {
  const isCut = Object.values(options.filter ?? {}).some((value) => value !== undefined);
  const files = isCut
    ? [streamInput('trace.json', convertInputs(inputs, options, onEnd))]
    : await rereadable(inputs);
  const read = isCut ? undefined : await readNames(files, options);
  if (read) onEnd(read.info);
  // Without its folders, the page tells nothing of the machine that it was made on.
  const common = commonFolder(files.map(({ path }) => path));
  const named = files.map((file) => ({
    ...file,
    path: file.path.slice(common.length),
    open: () => file.open(),
  }));
  yield* htmlPieces(viewerScript(), {
    files: [...named, ...(read?.names ?? [])],
    view: '',
    spans: sideOptions(inputs, options).options.spans as Uint8Array | undefined,
  });
}

/** The folders that all paths share, except the last, which names a trace of several files. */
export function commonFolder(paths: readonly string[]): string {
  const folders = sharedFolders(paths);
  // LTTng's own folders do not name a recording.
  const own =
    /(^|\/)(ust\/uid\/\d+\/\d+-bit|ust\/pid\/[^/]+|ust(\/[up]id)?|kernel)$/.exec(folders.join('/'))?.[0] ??
    '';
  if (paths.length > 1)
    folders.length = Math.max(0, folders.length - own.split('/').filter(Boolean).length - 1);
  return folders.map((name) => `${name}/`).join('');
}
