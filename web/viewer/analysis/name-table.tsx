// A sortable table, a page at a time, for totals and comparisons.
import type { ComponentChildren, JSX } from 'preact';
import { functionTitle } from '../../lib/presentation/changes.js';
import { formatCount } from '../../lib/presentation/units.js';
import type { Column, Order, Row } from '../../lib/store/query-model.js';
import { downloadTable } from '../exporting.js';
import type { Viewer, ViewerProps } from '../viewer.js';
import { type Answer, Empty, shownName, useAnswer, useScoped } from './answer.js';
import type { TablePage, TableQuestion } from './questions.js';

const PAGE_ROWS = 100;

export interface TableColumn {
  title: string;
  sortsBy?: Column | undefined;
  cell(row: Row): ComponentChildren;
}

export interface Paged extends Answer<TablePage> {
  question: TableQuestion;
  first: number;
  setFirst(first: number): void;
}

/** `version` stands for what else the answer depends on. */
export function usePages(viewer: Viewer, question: TableQuestion, version?: unknown): Paged {
  const [first, setFirst] = useScoped([question, version], 0);
  const answer = useAnswer(viewer, [question, version, first], () =>
    viewer.worker.table(question, first, PAGE_ROWS),
  );
  return { ...answer, question, first, setFirst };
}

export function CsvButton({
  viewer,
  paged: { question, value },
}: ViewerProps & { paged: Pick<Paged, 'question' | 'value'> }): JSX.Element {
  const write = (): Promise<Blob> =>
    viewer.worker.tableAsCsv({ ...question, order: { ...question.order, kind: value?.kind } });
  return (
    <button
      type="button"
      class="last"
      title="Download all rows"
      disabled={!value?.names}
      onClick={() => viewer.attempt(downloadTable(viewer, question.place, write()))}
    >
      CSV
    </button>
  );
}

export function placeOf({ file, line }: Pick<Row, 'file' | 'line'>): string {
  return [file, line].filter((part) => part !== undefined).join(':');
}

/** A function's name leads on; a group's is only text. */
export function nameColumn(title: string, onPick: (row: Row) => void): TableColumn {
  const cell = (row: Row): JSX.Element => {
    const text = shownName(functionTitle(row));
    const tooltip = `${shownName(row.name)}\n${placeOf(row)}`.trim();
    if (row.group) return <span title={tooltip}>{text}</span>;
    return (
      <button type="button" class="link" title={tooltip} onClick={() => onPick(row)}>
        {text}
      </button>
    );
  };
  return { title, sortsBy: 'name', cell };
}

interface NameTableProps {
  paged: Paged;
  columns: TableColumn[];
  onOrder(order: Order): void;
  /** What to say if there is no row. */
  children: string;
}

export function NameTable({ paged, columns, onOrder, children }: NameTableProps): JSX.Element | null {
  const { value: page, first, setFirst } = paged;
  const { order } = paged.question;
  if (!page) return null;
  if (page.names === 0) return <Empty>{children}</Empty>;
  const heading = ({ title, sortsBy }: TableColumn): JSX.Element => {
    const isSorted = sortsBy === order.column;
    const direction = (sortsBy === 'name') === !order.isReversed ? 'ascending' : 'descending';
    return (
      <th key={title} aria-sort={isSorted ? direction : undefined}>
        {sortsBy ? (
          <button
            type="button"
            class="link"
            onClick={() => onOrder({ column: sortsBy, isReversed: isSorted && !order.isReversed })}
          >
            {title}
          </button>
        ) : (
          title
        )}
      </th>
    );
  };
  const end = first + page.rows.length;
  return (
    <div class="answer-body" key={first}>
      <table class="names figures">
        <thead>
          <tr>{columns.map(heading)}</tr>
        </thead>
        <tbody>
          {page.rows.map((row, index) => (
            <tr key={index}>
              {columns.map(({ title, cell }) => (
                <td key={title}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {page.rows.length < page.names && (
        <div class="answer-bar">
          <button
            type="button"
            disabled={first === 0}
            onClick={() => setFirst(Math.max(0, first - PAGE_ROWS))}
          >
            Previous
          </button>
          <button type="button" disabled={end >= page.names} onClick={() => setFirst(end)}>
            Next
          </button>
          {formatCount(first + 1)} to {formatCount(end)} of {formatCount(page.names)}
        </div>
      )}
    </div>
  );
}
