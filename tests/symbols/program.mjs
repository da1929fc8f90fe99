// Compiles and runs a program that records its own calls, in Spall's auto-tracing format.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../support/cli.mjs';
import { outputOf } from '../support/tools.mjs';

/** Each function gets one of `symbols` as its name in the symbol table, and main calls them in turn. */
const sourceWith = (symbols) => `
#include <stdint.h>
#include <stdio.h>
#define UNTRACED __attribute__((no_instrument_function))
#define PUT(to, type, value) fwrite(&(type){value}, sizeof(type), 1, to)
extern char __ehdr_start;
static FILE *out;
static uint64_t last;

UNTRACED __attribute__((constructor)) static void start(void) {
  out = fopen("trace.spall", "wb");
  PUT(out, uint64_t, 0xABADF00D), PUT(out, uint64_t, 3), PUT(out, double, 1000);
  PUT(out, uint64_t, (uintptr_t)&__ehdr_start), PUT(out, uint16_t, 12), fputs("/srv/program", out);
  PUT(out, uint32_t, ${(symbols.length + 1) * (11 + 2)}), PUT(out, uint32_t, 1), PUT(out, uint64_t, 0), PUT(out, uint32_t, 2);
}
UNTRACED void __cyg_profile_func_enter(void *function, void *caller) {
  fputc(0x0c, out), fputc(1, out), PUT(out, uint64_t, last ^ (uintptr_t)function), fputc(0, out);
  last = (uintptr_t)function;
}
UNTRACED void __cyg_profile_func_exit(void *function, void *caller) { fputc(0x40, out), fputc(1, out); }

${symbols.map((symbol, i) => `static void f${i}(void) __asm__("${symbol}");\nstatic void f${i}(void) {}`).join('\n')}
int main(void) { ${symbols.map((_, i) => `f${i}();`).join(' ')} }
`;

/** Gives the paths of the `program` and of its `trace`, in a `folder` that is removed with the test `t`. */
export function recordProgram(t, symbols, flags = []) {
  const cwd = temporaryFolder(t);
  writeFileSync(join(cwd, 'program.c'), sourceWith(symbols));
  outputOf('cc', ['-finstrument-functions', ...flags, '-o', 'program', 'program.c'], { cwd });
  execFileSync('./program', { cwd });
  return { folder: cwd, program: join(cwd, 'program'), trace: join(cwd, 'trace.spall') };
}
