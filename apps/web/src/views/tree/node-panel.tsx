import { Button, Group, Modal, Stack } from '@mantine/core';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { BarList } from '../../charts/bar-list.tsx';
import { appendCondition } from '../../segment/append-condition.ts';
import { Distribution } from '../../table/distribution.tsx';
import { VALUE_GROUP } from '../../task/value-group.ts';
import { NodeCard, type NodeProps, useNodeCard } from '../../tree/node-card.tsx';
import { isWeightedTree } from '../../tree/tree.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Section } from '../../ui/layout.tsx';
import { NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';
import { NodeRows } from './node-rows.tsx';
import { WorkedSteps } from './worked-steps.tsx';

const SPLIT_DISTRIBUTION = graphql(
  `query SplitDistribution($model: ID!, $node: Int!, $splitNode: Int!, $column: String) {
    model(id: $model) {
      features { name type notation }
      nodes(ids: [$splitNode]) { split { column cuts } }
      splitDistribution(node: $node, column: $column, labels: 10) { ...ValueGroup }
    }
  }`,
  [VALUE_GROUP],
);

const CANDIDATE_SCORES = graphql(`
  query CandidateScores($model: ID!, $node: Int!, $asLeaf: Boolean) {
    model(id: $model) {
      steps(node: $node, unit: bits, asLeaf: $asLeaf) { candidates { name score chosen tied } }
    }
  }
`);

const MAX_CANDIDATES = 5;

function SplitDistribution({ tree, nodeId, onSelect }: NodeProps & { onSelect: (query: string) => void }): ReactNode {
  const { split, parent } = tree.nodes[nodeId];
  const splitNodeId = split ? nodeId : (parent ?? 0);
  const name = tree.nodes[splitNodeId].split?.column;
  const variables = { node: nodeId, splitNode: splitNodeId, column: name };
  const result = useModelQuery(SPLIT_DISTRIBUTION, tree, variables, name === undefined);
  if (name === undefined) return null;
  return (
    <Section title={`These rows by ${name}`}>
      <QueryBoundary result={result} height={120}>
        {({ model: { features, nodes, splitDistribution } }) => {
          const column = features.find((feature) => feature.name === nodes[0].split?.column);
          return (
            column && (
              <Distribution
                column={column}
                groups={splitDistribution}
                target={tree.target}
                isWeighted={isWeightedTree(tree)}
                thresholds={nodes[0].split?.cuts}
                onSelect={onSelect}
              />
            )
          );
        }}
      </QueryBoundary>
    </Section>
  );
}

function CandidateScores({ tree, nodeId }: NodeProps): ReactNode {
  const isLeaf = !tree.nodes[nodeId].split;
  const result = useModelQuery(CANDIDATE_SCORES, tree, { node: nodeId, asLeaf: isLeaf });
  const candidates = result.data?.model.steps.candidates ?? [];
  const isOutscored = !isLeaf && candidates.length > 0 && !candidates[0].chosen;
  return (
    <Section
      title={isLeaf ? 'What could split it further' : 'The split and its runners-up'}
      hint={`The best that each column gains here.${isOutscored ? ' “Worked steps” shows why the highest gain was not taken.' : ''}`}
    >
      <QueryBoundary result={result} height={120}>
        {({ model: { steps } }) =>
          steps.candidates.length === 0 ? (
            'Nothing splits these rows any further.'
          ) : (
            <BarList
              format={(score) => formatNumber(score, 3)}
              bars={steps.candidates
                .filter(({ chosen }, index) => chosen || index < MAX_CANDIDATES)
                .map(({ name, score, chosen, tied }) => ({
                  label: chosen ? `✓ ${name}` : tied ? `${name} (tied)` : name,
                  value: score,
                  color: chosen ? 'var(--accent)' : 'var(--border-strong)',
                }))}
            />
          )
        }
      </QueryBoundary>
    </Section>
  );
}

function getModelNotices({ isStale, problem, within, notices, warnings, origin }: Model): string[] {
  return [
    ...(origin
      ? ['This tree was imported. Its counts and rates are those of the table, and its predictions those of its file.']
      : []),
    ...(isStale && !problem && !origin
      ? ['The dataset has changed since this tree was grown. Retrain it to use the current rows and columns.']
      : []),
    ...(within ? [`Grown only on the rows where ${within.description}.`] : []),
    ...notices.filter((notice) => !warnings.includes(notice)),
  ];
}

export function NodePanel({ model, ...props }: NodeProps & { model: Model }): ReactNode {
  const { getViewHref } = useWorkspace();
  const router = useRouter();
  const result = useNodeCard(props);
  const [dialog, setDialog] = useQueryState(
    'show',
    parseAsStringLiteral(['rows', 'steps']).withOptions({ history: 'push' }),
  );
  const query = result.data?.model.nodes[0].query ?? '';
  return (
    <Stack gap="lg">
      <QueryBoundary result={result} height={240}>
        {(data) => <NodeCard {...data} tree={props.tree} />}
      </QueryBoundary>
      <Group gap="xs">
        <Button
          size="xs"
          variant="light"
          component={Link}
          prefetch={false}
          href={getViewHref('segments', { q: query })}
        >
          Open as a segment
        </Button>
        <Button size="xs" variant="default" onClick={() => setDialog('rows')}>
          Rows
        </Button>
        {!model.origin && (
          <Button size="xs" variant="default" onClick={() => setDialog('steps')}>
            Worked steps
          </Button>
        )}
      </Group>
      <SplitDistribution
        {...props}
        onSelect={(condition) => router.push(getViewHref('segments', { q: appendCondition(query, condition) }))}
      />
      {!model.origin && <CandidateScores {...props} />}
      {props.nodeId === 0 ? (
        <NoticeList notices={getModelNotices(model)} />
      ) : (
        <Section title="The rule as a query">
          <CodeBlock label="rule" text={query} />
        </Section>
      )}
      <Modal
        opened={dialog !== null}
        onClose={() => setDialog(null)}
        size={1000}
        title={dialog === 'rows' ? 'The rows of this node' : 'Worked steps'}
      >
        {dialog === 'rows' && <NodeRows {...props} />}
        {dialog === 'steps' && <WorkedSteps {...props} />}
      </Modal>
    </Stack>
  );
}
