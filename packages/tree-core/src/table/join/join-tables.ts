import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import { formatCount, formatNumber, formatPercent } from '../../statistics/format.ts';
import { getColumn } from '../lookup.ts';
import { createRowRange, filterRows } from '../rows.ts';
import type { Column, Table } from '../table.ts';
import { isMissing } from '../table.ts';
import { getDisplayCell } from '../text/format-value.ts';
import { gatherColumn, mapCodes } from './gather-rows.ts';
import type { JoinKey } from './join-names.ts';
import { nameJoinedColumns, resolveJoinKeys } from './join-names.ts';
import type { KeyMatch } from './match-keys.ts';
import { combineKeyCodes, matchKeyColumns } from './match-keys.ts';
import type { KeyCodes } from './match-values.ts';

export interface JoinOptions {
  /** Each key: a name that both tables have, `left=right`, or the two names. */
  readonly on: readonly (string | JoinKey)[];
  /** Match text keys only if they are identical. */
  readonly exactKeys?: boolean;
}

export interface JoinReport {
  readonly keys: readonly JoinKey[];
  /** The rows of the left table, and so of the result. */
  readonly rowCount: number;
  readonly matchedCount: number;
  /** The left rows without a match, including those of `missingKeyCount`. */
  readonly unmatchedCount: number;
  readonly missingKeyCount: number;
  /** The right rows that no left row matches. */
  readonly unusedRightCount: number;
  /** The first distinct keys that have no match. */
  readonly unmatchedKeys: readonly string[];
  /** The columns from the right table, by their names in the result. */
  readonly addedColumns: readonly string[];
  readonly notices: readonly string[];
}

const MAX_EXAMPLE_COUNT = 5;

function formatKey(columns: readonly Column[], row: number): string {
  return columns.map((column) => getDisplayCell(column, row)).join(', ');
}

function createRepeatedKeyError(columns: readonly Column[], codes: Int32Array, rows: readonly number[]): LeafwiseError {
  const [key, repeatedKey] = rows.map((row) => formatKey(columns, row));
  const presentCodes = codes.filter((code) => code >= 0);
  const repeatCount = presentCodes.length - new Set(presentCodes).size;
  const names = columns.map(({ name }) => name);
  const spelling = key === repeatedKey ? '' : ` (as "${repeatedKey}")`;
  const others = repeatCount > 1 ? ` In all, ${formatCount(repeatCount, 'row')} repeat an earlier key.` : '';
  const message = `The key "${key}" of ${formatNames(names)} repeats in the right table, in rows ${rows[0] + 1} and ${rows[1] + 1}${spelling}.${others} A join needs one right row per key: add a key column, remove the repeats, or swap the tables.`;
  return new LeafwiseError('DUPLICATE_KEY', message, { key, columns: names, rows: rows.map((row) => row + 1) });
}

/** The right row of each left row; -1 if there is none. */
function findRightRows({ left, right, codeCount }: KeyCodes, rightKeys: readonly Column[]): Int32Array {
  const rowByCode = new Int32Array(codeCount).fill(-1);
  let isIdentity = codeCount === right.length;
  for (let row = 0; row < right.length; row++) {
    const code = right[row];
    isIdentity &&= code === row;
    if (code < 0) continue;
    if (rowByCode[code] >= 0) throw createRepeatedKeyError(rightKeys, right, [rowByCode[code], row]);
    rowByCode[code] = row;
  }
  // A reader numbers the labels of a text column in order of appearance.
  if (isIdentity) return left;
  return mapCodes(left, rowByCode);
}

function countMatches(
  rightRows: Int32Array,
  rightRowCount: number,
  leftKeys: readonly Column[],
): Omit<JoinReport, 'keys' | 'addedColumns' | 'notices'> {
  const isUsed = new Uint8Array(rightRowCount);
  const examples = new Set<string>();
  let [unmatchedCount, missingKeyCount, usedCount] = [0, 0, 0];
  for (let row = 0; row < rightRows.length; row++) {
    const rightRow = rightRows[row];
    if (rightRow >= 0) {
      usedCount += 1 - isUsed[rightRow];
      isUsed[rightRow] = 1;
      continue;
    }
    unmatchedCount++;
    if (hasMissingKey(leftKeys, row)) missingKeyCount++;
    else if (examples.size < MAX_EXAMPLE_COUNT) examples.add(formatKey(leftKeys, row));
  }
  const rowCount = rightRows.length;
  return {
    rowCount,
    matchedCount: rowCount - unmatchedCount,
    unmatchedCount,
    missingKeyCount,
    unusedRightCount: rightRowCount - usedCount,
    unmatchedKeys: [...examples],
  };
}

function hasMissingKey(keys: readonly Column[], row: number): boolean {
  for (const column of keys) if (isMissing(column, row)) return true;
  return false;
}

function describeInexactMatches(
  matches: readonly KeyMatch[],
  rightRows: Int32Array,
  leftKeys: readonly Column[],
  rightKeys: readonly Column[],
): string[] {
  const flags = matches.flatMap(({ inexactRows }) => (inexactRows ? [inexactRows] : []));
  if (flags.length === 0) return [];
  const rows = filterRows(
    createRowRange(rightRows.length),
    (row) => rightRows[row] >= 0 && flags.some((flag) => flag[row]),
  );
  if (rows.length === 0) return [];
  const example = `"${formatKey(leftKeys, rows[0])}" with "${formatKey(rightKeys, rightRows[rows[0]])}"`;
  return [
    `${formatCount(rows.length, 'row')} matched a key that differs in case, spacing or zeros, such as ${example}. \`exactKeys\` matches only identical keys.`,
  ];
}

function matchRows(
  left: Table,
  right: Table,
  { on, exactKeys = false }: JoinOptions,
): { report: JoinReport; rightRows: Int32Array; joinedNames: Map<string, string> } {
  const [leftNames, rightNames] = [left, right].map(({ columns }) => columns.map(({ name }) => name));
  const keys = resolveJoinKeys(on, leftNames, rightNames);
  const leftKeys = keys.map((key) => getColumn(left, key.left));
  const rightKeys = keys.map((key) => getColumn(right, key.right));
  const matches = keys.map((_, index) => matchKeyColumns(leftKeys[index], rightKeys[index], exactKeys));
  const rightRows = findRightRows(
    matches.reduce<KeyCodes>((a, b) => (a === b ? a : combineKeyCodes(a, b)), matches[0]),
    rightKeys,
  );
  const joinedNames = nameJoinedColumns(leftNames, rightNames, keys);
  const report = {
    keys,
    ...countMatches(rightRows, right.rowCount, leftKeys),
    addedColumns: [...joinedNames.values()],
    notices: [
      ...describeInexactMatches(matches, rightRows, leftKeys, rightKeys),
      ...describeRenamedColumns(joinedNames),
    ],
  };
  return { report, rightRows, joinedNames };
}

export function describeRenamedColumns(joinedNames: ReadonlyMap<string, string>): string[] {
  const renamed = [...joinedNames].filter(([name, joinedName]) => name !== joinedName);
  if (renamed.length === 0) return [];
  const [names, newNames] = [0, 1].map((side) => formatNames(renamed.map((pair) => pair[side])));
  return [`Both tables have ${names}. The values of the right table are in ${newNames}.`];
}

/** The report of `joinTables`, without building the table. */
export function previewJoin(left: Table, right: Table, options: JoinOptions): JoinReport {
  return matchRows(left, right, options).report;
}

/**
 * A left join: the rows of `left` in order, with the columns of `right` except its keys, which are missing in a row
 * without a match. A missing key matches nothing. Throws `DUPLICATE_KEY` if a key repeats in `right`.
 */
export function joinTables(left: Table, right: Table, options: JoinOptions): { table: Table; report: JoinReport } {
  const { report, rightRows, joinedNames } = matchRows(left, right, options);
  const added = [...joinedNames].map(([name, joinedName]) =>
    gatherColumn({ ...getColumn(right, name), name: joinedName }, rightRows),
  );
  return { table: { ...left, columns: [...left.columns, ...added] }, report };
}

/** The match counts as a sentence. */
export function describeJoin({
  rowCount,
  matchedCount,
  unmatchedCount,
  missingKeyCount,
  unmatchedKeys,
}: JoinReport): string {
  const summary = `The join matched ${formatNumber(matchedCount)} of ${formatCount(rowCount, 'row')} (${formatPercent(matchedCount / (rowCount || 1))})`;
  const examples = unmatchedKeys.length > 0 ? `, such as ${formatNames(unmatchedKeys)}` : '';
  const missing = missingKeyCount > 0 ? ` The key is missing in ${formatNumber(missingKeyCount)} of those.` : '';
  return `${summary}, and left ${formatNumber(unmatchedCount)} unmatched${examples}.${missing}`;
}

/** A join that matches no row adds only missing cells, so its keys are wrong. */
export function assertAnyMatch({ rowCount, matchedCount, unmatchedKeys, keys }: JoinReport): void {
  if (matchedCount > 0 || rowCount === 0) return;
  const examples = unmatchedKeys.length > 0 ? `, such as ${formatNames(unmatchedKeys)},` : '';
  const [left, right] = (['left', 'right'] as const).map((side) => formatNames(keys.map((key) => key[side])));
  throw createOptionError('on', `matches no row: no value of ${left}${examples} is in ${right} of the right table.`);
}
