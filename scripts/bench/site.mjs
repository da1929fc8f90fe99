import { join } from 'node:path';
import { capture, root } from '../lib/system.mjs';
import { CLI } from './measure.mjs';

/** @returns {string} the folder of a fresh `tracedrop site` */
export function writeSite() {
  const folder = join(root, 'build', 'site');
  capture(process.execPath, [CLI, 'site', folder]);
  return folder;
}
