import { quoteColumn, quoteValue } from '../../expression/quote.ts';
import { isDerivedBy } from '../../expression/sources.ts';
import { checkDefinitions } from '../../query/derive-columns.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import type { CodedColumn, Column, Table } from '../../table/table.ts';
import { isMissing, isNumeric } from '../../table/table.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { rankAttributes } from '../rank/rank.ts';
import { findCommonWords } from './common-words.ts';

export interface SuggestedColumn {
  /** The date or text column that it is derived from. */
  readonly source: string;
  /** The date part or the word. */
  readonly label: string;
  readonly name: string;
  /** `NAME = EXPRESSION`, for `deriveColumns`. */
  readonly definition: string;
  /** As in `rankAttributes`; null without a target. */
  readonly gain: number | null;
}

const DATE_PARTS = ['year', 'quarter', 'month', 'weekday', 'hour'];
const MAX_WORD_COUNT = 16;
const MAX_SOURCE_COUNT = 20;
/** A category column is free text if it has more labels than this, of which most have several words. */
const MIN_FREE_TEXT_LABELS = 20;

function isFreeText(column: Column): column is CodedColumn {
  if (isNumeric(column)) return false;
  if (column.type === 'text') return true;
  const { labels } = column;
  return (
    labels.length > MIN_FREE_TEXT_LABELS &&
    labels.filter((label) => /\S\s+\S+\s+\S/.test(label)).length * 2 > labels.length
  );
}

function listCandidates(table: Table, column: Column): Omit<SuggestedColumn, 'gain'>[] {
  const source = quoteColumn(column.name);
  const parts = isFreeText(column)
    ? findCommonWords(column, MAX_WORD_COUNT).map((word) => [
        word,
        `has_${word}`,
        `contains(${source}, ${quoteValue(word)})`,
      ])
    : DATE_PARTS.map((part) => [part, part, `${part}(${source})`]);
  return parts.map(([label, suffix, expression]) => {
    const stem = `${column.name.slice(0, 150)}_${suffix}`;
    let name = stem;
    for (let number = 2; findColumn(table, name); number++) name = `${stem}_${number}`;
    return { source: column.name, label, name, definition: `${quoteColumn(name)} = ${expression}` };
  });
}

function hasSeveralValues(column: Column): boolean {
  const cells = isNumeric(column) ? column.values : column.codes;
  let first = -1;
  for (let row = 0; row < cells.length; row++) {
    if (isMissing(column, row)) continue;
    if (first < 0) first = row;
    else if (cells[row] !== cells[first]) return true;
  }
  return false;
}

function suggestForColumn(
  table: Table,
  source: Column,
  options: Partial<TargetOptions>,
  execution?: ExecutionOptions,
): SuggestedColumn[] {
  const candidates = listCandidates(table, source);
  const isNew = ({ derivation }: Column): boolean =>
    !table.columns.some((column) => derivation && isDerivedBy(column, derivation.expression));
  const columns = checkDefinitions(
    table,
    candidates.map(({ definition }) => definition),
  )
    .table.columns.slice(table.columns.length)
    .filter((column) => isNew(column) && hasSeveralValues(column));
  const gains = new Map<string, number | null>(columns.map(({ name }) => [name, null]));
  const { target, weight } = options;
  if (target !== undefined && columns.length > 0) {
    const ignore = table.columns
      .filter((column) => ![target, weight].some((name) => name && findColumn(table, name) === column))
      .map(({ name }) => name);
    const ranking = rankAttributes(
      { ...table, columns: [...table.columns, ...columns] },
      { ...options, target, ignore },
      execution,
    );
    for (const { name, gain } of ranking.attributes) gains.set(name, gain);
  }
  return candidates
    .filter(({ name }) => gains.has(name))
    .map((candidate) => ({ ...candidate, gain: gains.get(candidate.name) ?? null }))
    .sort((first, second) => (second.gain ?? 0) - (first.gain ?? 0));
}

/**
 * The parts of each date column and the commonest words of each free-text column, as derived columns. Those of one
 * source are adjacent, by descending gain. A constant column, and one that the table already has, are omitted.
 */
export function suggestDerivedColumns(
  table: Table,
  options: Partial<TargetOptions> = {},
  execution?: ExecutionOptions,
): SuggestedColumn[] {
  const target = options.target === undefined ? undefined : getColumn(table, options.target);
  return table.columns
    .filter((column) => column !== target && (column.type === 'date' || isFreeText(column)))
    .slice(0, MAX_SOURCE_COUNT)
    .flatMap((source) => suggestForColumn(table, source, options, execution));
}
