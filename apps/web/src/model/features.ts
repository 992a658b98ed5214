import { graphql } from '../api/graphql.ts';

export const FEATURES = graphql(
  `query Features($model: ID!) { model(id: $model) { features { name type notation labels labelCount hasTime isUsed } } }`,
);
