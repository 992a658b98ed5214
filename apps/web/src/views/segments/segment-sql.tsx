import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { DIALECTS } from '../../segment/sql-dialects.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const SEGMENT_SQL = graphql(`
  query SegmentSql($dataset: String!, $query: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType, $dialect: SqlDialect!) {
    dataset(name: $dataset) { segment(query: $query, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { sql(dialect: $dialect) } }
  }
`);

export function SegmentSql({ query }: { query: string }): ReactNode {
  const [dialect, dialectControl] = useSegmentedControl('dialect', 'Database', DIALECTS, 'xs');
  return (
    <Panel title="As SQL" hint="Picks the same rows in your database." actions={dialectControl}>
      <QueryBoundary result={useGraphqlQuery(SEGMENT_SQL, { ...useWorkspace().scope, query, dialect })} height={44}>
        {({ dataset }) => <CodeBlock label="SQL" text={`WHERE ${dataset.segment.sql}`} />}
      </QueryBoundary>
    </Panel>
  );
}
