// The lines of a function with their share of its samples, beside its source if the user has given that.
import type { JSX } from 'preact';
import { formatShare } from '../../lib/presentation/changes.js';
import { formatAmount } from '../../lib/presentation/units.js';
import type { Row } from '../../lib/store/query-model.js';
import type { FunctionName } from '../../lib/store/store-model.js';
import type { ViewerProps } from '../viewer.js';
import { perTrace, shownName, useAnswer } from './answer.js';
import { FileTarget } from './file-target.js';
import { Share } from './groups.js';
import { CsvButton } from './name-table.js';
import type { Narrowed, TableQuestion } from './questions.js';

const MAX_LINES = 2000;
const LINES_AROUND = 3;
const MAX_SOURCE_BYTES = 20e6;

/** The lines of each source file, by its path in the trace. */
const sourcesOf = perTrace<{ byPath: ReadonlyMap<string | undefined, string[]> }>({ byPath: new Map() });

const baseName = (path = ''): string => path.replace(/^.*[/\\]/, '');

/** Those with samples; and with a source, the ones around them and from the function's start. */
function numbersToShow(sampled: number[], source: string[] | undefined, start: number | undefined): number[] {
  const shown = new Set(sampled);
  for (const line of source ? [start ?? [], sampled].flat() : []) {
    const last = Math.min(line + LINES_AROUND, source!.length);
    for (let near = Math.max(line - LINES_AROUND, Math.min(start ?? 1, line)); near <= last; near++)
      shown.add(near);
  }
  return [...shown].sort((a, b) => a - b);
}

interface LinesProps extends ViewerProps {
  scope: Narrowed & { subject: FunctionName };
  /** The function's total. */
  whole: number;
}

export function Lines({ viewer, scope, whole }: LinesProps): JSX.Element | null {
  const { file, line: start } = scope.subject;
  const question: TableQuestion = {
    place: 'lines',
    source: { scope, summing: { groupBy: ['line'] } },
    order: { column: 'total' },
  };
  const answer = useAnswer(viewer, question, () => viewer.worker.table(question, 0, MAX_LINES));
  const [{ byPath }, keep] = sourcesOf(viewer);
  const byLine = new Map<number, Row>(answer.value?.rows.map((row) => [Number(row.group!.line), row]));
  const sampled = [...byLine.keys()].filter((line) => line > 0);
  if (sampled.length === 0) return null;

  const source = byPath.get(file);
  const take = async (files: readonly File[]): Promise<void> => {
    const given = files.find(({ name }) => !file || name === baseName(file));
    if (!given) throw new Error(`This function is in ${baseName(file)}, which is not among the files.`);
    if (given.size > MAX_SOURCE_BYTES) throw new Error(`${given.name} is too large for a source file.`);
    keep({ byPath: new Map(byPath).set(file, (await given.text()).split(/\r?\n/)) });
  };
  const { unit } = viewer.state.trace!.value;
  const lineElement = (line: number): JSX.Element => {
    const row = byLine.get(line);
    return (
      <tr key={line}>
        <td>{row && <Share text={formatShare(row.total, whole)} />}</td>
        <td>{row && formatAmount(row.total, unit)}</td>
        <td>{row && formatAmount(row.self, unit)}</td>
        <td class="muted">{line || 'unknown'}</td>
        <td class="code">{source?.[line - 1] && shownName(source[line - 1]!)}</td>
      </tr>
    );
  };
  return (
    <FileTarget label="Source file" onFiles={({ plain }) => viewer.attempt(take(plain))}>
      {(choose) => (
        <section class="answer" aria-label="Lines" aria-busy={answer.isStale}>
          <div class="answer-bar">
            <h3>Lines</h3>
            <button type="button" class="link" title="Or drop it here" onClick={choose}>
              {source ? 'Replace' : 'Add'} {baseName(file) || 'its source'}…
            </button>
            <CsvButton viewer={viewer} paged={{ ...answer, question }} />
          </div>
          <div class="answer-body">
            <table class="names figures">
              <thead>
                <tr>
                  {['Share', 'Total', 'Self', 'Line', ''].map((title) => (
                    <th key={title}>{title}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {[...numbersToShow(sampled, source, start), ...(byLine.has(0) ? [0] : [])].map(lineElement)}
              </tbody>
            </table>
          </div>
        </section>
      )}
    </FileTarget>
  );
}
