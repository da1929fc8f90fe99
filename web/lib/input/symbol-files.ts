// The programs, libraries and maps that name a trace's addresses.
import { TraceWarning } from '../api/problems.js';
import { sortFiles } from './archives/index.js';
import { discardInputs, type Input, symbolFilesAmong } from './input.js';
import { DEBUG_FOLDERS } from './paths.js';
import { dataInput, openPaths, partsOf, type Source } from './sources.js';

/** A stream can be read only once, and a trace may be read again. */
const foundInStreams = new WeakMap<object, Found>();

/** /proc/kallsyms claims to be empty. */
function withTrueSize(input: Input): Input {
  const { openRange: _, ...stream } = input;
  return input.size === 0 ? { ...stream, size: undefined } : input;
}

interface Found {
  files: Input[];
  warnings: TraceWarning[];
}

async function findIn(part: unknown, signal: AbortSignal | undefined): Promise<Found> {
  const isPath = typeof part === 'string';
  const given = isPath ? await openPaths([part], DEBUG_FOLDERS) : [dataInput(part)];
  const isFolder = isPath && given[0]?.path !== part.replaceAll('\\', '/') && given[0]?.path !== part;
  // A build folder holds anything, so what else is in it is neither unpacked nor remarked on.
  const found = await sortFiles(given.map(withTrueSize), { signal, only: isFolder ? 'symbols' : undefined });
  discardInputs(found.files);
  const warnings = [...found.warnings];
  if (found.symbolFiles.length === 0) {
    const cause = `${isFolder ? 'this folder has' : 'this is'} no ELF file, kallsyms or JIT map, so it gives no names`;
    warnings.push(new TraceWarning('notice', cause, (isPath ? part : given[0]?.path) || undefined));
  }
  const result = { files: found.symbolFiles, warnings };
  if (!isPath && given[0]!.isOneShot) foundInStreams.set(part as object, result);
  return result;
}

/** Those of the option `symbols`, and then those that came with the trace's files. */
export async function symbolFilesOf(
  inputs: readonly Input[],
  { symbols, signal }: { symbols?: Source | undefined; signal?: AbortSignal | undefined },
): Promise<Found> {
  const all: Found[] = [];
  for (const part of symbols === undefined ? [] : partsOf(symbols))
    all.push(foundInStreams.get(part as object) ?? (await findIn(part, signal)));
  return {
    files: [...all.flatMap(({ files }) => files), ...symbolFilesAmong(inputs)],
    warnings: all.flatMap(({ warnings }) => warnings),
  };
}
