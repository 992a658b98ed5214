import type { CodedColumn, Feature } from '@leafwise/tree-core';
import {
  allocateSharedInt32,
  applyFeatureOrder,
  compareLabels,
  createLabelMatcher,
  formatCount,
  formatDate,
  formatNames,
  inferLabelRules,
  isMissingLabel,
  isNaRegionCode,
  MISSING_CODE,
  normalizeLabel,
  sortLabels,
  withGuardedAliases,
} from '@leafwise/tree-core/internal';
import { quoteCell, type ReadNotice } from '../notice.ts';
import type { ReadSettings } from '../options.ts';
import { formatNumberCell, getValue, STRING_CELL } from '../raw/chunk.ts';
import type { InferenceContext } from './conventions.ts';
import { mergeMissingMarkers, toInputProperty } from './input-format.ts';
import type { SpellingGroups } from './spellings.ts';
import { groupSpellings } from './spellings.ts';
import { assertDistinctWithinLimit, type ValueCounts } from './value-counts.ts';

/** The original text of each cell, as an index into `texts`. */
export interface EncodedCells {
  readonly name: string;
  readonly codes: Int32Array;
  readonly texts: readonly string[];
  readonly counts: readonly number[];
  /** If true, `texts` may have duplicates, because numbers of two formats can have the same text. */
  readonly hasNumbers: boolean;
}

/** A column is free text if it has more labels than this, and more than one per two cells. */
const MAX_ALWAYS_CATEGORICAL_LABELS = 100;
const MAX_LISTED_GROUPS = 3;

export function encodeCells({ column, strings, counts: stringCounts, chunkCodes }: ValueCounts): EncodedCells {
  const codes = allocateSharedInt32(column.rowCount);
  const texts = [...strings];
  const counts = [...stringCounts];
  const codesByFormat: Map<number, number>[] = [];
  const formatValue = column.declaredType === 'instant' ? formatDate : formatNumberCell;
  let start = 0;
  for (const [index, chunk] of column.chunks.entries()) {
    const { values, formats } = chunk;
    const codeMap = chunkCodes[index];
    for (let row = 0; row < formats.length; row++) {
      const format = formats[row];
      if (format === STRING_CELL) {
        codes[start + row] = codeMap[values[row]];
        continue;
      }
      const value = getValue(chunk, row);
      codesByFormat[format] ??= new Map();
      // A Map treats -0 as 0, but their texts differ.
      const key = Object.is(value, -0) ? -Infinity : value;
      let code = codesByFormat[format].get(key);
      if (code === undefined) {
        code = texts.push(formatValue(value, format)) - 1;
        assertDistinctWithinLimit(column, counts.push(0));
        codesByFormat[format].set(key, code);
      }
      codes[start + row] = code;
      counts[code]++;
    }
    start += formats.length;
  }
  return { name: column.name, codes, texts, counts, hasNumbers: texts.length > strings.length };
}

interface Encoding {
  readonly labels: string[];
  readonly recoded: Int32Array;
}

function encodeSequentially(labelByCode: readonly (string | null)[]): Encoding {
  const labels: string[] = [];
  const recoded = new Int32Array(labelByCode.length).fill(MISSING_CODE);
  for (let index = 0; index < labelByCode.length; index++) {
    const label = labelByCode[index];
    if (label !== null) recoded[index] = labels.push(label) - 1;
  }
  return { labels, recoded };
}

function encodeDistinct(labelByCode: readonly (string | null)[], isSorted: boolean): Encoding {
  const distinct = [...new Set(labelByCode)].filter((label) => label !== null);
  const labels = isSorted ? sortLabels(distinct) : distinct;
  const codeByLabel = new Map<string | null, number>(labels.map((label, code) => [label, code]));
  return { labels, recoded: Int32Array.from(labelByCode, (label) => codeByLabel.get(label) ?? MISSING_CODE) };
}

/** Maps each text to its label, or to missing for null. Overwrites `cells.codes`, which the column then owns. */
export function relabel(
  cells: EncodedCells,
  labelByCode: readonly (string | null)[],
  type: CodedColumn['type'],
): CodedColumn {
  // The strings are already distinct, and hashing them again would cost more than parsing did.
  const isUnchanged =
    type === 'text' &&
    !cells.hasNumbers &&
    labelByCode.every((label, index) => label === null || label === cells.texts[index]);
  const { labels, recoded } = isUnchanged
    ? encodeSequentially(labelByCode)
    : encodeDistinct(labelByCode, type === 'category');
  const { name, codes } = cells;
  for (let row = 0; row < codes.length; row++) codes[row] = recoded[codes[row]];
  return { name, type, codes, labels };
}

export function createMarkerNotice(column: string, markers: readonly string[], count: number): ReadNotice {
  const cells = `${formatCount(count, 'cell')} of "${column}" written ${formatNames([...new Set(markers)])}`;
  const message = `${cells} ${count === 1 ? 'is' : 'are'} read as missing. \`notMissing\` keeps a marker as a value.`;
  return { kind: 'missing-markers', column, message, option: 'notMissing' };
}

/** The normalized labels, with null for each missing-value marker. */
function maskMissingMarkers(cells: EncodedCells, settings: ReadSettings, notices: ReadNotice[]): (string | null)[] {
  const normalized = cells.texts.map(normalizeLabel);
  const labels = normalized.map((label) => (isMissingLabel(label, settings) ? null : label));
  const mayBeCode = normalized.includes('NA') && !labels.includes('NA') && !settings.missing?.includes('NA');
  if (mayBeCode && isNaRegionCode(labels.filter((label) => label !== null))) {
    for (const [code, label] of normalized.entries()) if (label === 'NA') labels[code] = label;
    const message = `"NA" in "${cells.name}" is read as a code like the others. If it means missing, use \`missing: NA\`.`;
    notices.push({ kind: 'kept-marker', column: cells.name, message, option: 'missing' });
  }
  const isMarker = (_: unknown, code: number): boolean => labels[code] === null && normalized[code] !== '';
  const count = cells.counts.filter(isMarker).reduce((sum, item) => sum + item, 0);
  if (count > 0) notices.push(createMarkerNotice(cells.name, normalized.filter(isMarker), count));
  return labels;
}

function formatGroups(groups: readonly (readonly string[])[]): string {
  const listed = groups.slice(0, MAX_LISTED_GROUPS).map((group) => group.slice(0, 5).map(quoteCell).join(' / '));
  const omittedCount = groups.length - listed.length;
  return listed.join('; ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
}

function countLabels(cells: EncodedCells, labelByCode: readonly (string | null)[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [code, label] of labelByCode.entries()) {
    if (label !== null) counts.set(label, (counts.get(label) ?? 0) + cells.counts[code]);
  }
  return counts;
}

/** Replaces each label by the first of its group. */
function mergeSpellings(labelByCode: readonly (string | null)[], groups: SpellingGroups['merged']): (string | null)[] {
  const canonicalLabels = new Map<string | null, string>(
    groups.flatMap((group) => group.map((label) => [label, group[0]])),
  );
  return labelByCode.map((label) => canonicalLabels.get(label) ?? label);
}

/** Without `type`, a high-cardinality column is text and any other is a category. */
export function createLabelColumn(
  valueCounts: ValueCounts,
  type: CodedColumn['type'] | undefined,
  { settings: options, notices }: InferenceContext,
): CodedColumn {
  const declaredMarkers = (valueCounts.column.declaredLabels ?? []).filter(
    (label) => label !== '' && isMissingLabel(label, {}),
  );
  const settings = { ...options, ...mergeMissingMarkers({ notMissing: declaredMarkers }, options) };
  const cells = encodeCells(valueCounts);
  const { name } = cells;
  const labels = maskMissingMarkers(cells, settings, notices);
  const presentCount = cells.counts.reduce((sum, count, code) => (labels[code] === null ? sum : sum + count), 0);
  const isHighCardinality = labels.length > MAX_ALWAYS_CATEGORICAL_LABELS && labels.length * 2 > presentCount;
  if (type === undefined && isHighCardinality) {
    const message = `"${name}" is read as text, because most of its values are distinct. \`categorical\` makes them categories.`;
    notices.push({ kind: 'type', column: name, message, option: 'categorical' });
  }
  const keptMarkers = labels.includes('NA') && !settings.notMissing?.includes('NA') ? ['NA'] : [];
  const markers = { missing: settings.missing, notMissing: [...(settings.notMissing ?? []), ...keptMarkers] };
  if (type === 'text' || (type === undefined && isHighCardinality))
    return { ...relabel(cells, labels, 'text'), ...toInputProperty(markers) };

  const { merged, kept } = groupSpellings(countLabels(cells, labels), settings.spellings);
  if (merged.length > 0) {
    const message = `Spellings in "${name}" are merged: ${formatGroups(merged)}. \`spellings: keep\` keeps them apart.`;
    notices.push({ kind: 'merged-spellings', column: name, message, option: 'spellings' });
  }
  if (kept.length > 0) {
    const message = `Codes in "${name}" differ only in case and are kept apart: ${formatGroups(kept)}. \`spellings: merge\` merges them.`;
    notices.push({ kind: 'kept-spellings', column: name, message, option: 'spellings' });
  }
  const mergedLabels = mergeSpellings(labels, merged);
  const aliases = mergedLabels.flatMap((label, code) =>
    label === null || label === cells.texts[code] ? [] : [[cells.texts[code], label] as const],
  );
  // Sorted, so that a model does not depend on the order of the rows.
  aliases.sort(([first], [second]) => compareLabels(first, second));
  const spellings = settings.spellings === 'keep' ? 'exact' : undefined;
  return { ...relabel(cells, mergedLabels, 'category'), ...toInputProperty({ ...markers, spellings, aliases }) };
}

/** The `spellings` option that groups labels as a feature's rule matches them. */
const SPELLING_MODES = { exact: 'keep', spacing: 'auto', case: 'merge' } as const;

/**
 * A category column whose labels are matched to those of `feature`. An unseen label is unchanged or, if the model omits
 * labels, merged with its other spellings as in training.
 */
export function createMatchedColumn(valueCounts: ValueCounts, feature: Feature, settings: ReadSettings): CodedColumn {
  const cells = encodeCells(valueCounts);
  const { input = inferLabelRules(feature.labels) } = feature;
  const markers = mergeMissingMarkers(input, settings);
  const exactRules = settings.spellings === 'keep' && ({ spellings: 'exact', aliases: [] } as const);
  const format = { ...input, ...markers, ...exactRules };
  const match = createLabelMatcher(feature.labels, feature.input ? withGuardedAliases(feature.labels, format) : format);
  const matched = cells.texts.map((text) => match(text));
  let ownLabels = cells.texts.map((text, code) => (matched[code] === null ? null : normalizeLabel(text)));
  if (feature.labelCount !== undefined) {
    const { merged } = groupSpellings(countLabels(cells, ownLabels), SPELLING_MODES[format.spellings ?? 'case']);
    ownLabels = mergeSpellings(ownLabels, merged);
  }
  const labels = matched.map((label, code) => label ?? ownLabels[code]);
  const applied = { ...markers, spellings: format.spellings === 'exact' ? format.spellings : undefined };
  return applyFeatureOrder(feature, { ...relabel(cells, labels, 'category'), ...toInputProperty(applied) });
}
