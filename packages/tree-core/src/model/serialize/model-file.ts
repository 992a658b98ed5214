import * as v from 'valibot';
import { readCondition } from '../../condition/read-condition.ts';
import { listNodes } from '../../expression/sources.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { resolveOptions } from '../../runtime/options.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Expression, ValueType } from '../../table/expression.ts';
import type { Target, Task } from '../../table/target-column.ts';
import { OUTCOME_OPTIONS } from '../../task/definition/target-options.ts';
import { getClasses, getOutputCount, getTask, hasScoreTask } from '../../task/registry.ts';
import { isGradientBoosted } from '../ensemble-members.ts';
import { removeUnusedValues } from '../feature-labels.ts';
import type { Feature, Likelihood, Model } from '../model.ts';
import type { ModelOrigin } from '../origin.ts';
import { COVER_TYPES, LIBRARY_NAMES } from '../origin.ts';
import { SETTING_SPECS } from '../settings.ts';
import type { Tree } from '../tree.ts';
import { throwInvalidModel } from './invalid-model.ts';
import { migrateVersion1 } from './migrate.ts';
import { featureSchema, inputSchema } from './stored-input.ts';
import {
  isFeatureValue,
  numberList,
  restoreTree,
  type StoredTree,
  storedTreeSchema,
  storeTree,
} from './stored-tree.ts';
import { flattenTrainingBlock, nestTrainingBlock } from './training-block.ts';

const FORMAT = 'leafwise-model';
const MODEL_FORMAT_VERSION = 2;

const indexSchema = v.pipe(v.number(), v.integer(), v.minValue(0));
const finiteSchema = v.pipe(v.number(), v.finite());
const stringListSchema = v.array(v.string());
const TARGET_SCHEMAS = {
  classification: v.object({
    task: v.literal('classification'),
    name: v.string(),
    classes: v.pipe(stringListSchema, v.nonEmpty()),
  }),
  regression: v.object({ task: v.literal('regression'), name: v.string() }),
  treatment: v.object({
    task: v.literal('treatment'),
    name: v.string(),
    treatment: v.string(),
    arms: v.pipe(stringListSchema, v.minLength(2)),
    label: v.nullable(v.string()),
    goal: v.picklist(OUTCOME_OPTIONS.goal.choices),
    treatmentCost: finiteSchema,
    checksum: v.optional(finiteSchema),
  }),
  survival: v.object({
    task: v.literal('survival'),
    name: v.string(),
    event: v.string(),
    label: v.string(),
    horizon: finiteSchema,
    times: numberList,
  }),
} satisfies { [T in Task]: v.GenericSchema<Target<T>> };

const baseFields = {
  features: v.array(featureSchema),
  input: v.optional(inputSchema),
  target: v.variant('task', Object.values(TARGET_SCHEMAS)),
  settings: v.record(v.string(), v.nullish(v.union([v.string(), v.number(), v.boolean(), stringListSchema]))),
  within: v.unknown(),
  costs: v.nullable(numberList),
  threshold: v.optional(v.object({ label: v.string(), probability: v.pipe(v.number(), v.minValue(0), v.maxValue(1)) })),
  origin: v.optional(
    v.object({
      library: v.picklist(Object.keys(LIBRARY_NAMES) as ModelOrigin['library'][]),
      objective: v.string(),
      cover: v.picklist(COVER_TYPES),
      gains: v.optional(numberList),
    }),
  ),
  notices: stringListSchema,
};
const noteSchema = v.object({
  node: indexSchema,
  name: v.optional(v.string()),
  locked: v.optional(v.boolean()),
  isManual: v.optional(v.boolean()),
  tiedWith: v.optional(v.array(indexSchema)),
});
const fileSchema = v.variant('kind', [
  v.object({
    kind: v.literal('tree'),
    ...baseFields,
    tree: storedTreeSchema,
    notes: v.array(noteSchema),
    shrinkage: finiteSchema,
    isEdited: v.optional(v.boolean()),
  }),
  v.object({
    kind: v.literal('ensemble'),
    ...baseFields,
    base: numberList,
    members: v.array(v.object({ tree: storedTreeSchema, weight: finiteSchema, firstOutput: indexSchema })),
    link: v.picklist(['identity', 'softmax', 'exp']),
    outOfBagError: v.nullable(finiteSchema),
    heldOutGains: v.optional(numberList),
    calibrationSlope: v.optional(finiteSchema),
  }),
  v.object({
    kind: v.literal('naive-bayes'),
    ...baseFields,
    classWeights: numberList,
    likelihoods: v.array(
      v.variant('kind', [
        v.object({ kind: v.literal('counts'), counts: numberList }),
        v.object({ kind: v.literal('normal'), means: numberList, deviations: numberList }),
      ]),
    ),
  }),
]);

/** The model as JSON text, without the labels that no split lists. Numbers round-trip exactly. */
export function serializeModel(fullModel: Model): string {
  const model = removeUnusedValues(fullModel);
  const trees =
    model.kind === 'tree'
      ? { tree: storeTree(model.tree) }
      : model.kind === 'ensemble'
        ? { members: model.members.map((member) => ({ ...member, tree: storeTree(member.tree) })) }
        : {};
  try {
    return JSON.stringify({
      format: FORMAT,
      version: MODEL_FORMAT_VERSION,
      ...nestTrainingBlock({ ...model, ...trees }),
    });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new LeafwiseError(
      'LIMIT_EXCEEDED',
      'The model exceeds the maximum model file size of 512 MB. Use fewer trees or larger leaves.',
    );
  }
}

type ModelFile = v.InferOutput<typeof fileSchema>;

function parseDocument(text: string): { file: ModelFile; version: number } {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    throw new LeafwiseError('BAD_MODEL', 'The model file is not valid JSON; it may be truncated.');
  }
  if (!v.is(v.object({ format: v.literal(FORMAT), version: indexSchema }), document)) {
    throw new LeafwiseError(
      'BAD_MODEL',
      `This is not a Leafwise model file: expected "format": "${FORMAT}" and a "version".`,
    );
  }
  if (document.version > MODEL_FORMAT_VERSION) {
    const message = `The model file has format version ${document.version}, and this release reads up to ${MODEL_FORMAT_VERSION}. Upgrade Leafwise to open it.`;
    throw new LeafwiseError('NEWER_FORMAT', message);
  }
  const parsed = v.safeParse(fileSchema, document.version > 1 ? flattenTrainingBlock(document) : document, {
    abortEarly: true,
  });
  return parsed.success
    ? { file: parsed.output, version: document.version }
    : throwInvalidModel(`"${v.getDotPath(parsed.issues[0])}" is missing or has the wrong type`);
}

/** Parses and validates a model file. Throws `BAD_MODEL`, or `NEWER_FORMAT` for a file of a later release. */
export function parseModel(text: string): Model {
  const { file, version } = parseDocument(text);
  const model = restoreModel(file);
  return version === 1 ? migrateVersion1(model) : model;
}

function isWeightList(weights: readonly number[], length: number): boolean {
  return weights.length === length && weights.every((weight) => weight >= 0) && Number.isFinite(computeSum(weights));
}

function isValidLikelihood(likelihood: Likelihood, { type, labels }: Feature, classCount: number): boolean {
  if (likelihood.kind === 'counts')
    return type === 'category' && isWeightList(likelihood.counts, labels.length * classCount);
  const { means, deviations } = likelihood;
  return (
    type !== 'category' &&
    means.length === classCount &&
    deviations.length === classCount &&
    deviations.every((deviation) => deviation > 0) &&
    means.every((mean) => isFeatureValue(type, mean))
  );
}

/** Each expression must have the type of its feature, and read only the listed sources. */
function assertValidExpressions({ features, input }: ModelFile): void {
  const toValueType = ({ type }: Feature): ValueType => (type === 'category' ? 'label' : type);
  const sourceTypes = new Map(
    input?.sources?.map((source) => [source.name, source.expression ? undefined : toValueType(source)]),
  );
  const hasSources = (expression: Expression): boolean =>
    listNodes(expression).every((node) => node.kind !== 'column' || sourceTypes.get(node.name) === node.type);
  const invalid = [
    ...features.filter((feature) => feature.expression && feature.expression.type !== toValueType(feature)),
    ...[...features, ...(input?.columns ?? [])].filter(({ expression }) => expression && !hasSources(expression)),
  ];
  if (invalid.length > 0)
    throwInvalidModel(`the expression of "${invalid[0].name}" does not match its type or "input.sources"`);
}

function restoreModel(file: ModelFile): Model {
  assertValidExpressions(file);
  const { features, target, costs } = file;
  const outputCount = getOutputCount(file);
  const validated = { settings: resolveOptions(SETTING_SPECS, file.settings), within: readCondition(file.within) };
  const isBoosted = file.kind === 'ensemble' && isGradientBoosted(validated.settings);
  const treeTarget: Target = isBoosted ? { task: 'regression', name: target.name } : target;
  const statCount = getTask(treeTarget).getStatCount(treeTarget);
  const restore = (stored: StoredTree): Tree =>
    restoreTree(stored, treeTarget.task, statCount, features, file.kind === 'tree') ??
    throwInvalidModel('a tree has inconsistent node arrays');
  const outOfRange = features.find(({ type, range }) => range?.some((value) => !isFeatureValue(type, value)));
  if (outOfRange) throwInvalidModel(`the range of "${outOfRange.name}" is outside the date range`);
  if (file.threshold && !getClasses(target).includes(file.threshold.label))
    throwInvalidModel(`"threshold" names "${file.threshold.label}", which is not a class`);
  if (costs && costs.length !== outputCount ** 2)
    throwInvalidModel(`"costs" has ${costs.length} entries; expected ${outputCount ** 2}`);
  if (hasScoreTask(target) && file.kind !== 'tree') throwInvalidModel(`a ${target.task} model must be a single tree`);
  if (target.task === 'survival' && !target.times.includes(target.horizon))
    throwInvalidModel(`"times" does not list the horizon ${target.horizon}`);
  if (file.kind === 'tree') {
    const tree = restore(file.tree);
    if (tree.outputCount !== outputCount || tree.statCount !== statCount)
      throwInvalidModel(`the tree's outputs or statistics do not match the target "${target.name}"`);
    const hasInvalidNote = file.notes.some(
      ({ node, tiedWith = [] }) => node >= tree.nodeCount || tiedWith.some((tied) => tied >= features.length),
    );
    return hasInvalidNote
      ? throwInvalidModel('"notes" refers to a node or feature that does not exist')
      : { ...file, ...validated, tree };
  }
  if (file.kind === 'ensemble') {
    const members = file.members.map((member) => ({ ...member, tree: restore(member.tree) }));
    const isConsistent =
      file.base.length === outputCount &&
      (file.link !== 'exp' || target.task === 'regression') &&
      (file.heldOutGains ?? file.origin?.gains ?? features).length === features.length &&
      members.every(({ tree, firstOutput }) => firstOutput + tree.outputCount <= outputCount);
    return isConsistent
      ? { ...file, ...validated, members }
      : throwInvalidModel(`"base" or "members" does not match the outputs of the target "${target.name}"`);
  }
  const { likelihoods, classWeights } = file;
  if (target.task !== 'classification' || !isWeightList(classWeights, outputCount) || computeSum(classWeights) === 0)
    throwInvalidModel('"classWeights" must have a non-negative weight for each class');
  const isConsistent =
    likelihoods.length === features.length &&
    likelihoods.every((likelihood, feature) => isValidLikelihood(likelihood, features[feature], outputCount));
  return isConsistent ? { ...file, ...validated } : throwInvalidModel('"likelihoods" does not match "features"');
}
