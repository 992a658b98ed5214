import type { Model } from '../model/model.ts';
import type { LearnerOptions } from '../model/settings.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import { findColumn } from '../table/lookup.ts';
import { createRowRange, filterRows } from '../table/rows.ts';
import type { Column, Rows, Table } from '../table/table.ts';
import type { ArmScores, TargetColumn } from '../table/target-column.ts';
import { SCORE_ROLES } from '../table/target-column.ts';
import type { WeightOptions } from '../table/weighting.ts';
import { findLabelIndex } from '../task/definition/labels.ts';
import type { TargetOptions } from '../task/definition/target-options.ts';
import { alignTargetColumn, getTargetColumn, getTargetOptions, resolveWeightOptions } from '../task/read-target.ts';
import { countGroupRows, sumGroupWeights } from '../task/target-stats.ts';
import type { TrainRequest } from './create-context.ts';
import { createTrainingContext } from './create-context.ts';

type TreatmentColumn = TargetColumn<'treatment'>;
type AdjustmentOptions = Pick<LearnerOptions, 'adjust' | 'ignore' | 'include'>;

/** The scores of a table's rows from those of their copies. */
function averageCopies({ byArm, roles, estimatesEffects }: ArmScores, sourceRows: Rows, rowCount: number): ArmScores {
  const copies = filterRows(createRowRange(sourceRows.length), (copy) => roles[copy] !== SCORE_ROLES.none);
  const groups = copies.map((copy) => sourceRows[copy]);
  const counts = countGroupRows(groups, rowCount);
  return {
    byArm: byArm.map((scores) =>
      sumGroupWeights(groups, rowCount, scores, copies).map((sum, row) => sum / counts[row] || 0),
    ),
    roles: Uint8Array.from(counts, (count) => (count > 0 ? SCORE_ROLES.estimation : SCORE_ROLES.none)),
    estimatesEffects,
  };
}

/** A dashboard alternates between the requests of a dataset and of its model, and each adjustment fits two models. */
const MAX_CACHED_ADJUSTMENTS = 3;
const adjustments = new WeakMap<Table['columns'], Map<string, Adjustment>>();

type Adjustment = Pick<TreatmentColumn, 'scores' | 'notices'>;

function computeAdjustment(table: Table, request: TrainRequest, arms: readonly string[]): Adjustment {
  const { targetColumn: scored, sourceRows } = createTrainingContext(table, request, { effectUse: 'segments' });
  if (scored.task !== 'treatment') throw new TypeError(`Expected a treatment target, not ${scored.task}.`);
  const scores = sourceRows ? averageCopies(scored.scores, sourceRows, table.rowCount) : scored.scores;
  const byArm = arms.map((arm) => scores.byArm[findLabelIndex(scored.arms, arm)]);
  const missingArm = arms.find((_, arm) => !byArm[arm]);
  if (missingArm !== undefined)
    throw new LeafwiseError('BAD_TARGET', `No row of "${scored.treatment}" has the arm "${missingArm}".`);
  return { scores: { ...scores, byArm }, notices: scored.notices };
}

/** Checks that the arms look randomized and, where they do not, adjusts the effects for the table's other columns. */
function adjustEffects(
  table: Table,
  targetColumn: TreatmentColumn,
  { adjust, ignore, include }: AdjustmentOptions,
): TreatmentColumn {
  const { name: weight, type: weightType } = targetColumn.weighting ?? {};
  const request = {
    ...getTargetOptions(targetColumn),
    adjust,
    ignore: ignore?.filter((name) => findColumn(table, name)),
    include,
    weight,
    weightType,
  };
  const cache = adjustments.getOrInsert(table.columns, new Map());
  const { scores, notices } = cache.getOrInsertComputed(JSON.stringify([request, targetColumn.arms]), () =>
    computeAdjustment(table, request, targetColumn.arms),
  );
  if (cache.size > MAX_CACHED_ADJUSTMENTS) cache.delete([...cache.keys()][0]);
  return { ...targetColumn, scores, notices: [...targetColumn.notices, ...notices] };
}

/** `getTargetColumn`, with the effects of a treatment ready to be reported. */
export function resolveTargetColumn(table: Table, options: TargetOptions & AdjustmentOptions): TargetColumn {
  const targetColumn = getTargetColumn(table, options);
  return targetColumn.task === 'treatment' ? adjustEffects(table, targetColumn, options) : targetColumn;
}

/** The options that analyse the target of a model on any table. */
export function getModelTargetOptions({ target, settings }: Pick<Model, 'target' | 'settings'>): TargetOptions {
  return {
    ...getTargetOptions(target),
    ...(target.task === 'treatment' && { adjust: settings.adjust, ignore: settings.ignore }),
  };
}

/** `alignTargetColumn` for a model, likewise. Only its features are adjusted for. */
export function resolveModelTarget(
  { target, settings, features }: Model,
  table: Table,
  options: WeightOptions = {},
): TargetColumn {
  const targetColumn = alignTargetColumn(target, table, resolveWeightOptions(table, settings, options));
  if (targetColumn.task !== 'treatment' || targetColumn.values.every(Number.isNaN)) return targetColumn;
  const included = new Set(features.map(({ name }) => findColumn(table, name)));
  const { include = [], ignore = [] } = Object.groupBy(table.columns, (column) =>
    included.has(column) ? 'include' : 'ignore',
  );
  const listNames = (columns: readonly Column[]): string[] => columns.map(({ name }) => name);
  return adjustEffects(table, targetColumn, {
    adjust: settings.adjust,
    include: listNames(include),
    ignore: listNames(ignore),
  });
}
