import type { Feature } from '../../model/model.ts';
import { getMonotonicConstraints, parseMonotonicEntry } from '../../model/monotonic/constraints.ts';
import type { LearnerSettings } from '../../model/settings.ts';
import { createOptionError } from '../../runtime/errors.ts';
import { formatNames, matchName } from '../../runtime/names.ts';
import { areAscendingBands } from '../../table/natural-order.ts';
import type { Column } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { findRarerClass } from '../../task/classification/decision.ts';
import { getClassIndex } from '../../task/registry.ts';
import { sumClassWeights } from './class-weights.ts';
import type { Learner, TrainingContext } from './learner.ts';
import type { WeightedRows } from './weights.ts';

/** Marks a column of bands as ordered if the learner or a constraint needs that. A continued model keeps its own order. */
export function applyBandOrder(
  column: Column,
  { ordersBands }: Learner,
  { monotonic = [] }: LearnerSettings,
  feature: Feature | undefined,
): Column {
  if (isNumeric(column)) return column;
  const isConstrained = monotonic.some((entry) => matchName([column.name], parseMonotonicEntry(entry).column) === 0);
  const isOrdered = feature
    ? feature.isOrdered
    : column.isOrdered || ((ordersBands || isConstrained) && areAscendingBands(column.labels));
  return isOrdered === column.isOrdered ? column : { ...column, isOrdered };
}

/**
 * The settings with the class that `monotonic` refers to, so that every fold and later edit uses the same one. Without
 * constraints they have no class. A learner that cannot keep a constraint rejects it.
 */
export function resolveMonotonicClass(
  { class: requested, ...settings }: LearnerSettings,
  { options }: Learner,
  targetColumn: TargetColumn,
  weightedRows: WeightedRows,
): LearnerSettings {
  const requestedIndex = requested === undefined ? null : getClassIndex(targetColumn, requested);
  if (!settings.monotonic?.length) return settings;
  if (!options.includes('monotonic'))
    throw createOptionError(
      'monotonic',
      `cannot be kept by \`algorithm: ${settings.algorithm}\`. Use auto, cart, bagging, forest or boost.`,
      'algorithm',
    );
  if (targetColumn.task !== 'classification') return settings;
  const { name, classes } = targetColumn;
  const classIndex = requestedIndex ?? findRarerClass(sumClassWeights(targetColumn, weightedRows));
  if (classIndex !== null) return { ...settings, class: classes[classIndex] };
  throw createOptionError(
    'monotonic',
    `needs \`class\` to name one of the classes of "${name}": ${formatNames(classes)}.`,
    'class',
  );
}

/** Throws unless every constraint is on an ordered feature with binary splits. */
export function assertConstraintsApply(context: TrainingContext): void {
  const directions = getMonotonicConstraints(context)?.directions ?? [];
  const binned = context.binnedFeatures.findIndex(
    (binnedFeature, feature) => directions[feature] && binnedFeature.kind === 'category' && binnedFeature.intervals,
  );
  if (binned >= 0)
    throw createOptionError(
      'monotonic',
      `cannot be combined with \`bins\` on "${context.features[binned].name}".`,
      'bins',
    );
}
