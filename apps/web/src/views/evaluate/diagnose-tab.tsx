import { Group, MultiSelect, Select } from '@mantine/core';
import { parseAsNativeArrayOf, parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery, useModelQuery } from '../../api/use-graphql-query.ts';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';
import { DIAGNOSIS, DiagnosisPanels } from './diagnosis-panels.tsx';
import { useTestDataset } from './use-test-dataset.tsx';

const COLUMNS = graphql(
  `query ScoreCandidates($dataset: String!) { dataset(name: $dataset) { columns { name type } } }`,
);
const DIAGNOSE_MODEL = graphql(
  `query DiagnoseModel($model: ID!, $dataset: String!, $options: DiagnosisOptions) {
    model(id: $model) { diagnose(dataset: $dataset, options: $options) { ...Diagnosis } }
  }`,
  [DIAGNOSIS],
);
const DIAGNOSE_SCORES = graphql(
  `query DiagnoseScores($dataset: String!, $scoreColumn: [String!]!, $target: String, $task: Task, $options: DiagnosisOptions) {
    dataset(name: $dataset) { diagnoseScores(scoreColumn: $scoreColumn, target: $target, task: $task, options: $options) { ...Diagnosis } }
  }`,
  [DIAGNOSIS],
);

/** Diagnoses the model or, if the URL names score columns, those columns against the model's target. */
export function DiagnoseTab({ model }: { model: Model }): ReactNode {
  const { name: dataset, control, biasNotice } = useTestDataset(model);
  const [scoreColumn, setScoreColumn] = useQueryState('score', parseAsNativeArrayOf(parseAsString));
  const [requestedClass, setClass] = useQueryState('class');
  const { name: target, task, classes } = model.target;
  const options = { class: classes?.find((label) => label === requestedClass) };
  const usesScores = scoreColumn.length > 0;
  const columns = useGraphqlQuery(COLUMNS, { dataset }).data?.dataset.columns ?? [];
  const modelResult = useModelQuery(DIAGNOSE_MODEL, model, { dataset, options }, usesScores);
  const scoreResult = useGraphqlQuery(
    DIAGNOSE_SCORES,
    { dataset, scoreColumn, target, task, options },
    { pause: !usesScores },
  );
  const result = usesScores
    ? { ...scoreResult, data: scoreResult.data?.dataset.diagnoseScores }
    : { ...modelResult, data: modelResult.data?.model.diagnose };
  return (
    <>
      <Group gap="xs" align="start">
        {control}
        <MultiSelect
          aria-label="Score columns"
          placeholder={usesScores ? undefined : 'This model, or choose a column of scores'}
          w={320}
          searchable
          data={columns.filter(({ name, type }) => type === 'number' && name !== target).map(({ name }) => name)}
          value={scoreColumn}
          onChange={setScoreColumn}
        />
        {classes?.length ? (
          <Select
            aria-label="Class"
            leftSection="Class"
            leftSectionWidth={54}
            w={220}
            placeholder="Most probable"
            searchable
            data={classes}
            value={options.class ?? result.data?.label ?? null}
            onChange={(label) => setClass(label)}
          />
        ) : null}
      </Group>
      {!usesScores && biasNotice}
      <QueryBoundary result={result} height={420}>
        {(diagnosis) => <DiagnosisPanels diagnosis={diagnosis} dataset={dataset} />}
      </QueryBoundary>
    </>
  );
}
