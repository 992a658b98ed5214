import type { ResultOf } from 'gql.tada';
import { graphql } from '../api/graphql.ts';

export const TARGET_STATISTICS = graphql(`
  fragment TargetStatistics on Figures {
    rowCount missingTarget weight weightType mean low high deviation lift
    classes { label count weight probability low high lift }
    outcomeLabel goal recommended estimator estimationRowCount
    arms { arm rowCount outcome }
    effects { treatment effect low high isHarmful }
    survival { eventCount median horizon restrictedMean probability low high lift curve { time probability low high } }
  }
`);

export type TargetStatistics = Omit<ResultOf<typeof TARGET_STATISTICS>, '__typename'>;

/** The total weight; null if the statistics are unweighted. */
export function getWeight({ weight, weightType }: Pick<TargetStatistics, 'weight' | 'weightType'>): number | null {
  return weightType === null ? null : weight;
}

export interface MetricValue {
  readonly value: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly lift: number | null;
}

export interface StatisticsProps {
  readonly statistics: TargetStatistics;
  /** The statistics of the whole table. */
  readonly base: TargetStatistics;
  /** The statistics of an adjacent card, whose bar must use the same scale. */
  readonly peer?: TargetStatistics;
  readonly isAllRows: boolean;
}

export interface ClassSelection {
  readonly classes: readonly { readonly label: string; readonly weight: number }[];
  readonly selectedLabel: string | null;
  readonly onSelect: (label: string | null) => void;
}
