// Records a program of our own with `node --cpu-prof`.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from './cli.mjs';

export const HOT_FUNCTION = 'plantedHotSpot';

/** It counts CPU time, so that a busy machine changes nothing. */
const PROGRAM = `
function ${HOT_FUNCTION}() {
  let sum = 0;
  for (const before = process.cpuUsage(); process.cpuUsage(before).user < 300_000; ) {
    for (let i = 0; i < 1e6; i++) sum = (sum * 31 + i) % 1000003;
  }
  return sum;
}
process.exitCode = ${HOT_FUNCTION}() < 0 ? 1 : 0;`;

/** Gives the path of the profile. */
export function recordNodeProfile(t) {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, 'app.js'), PROGRAM);
  execFileSync(process.execPath, ['--cpu-prof', 'app.js'], { cwd: folder });
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.cpuprofile')),
  );
}
