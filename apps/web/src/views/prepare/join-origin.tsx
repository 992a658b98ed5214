import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Panel } from '../../ui/layout.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { JOIN_REPORT, JoinSummary } from './join-report.tsx';
import { useTableChange } from './use-table-change.tsx';

const JOIN_ORIGIN = graphql(
  `query JoinOrigin($dataset: String!) { dataset(name: $dataset) { join { left { name } right { name } report { ...JoinReport } } } }`,
  [JOIN_REPORT],
);
export const REFRESH_DATASET = graphql(
  `mutation RefreshDataset($dataset: String!) { job: refreshDataset(dataset: $dataset) { id } }`,
);

/** Renders nothing unless the dataset is the result of a join. */
export function JoinOrigin(): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite } = useSession();
  const change = useTableChange();
  const join = useGraphqlQuery(JOIN_ORIGIN, { dataset: dataset.name }).data?.dataset.join;
  if (!join) return null;
  const [left, right] = [join.left, join.right].map((side) => side?.name ?? 'a deleted dataset');
  const refreshButton = canWrite && join.left && join.right && (
    <Button
      variant="default"
      size="xs"
      disabled={change.isPending}
      onClick={() => change.start(() => runMutation(REFRESH_DATASET, { dataset: dataset.name }))}
    >
      Join again
    </Button>
  );
  return (
    <Panel
      title="How this dataset was joined"
      hint={`From ${left} and ${right}, on ${join.report.keys.map((key) => key.left).join(', ')}. After either gets new rows, join again.`}
      actions={refreshButton}
    >
      <Stack gap="sm">
        {change.status}
        <JoinSummary report={join.report} />
      </Stack>
    </Panel>
  );
}
