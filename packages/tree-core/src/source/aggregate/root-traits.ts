import { createGrowerConfig } from '../../learn/base/grower-config.ts';
import type { TrainingContext } from '../../learn/base/learner.ts';
import {
  type FeatureTraits,
  MIN_ROOT_GAIN_FRACTION,
  withFeaturePenalties,
} from '../../split/selection/select-split.ts';
import type { AggregateSource } from './aggregate-source.ts';
import { queryHistograms } from './node-histograms.ts';
import { searchHistograms } from './split-search.ts';
import { createUsableRowsCondition } from './target.ts';

/** `getRootTraits` from aggregates. */
export async function queryRootTraits(
  source: AggregateSource,
  context: TrainingContext,
): Promise<readonly FeatureTraits[]> {
  const { target, features, within } = context;
  const { params, traits } = createGrowerConfig(context);
  if (params.selection !== 'penalized' || features.length === 0) return traits;
  const names = features.map(({ name }) => name);
  const histograms = await queryHistograms(source, target, [createUsableRowsCondition(target, within)], names);
  const [{ candidates }] = await searchHistograms(histograms, features, params, MIN_ROOT_GAIN_FRACTION);
  return withFeaturePenalties(traits, candidates);
}
