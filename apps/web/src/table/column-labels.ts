import { graphql } from '../api/graphql.ts';

/** All labels of a category column, in its order. It fails for more than 1,000. */
export const COLUMN_LABELS = graphql(`
  query ColumnLabels($dataset: String!, $column: String!) {
    dataset(name: $dataset) { outcome(target: $column, task: classification) { classes } }
  }
`);
