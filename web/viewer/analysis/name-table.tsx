// A sortable table of names, a page at a time, for the totals and the comparison.
import type { ComponentChildren, JSX } from 'preact';
import { formatCount } from '../../lib/presentation/units.js';
import type { Column, Order, Page, Row } from '../../lib/store/query-model.js';
import type { ViewerProps } from '../viewer.js';
import { Empty, shownName } from './answer.js';
import { showInstances } from './instances.js';

export const PAGE_ROWS = 100;

export interface TableColumn {
  title: string;
  sortsBy?: Column;
  cell(row: Row): ComponentChildren;
}

interface NameTableProps extends ViewerProps {
  page: Page | undefined;
  columns: TableColumn[];
  order: Order;
  first: number;
  onOrder(order: Order): void;
  onFirst(first: number): void;
}

export function NameTable({
  viewer,
  page,
  columns,
  order,
  first,
  onOrder,
  onFirst,
}: NameTableProps): JSX.Element | null {
  if (!page) return null;
  if (page.names === 0) return <Empty>There is no slice here.</Empty>;
  const name = (row: Row): JSX.Element => (
    <button
      type="button"
      class="link"
      title={shownName(row.name)}
      onClick={() => showInstances(viewer, { name: row.name })}
    >
      {shownName(row.name)}
    </button>
  );
  const all: TableColumn[] = [...columns, { title: 'Name', sortsBy: 'name', cell: name }];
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
          <tr>{all.map(heading)}</tr>
        </thead>
        <tbody>
          {page.rows.map((row, index) => (
            <tr key={index}>
              {all.map(({ title, cell }) => (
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
            onClick={() => onFirst(Math.max(0, first - PAGE_ROWS))}
          >
            Previous
          </button>
          <button type="button" disabled={end >= page.names} onClick={() => onFirst(end)}>
            Next
          </button>
          {formatCount(first + 1)} to {formatCount(end)} of {formatCount(page.names)}
        </div>
      )}
    </div>
  );
}
