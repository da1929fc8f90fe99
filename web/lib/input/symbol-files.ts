// The programs, libraries and maps that name a trace's addresses.
import { TraceWarning } from '../api/problems.js';
import { sortFiles } from './archives/index.js';
import { discardInputs, type Input } from './input.js';
import { dataInput, openPaths, partsOf, type Source } from './sources.js';

/** Where distributions and perf keep debug files. */
export const DEBUG_FOLDERS = ['.build-id', '.debug'];

/** /proc/kallsyms claims to be empty. */
function withTrueSize(input: Input): Input {
  const { openRange: _, ...stream } = input;
  return input.size === 0 ? { ...stream, size: undefined } : input;
}

/** Those of the option `symbols`, and then those that came with the trace's files. */
export async function symbolFilesOf(
  inputs: readonly Input[],
  { symbols, signal }: { symbols?: Source | undefined; signal?: AbortSignal | undefined },
): Promise<{ files: Input[]; warnings: TraceWarning[] }> {
  const lists: (readonly Input[])[] = [];
  const warnings: TraceWarning[] = [];
  for (const part of symbols === undefined ? [] : partsOf(symbols)) {
    const isPath = typeof part === 'string';
    const given = isPath ? await openPaths([part], DEBUG_FOLDERS) : [dataInput(part)];
    const isFolder = isPath && given[0]?.path.replaceAll('\\', '/') !== part.replaceAll('\\', '/');
    // A build folder holds anything, so what else is in it is neither unpacked nor remarked on.
    const found = await sortFiles(given.map(withTrueSize), {
      signal,
      only: isFolder ? 'symbols' : undefined,
    });
    discardInputs(found.files);
    lists.push(found.symbolFiles);
    warnings.push(...found.warnings);
    if (found.symbolFiles.length > 0) continue;
    const cause = isFolder
      ? 'this folder has no ELF file, kallsyms or JIT map'
      : 'this is no ELF file, kallsyms or JIT map';
    warnings.push(
      new TraceWarning(
        'notice',
        `${cause}, so it gives no names`,
        (isPath ? part : given[0]?.path) || undefined,
      ),
    );
  }
  const found = new Set(inputs.map((input) => input.symbolFiles ?? []));
  return { files: [...lists, ...found].flat(), warnings };
}
