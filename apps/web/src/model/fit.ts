import { graphql } from '../api/graphql.ts';

export const FIT = graphql(`
  query Fit($model: ID!) {
    model(id: $model) {
      leafCount
      fit { training { rowCount accuracy logLoss rmse concordance policyValue } heldOut { rowCount accuracy logLoss rmse concordance policyValue } }
    }
  }
`);
