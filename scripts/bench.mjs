// Measures tracedrop against its targets: `npm run bench`, or `npm run bench -- spall viewer` for some groups.
// Each file in bench/rows/ is a group. docs/performance.md has the method.
import { readdirSync } from 'node:fs';
import { printHeading, printSummary } from './bench/report.mjs';
import { SetupError } from './lib/system.mjs';

delete process.env.NODE_EXTRA_CA_CERTS; // It slows every start of Node.js.

const folder = new URL('bench/rows/', import.meta.url);
const groups = readdirSync(folder).map((file) => file.replace(/\.mjs$/, ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : groups;
for (const group of chosen) {
  if (!groups.includes(group))
    throw new SetupError(`there is no group "${group}"; the groups are ${groups.join(', ')}`);
}
printHeading();
for (const group of chosen) await (await import(new URL(`${group}.mjs`, folder).href)).run();
printSummary();
