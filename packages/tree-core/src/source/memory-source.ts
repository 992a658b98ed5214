import { profileTable } from '../analysis/profile/profile.ts';
import { computeTargetDistribution } from '../analysis/profile/target-distribution.ts';
import { rankAttributes } from '../analysis/rank/rank.ts';
import { workedSteps } from '../analysis/rank/worked-steps.ts';
import { compareSegments } from '../analysis/segment/compare.ts';
import { segmentRows, sortRows } from '../analysis/segment/row-page.ts';
import { segmentCard } from '../analysis/segment/segment.ts';
import { segmentInModel } from '../analysis/segment/segment-in-model.ts';
import type { Condition } from '../condition/condition.ts';
import { getConjuncts, TRUE_CONDITION } from '../condition/condition.ts';
import { selectRows } from '../condition/select-rows.ts';
import { editTree, startTree } from '../learn/edit/edit-tree.ts';
import { train } from '../learn/train.ts';
import type { LearnerOptions } from '../model/settings.ts';
import { ALGORITHMS, SETTING_SPECS } from '../model/settings.ts';
import { getColumn } from '../table/lookup.ts';
import { takeRows } from '../table/rows.ts';
import type { Rows, Table } from '../table/table.ts';
import { getTargetColumn } from '../task/read-target.ts';
import { getTask } from '../task/registry.ts';
import type { DataSource, SourceCapabilities } from './data-source.ts';

const MEMORY_CAPABILITIES: SourceCapabilities = {
  randomAccess: true,
  algorithms: ALGORITHMS,
  options: Object.keys(SETTING_SPECS) as (keyof LearnerOptions)[],
};

/** The rows of a segment; undefined for all rows, which the kernels read without indirection. */
export function selectScopedRows(table: Table, within: Condition = TRUE_CONDITION): Rows | undefined {
  return getConjuncts(within).length === 0 ? undefined : selectRows(table, within);
}

export function createMemorySource(table: Table): DataSource {
  return {
    capabilities: MEMORY_CAPABILITIES,
    rowCount: table.rowCount,
    schema: table,
    getTable: () => table,
    async getTarget(options) {
      const targetColumn = getTargetColumn(table, options);
      return getTask(targetColumn).toTarget(targetColumn);
    },
    profileTable: async ({ within, ...options } = {}) =>
      profileTable(table, { ...options, rows: selectScopedRows(table, within) }),
    computeTargetDistribution: async (column, { within, bins, labels, ...options }) =>
      computeTargetDistribution(getColumn(table, column), getTargetColumn(table, options), {
        bins,
        labels,
        rows: selectScopedRows(table, within),
      }),
    rankAttributes: async (request, execution) => rankAttributes(table, request, execution),
    segmentCard: async (condition, options) => segmentCard(table, condition, options),
    compareSegments: async (first, second, options) => compareSegments(table, first, second, options),
    segmentInModel: async (model, condition) => segmentInModel(model, table, condition),
    segmentRows: async (condition, options) => segmentRows(table, condition, options),
    async *streamRows(condition, { sortBy, descending } = {}) {
      const rows =
        sortBy === undefined
          ? selectScopedRows(table, condition)
          : sortRows(getColumn(table, sortBy), selectRows(table, condition), descending);
      yield rows ? takeRows(table, rows) : table;
    },
    train: async (request, execution) => train(table, request, execution),
    startTree: async (request, execution) => startTree(table, request, execution),
    editTree: async (model, edit, execution) => editTree(model, table, edit, execution),
    workedSteps: async (model, node, unit, execution) => workedSteps(model, table, node, unit, execution),
  };
}
