import { inferLabelRules } from '../../table/text/match-label.ts';
import type { Feature } from '../model.ts';
import { getCodeByLabel } from '../predict/conform-column.ts';
import { throwInvalidModel } from '../serialize/invalid-model.ts';
import type { Split } from '../tree.ts';
import type { SourceColumn, SourceInput, SourceModel, SourceSplit, SourceTest } from './source-model.ts';
import { assertWithinLimit, throwUnsupported } from './source-model.ts';
import { findRawThreshold } from './thresholds.ts';

type LabelEncoding = NonNullable<SourceInput['encoding']>;

/** The features of a model, and the translation of each source split into a split on one of them. */
export interface FeatureConverter {
  readonly features: readonly Feature[];
  convertSplit(split: SourceSplit): Split;
}

/** Encodes each number that splits test for membership as its own label. Throws if a threshold tests it too. */
function encodeCategoryCodes({ inputs, columns, trees }: SourceModel): SourceInput[] {
  const testedValues = new Map<number, Set<number>>();
  const comparedInputs = new Set<number>();
  for (const nodes of new Set(trees.map((tree) => tree.nodes))) {
    for (const node of nodes) {
      if (!node || !('test' in node)) continue;
      if (!inputs[node.input]) throwInvalidModel(`a split tests feature ${node.input}, of ${inputs.length} features`);
      if (node.test.kind !== 'member') comparedInputs.add(node.input);
      else if (!inputs[node.input].encoding) {
        const values = testedValues.getOrInsertComputed(node.input, () => new Set());
        for (const value of node.test.values) values.add(value);
      }
    }
  }
  return inputs.map((input, index) => {
    const values = testedValues.get(index);
    if (!values) return input;
    if (comparedInputs.has(index) || input.transform || !values.values().every(Number.isInteger))
      throwUnsupported(`an equality test on the continuous feature "${columns[input.column].name}"`);
    const valueByLabel = new Map(
      [...values].sort((first, second) => first - second).map((value) => [String(value), value]),
    );
    return { ...input, encoding: { valueByLabel, otherValue: Infinity } };
  });
}

function createFeature({ name, missing }: SourceColumn, inputs: readonly SourceInput[]): Feature {
  const encodings = inputs.flatMap(({ encoding }) => encoding ?? []);
  if (encodings.length === 0) return { name, type: 'number', labels: [], input: missing ? { missing } : {} };
  if (encodings.length < inputs.length)
    throwUnsupported(`a model that reads "${name}" both as a number and as a category`);
  const labels = [...new Set(encodings.flatMap(({ valueByLabel }) => [...valueByLabel.keys()]))];
  return { name, type: 'category', labels, input: inferLabelRules(labels) };
}

function getBranch({ test, isMissingLeft }: SourceSplit, value: number): number {
  if (Number.isNaN(value)) return Number(!isMissingLeft);
  if (test.kind === 'member') return Number(!test.values.includes(value));
  return Number(test.kind === 'less' ? value >= test.threshold : value > test.threshold);
}

export function createFeatureConverter(source: SourceModel): FeatureConverter {
  const inputs = encodeCategoryCodes(source);
  const inputsByColumn = Map.groupBy(inputs, ({ column }) => column);
  const features = source.columns.map((column, index) => createFeature(column, inputsByColumn.get(index) ?? []));
  const labelIndexes = new Map<LabelEncoding, Map<number, string[]>>();
  let comparisonCount = 0;

  /** The labels that do not take `otherBranch`. A membership test visits only its own values, however many labels exist. */
  function listLabels(split: SourceSplit, encoding: LabelEncoding, otherBranch: number): string[] {
    const { valueByLabel } = encoding;
    const labelsByValue = labelIndexes.getOrInsertComputed(encoding, () =>
      Map.groupBy(valueByLabel.keys(), (label) => valueByLabel.get(label) as number),
    );
    const members = split.test.kind === 'member' ? split.test.values : undefined;
    const isSparse = members && otherBranch === 1 && !labelsByValue.has(Number.NaN);
    comparisonCount += isSparse ? members.length : labelsByValue.size * (members?.length ?? 1);
    assertWithinLimit('category comparisons', comparisonCount);
    const values = isSparse
      ? new Set(members)
      : labelsByValue.keys().filter((value) => getBranch(split, value) !== otherBranch);
    const labels = [...values].flatMap((value) => labelsByValue.get(value) ?? []);
    comparisonCount += labels.length;
    return labels;
  }

  function convertSplit(split: SourceSplit): Split {
    const { test } = split;
    const input = inputs[split.input];
    const { column: feature, encoding } = input;
    if (test.kind !== 'member' && Number.isNaN(test.threshold)) throwInvalidModel('a threshold is not a number');
    const missingBranch = getBranch(split, input.missingValue);
    if (encoding) {
      const otherBranch = getBranch(split, encoding.otherValue);
      const codeByLabel = getCodeByLabel(features[feature].labels);
      const codes = listLabels(split, encoding, otherBranch).map((label) => codeByLabel.get(label) as number);
      return {
        kind: 'groups',
        feature,
        groups: otherBranch === 1 ? [codes, []] : [[], codes],
        otherBranch,
        missingBranch,
      };
    }
    const { kind, threshold } = test as Extract<SourceTest, { threshold: number }>;
    const rawThreshold = findRawThreshold(input, threshold, kind === 'less');
    if (rawThreshold === Infinity && missingBranch === 1) return { kind: 'presence', feature };
    const finiteThreshold = Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, rawThreshold));
    return { kind: 'cuts', feature, cuts: [finiteThreshold], missingBranch };
  }

  return { features, convertSplit };
}
