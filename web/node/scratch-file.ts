// A temporary file that loses its name at once, so that it goes however the process ends.
import { close, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ioError } from '../lib/api/problems.js';
import { seekableInput } from '../lib/input/input.js';
import type { ScratchFile } from '../lib/platform.js';
import { rangeReader } from './paths.js';

/** Inputs can be opened again and again, so the file lives for as long as any of them does. */
const unreachable = new FinalizationRegistry<number>((descriptor) => close(descriptor, () => {}));

function inTemporaryFolder<Result>(work: (folder: string) => Result): Result {
  try {
    return work(tmpdir());
  } catch (error) {
    throw ioError(error, `scratch space for the archive in ${tmpdir()}`);
  }
}

export function createScratchFile(): ScratchFile {
  const file = inTemporaryFolder((folder) => {
    const path = join(folder, `tracedrop-${crypto.randomUUID()}`);
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return { descriptor, size: 0 };
  });
  unreachable.register(file, file.descriptor);
  return {
    append(bytes) {
      inTemporaryFolder(() => writeFileSync(file.descriptor, bytes));
      file.size += bytes.length;
    },
    finish: () =>
      seekableInput('', file.size, (start, end) => rangeReader(() => file.descriptor, start, end)),
  };
}
