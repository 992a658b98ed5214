import * as v from 'valibot';
import { computeSum } from '../../statistics/impurity.ts';
import { throwInvalidModel } from '../serialize/invalid-model.ts';
import { numberList } from '../serialize/stored-tree.ts';
import type { SourceModel, SourceNode } from './source-model.ts';
import {
  assertWithinLimit,
  createCodeEncoding,
  listIndexNames,
  requireCount,
  throwUnsupported,
} from './source-model.ts';

const flagList = v.custom<(number | boolean)[]>(Array.isArray);
/** A categorical split has NaN for its condition in some versions. */
const conditionList = v.custom<(number | null)[]>(
  (list) => Array.isArray(list) && list.every((item) => item === null || typeof item === 'number'),
);
const optionalList = v.optional(numberList, []);

const treeSchema = v.object({
  left_children: numberList,
  right_children: numberList,
  split_indices: numberList,
  split_conditions: conditionList,
  default_left: flagList,
  loss_changes: v.optional(conditionList, []),
  sum_hessian: optionalList,
  split_type: optionalList,
  categories: optionalList,
  categories_nodes: optionalList,
  categories_segments: optionalList,
  categories_sizes: optionalList,
  leaf_weights: optionalList,
  tree_param: v.object({ size_leaf_vector: v.optional(v.string(), '1') }),
});
/** Text categories are UTF-8 bytes with `offsets`; integer ones are `values` alone. */
const categoriesSchema = v.object({ offsets: v.optional(numberList), values: numberList });
const forestSchema = v.object({
  trees: v.array(treeSchema),
  tree_info: numberList,
  iteration_indptr: optionalList,
  weight_drop: v.optional(numberList),
  gbtree_model_param: v.object({ num_parallel_tree: v.optional(v.string(), '1') }),
  cats: v.optional(v.object({ enc: v.array(categoriesSchema) }), { enc: [] }),
});
const documentSchema = v.object({
  version: optionalList,
  learner: v.object({
    attributes: v.optional(
      v.object({ best_iteration: v.optional(v.string()), scikit_learn: v.optional(v.string()) }),
      {},
    ),
    feature_names: v.optional(v.array(v.string()), []),
    feature_types: v.optional(v.array(v.string()), []),
    objective: v.object({ name: v.string() }),
    learner_model_param: v.object({
      base_score: v.string(),
      num_class: v.string(),
      num_feature: v.string(),
      num_target: v.optional(v.string(), '1'),
    }),
    gradient_booster: v.variant('name', [
      v.object({ name: v.literal('gbtree'), model: forestSchema }),
      v.object({ name: v.literal('dart'), gbtree: v.object({ model: forestSchema }), weight_drop: numberList }),
      v.object({ name: v.literal('gblinear') }),
    ]),
  }),
});

type ModelDocument = v.InferOutput<typeof documentSchema>;
type Learner = ModelDocument['learner'];
type Forest = v.InferOutput<typeof forestSchema>;

const OBJECTIVES = {
  binary: ['binary:logistic', 'reg:logistic'],
  multiclass: ['multi:softprob', 'multi:softmax'],
  identity: [
    'reg:squarederror',
    'reg:linear',
    'reg:squaredlogerror',
    'reg:pseudohubererror',
    'reg:absoluteerror',
    'reg:quantileerror',
    'rank:pairwise',
    'rank:ndcg',
    'rank:map',
  ],
  exp: ['count:poisson', 'reg:gamma', 'reg:tweedie'],
};

function parseDocument(text: string): ModelDocument {
  // XGBoost writes the non-standard literals NaN and Infinity in its number lists.
  const json = text.replace(/(?<=[[,]\s{0,40})(NaN|-?Infinity)(?=\s{0,40}[\],])/g, (word) =>
    word === 'NaN' ? 'null' : word.replace('Infinity', '1e999'),
  );
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), documentSchema), json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const path = v.getDotPath(parsed.issues[0]);
  return throwInvalidModel(
    path ? `"${path}" is missing or has the wrong type` : 'it is not valid JSON, so it may be truncated',
  );
}

/** `base_score` is on the scale of the prediction, except for several classes. Since 3.1 it is a list. */
function parseObjective({
  objective: { name },
  learner_model_param: parameters,
}: Learner): Pick<SourceModel, 'classes' | 'base' | 'link'> {
  const scores = parameters.base_score
    .replace(/^\[|\]$/g, '')
    .split(',')
    .map((score) => Math.fround(Number(score || Number.NaN)));
  const [score] = scores;
  if (Number(parameters.num_target) !== 1)
    throwUnsupported('an XGBoost model with several targets or quantiles (num_target)');
  if (OBJECTIVES.identity.includes(name)) return { classes: null, base: [score], link: 'identity' };
  if (OBJECTIVES.exp.includes(name)) return { classes: null, base: [Math.log(score)], link: 'exp' };
  if (OBJECTIVES.binary.includes(name))
    return { classes: listIndexNames(2), base: [0, Math.log(score / (1 - score))], link: 'softmax' };
  if (!OBJECTIVES.multiclass.includes(name))
    throwUnsupported(
      `the XGBoost objective "${name.slice(0, 50)}"`,
      `The supported ones are ${Object.values(OBJECTIVES).flat().join(', ')}.`,
    );
  const classes = listIndexNames(requireCount('classes', Number(parameters.num_class)));
  return { classes, base: classes.map((_, index) => (scores.length === 1 ? score : scores[index])), link: 'softmax' };
}

function parseNodes(tree: Forest['trees'][number]): SourceNode[] {
  const { left_children: lefts, right_children: rights, split_conditions: conditions } = tree;
  if ([rights, conditions, tree.split_indices, tree.default_left].some(({ length }) => length !== lefts.length))
    throwInvalidModel('the node arrays of a tree differ in length');
  if (computeSum(tree.categories_sizes.map(Math.abs)) !== tree.categories.length)
    throwInvalidModel('"categories_sizes" does not match "categories"');
  const outputCount = requireCount('classes', Number(tree.tree_param.size_leaf_vector) || 1);
  if (outputCount > 1 && tree.leaf_weights.length === 0)
    throwUnsupported('an XGBoost multi_output_tree without "leaf_weights"', 'Save it again with the latest XGBoost.');
  assertWithinLimit('node values', lefts.length * outputCount);
  const segmentByNode = new Map(tree.categories_nodes.map((node, segment) => [node, segment]));
  return lefts.map((left, node): SourceNode => {
    const [right, input, gain] = [rights[node], tree.split_indices[node], tree.loss_changes[node] ?? 0];
    const condition = Math.fround(conditions[node] ?? Number.NaN);
    if (left === -1) {
      // The right child of a vector leaf is its index in `leaf_weights`.
      const values =
        outputCount > 1
          ? tree.leaf_weights.slice(right * outputCount, (right + 1) * outputCount).map(Math.fround)
          : [condition];
      return { values, cover: tree.sum_hessian[node] };
    }
    const isDefaultLeft = Boolean(tree.default_left[node]);
    if (tree.split_type[node] !== 1)
      return { input, test: { kind: 'less', threshold: condition }, isMissingLeft: isDefaultLeft, left, right, gain };
    const segment = segmentByNode.get(node) ?? throwInvalidModel(`"categories_nodes" omits node ${node}`);
    const start = tree.categories_segments[segment];
    const values = tree.categories.slice(start, start + Math.max(0, tree.categories_sizes[segment]));
    // The listed categories go right.
    return { input, test: { kind: 'member', values }, isMissingLeft: !isDefaultLeft, left: right, right: left, gain };
  });
}

/** XGBoost 3.1 and 3.2 count characters where they store bytes, which shifts and truncates the labels. */
function assertIntactCategories(
  { offsets, values }: Forest['cats']['enc'][number],
  name: string,
  [major, minor]: readonly number[],
): void {
  if (offsets && major === 3 && minor < 4 && values.some((byte) => byte < 0 || byte > 0x7f))
    throwUnsupported(
      `the non-ASCII categories of "${name}", which XGBoost ${major}.${minor} does not store intact`,
      'Train the model with XGBoost 3.4 or later.',
    );
}

function decodeCategories({ offsets, values }: Forest['cats']['enc'][number]): string[] {
  if (!offsets) return values.map(String);
  if (offsets.at(-1) !== values.length || offsets.some((offset, index) => offset < (offsets[index - 1] ?? 0)))
    throwInvalidModel('the "offsets" of its categories do not match their "values"');
  const [bytes, decoder] = [Uint8Array.from(values), new TextDecoder()];
  return offsets.slice(1).map((end, index) => decoder.decode(bytes.subarray(offsets[index], end)));
}

/** The scikit-learn interface predicts with the trees up to `best_iteration`, and a `Booster` with all of them. */
function countUsedTrees({ attributes }: Learner, forest: Forest, groupCount: number): number {
  if (attributes.best_iteration === undefined || attributes.scikit_learn === undefined) return forest.trees.length;
  const roundCount = Number(attributes.best_iteration) + 1;
  const count =
    forest.iteration_indptr[roundCount] ??
    roundCount * groupCount * Number(forest.gbtree_model_param.num_parallel_tree);
  return Math.min(forest.trees.length, requireCount('trees', count));
}

/** Reads the JSON that `save_model` writes. */
export function readXgboost(text: string): SourceModel {
  const { learner, version } = parseDocument(text);
  const { gradient_booster: booster, feature_names: names, objective } = learner;
  if (booster.name === 'gblinear') throwUnsupported('the XGBoost booster "gblinear", which has no trees');
  const forest =
    booster.name === 'dart' ? { ...booster.gbtree.model, weight_drop: booster.weight_drop } : booster.model;
  const outputs = parseObjective(learner);
  const featureCount = requireCount('features', Number(learner.learner_model_param.num_feature));
  if (names.length > 0 && names.length !== featureCount)
    throwInvalidModel(`"feature_names" must have ${featureCount} entries`);
  const isBinary = OBJECTIVES.binary.includes(objective.name);
  const treeCount = countUsedTrees(learner, forest, isBinary ? 1 : outputs.base.length);
  const columns = (names.length > 0 ? names : listIndexNames(featureCount, 'f')).map((name) => ({ name }));
  return {
    ...outputs,
    origin: { library: 'xgboost', objective: objective.name, cover: 'hessian' },
    columns,
    hasColumnNames: names.length > 0,
    inputs: columns.map((_, column) => {
      const categories = forest.cats.enc.at(column);
      if (categories) assertIntactCategories(categories, columns[column].name, version);
      const encoding = categories?.values.length
        ? createCodeEncoding(decodeCategories(categories), Infinity)
        : undefined;
      return { column, missingValue: Number.NaN, isFloat32: true, encoding };
    }),
    trees: forest.trees.slice(0, treeCount).map((tree, index) => ({
      nodes: parseNodes(tree),
      root: 0,
      weight: forest.weight_drop?.length ? Math.fround(forest.weight_drop[index]) : 1,
      firstOutput: forest.tree_info[index] + Number(isBinary),
    })),
    notices:
      treeCount < forest.trees.length
        ? [
            `Only the first ${treeCount} of ${forest.trees.length} trees are used, up to best_iteration, as in XGBoost's scikit-learn interface.`,
          ]
        : [],
  };
}
