import { createOptionError } from '../../runtime/errors.ts';
import type { OptionSpecs } from '../../runtime/options.ts';
import { formatNumber } from '../../statistics/format.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Target } from '../../table/target-column.ts';
import { requireClassification } from '../../task/classification/target.ts';
import { getClassIndex } from '../../task/registry.ts';
import { getClassShares } from '../class-shares.ts';
import type { Model } from '../model.ts';
import { assertTrainedHere } from '../origin.ts';

/** Shares that are typed with a few digits, such as three of 0.333, may miss 1 by this much. */
const SUM_TOLERANCE = 0.005;

export const PRIOR_OPTIONS = {
  prior: {
    type: 'list',
    placeholder: 'VALUE=P',
    help: 'The true share of a class, such as yes=0.02, to correct probabilities learned on an oversampled table.',
  },
} as const satisfies OptionSpecs;

function parsePriorEntry(target: Target, entry: string): [output: number, share: number] {
  const [, label = '', number, percent] = /^(.+)=([^=%]+)(%?)\s*$/s.exec(entry) ?? [];
  const share = Number(number) / (percent ? 100 : 1);
  if (share > 0 && share < 1) return [getClassIndex(target, label.trim()), share];
  throw createOptionError(
    'prior',
    `must have the form VALUE=P with P above 0 and below 1, such as yes=0.02, not "${entry}".`,
  );
}

/** The ratio of each class's prior to its training share. Classes without an entry keep their proportions. */
export function computePriorFactors(model: Model, entries: readonly string[]): number[] {
  requireClassification(model.target, '`prior`', 'BAD_OPTION', { option: 'prior' });
  assertTrainedHere(model, 'Correcting for a prior');
  const priors = new Map(entries.map((entry) => parsePriorEntry(model.target, entry)));
  if (priors.size < entries.length) throw createOptionError('prior', 'names a class twice.');
  const shares = getClassShares(model);
  const total = computeSum([...priors.values()]);
  const otherShare = computeSum(shares.filter((_, output) => !priors.has(output)));
  if (otherShare > 0 ? total >= 1 : Math.abs(total - 1) > SUM_TOLERANCE)
    throw createOptionError('prior', `must sum to ${otherShare > 0 ? 'less than ' : ''}1, not ${formatNumber(total)}.`);
  return shares.map((share, output) => {
    const prior = priors.get(output);
    if (share === 0) return 1;
    return prior === undefined ? (1 - total) / otherShare : prior / share;
  });
}

/** Bayes' rule for a change of the class shares alone (Saerens et al. 2002), in place. */
export function applyPriorFactors(estimates: Float64Array, factors: readonly number[]): void {
  for (let start = 0; start < estimates.length; start += factors.length) {
    let total = 0;
    for (let output = 0; output < factors.length; output++) {
      estimates[start + output] *= factors[output];
      total += estimates[start + output];
    }
    for (let output = 0; output < factors.length; output++) estimates[start + output] /= total;
  }
}
