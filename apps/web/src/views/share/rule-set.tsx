import { formatCount } from '@leafwise/tree-core/internal';
import { Anchor, Button, Stack, Text } from '@mantine/core';
import Link from 'next/link';
import { parseAsBoolean, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { ClassLabel } from '../../charts/class-marks.tsx';
import { appendCondition } from '../../segment/append-condition.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { getModelWeights, type Model, useWorkspace } from '../../workspace/workspace.ts';

const RULE_SET = graphql(`
  query RuleSet($model: ID!) {
    model(id: $model) { ruleSet { defaultClass accuracy rules { query description prediction rowCount correct pessimisticAccuracy } } }
  }
`);

function Rules({ model }: { model: Model }): ReactNode {
  const { getViewHref } = useWorkspace();
  const result = useModelQuery(RULE_SET, model, {});
  const isWeighted = getModelWeights(model).weight !== null;
  const classes = model.target.classes ?? [];
  return (
    <QueryBoundary result={result}>
      {({ model: { ruleSet } }) => (
        <Stack gap="xs">
          <Text>
            {formatCount(ruleSet.rules.length, 'rule')}, right on {formatPercent(ruleSet.accuracy)} of the training{' '}
            {isWeighted ? 'weight' : 'rows'}. A row that meets none is called <b>{ruleSet.defaultClass}</b>.
          </Text>
          {ruleSet.rules.length > 0 && (
            <DataTable
              label="Rules in order"
              items={ruleSet.rules}
              pageSize={12}
              columns={[
                {
                  title: 'If',
                  cell: ({ query, description }) => (
                    <Anchor
                      component={Link}
                      inherit
                      href={getViewHref('segments', { q: appendCondition(model.within?.query ?? '', query) })}
                    >
                      {description}
                    </Anchor>
                  ),
                },
                {
                  title: 'Then',
                  width: '20%',
                  cell: ({ prediction }) => <ClassLabel label={prediction} index={classes.indexOf(prediction)} />,
                },
                { title: 'Rows', numeric: true, cell: ({ rowCount }) => formatNumber(rowCount) },
                isWeighted
                  ? {
                      title: 'Weighted accuracy, at least',
                      numeric: true,
                      cell: (rule) => formatPercent(rule.pessimisticAccuracy),
                    }
                  : {
                      title: 'Right',
                      numeric: true,
                      cell: ({ correct, rowCount }) => formatPercent(correct / rowCount),
                    },
              ]}
            />
          )}
        </Stack>
      )}
    </QueryBoundary>
  );
}

/** Simplification evaluates every rule on every row, so it runs only on request. */
export function RuleSetPanel({ model }: { model: Model }): ReactNode {
  const [isShown, setShown] = useQueryState(
    'rules',
    parseAsBoolean.withDefault(false).withOptions({ history: 'push' }),
  );
  return (
    <Panel
      title="Simplified rules"
      hint="The tree without the conditions that add nothing. Rules may overlap, and the first that fits a row decides. Click one to open its rows as a segment."
    >
      {isShown ? (
        <Rules model={model} />
      ) : (
        <Button variant="default" onClick={() => setShown(true)}>
          Show the rules
        </Button>
      )}
    </Panel>
  );
}
