// Runs the programs that were written against a release, with any checkout that has been built.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { npmProgram } from '../../scripts/lib/dependencies.mjs';
import { capture } from '../../scripts/lib/system.mjs';
import { FIXTURES } from '../../scripts/lib/traces.mjs';
import { outputOf, writeTree } from '../support/tools.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));

export const RELEASES = readdirSync(HERE).filter((name) => /^\d/.test(name));
export const releasePath = (release, name = '') => join(HERE, release, name);

/** A user's project in the empty folder `cwd`: the release's programs, their inputs, and `checkout` as the package. */
export class Project {
  constructor(cwd, release, checkout) {
    this.cwd = cwd;
    this.checkout = checkout;
    cpSync(releasePath(release), cwd, { recursive: true });
    cpSync(join(FIXTURES, 'spall/v1-hello/trace.spall'), join(cwd, 'spall'));
    cpSync(join(FIXTURES, 'ctf/zephyr-32-bit/trace'), join(cwd, 'ctf'), { recursive: true });
    writeTree(cwd, { 'package.json': '{ "type": "module" }' });
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(checkout, join(cwd, 'node_modules/tracedrop'));
  }

  read(name) {
    return readFileSync(join(this.cwd, name), 'utf8');
  }

  call(line) {
    const args = [join(this.checkout, 'dist/cli.js'), ...line.split(' ')];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: this.cwd, encoding: 'utf8' });
    if (status === 1 || status === 2) return { status };
    const lines = stdout.split(/\r?\n/);
    if (line.includes('--csv')) return { status, csv: lines.map((row) => ({ ...row.split(',') })) };
    return /--to (jsonl|folded)/.test(line) ? { status, lines } : { status, json: JSON.parse(stdout) };
  }

  runCalls() {
    const lines = this.read('calls.txt').trim().split('\n');
    return Object.fromEntries(lines.map((line) => [line, this.call(line)]));
  }

  runScript() {
    return JSON.parse(capture(process.execPath, ['program.mjs'], { cwd: this.cwd }));
  }

  /** Throws where the types do not fit. */
  compileTypeScript() {
    const compilerOptions = {
      ...{ strict: true, exactOptionalPropertyTypes: true, noEmit: true, types: [] },
      ...{ target: 'es2022', lib: ['es2022', 'dom'], module: 'nodenext' },
    };
    writeTree(this.cwd, { 'tsconfig.json': JSON.stringify({ compilerOptions, files: ['program.ts'] }) });
    return capture(npmProgram('tsc'), ['--project', this.cwd]);
  }

  /** `library` is the folder of a native build. */
  runC(library) {
    const { cwd } = this;
    const lists = `cmake_minimum_required(VERSION 3.21)
      project(program C)
      find_package(tracedrop REQUIRED)
      add_executable(program program.c)
      target_compile_options(program PRIVATE -Wall -Wextra -Wpedantic -Werror)
      target_link_libraries(program PRIVATE tracedrop::tracedrop)`;
    writeTree(cwd, { 'CMakeLists.txt': lists });
    outputOf('cmake', ['--install', library, '--prefix', join(cwd, 'prefix')]);
    outputOf('cmake', ['-B', 'build', `-DCMAKE_PREFIX_PATH=${join(cwd, 'prefix')}`], { cwd });
    outputOf('cmake', ['--build', 'build'], { cwd });
    return capture(join(cwd, 'build/program'), [], { input: this.read('shop.json') });
  }
}
