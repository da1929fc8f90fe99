// Lists what was dropped, folders included, and tells span rules from traces.
import { DEBUG_FOLDERS } from '../lib/input/paths.js';
import { spanRulesIn } from '../lib/input/span-rules.js';
import type { TraceFile } from './trace-files.js';

const isHidden = (name: string): boolean => name.startsWith('.') && !DEBUG_FOLDERS.includes(name);

async function filesIn(entry: FileSystemEntry): Promise<TraceFile[]> {
  if (entry.isFile) {
    const data = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), data }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) break;
    children.push(...some.filter(({ name }) => !isHidden(name)));
  }
  return (await Promise.all(children.sort((a, b) => (a.name < b.name ? -1 : 1)).map(filesIn))).flat();
}

/** Call it within the drop event, after which the transfer is empty. */
export async function droppedFiles(transfer: DataTransfer): Promise<TraceFile[]> {
  const listings = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const data = item.getAsFile();
    return entry?.isDirectory ? filesIn(entry) : data ? [{ path: data.name, data }] : [];
  });
  return (await Promise.all(listings)).flat();
}

/** The files of a file input, without the hidden ones of a chosen folder. */
export function chosenFiles(list: FileList): TraceFile[] {
  return [...list]
    .filter((file) => !file.webkitRelativePath.split('/').slice(1).some(isHidden))
    .map((data) => ({ path: data.webkitRelativePath || data.name, data }));
}

/** The worker finds rules too, but those that come loose can apply to the open trace and to later ones. */
export async function splitSpanRules(
  all: TraceFile[],
): Promise<{ files: TraceFile[]; spans: Uint8Array | undefined }> {
  const rules = await Promise.all(
    all.map((file) => ('data' in file && file.data instanceof Blob ? spanRulesIn(file.data) : undefined)),
  );
  const first = rules.findIndex(Boolean);
  return { files: all.filter((_, index) => index !== first), spans: rules[first] };
}
