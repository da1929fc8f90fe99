// The programs with which tests and fuzz seeds make real files.
import { requireProgram } from './packages.mjs';

export const TOOLS = [
  'bzip2',
  'cc',
  'git',
  'gzip',
  'lz4',
  'objcopy',
  'python3',
  'script',
  'strip',
  'tar',
  'xz',
  'zip',
  'zstd',
];

/** @type {Record<string, string[]>} */
const PACKAGES = {
  xz: ['xz-utils'],
  script: ['bsdutils'],
  pzstd: ['zstd'],
  cc: ['gcc', 'libc6-dev'],
  objcopy: ['binutils'],
  strip: ['binutils'],
};

/** The path of a program, which is installed if it is missing. @param {string} name */
export const tool = (name) => requireProgram(name, PACKAGES[name]);
