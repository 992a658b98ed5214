import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { compactName, formatNames, matchName } from '../../runtime/names.ts';

/** The names of a key column in the left and the right table. */
export interface JoinKey {
  readonly left: string;
  readonly right: string;
}

/** The ways to read `text` as `name` or as `left=right`; a column name may itself contain `=`. */
export function listKeyCandidates(text: string): JoinKey[] {
  const pairs = [...text.matchAll(/=/g)].map(({ index }) => ({
    left: text.slice(0, index).trim(),
    right: text.slice(index + 1).trim(),
  }));
  return [{ left: text, right: text }, ...pairs];
}

function getKeyName(names: readonly string[], name: string, side: keyof JoinKey): string {
  const index = matchName(names, name);
  if (index >= 0) return names[index];
  const message = `The ${side} table has no key column "${name}". Its columns are ${formatNames(names)}. Keys with different names are written \`on: left=right\`.`;
  throw new LeafwiseError('UNKNOWN_COLUMN', message, { column: name, option: 'on' });
}

/** Resolves each key to the exact names of its columns. */
export function resolveJoinKeys(
  on: readonly (string | JoinKey)[],
  leftNames: readonly string[],
  rightNames: readonly string[],
): JoinKey[] {
  if (on.length === 0) throw createOptionError('on', 'is required: name the key column of the join.');
  return on.map((key) => {
    const candidates = typeof key === 'string' ? listKeyCandidates(key) : [key];
    const { left, right } =
      candidates.find(({ left, right }) => matchName(leftNames, left) >= 0 && matchName(rightNames, right) >= 0) ??
      candidates[candidates.length - 1];
    return { left: getKeyName(leftNames, left, 'left'), right: getKeyName(rightNames, right, 'right') };
  });
}

/**
 * Maps each right column that is not a key to its name in the joined table. One that a left name would match gets the
 * suffix `_right`, which does not depend on a file name, so that a model finds it in next month's join.
 */
export function nameJoinedColumns(
  leftNames: readonly string[],
  rightNames: readonly string[],
  keys: readonly JoinKey[],
): Map<string, string> {
  const leftKeys = new Set(leftNames.map(compactName));
  const addedNames = rightNames.filter((name) => !keys.some(({ right }) => right === name));
  const takenKeys = new Set([...leftKeys, ...addedNames.map(compactName)]);
  return new Map(
    addedNames.map((name) => {
      if (!leftKeys.has(compactName(name))) return [name, name];
      let joinedName = `${name}_right`;
      for (let suffix = 2; takenKeys.has(compactName(joinedName)); suffix++) joinedName = `${name}_right_${suffix}`;
      takenKeys.add(compactName(joinedName));
      return [name, joinedName];
    }),
  );
}
