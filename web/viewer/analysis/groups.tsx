// Tables of totals by any key: the menu of keys, and the columns.
import type { JSX } from 'preact';
import { type TextColumn, totalsColumns } from '../../lib/presentation/columns.js';
import type { Row, Summing } from '../../lib/store/query-model.js';
import type { Viewer } from '../viewer.js';
import { shownName, useAnswer } from './answer.js';
import { nameColumn, type TableColumn } from './name-table.js';
import type { Narrowed, TablePage } from './questions.js';
import { showSubject } from './subject.js';

const KEYS = ['name', 'file', 'line', 'cat', 'thread', 'process', 'recording'];

/** With the args that a scope has. */
export function useGroupKeys(viewer: Viewer, scope: Narrowed): string[] {
  const { value: args = [] } = useAnswer(viewer, scope, () => viewer.worker.argKeys(scope));
  const hasSeveral = viewer.state.trace!.recordings.length > 1;
  return [...KEYS.filter((key) => key !== 'recording' || hasSeveral), ...args];
}

interface GroupMenuProps {
  label: string;
  /** The title of no key. */
  none: string;
  keys: string[];
  chosen: string | undefined;
  onChoose(key: string): void;
}

export function GroupMenu({ label, none, keys, chosen = '', onChoose }: GroupMenuProps): JSX.Element {
  return (
    <label>
      <span class="muted">{label}</span>
      <select
        aria-label={label}
        value={chosen}
        onChange={({ currentTarget }) => onChoose(currentTarget.value)}
      >
        {[...new Set(['', ...keys, chosen])].map((key) => (
          <option key={key} value={key}>
            {key ? shownName(key) : none}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Share({ text }: { text: string }): JSX.Element {
  return (
    <div class="share" style={{ backgroundSize: `${text.replace('-', '')} 100%` }}>
      {text}
    </div>
  );
}

function tableColumn({ title, sortsBy, text }: TextColumn): TableColumn {
  return {
    title: title.replace(/^[a-z](?!\d)/, (first) => first.toUpperCase()),
    sortsBy,
    cell: title === 'share' ? (row: Row) => <Share text={text(row)} /> : text,
  };
}

export function columnsOf(viewer: Viewer, page: TablePage | undefined, summing: Summing): TableColumn[] {
  const sum = page?.kinds.find(({ kind }) => kind === page.kind);
  return [
    ...(sum ? totalsColumns(sum, viewer.state.trace!.value.unit, summing).map(tableColumn) : []),
    nameColumn(summing.groupBy?.join(', ') || 'Name', (row) => showSubject(viewer, row)),
  ];
}
