import type { ScoringOptions } from '@leafwise/tree-core';
import { createScorer, type Model, type Table, type Team } from '@leafwise/tree-core';
import {
  bindFeatures,
  type DataSource,
  formatCount,
  listInvalidCellNotices,
  listUnseenLabels,
  TRUE_CONDITION,
} from '@leafwise/tree-core/internal';

export interface StreamedScores {
  /** Batches of rows with their predictions. */
  readonly tables: AsyncIterable<Table>;
  /** Covers the batches consumed so far. */
  getSummary(): { rowCount: number; notices: readonly string[] };
}

export interface SourceScoringOptions {
  readonly scoring?: ScoringOptions;
  readonly team?: Team;
  /** For a source in memory, which is one batch: the columns to output instead of its own. */
  readonly getInput?: () => Table;
}

/** Scores a source of any size, with one batch in memory at a time. */
export function scoreSource(
  source: DataSource,
  model: Model,
  onProgress?: (fraction: number) => void,
  { team, getInput, scoring }: SourceScoringOptions = {},
): StreamedScores {
  const scoreTable = createScorer(model, scoring);
  // Fail on a missing or mistyped column before any row is fetched.
  if (!source.capabilities.randomAccess) bindFeatures(model, source.schema);
  let rowCount = 0;
  let notices: readonly string[] = [];
  const unseenCounts = new Map<string, number>();
  const invalidColumns = new Set<string>();
  const formatInvalidColumn = (column: string): string => `"${column}" has invalid cells, which are read as missing.`;
  const formatUnseenCount = ([column, count]: [string, number]): string =>
    `"${column}" has a value that the model never saw in ${formatCount(count, 'row')}.`;
  async function* scoreBatches(): AsyncGenerator<Table> {
    for await (const batch of source.streamRows(TRUE_CONDITION)) {
      const reportProgress = (fraction: number): void =>
        onProgress?.(Math.min(1, (rowCount + fraction * batch.rowCount) / source.rowCount));
      const scored = scoreTable(batch, { team, onProgress: reportProgress }, getInput?.());
      // The notices of a batch describe only its own rows, so those of several batches are replaced by totals.
      if (batch.rowCount === source.rowCount) notices = scored.notices;
      else if (scored.notices.length > 0) {
        for (const { column, rowCount: count } of listUnseenLabels(model, batch, bindFeatures(model, batch)))
          unseenCounts.set(column, (unseenCounts.get(column) ?? 0) + count);
        for (const [column] of listInvalidCellNotices(model, batch)) invalidColumns.add(column);
        notices = [...[...invalidColumns].map(formatInvalidColumn), ...[...unseenCounts].map(formatUnseenCount)];
      }
      if (batch.rowCount > 0) reportProgress(1);
      rowCount += batch.rowCount;
      yield scored.table;
    }
  }
  return { tables: scoreBatches(), getSummary: () => ({ rowCount, notices }) };
}
