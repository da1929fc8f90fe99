// Prints the CPU seconds of convert() on the first argument, in a program that holds as many megabytes of
// objects as the second says.
import { convert } from 'tracedrop';

const BYTES_PER_OBJECT = 50;
const [path = '', megabytes] = process.argv.slice(2);
const held = Array.from({ length: (Number(megabytes) * 1e6) / BYTES_PER_OBJECT }, (_, i) => ({ i, next: i }));
globalThis.gc?.();
const before = process.cpuUsage();
await convert(path, { to: 'perfetto' }).pipeTo(new WritableStream());
const { user, system } = process.cpuUsage(before);
console.log((user + system) / 1e6, held.length);
