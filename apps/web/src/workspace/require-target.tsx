import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.ts';
import { useGraphqlQuery } from '../api/use-graphql-query.ts';
import { QueryBoundary } from '../ui/states.tsx';
import { NoModel } from './require-model.tsx';
import { useWorkspace, WorkspaceContext } from './workspace.ts';

const TARGET_TASK = graphql(
  `query TargetTask($dataset: String!, $target: String) { dataset(name: $dataset) { outcome(target: $target) { task } } }`,
);

/** Renders `children` once the target and its task are known. Without a model, the server may have to infer the task. */
export function RequireTarget({ children }: { children: ReactNode }): ReactNode {
  const workspace = useWorkspace();
  const { dataset, target, task } = workspace.scope;
  const result = useGraphqlQuery(TARGET_TASK, { dataset, target }, { pause: target === null || task !== null });
  if (target === null) return <NoModel />;
  if (task !== null) return <WorkspaceContext value={{ ...workspace, task }}>{children}</WorkspaceContext>;
  return (
    <QueryBoundary result={result} height={420}>
      {(data) => (
        <WorkspaceContext value={{ ...workspace, task: data.dataset.outcome.task }}>{children}</WorkspaceContext>
      )}
    </QueryBoundary>
  );
}
