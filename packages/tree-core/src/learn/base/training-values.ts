import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import type { BinnedFeature } from '../../split/input/binned-feature.ts';

/** The training features in the format of `bindFeatures`. */
export function getTrainingValues(binnedFeatures: readonly BinnedFeature[]): Float64Array[] {
  return binnedFeatures.map((binnedFeature) => {
    if (binnedFeature.kind === 'number') return binnedFeature.values;
    if (binnedFeature.intervals) return binnedFeature.intervals.values;
    const { codes } = binnedFeature;
    const featureValues = allocateSharedFloat64(codes.length);
    for (let row = 0; row < codes.length; row++) featureValues[row] = codes[row] < 0 ? Number.NaN : codes[row];
    return featureValues;
  });
}
