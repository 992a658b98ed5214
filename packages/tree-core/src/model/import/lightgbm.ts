import { formatNames } from '../../runtime/names.ts';
import type { EnsembleModel } from '../model.ts';
import { throwInvalidModel } from '../serialize/invalid-model.ts';
import { readLightGbmEncodings } from './lightgbm-categories.ts';
import type { SourceColumn, SourceInput, SourceModel, SourceNode, SourceSplit, SourceTree } from './source-model.ts';
import { assertWithinLimit, listIndexNames, requireCount, throwUnsupported } from './source-model.ts';
import { getPreviousFloat64 } from './thresholds.ts';

type Fields = ReadonlyMap<string, string>;

const REGRESSION_LINKS = new Map<string, EnsembleModel['link']>([
  ...['regression', 'regression_l1', 'huber', 'fair', 'quantile', 'mape', 'lambdarank', 'rank_xendcg'].map(
    (name) => [name, 'identity'] as const,
  ),
  ...['poisson', 'gamma', 'tweedie'].map((name) => [name, 'exp'] as const),
]);

// The bits of `decision_type`.
const CATEGORICAL_BIT = 1;
const DEFAULT_LEFT_BIT = 2;
const MISSING_TYPES = ['none', 'zero', 'nan'] as const;
/** LightGBM reads a number of at most this magnitude as 0. */
const ZERO_BOUND = Math.fround(1e-35);

/** `key=value` lines. A line without `=` is a flag. */
function parseFields(block: string): Fields {
  return new Map(Array.from(block.matchAll(/^([a-z_]+)(?:=([^\r\n]*))?$/gm), ([, key, value = '']) => [key, value]));
}

function parseNumbers(fields: Fields, key: string, expectedCount?: number): number[] {
  const text = fields.get(key)?.trim() ?? '';
  const words = text === '' ? [] : text.split(' ', 2 ** 24);
  const numbers = words.map((word) =>
    Number(word.endsWith('inf') ? word.replace('inf', 'Infinity') : word || Number.NaN),
  );
  if (numbers.length !== (expectedCount ?? numbers.length) || numbers.includes(Number.NaN))
    throwInvalidModel(`"${key}" must have ${expectedCount ?? 'only'} numbers`);
  return numbers;
}

/** `scale` multiplies the raw score. A binary model has the scores `[0, raw]`, whose softmax is the sigmoid. */
function parseObjective(header: Fields): Pick<SourceModel, 'link' | 'classes'> & { objective: string; scale: number } {
  const [objective, ...parameters] = header.get('objective')?.trim().split(' ') ?? ['custom'];
  const link = REGRESSION_LINKS.get(objective);
  if (parameters.includes('sqrt')) throwUnsupported('a LightGBM model with reg_sqrt');
  if (link) return { objective, link, classes: null, scale: 1 };
  if (objective === 'multiclass') {
    const classCount = requireCount('classes', parseNumbers(header, 'num_class', 1)[0]);
    return { objective, link: 'softmax', classes: listIndexNames(classCount), scale: 1 };
  }
  if (objective !== 'binary' && objective !== 'cross_entropy') {
    const supported = ['binary', 'cross_entropy', 'multiclass', ...REGRESSION_LINKS.keys()].join(', ');
    throwUnsupported(
      `the LightGBM objective ${formatNames([objective.slice(0, 50)])}`,
      `The supported ones are ${supported}.`,
    );
  }
  const scale = Number(parameters.find((text) => text.startsWith('sigmoid:'))?.split(':')[1] ?? 1);
  return { objective, link: 'softmax', classes: listIndexNames(2), scale };
}

function listSetBits(words: readonly number[]): number[] {
  const bits: number[] = [];
  for (const [index, word] of words.entries())
    for (let bit = 0; word !== 0 && bit < 32; bit++) if ((word >>> bit) & 1) bits.push(32 * index + bit);
  return bits;
}

/** Moves a threshold inside the range that is read as 0 to the end of that range on its side. */
function applyZeroRange(threshold: number): number {
  if (Math.abs(threshold) > ZERO_BOUND) return threshold;
  return threshold < 0 ? getPreviousFloat64(-ZERO_BOUND) : ZERO_BOUND;
}

/** The splits, then the leaves. `missingTypes` collects those of each feature's numeric splits. */
function parseNodes(
  fields: Fields,
  missingTypes: Map<number, Set<string>>,
  countBits: (count: number) => void,
): SourceNode[] {
  if (fields.get('is_linear') === '1') throwUnsupported('a LightGBM model with linear_tree');
  const leafCount = requireCount('nodes', parseNumbers(fields, 'num_leaves', 1)[0]);
  const values = parseNumbers(fields, 'leaf_value', leafCount);
  if (leafCount === 1) return [{ values, cover: parseNumbers(fields, 'leaf_count')[0] }];
  const counts = parseNumbers(fields, 'leaf_count', leafCount);
  const [features, gains, thresholds, types, lefts, rights] = [
    'split_feature',
    'split_gain',
    'threshold',
    'decision_type',
    'left_child',
    'right_child',
  ].map((key) => parseNumbers(fields, key, leafCount - 1));
  const [boundaries, bitsets] = ['cat_boundaries', 'cat_threshold'].map((key) => parseNumbers(fields, key));
  // Leaf `i` is written as `-i - 1`.
  const toNodeId = (child: number): number => (child < 0 ? leafCount - 2 - child : child);

  const splits = features.map((input, index): SourceSplit => {
    const [threshold, type, gain] = [thresholds[index], types[index], gains[index]];
    const [left, right] = [toNodeId(lefts[index]), toNodeId(rights[index])];
    if (type & CATEGORICAL_BIT) {
      const [start, end] = [boundaries[threshold], boundaries[threshold + 1]];
      if (!(start >= 0 && start <= end && end <= bitsets.length))
        throwInvalidModel('"cat_boundaries" does not match "cat_threshold"');
      const members = listSetBits(bitsets.slice(start, end));
      countBits(end - start + members.length);
      return { input, test: { kind: 'member', values: members }, isMissingLeft: false, left, right, gain };
    }
    const missingType = MISSING_TYPES[type >> 2] ?? throwInvalidModel(`"decision_type" has the value ${type}`);
    missingTypes.getOrInsertComputed(input, () => new Set()).add(missingType);
    // Without a missing type, NaN is read as 0.
    const isMissingLeft = missingType === 'none' ? threshold >= 0 : (type & DEFAULT_LEFT_BIT) !== 0;
    return {
      input,
      test: { kind: 'less-equal', threshold: applyZeroRange(threshold) },
      isMissingLeft,
      left,
      right,
      gain,
    };
  });
  return [...splits, ...values.map((value, leaf) => ({ values: [value], cover: counts[leaf] }))];
}

/** With `zero_as_missing`, 0 is a missing marker of the column. So are the ends of the zero range, which are thresholds. */
function createColumn(name: string, missingTypes: ReadonlySet<string> | undefined): SourceColumn {
  if (!missingTypes?.has('zero')) return { name };
  if (missingTypes.has('nan'))
    throwUnsupported(`a LightGBM model with zero_as_missing in only some splits on "${name}"`);
  return { name, missing: [0, ZERO_BOUND, -ZERO_BOUND].map(String) };
}

/** Reads the text that `Booster.save_model` writes. */
export function readLightGbm(text: string): SourceModel {
  const end = text.search(/^end of trees$/m);
  if (end < 0) throwInvalidModel('the line "end of trees" is missing, so it may be truncated');
  const [head, ...blocks] = text.slice(0, end).split(/^Tree=/m, 2 ** 20);
  assertWithinLimit('trees', blocks.length);
  const header = parseFields(head);
  const version = header.get('version') ?? '';
  if (!/^v[234]$/.test(version))
    throwUnsupported(`the LightGBM model version "${version.slice(0, 20)}"`, 'Versions v2 to v4 are supported.');
  const { objective, link, classes, scale } = parseObjective(header);
  const featureCount = requireCount('features', parseNumbers(header, 'max_feature_idx', 1)[0] + 1);
  const [names, infos] = ['feature_names', 'feature_infos'].map((key) => {
    const words = header.get(key)?.split(' ', featureCount + 1) ?? [];
    return words.length === featureCount ? words : throwInvalidModel(`"${key}" must have ${featureCount} entries`);
  });
  const treesPerRound = objective === 'multiclass' && classes ? classes.length : 1;
  const hasAllTrees = !header.has('tree_sizes') || parseNumbers(header, 'tree_sizes').length === blocks.length;
  if (
    !hasAllTrees ||
    parseNumbers(header, 'num_tree_per_iteration', 1)[0] !== treesPerRound ||
    blocks.length % treesPerRound > 0
  )
    throwInvalidModel(`its ${blocks.length} trees do not match "tree_sizes" and "num_tree_per_iteration"`);

  const weight = header.has('average_output') ? (scale * treesPerRound) / blocks.length : scale;
  const missingTypes = new Map<number, Set<string>>();
  let [nodeCount, bitCount] = [0, 0];
  const trees = blocks.map((block, index): SourceTree => {
    const nodes = parseNodes(parseFields(block), missingTypes, (count) => {
      bitCount += count;
      assertWithinLimit('category comparisons', bitCount);
    });
    nodeCount += nodes.length;
    assertWithinLimit('nodes', nodeCount);
    return { nodes, root: 0, weight, firstOutput: classes && objective !== 'multiclass' ? 1 : index % treesPerRound };
  });
  const encodings = readLightGbmEncodings(text.slice(end), infos);
  const columns = names.map((name, feature) => createColumn(name, missingTypes.get(feature)));
  return {
    origin: { library: 'lightgbm', objective, cover: 'training-rows' },
    columns,
    hasColumnNames: names.some((name, index) => name !== `Column_${index}`),
    inputs: encodings.map((encoding, column): SourceInput => {
      if (!encoding || !columns[column].missing) return { column, missingValue: Number.NaN, encoding };
      const values = encoding.valueByLabel.entries().map(([label, code]) => [label, code || Number.NaN] as const);
      return { column, missingValue: Number.NaN, encoding: { ...encoding, valueByLabel: new Map(values) } };
    }),
    classes,
    base: new Array(classes?.length ?? 1).fill(0),
    link,
    trees,
    notices: [],
  };
}
