import type { Condition, TargetOptions } from '@leafwise/tree-core';
import type { SegmentResult } from '../operations/segments.ts';
import type { SegmentSelection } from '../operations/selection.ts';
import type { SavedSegmentRow } from '../storage/database.ts';
import type { Dataset } from './datasets.ts';
import { resolveTarget, type Scope } from './scope.ts';
import type { Context, Services } from './services.ts';

export type ScopedSegment = SegmentResult & { readonly scope: Scope };

export type SavedSegment = Omit<SavedSegmentRow, 'condition'> & {
  readonly condition: Condition;
  readonly dataset: Dataset;
};

/** A client that disconnects, as when the user types on, cancels the SQL query of an attached table. */
export async function querySegment(
  { workers, signal }: Context,
  scope: Scope,
  selection: SegmentSelection,
  provided?: Partial<TargetOptions>,
): Promise<ScopedSegment> {
  const targetOptions = resolveTarget(scope, provided);
  const input = { ...targetOptions, selection: { ...selection, tableName: scope.tableName } };
  const segment = await workers.run('segmentCard', scope, input, { signal });
  return { ...segment, scope: { ...scope, ...targetOptions, condition: segment.condition } };
}

/** The validated condition of `selection`; undefined if it has neither a query nor a condition. */
export async function resolveCondition(
  { workers }: Services,
  scope: Scope,
  selection: SegmentSelection,
): Promise<Condition | undefined> {
  if (selection.query === undefined && selection.condition === undefined) return undefined;
  return workers.run('parseSelection', scope, { target: scope.target, ...selection, tableName: scope.tableName });
}

export function toSavedSegment(row: SavedSegmentRow, dataset: Dataset): SavedSegment {
  return { ...row, condition: JSON.parse(row.condition), dataset };
}

export async function listSavedSegments({ store }: Services, dataset: Dataset): Promise<SavedSegment[]> {
  const rows = await store.db.dataset
    .findUnique({ where: { id: dataset.id } })
    .segments({ orderBy: { createdAt: 'asc' } });
  return (rows ?? []).map((row) => toSavedSegment(row, dataset));
}
