import { useQueryState } from 'nuqs';
import { graphql } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { useWorkspace } from './workspace.ts';

export const RENAMED_DATASET = graphql(
  `query RenamedDataset($name: String!) { renamedDataset(name: $name) { name models { id } } }`,
);

/** A URL parameter that names a second dataset. A former name resolves to the current one. */
export function useDatasetParameter(parameter: string): [string | null, (name: string | null) => void] {
  const [name, setName] = useQueryState(parameter, { history: 'push' });
  const { datasetNames } = useWorkspace();
  const isCurrent = name === null || datasetNames.includes(name);
  const { data } = useGraphqlQuery(RENAMED_DATASET, { name: name ?? '' }, { pause: isCurrent });
  return [isCurrent ? name : (data?.renamedDataset?.name ?? name), setName];
}
