import { getDecisionCosts } from '../../model/decision-threshold.ts';
import { countModelLeaves } from '../../model/ensemble-members.ts';
import type { EnsembleMember, EnsembleModel, Feature, Model, TreeModel } from '../../model/model.ts';
import { usesExp } from '../../model/model.ts';
import { getUsedFeatures, listUsedFeatures } from '../../model/predict/bind-features.ts';
import { getCodeByLabel } from '../../model/predict/conform-column.ts';
import { formatNames } from '../../runtime/names.ts';
import { createLabelMatcher, listCaseVariants, withGuardedAliases } from '../../table/text/match-label.ts';
import { MARKERS } from '../../table/text/missing-markers.ts';
import { listSentinels } from '../../table/text/read-value.ts';
import { getClasses, getOutputCount } from '../../task/registry.ts';
import { ANY_MODEL, type Exporter, INTERCHANGE_TASKS } from '../exporter.ts';
import { hasOnlyWholeRows } from '../model-terms/fractional-rows.ts';
import { createLabelRules, describeUnparsedInputs } from '../model-terms/input-rules.ts';
import {
  type Attributes,
  type ElementType,
  encodeModel,
  encodeNode,
  encodeTensor,
  encodeValueInfo,
  type GraphParts,
  ML_DOMAIN,
  type Tensor,
} from './proto.ts';
import { createLeafIndexAttributes, MISSING_LABEL_CODE, UNSEEN_LABEL_CODE } from './tree-ensemble.ts';

interface GraphBuilder {
  readonly parts: GraphParts;
  readonly addInput: (name: string, type: ElementType) => string;
  readonly addConstant: (tensor: Tensor) => string;
  readonly addOperator: (
    operator: string,
    inputs: readonly string[],
    attributes?: Attributes,
    domain?: string,
  ) => string;
  readonly addOutput: (name: string, value: string, type: ElementType, width?: number) => void;
}

/** Inputs are added first, so they keep their column names; a later duplicate name gets an underscore. */
function createGraphBuilder(): GraphBuilder {
  const parts: GraphParts = { nodes: [], constants: [], inputs: [], outputs: [] };
  const usedNames = new Set(['']);
  const add = (list: Uint8Array[], preferredName: string, encode: (name: string) => Uint8Array): string => {
    let name = preferredName;
    while (usedNames.has(name)) name += '_';
    usedNames.add(name);
    list.push(encode(name));
    return name;
  };
  const addNode = (
    preferredName: string,
    operator: string,
    inputs: readonly string[],
    attributes: Attributes = {},
    domain = '',
  ): string => add(parts.nodes, preferredName, (name) => encodeNode(operator, inputs, name, attributes, domain));
  return {
    parts,
    addInput: (preferredName, type) => add(parts.inputs, preferredName, (name) => encodeValueInfo(name, type)),
    addConstant: (tensor) => add(parts.constants, `constant_${usedNames.size}`, (name) => encodeTensor(name, tensor)),
    addOperator: (operator, ...rest) => addNode(`${operator}_${usedNames.size}`, operator, ...rest),
    addOutput: (preferredName, value, type, width) => {
      parts.outputs.push(encodeValueInfo(addNode(preferredName, 'Identity', [value]), type, width));
    },
  };
}

/**
 * The code of each spelling that can be listed: the labels, their spellings in the training data and the missing-value
 * markers, each also in the common letter cases. ONNX has no portable operator that trims or lowercases text.
 */
function listLabelCodes(feature: Feature): Map<string, number> {
  const { labels, input } = feature;
  const rules = createLabelRules(feature);
  if (!input || !rules)
    return new Map([['', MISSING_LABEL_CODE], ...labels.map((label, code) => [label, code] as const)]);
  const match = createLabelMatcher(labels, withGuardedAliases(labels, input));
  const texts = [...[...rules.bySpelling, ...rules.byKey].map(([text]) => text), ...rules.missing, ...MARKERS, 'NaN'];
  const codes = new Map<string, number>();
  for (const text of texts.flatMap((spelling) => [spelling, ...listCaseVariants(spelling)])) {
    const label = match(text);
    if (label !== undefined)
      codes.set(text, label === null ? MISSING_LABEL_CODE : (getCodeByLabel(labels).get(label) ?? UNSEEN_LABEL_CODE));
  }
  return codes;
}

function addLabelCodes({ addOperator }: GraphBuilder, input: string, feature: Feature): string {
  const codes = listLabelCodes(feature);
  const attributes = {
    keys_strings: { strings: [...codes.keys()] },
    values_int64s: { ints: [...codes.values()] },
    default_int64: UNSEEN_LABEL_CODE,
  };
  return addOperator('Cast', [addOperator('LabelEncoder', [input], attributes, ML_DOMAIN)], { to: { type: 'double' } });
}

/** Replaces infinities and the sentinels of a numeric feature by NaN. */
function addMissingMask(
  { addConstant, addOperator }: GraphBuilder,
  input: string,
  { type, input: format }: Feature,
): string {
  if (!format || type === 'category') return input;
  const addScalar = (value: number): string => addConstant({ dims: [1], doubles: [value] });
  const isMissing = [Infinity, -Infinity, ...listSentinels(type, format)]
    .map((value) => addOperator('Equal', [input, addScalar(value)]))
    .reduce((any, next) => addOperator('Or', [any, next]));
  return addOperator('Where', [isMissing, addScalar(Number.NaN), input]);
}

/** A float64 matrix of rows by features. */
function addFeatureMatrix(graph: GraphBuilder, features: readonly Feature[]): string {
  const { addInput, addConstant, addOperator } = graph;
  const names = features.map(({ name, type }) => addInput(name, type === 'category' ? 'string' : 'double'));
  const secondAxis = addConstant({ dims: [1], ints: [1] });
  const columns = features.map((feature, index) => {
    const addValues = feature.type === 'category' ? addLabelCodes : addMissingMask;
    return addOperator('Unsqueeze', [addValues(graph, names[index], feature), secondAxis]);
  });
  return addOperator('Concat', columns, { axis: 1 });
}

function listOnnxLimitations(model: Model): string[] {
  const features = listUsedFeatures(model);
  const names = features.filter(({ type }) => type === 'category').map(({ name }) => name);
  const listed = model.input
    ? 'as the training data spelled it, or in lower, upper or sentence case'
    : 'exactly as the model spells it';
  return [
    ...(names.length > 0
      ? [
          `ONNX cannot normalize text. A label of ${formatNames(names)} matches only ${listed}; any other spelling is unseen.`,
        ]
      : []),
    ...describeUnparsedInputs('ONNX', features),
  ];
}

/** The contribution of a member to every score, per node. */
function createScoreTable({ tree, weight, firstOutput }: EnsembleMember, outputCount: number): Tensor {
  const doubles = new Float64Array(tree.nodeCount * outputCount);
  for (const [offset, estimate] of tree.estimates.entries()) {
    doubles[Math.floor(offset / tree.outputCount) * outputCount + firstOutput + (offset % tree.outputCount)] =
      weight * estimate;
  }
  return { dims: [tree.nodeCount, outputCount], doubles };
}

/** Summed in the order of `decideClass`, so that ties resolve identically. */
function addNegativeCosts(
  { addConstant, addOperator }: GraphBuilder,
  probabilities: string,
  costs: readonly number[],
  classCount: number,
): string {
  const terms = Array.from({ length: classCount }, (_, actual) => {
    const doubles = costs.slice(actual * classCount, (actual + 1) * classCount).map((cost) => -cost);
    const probability = addOperator('Gather', [probabilities, addConstant({ dims: [1], ints: [actual] })], { axis: 1 });
    return addOperator('Mul', [probability, addConstant({ dims: [classCount], doubles })]);
  });
  return terms.reduce((sum, next) => addOperator('Add', [sum, next]));
}

/** One input per feature, and the outputs `prediction`, `probabilities` and `leaf`; float64 throughout. */
function encodeOnnx(model: TreeModel | EnsembleModel): Uint8Array {
  const members = model.kind === 'tree' ? [{ tree: model.tree, weight: 1, firstOutput: 0 }] : model.members;

  const used = getUsedFeatures(model);
  // A model that uses no feature still needs one input, for the row count.
  const inputs = used.length > 0 ? used : [0];
  const graph = createGraphBuilder();
  const { addConstant, addOperator, addOutput } = graph;
  const featureMatrix = addFeatureMatrix(
    graph,
    inputs.map((feature) => model.features[feature]),
  );
  const ensembleAttributes = createLeafIndexAttributes(
    model.features,
    inputs,
    members.map(({ tree }) => tree),
  );
  const leaves = addOperator(
    'Cast',
    [addOperator('TreeEnsembleRegressor', [featureMatrix], ensembleAttributes, ML_DOMAIN)],
    { to: { type: 'int64' } },
  );
  const addColumn = (matrix: string, index: number): string =>
    addOperator('Gather', [matrix, addConstant({ dims: [], ints: [index] })], { axis: 1 });
  const outputCount = getOutputCount(model);
  let scores = addConstant({
    dims: [outputCount],
    doubles: model.kind === 'tree' ? new Float64Array(outputCount) : model.base,
  });
  for (const [index, member] of members.entries()) {
    scores = addOperator('Add', [
      scores,
      addOperator('Gather', [addConstant(createScoreTable(member, outputCount)), addColumn(leaves, index)]),
    ]);
  }
  if (usesExp(model)) scores = addOperator('Exp', [scores]);
  if (model.kind === 'ensemble' && model.link === 'softmax') scores = addOperator('Softmax', [scores], { axis: 1 });
  const classes = getClasses(model.target);
  if (classes.length > 0) {
    const costs = getDecisionCosts(model);
    const decisionScores = costs ? addNegativeCosts(graph, scores, costs, outputCount) : scores;
    const best = addOperator('ArgMax', [decisionScores], { axis: 1, keepdims: 0 });
    addOutput(
      'prediction',
      addOperator('Gather', [addConstant({ dims: [outputCount], strings: classes }), best]),
      'string',
    );
    addOutput('probabilities', scores, 'double', outputCount);
  } else addOutput('prediction', addColumn(scores, 0), 'double');
  if (model.kind === 'tree') addOutput('leaf', addColumn(leaves, 0), 'int64');
  return encodeModel(graph.parts, { target: model.target.name, classes: JSON.stringify(classes) });
}

export const ONNX_EXPORTER: Exporter<TreeModel | EnsembleModel> = {
  ...ANY_MODEL,
  tasks: INTERCHANGE_TASKS,
  mediaType: 'application/octet-stream',
  extension: 'onnx',
  needsRawFeatures: true,
  requirement:
    'at least one input column and one tree, and that each row goes down one branch, which in C4.5 it does not for a missing or unseen value',
  supports: (model): model is TreeModel | EnsembleModel =>
    model.features.length > 0 && Boolean(countModelLeaves(model)) && hasOnlyWholeRows(model),
  write: encodeOnnx,
  listLimitations: listOnnxLimitations,
};
