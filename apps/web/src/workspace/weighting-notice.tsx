import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { Notice } from '../ui/states.tsx';
import type { Weights } from './workspace.ts';
import { useWorkspace } from './workspace.ts';

const WEIGHTING = graphql(`
  query Weighting($dataset: String!, $target: String, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) { weighting(target: $target, weight: $weight, weightType: $weightType) { name type } }
  }
`);

const TYPE_DESCRIPTIONS = {
  frequency: 'a weight of 2 counts the row twice',
  sampling: 'intervals use the effective sample size',
};

/** States the weight column and the type that the server takes it as. The default is the weights of the workspace. */
export function WeightingNotice({ weights }: { weights?: Weights }): ReactNode {
  const { dataset, scope } = useWorkspace();
  const { weight, weightType } = weights ?? scope;
  const variables = { dataset: scope.dataset, target: scope.target, weight, weightType };
  const { data, isFetching } = useGraphqlQuery(WEIGHTING, variables, { pause: weight === null });
  const weighting = data?.dataset.weighting;
  if (weight === null || isFetching || !weighting) return null;
  const origin = weight === dataset.weight ? '' : ', as in the selected model';
  return (
    <Notice>
      Rates, averages and bars are weighted by “{weighting.name}”{origin}. It holds {weighting.type} weights:{' '}
      {TYPE_DESCRIPTIONS[weighting.type]}. Row counts are not weighted.
    </Notice>
  );
}
