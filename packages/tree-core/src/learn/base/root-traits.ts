import type { Team } from '../../runtime/executor.ts';
import { createSample } from '../../split/input/sample.ts';
import {
  type FeatureTraits,
  MIN_ROOT_GAIN_FRACTION,
  withFeaturePenalties,
} from '../../split/selection/select-split.ts';
import { Splitter } from '../../split/splitter.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import type { TrainingContext } from './learner.ts';

const traitsCache = new WeakMap<TrainingContext['rows'], readonly FeatureTraits[]>();

/** The traits that training selected splits with: `config.traits`, with any feature penalties that the root sets. */
export function getRootTraits(context: TrainingContext, config: GrowerConfig, team?: Team): readonly FeatureTraits[] {
  if (config.params.selection !== 'penalized') return config.traits;
  return traitsCache.getOrInsertComputed(context.rows, (rows) => {
    const splitter = new Splitter(config, rows.length, team);
    splitter.rows.load(createSample(rows, context.weights));
    if (splitter.rows.isPure) return config.traits;
    return withFeaturePenalties(
      config.traits,
      splitter.findCandidates(splitter.allFeatures, null, null, MIN_ROOT_GAIN_FRACTION),
    );
  });
}
