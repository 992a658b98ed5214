import { List, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Cell } from '../../api/graphql.ts';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model } from '../../workspace/workspace.ts';

const REASONS = graphql(`
  query Reasons($model: ID!, $values: [ColumnValue!]) {
    model(id: $model) { predict(values: $values) { reasons { column sentence } } }
  }
`);

const MAX_REASONS = 3;

interface ReasonsProps {
  readonly model: Model;
  readonly values: { column: string; value: Cell | null }[];
}

export function Reasons({ model, values }: ReasonsProps): ReactNode {
  return (
    <Panel title="Reasons" hint="The strongest effects on this prediction. An empty field counts as missing here.">
      <QueryBoundary result={useModelQuery(REASONS, model, { values })} height={72}>
        {({ model: { predict } }) =>
          predict.reasons.length === 0 ? (
            <Text c="dimmed">No column affects this prediction.</Text>
          ) : (
            <List type="ordered" spacing={6}>
              {predict.reasons.slice(0, MAX_REASONS).map(({ column, sentence }) => (
                <List.Item key={column} style={{ overflowWrap: 'anywhere' }}>
                  {sentence}
                </List.Item>
              ))}
            </List>
          )
        }
      </QueryBoundary>
    </Panel>
  );
}
