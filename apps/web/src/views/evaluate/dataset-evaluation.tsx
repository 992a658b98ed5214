import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { REPORT } from '../../task/report.ts';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';
import { ReportPanels } from './report-panels.tsx';
import { useTestDataset } from './use-test-dataset.tsx';

const ASSESS_MODEL = graphql(
  `query Assess($model: ID!, $dataset: String!) { model(id: $model) { assess(dataset: $dataset) { ...Report } } }`,
  [REPORT],
);

export function DatasetEvaluation({ model }: { model: Model }): ReactNode {
  const { name, control, biasNotice } = useTestDataset(model);
  const result = useModelQuery(ASSESS_MODEL, model, { dataset: name });
  return (
    <>
      {control}
      {biasNotice}
      <QueryBoundary result={result} height={420}>
        {(data) => <ReportPanels report={data.model.assess} title={`On ${name}`} />}
      </QueryBoundary>
    </>
  );
}
