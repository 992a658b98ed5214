import type { Model } from '@leafwise/tree-core';
import type { WeightType } from '@leafwise/tree-core/internal';
import { formatNumber } from '@leafwise/tree-core/internal';

/** A result whose `weightType` is null if it is unweighted. */
export interface Weighted {
  readonly weightType: WeightType | null;
}

/** A model of format 1 has no weight type, and took all weights as frequencies. */
export function getModelWeighting({ settings }: Pick<Model, 'settings'>): Weighted {
  return { weightType: settings.weight === undefined ? null : (settings.weightType ?? 'frequency') };
}

/** Marks the heading of a rate, a mean or a fraction. */
export function markWeighted(heading: string, { weightType }: Weighted): string {
  return weightType ? `${heading} (weighted)` : heading;
}

/** The suffix of a title. */
export function formatWeighting({ weightType }: Weighted): string {
  return weightType ? `, with ${weightType} weights` : '';
}

/** The headings of `formatSizeCells`. */
export function listSizeHeadings({ weightType }: Weighted, countHeading = 'Rows'): string[] {
  return weightType ? [countHeading, 'Weight'] : [countHeading];
}

export function formatSizeCells({ weightType }: Weighted, rowCount: number, weight: number): string[] {
  return (weightType ? [rowCount, weight] : [rowCount]).map((size) => formatNumber(size));
}
