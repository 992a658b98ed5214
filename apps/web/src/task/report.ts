import type { ResultOf } from 'gql.tada';
import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';

export const REPORT = graphql(`
  fragment Report on Report {
    rowCount weightType accuracy baselineAccuracy kappa logLoss brier expectedCost baselineCost auc rmse baselineRmse mae r2 confusion
    classes {
      label support precision recall f1 auc ks averagePrecision bestThreshold
      curve { threshold truePositiveRate falsePositiveRate share lift precision }
      calibration { predicted observed weight }
    }
    residuals { actual predicted }
    concordance baselineBrier qini policyValue treatAllValue treatNoneValue qiniCurve { share gain }
  }
`);

export interface ConfusionCell {
  readonly actual: string;
  readonly predicted: string;
}

export interface ReportProps {
  readonly report: Report;
  /** The summary has .632+ estimates, whereas the AUC and the details are of the out-of-bag predictions. */
  readonly isBootstrap?: boolean;
  readonly renderCellRows?: (cell: ConfusionCell) => ReactNode;
}

export type Report = Omit<ResultOf<typeof REPORT>, '__typename'>;
