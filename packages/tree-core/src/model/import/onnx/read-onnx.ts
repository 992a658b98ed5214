import { formatNames } from '../../../runtime/names.ts';
import { formatCount } from '../../../statistics/format.ts';
import { computeSum } from '../../../statistics/impurity.ts';
import { throwInvalidModel } from '../../serialize/invalid-model.ts';
import type { SourceModel, SourceNode, SourceTree } from '../source-model.ts';
import { listIndexNames, requireCount, throwUnsupported } from '../source-model.ts';
import type { OnnxGraph, OnnxNode } from './decode.ts';
import { decodeOnnxGraph, ELEMENT_TYPES, getNumbers, getStrings } from './decode.ts';
import { throwUnsupportedOperator, traceInputs } from './preprocessing.ts';
import type { OnnxTree } from './trees.ts';
import { readIndexedTrees, readListedTrees } from './trees.ts';

type Outputs = Pick<SourceModel, 'classes' | 'base' | 'link' | 'trees'>;

// In the order of the codes of `TreeEnsemble`.
const AGGREGATES = ['AVERAGE', 'SUM', 'MIN', 'MAX'];
const POST_TRANSFORMS = ['NONE', 'SOFTMAX', 'LOGISTIC', 'SOFTMAX_ZERO', 'PROBIT'];
const ENSEMBLE_OPERATORS = ['TreeEnsembleClassifier', 'TreeEnsembleRegressor', 'TreeEnsemble'];
/** The rounding error of float32 probabilities. */
const PROBABILITY_TOLERANCE = 1e-5;

/** Older operators write the name of a choice, and `TreeEnsemble` its code. */
function getChoice(node: OnnxNode, name: string, choices: readonly string[], defaultChoice: string): string {
  const [code] = getNumbers(node, name);
  return getStrings(node, name)[0] ?? (code === undefined ? defaultChoice : (choices[code] ?? String(code)));
}

/** Nodes after the ensemble may only change the type or the container of its outputs. */
function assertOutputsUnchanged({ nodes }: OnnxGraph, ensemble: OnnxNode): void {
  const scores = new Set(ensemble.outputs.slice(-1));
  for (const node of nodes.slice(nodes.indexOf(ensemble) + 1)) {
    const readsScores = node.inputs.some((name) => scores.has(name));
    const [type] = getNumbers(node, 'to');
    const isLosslessCast =
      node.operator === 'Cast' && (!readsScores || type === ELEMENT_TYPES.float || type === ELEMENT_TYPES.double);
    if (!isLosslessCast && !['Identity', 'Reshape', 'ZipMap'].includes(node.operator))
      throwUnsupportedOperator(node, 'after the tree ensemble');
    if (readsScores) scores.add(node.outputs[0]);
  }
}

function mapLeaves(nodes: OnnxTree['nodes'], mapValues: (values: readonly number[]) => number[]): SourceNode[] {
  return nodes.map((node) => ('values' in node ? { values: mapValues(node.values) } : node));
}

/** A boosted tree has weights for one class only, and is stored with just that output. */
function selectUsedOutput({ nodes, root }: OnnxTree, weight: number): SourceTree {
  const used = new Set<number>();
  for (const node of nodes)
    if (node && 'values' in node)
      for (const [output, value] of node.values.entries()) if (value !== 0) used.add(output);
  const [firstOutput = 0] = used;
  return used.size > 1
    ? { nodes, root, weight, firstOutput: 0 }
    : { nodes: mapLeaves(nodes, (values) => [values[firstOutput]]), root, weight, firstOutput };
}

/** A forest stores each leaf's probabilities divided by the number of trees; with `isBinary`, only the second class's. */
function toProbabilityTrees(trees: readonly OnnxTree[], isBinary: boolean): SourceTree[] {
  const toProbabilities = (weights: readonly number[]): number[] => {
    const scaled = weights.map((weight) => weight * trees.length);
    const values = isBinary ? [1 - scaled[0], scaled[0]] : scaled;
    if (
      !(
        Math.abs(computeSum(values) - 1) < PROBABILITY_TOLERANCE &&
        values.every((value) => value > -PROBABILITY_TOLERANCE)
      )
    )
      throwUnsupported(
        'an ONNX classifier whose outputs are raw scores (post_transform NONE)',
        'Convert it without raw_scores.',
      );
    return values.map((value) => Math.max(0, Math.min(1, value)));
  };
  return trees.map(({ nodes, root }) => ({
    nodes: mapLeaves(nodes, toProbabilities),
    root,
    weight: 1 / trees.length,
    firstOutput: 0,
  }));
}

function readClassifier(node: OnnxNode, transform: string): Outputs {
  const classes = [...getStrings(node, 'classlabels_strings'), ...getNumbers(node, 'classlabels_int64s').map(String)];
  const trees = readListedTrees(node, 'class', requireCount('classes', classes.length));
  const baseValues = getNumbers(node, 'base_values');
  // With two classes, weights that all have the class id 0 are the score of the second class.
  const isBinary = classes.length === 2 && getNumbers(node, 'class_ids').every((id) => id === 0);
  const zeros = classes.map(() => 0);
  if (transform === 'NONE' && baseValues.every((value) => value === 0))
    return { classes, base: zeros, link: 'identity', trees: toProbabilityTrees(trees, isBinary) };
  if (transform === 'LOGISTIC' && isBinary && baseValues.length <= 1) {
    const scoreTrees = trees.map((tree) => ({ ...selectUsedOutput(tree, 1), firstOutput: 1 }));
    return { classes, base: [0, baseValues[0] ?? 0], link: 'softmax', trees: scoreTrees };
  }
  // Runtimes disagree on the base values of two classes.
  if (
    transform === 'SOFTMAX' &&
    !isBinary &&
    (baseValues.length === 0 || (baseValues.length === classes.length && classes.length > 2))
  )
    return {
      classes,
      base: baseValues.length > 0 ? baseValues : zeros,
      link: 'softmax',
      trees: trees.map((tree) => selectUsedOutput(tree, 1)),
    };
  return throwUnsupported(
    `an ONNX classifier with post_transform ${transform}, ${classes.length} classes and ${formatCount(baseValues.length, 'base value')}`,
  );
}

function readRegressor(node: OnnxNode, transform: string): Outputs {
  const outputCount = requireCount('classes', getNumbers(node, 'n_targets')[0] ?? 1);
  const aggregate = getChoice(node, 'aggregate_function', AGGREGATES, 'SUM');
  if (aggregate !== 'SUM' && aggregate !== 'AVERAGE') throwUnsupported(`the ONNX aggregate_function ${aggregate}`);
  if (transform !== (outputCount === 1 ? 'NONE' : 'SOFTMAX'))
    throwUnsupported(
      `an ONNX ${node.operator} with ${formatCount(outputCount, 'target')} and post_transform ${transform}`,
    );
  const trees =
    node.operator === 'TreeEnsemble'
      ? readIndexedTrees(node, outputCount)
      : readListedTrees(node, 'target', outputCount);
  const baseValues = getNumbers(node, 'base_values');
  return {
    classes: outputCount === 1 ? null : listIndexNames(outputCount),
    base: Array.from({ length: outputCount }, (_, output) => (baseValues.length > 0 ? baseValues[output] : 0)),
    link: outputCount === 1 ? 'identity' : 'softmax',
    trees: trees.map((tree) => ({ ...tree, weight: aggregate === 'SUM' ? 1 : 1 / trees.length, firstOutput: 0 })),
  };
}

/** Reads a graph of one tree ensemble, after the preprocessing of a scikit-learn pipeline. */
export function readOnnx(bytes: Uint8Array): SourceModel {
  const graph = decodeOnnxGraph(bytes);
  if (graph.producer === 'Leafwise')
    throwUnsupported('an ONNX export of Leafwise', 'Use the model file that it was exported from.');
  if (graph.nodes.length === 0) throwInvalidModel('it has no ONNX graph');
  const ensembles = graph.nodes.filter(({ operator }) => ENSEMBLE_OPERATORS.includes(operator));
  if (ensembles.length !== 1) {
    const operators = formatNames([...new Set(graph.nodes.map(({ operator }) => operator.slice(0, 50)))]);
    throwUnsupported(
      `an ONNX graph with ${ensembles.length} tree ensembles`,
      `It must have one. Its operators are ${operators}.`,
    );
  }
  const [ensemble] = ensembles;
  const inputs = traceInputs(graph, ensemble);
  assertOutputsUnchanged(graph, ensemble);
  const transform = getChoice(ensemble, 'post_transform', POST_TRANSFORMS, 'NONE');
  const outputs = (ensemble.operator === 'TreeEnsembleClassifier' ? readClassifier : readRegressor)(
    ensemble,
    transform,
  );
  return {
    ...inputs,
    ...outputs,
    origin: { library: 'onnx', objective: ensemble.operator, cover: 'uniform' },
    notices: [],
  };
}
