// Lists what was dropped, folders included, and tells span rules from traces.
import type { TraceFile } from './trace-files.js';

const MAX_RULE_FILE_BYTES = 1 << 20;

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
    children.push(...some.filter(({ name }) => !name.startsWith('.')));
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
    .filter((file) => !file.webkitRelativePath.includes('/.'))
    .map((data) => ({ path: data.webkitRelativePath || data.name, data }));
}

async function asSpanRules(file: TraceFile, isAlone: boolean): Promise<Uint8Array | undefined> {
  const isCandidate = isAlone || /\.json$/i.test(file.path);
  if (
    !isCandidate ||
    !('data' in file) ||
    !(file.data instanceof Blob) ||
    file.data.size > MAX_RULE_FILE_BYTES
  )
    return undefined;
  const bytes = new Uint8Array(await file.data.arrayBuffer());
  // Without its zeros, UTF-16 reads as ASCII. The core judges whether the rules are valid.
  const text = new TextDecoder('latin1').decode(bytes.filter((byte) => byte > 0 && byte < 0x80));
  // Jaeger's and OpenTelemetry's files have "spans" too.
  return /^\s*\{/.test(text) &&
    /"spans"\s*:/.test(text) &&
    !/"(traceEvents|ph|traceId|traceID|trace_id)"\s*:/.test(text)
    ? bytes
    : undefined;
}

export async function splitSpanRules(
  all: TraceFile[],
): Promise<{ files: TraceFile[]; spans: Uint8Array | undefined }> {
  const rules = await Promise.all(all.map((file) => asSpanRules(file, all.length === 1)));
  return { files: all.filter((_, index) => !rules[index]), spans: rules.find(Boolean) };
}
