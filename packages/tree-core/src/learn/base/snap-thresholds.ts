import { SPLIT_KINDS, type Split, type Tree } from '../../model/tree.ts';
import type { BinnedFeature, NumericFeature } from '../../split/input/binned-feature.ts';
import type { SplitProblem } from '../../split/splitter.ts';
import { findBin } from '../../table/binning/binning.ts';
import type { Rows } from '../../table/table.ts';

/** Accumulates each row's value into `maxima`, at the first of the ascending `thresholds` that is not below it. */
function accumulateMaxima(
  { values, bins, edges }: NumericFeature,
  rows: Rows,
  thresholds: Float64Array,
  maxima: Float64Array,
): void {
  // The row's bin narrows the search to the thresholds inside that bin.
  const thresholdByEdge = Int32Array.from([Number.NaN, ...edges], (edge) => findBin(thresholds, edge, 0));
  for (let index = 0; index < rows.length; index++) {
    const value = values[rows[index]];
    const bin = bins[rows[index]];
    const thresholdIndex = findBin(thresholds, value, thresholdByEdge[bin], thresholdByEdge[bin + 1]);
    if (value > maxima[thresholdIndex]) maxima[thresholdIndex] = value;
  }
}

/** C4.5's rule: lowers each threshold to the largest training value that does not exceed it. Works in place. */
export function snapThresholdsToData(tree: Tree, binnedFeatures: readonly BinnedFeature[], rows: Rows): void {
  const keysByFeature = binnedFeatures.map((): number[] => []);
  for (let node = 0; node < tree.nodeCount; node++) {
    const isNumericSplit = tree.childCount[node] > 0 && SPLIT_KINDS[tree.splitKind[node]] === 'cuts';
    if (isNumericSplit) keysByFeature[tree.feature[node]].push(tree.keyStart[node]);
  }
  for (const [feature, binnedFeature] of binnedFeatures.entries()) {
    if (binnedFeature.kind !== 'number' || keysByFeature[feature].length === 0) continue;
    const thresholds = Float64Array.from([...keysByFeature[feature].map((key) => tree.keys[key]), Infinity]).sort();
    const maxima = thresholds.map(() => -Infinity);
    accumulateMaxima(binnedFeature, rows, thresholds, maxima);
    for (let thresholdIndex = 1; thresholdIndex < thresholds.length; thresholdIndex++)
      maxima[thresholdIndex] = Math.max(maxima[thresholdIndex], maxima[thresholdIndex - 1]);
    for (const key of keysByFeature[feature]) tree.keys[key] = maxima[findBin(thresholds, tree.keys[key], 0)];
  }
}

/** `snapThresholdsToData` for one split that the splitter found. Other selection rules keep their threshold. */
export function snapSplitToData(split: Split, { binnedFeatures, params }: SplitProblem, rows: Rows): Split {
  const binnedFeature = binnedFeatures[split.feature];
  if (params.selection !== 'c45' || split.kind !== 'cuts' || binnedFeature.kind !== 'number') return split;
  const maxima = Float64Array.of(-Infinity, -Infinity);
  accumulateMaxima(binnedFeature, rows, Float64Array.of(split.cuts[0], Infinity), maxima);
  return { ...split, cuts: [maxima[0]] };
}
