// Says which modules lack symbols, and what to give for each.
import { printable } from '../../lib/api/problems.js';
import type { MissingSymbols, TraceInfo } from '../../lib/bindings/trace-info.js';
import { formatShare } from '../../lib/presentation/changes.js';
import { formatCount } from '../../lib/presentation/units.js';
import { printMessage } from './terminal.js';

const MODULES_TOLD = 5;

export function describeMissing({ share, path, needs }: MissingSymbols): string {
  return `${formatShare(share, 1).padStart('100.0%'.length)}  ${path}: ${needs}`;
}

/** Of several traces, a module has its largest share. */
export function tellMissingSymbols(...infos: Pick<TraceInfo, 'missingSymbols'>[]): void {
  const all = infos.flatMap((info) => info.missingSymbols).sort((a, b) => b.share - a.share);
  const paths = new Set<string>();
  const modules = all.filter(({ path }) => !paths.has(path) && paths.add(path));
  if (modules.length === 0) return;
  printMessage('note: some addresses have no names. Give these with --symbols:');
  for (const module of modules.slice(0, MODULES_TOLD)) printMessage(` ${printable(describeMissing(module))}`);
  if (modules.length > MODULES_TOLD)
    printMessage(`         and ${formatCount(modules.length - MODULES_TOLD)} more, which "info" lists`);
}
