// The programs with which tests and fuzz seeds make real files.
import { requireProgram } from './packages.mjs';

export const TOOLS = ['bzip2', 'git', 'gzip', 'lz4', 'python3', 'script', 'tar', 'xz', 'zip', 'zstd'];

/** @type {Record<string, string[]>} */
const PACKAGES = { xz: ['xz-utils'], script: ['bsdutils'], pzstd: ['zstd'] };

/** The path of a program, which is installed if it is missing. @param {string} name */
export const tool = (name) => requireProgram(name, PACKAGES[name]);
