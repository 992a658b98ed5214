import type { Feature } from '../../model/model.ts';
import { getMonotonicConstraints } from '../../model/monotonic/constraints.ts';
import { type LearnerSettings, MAX_DEPTH } from '../../model/settings.ts';
import type { Team } from '../../runtime/executor.ts';
import { CART_PARAMS, type SplitterParams } from '../../split/criterion/splitter-params.ts';
import { createBinMatrix } from '../../split/input/bin-matrix.ts';
import type { FeatureTraits } from '../../split/selection/select-split.ts';
import type { Target } from '../../table/target-column.ts';
import { getTask } from '../../task/registry.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import type { Learner, TrainingContext } from './learner.ts';

/** The learner's splitter parameters, overridden by the options. */
export function resolveSplitterParams(learner: Learner, { task }: Target, settings: LearnerSettings): SplitterParams {
  const requested = learner.options.includes('criterion') ? settings.criterion : undefined;
  const { minLeaf, minGain = 0, significance } = settings;
  const preset = { ...CART_PARAMS, ...learner.splitter };
  const { impurityNames } = getTask({ task });
  const preferred = requested === 'gain-ratio' ? 'entropy' : (requested ?? preset.criterion);
  const criterion = impurityNames.includes(preferred) ? preferred : impurityNames[0];
  let { selection } = preset;
  if (requested === 'gain-ratio' && selection === 'gain') selection = 'ratio';
  if (requested && requested !== 'gain-ratio' && selection === 'c45') selection = 'gain';
  return {
    ...preset,
    criterion,
    selection,
    minLeaf: minLeaf ?? learner.minLeafByTask?.[task] ?? preset.minLeaf,
    minGain: criterion === 'entropy' ? minGain * Math.LN2 : minGain,

    significance: significance ?? preset.significance,
  };
}

function getFeatureTraits({ type, labels }: Feature, isBinned: boolean, rowCount: number): FeatureTraits {
  return { isNumeric: type !== 'category' && !isBinned, hasManyLabels: labels.length >= 0.3 * rowCount };
}

/** Pooling takes time that grows faster than the leaf count, and removes the finest splits anyway. */
const MONOTONIC_LEAF_FRACTION = 1 / 2000;

/** The minimum leaf size that follows from the size of the table; undefined if it would be below 2. */
export function computeDefaultMinLeaf({ learner, settings, allRows, weights }: TrainingContext): number | undefined {
  const fraction = learner.minLeafFraction ?? (settings.monotonic?.length ? MONOTONIC_LEAF_FRACTION : 0);
  const weight = weights && fraction > 0 ? allRows.reduce((sum, row) => sum + weights[row], 0) : allRows.length;
  return fraction * weight >= 2 ? Math.floor(fraction * weight) : undefined;
}

export function createGrowerConfig(context: TrainingContext): GrowerConfig {
  const { learner, binnedFeatures, splitTarget, settings, features, rows } = context;
  const minLeaf = settings.minLeaf ?? computeDefaultMinLeaf(context);
  return {
    binnedFeatures,
    splitTarget,
    params: resolveSplitterParams(learner, context.target, { ...settings, minLeaf }),
    constraints: getMonotonicConstraints(context),
    maxDepth: settings.maxDepth ?? MAX_DEPTH,
    maxLeaves: settings.maxLeaves ?? Infinity,
    minTotalGain: 0,
    maxFeatures: null,
    seed: settings.seed,
    traits: features.map((feature, index) =>
      getFeatureTraits(feature, binnedFeatures[index].kind === 'category', rows.length),
    ),
  };
}

/** The bin matrix pays off for a whole tree, not for one node. */
export function withBinMatrix(config: GrowerConfig, { rows }: TrainingContext, team?: Team): GrowerConfig {
  return config.maxDepth > 1
    ? { ...config, matrix: createBinMatrix(config.binnedFeatures, rows.length, team) }
    : config;
}
