import { LeafwiseError } from '../../runtime/errors.ts';
import { findColumn } from '../lookup.ts';
import type { Table } from '../table.ts';
import { isNumeric } from '../table.ts';
import type { JoinOptions, JoinReport } from './join-tables.ts';
import { previewJoin } from './join-tables.ts';

const MAX_CANDIDATE_COUNT = 8;

/** Of the first columns that both tables have, the one that is unique in `right` and matches the most rows; or null. */
export function suggestJoin(left: Table, right: Table, options: Omit<JoinOptions, 'on'> = {}): JoinReport | null {
  const candidates = right.columns.filter(
    (column) => findColumn(left, column.name) && (isNumeric(column) || column.labels.length * 2 >= right.rowCount),
  );
  let best: JoinReport | null = null;
  for (const { name } of candidates.slice(0, MAX_CANDIDATE_COUNT)) {
    try {
      const report = previewJoin(left, right, { ...options, on: [{ left: name, right: name }] });
      if (report.matchedCount > (best?.matchedCount ?? 0)) best = report;
    } catch (error) {
      if (!(error instanceof LeafwiseError)) throw error;
    }
  }
  return best;
}
