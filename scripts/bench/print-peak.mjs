// For `node --import`: prints the process's peak resident memory in KiB, as the last line of standard error.
import { existsSync, readFileSync } from 'node:fs';

const STATUS = '/proc/self/status';

process.on('exit', () => {
  // Linux lets maxRSS carry over from the parent, so there the process's own mark is read.
  const own = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))?.[1] : undefined;
  console.error(own ?? String(process.resourceUsage().maxRSS));
});
