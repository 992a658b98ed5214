import { formatCandidateName, listScoreColumns, selectExplainedCandidates } from '@leafwise/tree-core/internal';
import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import type { NodeProps } from '../../tree/node-card.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { DataTable } from '../../ui/data-table.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Section } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';

const STEPS = graphql(`
  query Steps($model: ID!, $node: Int!, $unit: EntropyUnit, $asLeaf: Boolean) {
    model(id: $model) {
      steps(node: $node, unit: $unit, asLeaf: $asLeaf) {
        measure formula rule decision isManual gainName scoreName
        candidates {
          name branchCount branchImpurity score penalty selectionScore chosen tied isEligible isPreferred formulas
        }
      }
    }
  }
`);

/** Shows the step-by-step calculation of a node's split. */
export function WorkedSteps({ tree, nodeId }: NodeProps): ReactNode {
  const [unit, unitControl] = useSegmentedControl('unit', 'Unit', { bits: 'Bits', nats: 'Nats' }, 'xs');
  const result = useModelQuery(STEPS, tree, { node: nodeId, unit, asLeaf: !tree.nodes[nodeId].split });
  return (
    <QueryBoundary result={result} height={320}>
      {({ model: { steps } }) => {
        type Candidate = (typeof steps.candidates)[number];
        const explained = selectExplainedCandidates(steps.candidates);
        return (
          <Stack gap="lg">
            <Section title="1. Measure the node" actions={steps.measure === 'entropy' && unitControl}>
              <CodeBlock label="node’s arithmetic" text={steps.formula} />
            </Section>
            <Section title="2. Try each column">
              <Stack gap="sm">
                {explained.length === 0 && <Text c="dimmed">No column splits these rows.</Text>}
                {explained.map(({ name, chosen, formulas }) => (
                  <Stack key={`${chosen} ${name}`} gap={4}>
                    <Text fw={500}>
                      {name}
                      {chosen && steps.isManual && ' (split by hand)'}
                    </Text>
                    <CodeBlock label={`arithmetic of ${name}`} text={formulas.join('\n')} />
                  </Stack>
                ))}
              </Stack>
            </Section>
            <Section title="3. Choose" hint={steps.rule}>
              <DataTable
                label="Candidate splits"
                items={steps.candidates}
                isSelected={({ chosen }) => chosen}
                columns={[
                  { title: 'Column', cell: (candidate) => formatCandidateName(candidate, steps.isManual) },
                  { title: 'Branches', numeric: true, cell: ({ branchCount }) => branchCount },
                  ...listScoreColumns(steps).map(({ key, title }) => ({
                    title,
                    numeric: true,
                    cell: (candidate: Candidate) => formatNumber(candidate[key]),
                  })),
                ]}
              />
              <Text mt="sm" fw={500}>
                {steps.decision}
              </Text>
            </Section>
          </Stack>
        );
      }}
    </QueryBoundary>
  );
}
