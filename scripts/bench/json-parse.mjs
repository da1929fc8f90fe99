// The peer of every format that is JSON.
import { capture } from '../lib/system.mjs';
import { RUNS, y } from './measure.mjs';

/** As for decode(), reading the file counts, and starting Node.js does not. */
const TIME_JSON_PARSE = `
  const before = process.cpuUsage();
  JSON.parse(require('node:fs').readFileSync(process.argv[1], 'utf8'));
  const { user, system } = process.cpuUsage(before);
  console.log((user + system) / 1e6);`;

/** @param {string} path @returns {import('./format-rows.mjs').Peer} */
export function jsonParse(path) {
  const parseOnce = () => Number(capture(process.execPath, ['-e', TIME_JSON_PARSE, path]));
  return { name: 'JSON.parse', y: Math.min(...Array.from({ length: RUNS }, parseOnce)) / y() };
}
