import { Autocomplete, Button, Group, Select, Stack, Text } from '@mantine/core';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useAsyncAction } from '../../api/use-async-action.ts';
import { useGraphqlQuery, useModelQuery } from '../../api/use-graphql-query.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useDatasetParameter } from '../../workspace/renamed-dataset.ts';
import { useSession } from '../../workspace/session.ts';
import type { Model } from '../../workspace/workspace.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import type { ModelAlias } from './alias-history.tsx';
import { AliasHistory, MODEL_ALIAS } from './alias-history.tsx';
import { PREDICTION_DIFFERENCE, PredictionDifference } from './prediction-difference.tsx';

const MODEL_ALIASES = graphql(`query ModelAliases { modelAliases { ...ModelAlias } }`, [MODEL_ALIAS]);
const SET_ALIAS = graphql(`
  mutation SetModelAlias($alias: String!, $model: ID!, $version: Int, $step: Int) {
    setModelAlias(alias: $alias, model: $model, version: $version, step: $step) { step }
  }
`);

interface PromotionProps {
  readonly model: Model;
  readonly aliases: readonly ModelAlias[];
  readonly onChange: () => void;
}

function describeAlias(name: string, alias: ModelAlias | undefined, isServed: boolean): string {
  if (alias) return `“${name}” serves version ${alias.model.version} of ${isServed ? 'this model' : alias.model.name}.`;
  return name === '' ? 'Enter the name of a new or existing alias.' : `“${name}” is a new alias.`;
}

function Promotion({ model, aliases, onChange }: PromotionProps): ReactNode {
  const { dataset, datasetNames, refetch } = useWorkspace();
  const { canWrite } = useSession();
  const { runAction, isPending } = useAsyncAction();
  const [typedName, setTypedName] = useQueryState('alias');
  const [selectedDataset, setSelectedDataset] = useDatasetParameter('rows');
  // An alias of another dataset is never the default, so that it is not replaced by mistake.
  const defaultAlias =
    aliases.find((item) => item.model.id === model.id) ?? aliases.find((item) => item.model.dataset?.id === dataset.id);
  const text = typedName ?? defaultAlias?.name ?? '';
  const name = text.trim();
  const alias = aliases.find((item) => item.name === name);
  const isServed = alias?.model.id === model.id && alias.model.version === model.version;
  const isReplacement = alias !== undefined && !isServed;
  const variables = { baseline: alias?.model.reference ?? '', dataset: selectedDataset ?? dataset.name };
  const difference = useModelQuery(PREDICTION_DIFFERENCE, model, variables, !isReplacement);

  // The preconditions make the server reject a promotion whose comparison is out of date.
  const promoteModel = (): Promise<unknown> =>
    runMutation(SET_ALIAS, { alias: name, model: model.id, version: model.version, step: alias?.step ?? 0 }).finally(
      () => {
        onChange();
        refetch();
      },
    );

  return (
    <Stack>
      <Group align="end" gap="xs">
        <Autocomplete
          label="Alias"
          placeholder="Such as production"
          data={aliases.map((item) => item.name)}
          value={text}
          onChange={(value) => setTypedName(value)}
        />
        {isReplacement && (
          <Select
            label="Compare on"
            searchable
            allowDeselect={false}
            data={datasetNames}
            value={variables.dataset}
            onChange={(value) => setSelectedDataset(value)}
          />
        )}
        {canWrite && (
          <Button
            loading={isPending}
            disabled={name === '' || isServed || (isReplacement && difference.isFetching)}
            onClick={() => runAction(promoteModel)}
          >
            Promote this model
          </Button>
        )}
      </Group>
      <Text role="status" aria-label="Alias status" style={{ overflowWrap: 'anywhere' }}>
        {describeAlias(name, alias, alias?.model.id === model.id)}
        {isReplacement && alias.model.id === model.id && ` The model is now at version ${model.version}.`}
      </Text>
      {isReplacement && (
        <QueryBoundary result={difference} height={120}>
          {(data) => <PredictionDifference difference={data.model.comparePredictions} />}
        </QueryBoundary>
      )}
      {alias && <AliasHistory key={name} alias={alias} onChange={onChange} />}
    </Stack>
  );
}

export function ServingPanel({ model }: { model: Model }): ReactNode {
  const result = useGraphqlQuery(MODEL_ALIASES, {}, { revalidate: true });
  return (
    <Panel
      title="Serving"
      hint="Programs request predictions by alias. An alias serves one version of a model, and edits never change it."
    >
      <QueryBoundary result={result} height={96}>
        {({ modelAliases }) => <Promotion model={model} aliases={modelAliases} onChange={result.refetch} />}
      </QueryBoundary>
    </Panel>
  );
}
