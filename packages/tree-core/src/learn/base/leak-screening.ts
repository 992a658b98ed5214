import type { Model } from '../../model/model.ts';
import { getUsedFeatures } from '../../model/predict/bind-features.ts';
import { LEAKAGE_WARNING_PREFIX } from '../../model/warnings.ts';
import { formatNames } from '../../runtime/names.ts';
import type { Column } from '../../table/table.ts';
import type { Leak } from '../../task/leakage.ts';
import type { TrainingContext } from './learner.ts';

/** Separates the columns that leak the target. With `excludesRestatements`, those that only re-encode it are dropped. */
export function screenLeaks(
  columns: readonly Column[],
  findLeak: (column: Column) => Leak | null,
  excludesRestatements: boolean,
): { columns: Column[]; suspectFeatures: number[]; notices: string[] } {
  const leaks = new Map(columns.map((column) => [column, findLeak(column)]));
  const restatements = columns.filter((column) => leaks.get(column) === 'restatement');
  // If every column restates the target, the table is a lookup table, and that is what the user asked to learn.
  const excluded = excludesRestatements && restatements.length < columns.length ? restatements : [];
  const kept = columns.filter((column) => !excluded.includes(column));
  return {
    columns: kept,
    suspectFeatures: [...kept.keys()].filter((feature) => leaks.get(kept[feature])),
    notices: excluded.map(
      ({ name }) => `"${name}" restates the target and was left out. To use it, set \`include: ${name}\`.`,
    ),
  };
}

/** The notice for the suspects among `usedFeatures`, if there is any. */
export function describeSuspects(
  { features, suspectFeatures }: TrainingContext,
  usedFeatures: readonly number[],
): string[] {
  const names = suspectFeatures
    .filter((feature) => usedFeatures.includes(feature))
    .map((feature) => features[feature].name);
  if (names.length === 0) return [];
  return [
    `${LEAKAGE_WARNING_PREFIX} ${formatNames(names)} alone nearly ${names.length === 1 ? 'determines' : 'determine'} the target. If a column is known only after the outcome, exclude it with \`ignore\`.`,
  ];
}

export function withSuspectNotices<Trained extends Model>(model: Trained, context: TrainingContext): Trained {
  if (context.suspectFeatures.length === 0) return model;
  return { ...model, notices: [...model.notices, ...describeSuspects(context, getUsedFeatures(model))] };
}
