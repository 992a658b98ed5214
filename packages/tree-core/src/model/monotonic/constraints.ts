import { createOptionError } from '../../runtime/errors.ts';
import { formatNames, matchName } from '../../runtime/names.ts';
import { getClasses, getClassIndex } from '../../task/registry.ts';
import type { Model } from '../model.ts';

/** The direction in which one output of a model must follow each feature. */
export interface MonotonicConstraints {
  /** Per feature: 1 for increasing, -1 for decreasing, 0 for no constraint. */
  readonly directions: readonly number[];
  /** The index of the constrained class or, for a numeric target, 0. With two classes it is always 1. */
  readonly output: number;
  /** Per feature: the number of its labels. */
  readonly labelCounts: readonly number[];
}

const DIRECTIONS = new Map([
  ['increasing', 1],
  ['decreasing', -1],
]);

/** Parses an entry such as `tenure=decreasing`. The column name may contain `=`. */
export function parseMonotonicEntry(entry: string): { column: string; direction: number } {
  const [, column, word = ''] = /^(.+)=([^=]*)$/s.exec(entry) ?? [];
  const direction = DIRECTIONS.get(word.trim().toLowerCase());
  if (direction) return { column: column.trim(), direction };
  throw createOptionError('monotonic', `must have the form COL=increasing or COL=decreasing, not "${entry}".`);
}

/** The constraints of the `monotonic` and `class` settings, or null. Throws `BAD_OPTION` if they cannot be met. */
export function getMonotonicConstraints({
  settings,
  features,
  target,
}: Pick<Model, 'settings' | 'features' | 'target'>): MonotonicConstraints | null {
  if (!settings.monotonic?.length) return null;
  const classCount = getClasses(target).length;
  const output = classCount > 0 ? getClassIndex(target, settings.class ?? '') : 0;
  const names = features.map(({ name }) => name);
  const directions = features.map(() => 0);
  for (const entry of settings.monotonic) {
    const { column, direction } = parseMonotonicEntry(entry);
    const feature = matchName(names, column);
    if (feature < 0)
      throw createOptionError(
        'monotonic',
        `names "${column}", which is not one of the model's columns: ${formatNames(names)}.`,
      );
    if (features[feature].type === 'category' && !features[feature].isOrdered)
      throw createOptionError(
        'monotonic',
        `has "${entry}", but the labels of "${names[feature]}" have no order. Set one with \`ordinal\`.`,
        'ordinal',
      );
    if (directions[feature] !== 0) throw createOptionError('monotonic', `names "${names[feature]}" twice.`);
    directions[feature] = classCount === 2 && output === 0 ? -direction : direction;
  }
  return {
    directions,
    output: classCount === 2 ? 1 : output,
    labelCounts: features.map(({ labels }) => labels.length),
  };
}
