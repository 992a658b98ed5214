import type { EntropyUnit } from '../../statistics/impurity.ts';
import type { Impurities } from '../../task/definition/results.ts';
import type { ImpurityName } from '../../task/definition/task-definition.ts';
import { computeBranchImpurity, type SplitMeasures } from './split-measures.ts';

/** Six decimals, as in textbooks; four significant digits for a value below 0.001. */
export function formatDecimal(value: number): string {
  return String(Number(Math.abs(value) >= 1e-3 ? value.toFixed(6) : value.toPrecision(4)));
}

function formatEntropySum(counts: readonly number[], weight: number, unit: EntropyUnit): string {
  const log = unit === 'bits' ? 'log₂' : 'ln';
  const fractions = counts
    .filter((count) => count > 0)
    .map((count) => `${formatDecimal(count)}/${formatDecimal(weight)}`);
  return `−${fractions.map((fraction) => `${fraction}·${log}(${fraction})`).join(' − ')}`;
}

export function formatImpurityFormula(
  name: string,
  impurities: Impurities,
  impurityName: ImpurityName,
  unit: EntropyUnit,
): string {
  const { counts, weight } = impurities;
  const value = formatDecimal(impurities[impurityName] ?? 0);
  if (weight === 0) return `${name}: no rows`;
  if (impurityName === 'entropy') return `Entropy(${name}) = ${formatEntropySum(counts, weight, unit)} = ${value}`;
  if (impurityName === 'variance')
    return `Variance(${name}) = Σ(y − ${formatDecimal(impurities.mean ?? 0)})² / ${formatDecimal(weight)} = ${value}`;
  const squares = counts
    .filter((count) => count > 0)
    .map((count) => `(${formatDecimal(count)}/${formatDecimal(weight)})²`);
  return `Gini(${name}) = 1 − ${squares.join(' − ')} = ${value}`;
}

/** "Gain" alone is the `gain` of a split report, which is information gain also where a tree is grown by Gini. */
export function getGainName(impurityName: ImpurityName): string {
  return impurityName === 'gini' ? 'Gini gain' : 'Gain';
}

/** The derivation of a split's gain from its contingency table, one line per step. */
export function formatSplitFormulas(
  parent: Impurities,
  branches: readonly (Impurities & { readonly label: string })[],
  excludedWeight: number,
  measures: SplitMeasures,
  impurityName: ImpurityName,
  unit: EntropyUnit,
): string[] {
  const nonEmpty = branches.filter(({ weight }) => weight > 0);
  const terms = nonEmpty.map(
    (branch) =>
      `${formatDecimal(branch.weight)}/${formatDecimal(parent.weight)}·${formatDecimal(branch[impurityName] ?? 0)}`,
  );
  const remainder = computeBranchImpurity(parent, nonEmpty, impurityName);
  const difference = `${formatDecimal(parent[impurityName] ?? 0)} − ${formatDecimal(remainder)}`;
  const scaled =
    excludedWeight > 0
      ? `${formatDecimal(parent.weight)}/${formatDecimal(parent.weight + excludedWeight)}·(${difference})`
      : difference;
  const lines = [
    ...(excludedWeight > 0 ? [formatImpurityFormula('rows with a value', parent, impurityName, unit)] : []),
    ...branches.map((branch) => formatImpurityFormula(branch.label, branch, impurityName, unit)),
    `Weighted sum = ${terms.join(' + ')} = ${formatDecimal(remainder)}`,
    `${getGainName(impurityName)} = ${scaled} = ${formatDecimal(impurityName === 'gini' ? (measures.giniGain ?? 0) : measures.gain)}`,
  ];
  if (impurityName !== 'entropy') return lines;
  const sizes = [...nonEmpty.map(({ weight }) => weight), excludedWeight];
  return [
    ...lines,
    `Split information = ${formatEntropySum(sizes, parent.weight + excludedWeight, unit)} = ${formatDecimal(measures.splitInfo)}`,
    `Gain ratio = ${formatDecimal(measures.gain)} / ${formatDecimal(measures.splitInfo)} = ${formatDecimal(measures.gainRatio)}`,
  ];
}
