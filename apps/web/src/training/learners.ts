import { LIBRARY_NAMES } from '@leafwise/tree-core/internal';
import type { Options } from '../api/graphql.ts';
import type { Model } from '../workspace/workspace.ts';

const LEARNERS = new Map([
  ['auto', ['Automatic tree', 'A small tree, made to be read, with probabilities that can be trusted.']],
  ['id3', ['ID3', 'The textbook tree: one branch for each value, chosen by information gain.']],
  ['c45', ['C4.5', 'Gain ratio, cuts on numbers and error-based pruning.']],
  ['cart', ['CART', 'Two-way splits, grown to full size unless you limit or prune it.']],
  ['chaid', ['CHAID', 'Merges the values that do not differ, and splits several ways where a test is significant.']],
  ['bagging', ['Bagging', 'Many trees, each on a resample of the rows.']],
  ['forest', ['Random forest', 'Many trees on resampled rows and random columns. Accurate, but too large to read.']],
  ['adaboost', ['AdaBoost', 'Small trees in turn, each attending to the mistakes of the last.']],
  ['boost', ['Gradient boosting', 'Trees that correct one another. Often the most accurate.']],
  ['naive-bayes', ['Naive Bayes', 'Takes each column as independent evidence.']],
  ...Object.entries(LIBRARY_NAMES).map(([library, name]): [string, string[]] => [
    library,
    [`${name} model`, 'Imported, without its training rows.'],
  ]),
]);

export function getLearnerName(algorithm: string): string {
  return LEARNERS.get(algorithm)?.[0] ?? algorithm;
}

export function getLearnerSummary(algorithm: string): string | undefined {
  return LEARNERS.get(algorithm)?.[1];
}

/**
 * Returns the options that retrain `model`, without `holdBack`, because validation holds out its own rows. The empty
 * `weight` of an unweighted model disables the dataset's default.
 */
export function getLearnerOptions({ settings, target }: Model): Options {
  const { holdBack: _holdBack, ...options } = settings as Options;
  return { weight: '', ...options, task: target.task };
}

/**
 * The options that validation trains in each round. Manual edits cannot be repeated on other rows, so an edited tree is
 * represented by its learner with the same number of leaves.
 */
export function getValidationOptions(model: Model): Options {
  const options = getLearnerOptions(model);
  if (!model.isEdited) return options;
  return { ...options, maxLeaves: model.leafCount, ...('alpha' in options && { alpha: undefined, prune: undefined }) };
}

/** Disregards the options that are empty. */
export function areOptionsEqual(first: object, second: object): boolean {
  const serializeOptions = (options: object): string =>
    JSON.stringify(
      Object.entries(options)
        .filter(([, value]) => value !== '' && value != null)
        .sort(),
    );
  return serializeOptions(first) === serializeOptions(second);
}
