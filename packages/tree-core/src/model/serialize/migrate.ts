import type { Model } from '../model.ts';
import { createWeightedCounts } from '../training-stats.ts';
import { BALANCED_SCALE_WARNING } from '../warnings.ts';

/** Fills in what format 2 added. Predictions do not change. */
export function migrateVersion1(model: Model): Model {
  const { weight, balance } = model.settings;
  if (balance) return { ...model, notices: [...model.notices, BALANCED_SCALE_WARNING] };
  // Version 1 took all weights as frequencies. Its node statistics are the weighted counts unless costs scaled them.
  if (model.kind !== 'tree' || weight === undefined || model.costs) return model;
  const { tree } = model;
  return {
    ...model,
    tree: { ...tree, weightedCounts: createWeightedCounts(tree, tree.stats, (node) => tree.cover[node]) },
  };
}
