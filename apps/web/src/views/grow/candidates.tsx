import { formatCount, hasScoreTask } from '@leafwise/tree-core/internal';
import { Button, Group, Paper, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { BarRow, BarRows } from '../../charts/bar-list.tsx';
import { computeDomain } from '../../charts/value-bar.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { NodeProps } from '../../tree/node-card.tsx';
import { isWeightedTree } from '../../tree/tree.ts';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useShowMore } from '../../ui/use-show-more.tsx';
import { useModelSettings } from '../../workspace/workspace.ts';
import type { Editor, SplitSpec } from './use-editor.ts';

const CANDIDATES = graphql(`
  query Candidates($model: ID!, $node: Int!) {
    model(id: $model) {
      steps(node: $node, unit: bits) {
        weight gainName rule
        candidates {
          name score chosen isPreferred branchCount split { cuts groups }
          branches { label weight classWeights: counts mean }
        }
      }
    }
  }
`);

type Candidate = ResultOf<typeof CANDIDATES>['model']['steps']['candidates'][number];

const INITIAL_CANDIDATE_COUNT = 6;
const MAX_BRANCHES = 4;
/** A split with more branches or labels than this is too long to edit, so its dialog starts empty. */
const [MAX_EDITABLE_BRANCHES, MAX_EDITABLE_LABELS] = [20, 200];

function toSplitSpec({ name, split, branchCount }: Candidate): SplitSpec {
  const isEditable = branchCount <= MAX_EDITABLE_BRANCHES && (split?.groups?.flat().length ?? 0) <= MAX_EDITABLE_LABELS;
  return { column: name, ...(isEditable && { cuts: split?.cuts ?? undefined, groups: split?.groups ?? undefined }) };
}

interface BranchesProps {
  readonly candidate: Candidate;
  /** Set unless the training weights are row counts. Training rescales weights, so a branch shows its fraction of this. */
  readonly nodeWeight: number | undefined;
}

function Branches({ candidate: { branches, branchCount }, nodeWeight }: BranchesProps): ReactNode {
  const formatBranchSize = (weight: number): string =>
    nodeWeight ? `${formatPercent(weight / nodeWeight)} of weight` : formatCount(weight, 'row');
  const { GroupBar, formatGroupValue } = useTaskRenderer();
  const meanDomain = computeDomain(branches.map(({ mean }) => mean));
  return (
    <Text component="div" size="xs">
      <BarRows>
        {branches.slice(0, MAX_BRANCHES).map((branch) => (
          <BarRow
            key={branch.label}
            label={branch.label}
            value={formatGroupValue(formatBranchSize(branch.weight), branch)}
          >
            <GroupBar {...branch} meanDomain={meanDomain} />
          </BarRow>
        ))}
      </BarRows>
      {branchCount > MAX_BRANCHES && `and ${branchCount - MAX_BRANCHES} more`}
    </Text>
  );
}

export function Candidates({
  editor,
  onAdjust,
  tree,
  nodeId,
}: NodeProps & { editor: Editor; onAdjust: (split: SplitSpec) => void }): ReactNode {
  const result = useModelQuery(CANDIDATES, tree, { node: nodeId });
  const steps = result.data?.model.steps;
  const [candidates, showMoreButton] = useShowMore(
    steps?.candidates.toSorted((a, b) => Number(b.isPreferred) - Number(a.isPreferred)) ?? [],
    INITIAL_CANDIDATE_COUNT,
  );
  const { holdBack, balance, costs } = useModelSettings();
  // C4.5 distributes a row with a missing value over several branches, which makes the weight fractional.
  const isRowCount = !isWeightedTree(tree) && !balance && !costs && Number.isInteger(steps?.weight);
  const disabled = editor.isDisabled || result.isFetching;
  return (
    <QueryBoundary result={result} height={300}>
      {() => (
        <Stack gap={8}>
          {Boolean(holdBack) && (
            <Text size="xs" c="dimmed">
              Gains and branches are of this node’s{' '}
              {isRowCount ? formatCount(steps?.weight ?? 0, 'training row') : 'training rows'}, without the held-out
              ones.
            </Text>
          )}
          {hasScoreTask(tree.target) && (
            <Text size="xs" c="dimmed">
              {steps?.rule}
            </Text>
          )}
          {candidates.length === 0 && <Text c="dimmed">Nothing splits these rows any further.</Text>}
          {candidates.map((candidate) => {
            const { name, score, chosen } = candidate;
            return (
              <Paper
                key={`${chosen} ${name}`}
                withBorder
                px="sm"
                py={8}
                bg="transparent"
                style={{ borderColor: chosen ? 'var(--accent)' : 'var(--border)' }}
              >
                <Group gap={6} wrap="nowrap">
                  <Text fw={600} flex={1} truncate title={name}>
                    {name}
                  </Text>
                  <Text size="xs" c="dimmed" flex="none">
                    {steps?.gainName} {formatNumber(score, 3)}
                  </Text>
                  <IconButton
                    label={`Adjust the split on ${name}`}
                    icon={SlidersHorizontal}
                    disabled={disabled}
                    onClick={() => onAdjust(toSplitSpec(candidate))}
                  />
                  <Button
                    size="compact-sm"
                    fz="xs"
                    variant="light"
                    aria-label={chosen ? `In use: the split on ${name}` : `Split on ${name}`}
                    disabled={disabled || chosen}
                    onClick={() => editor.runAction(() => editor.splitNode({ column: name }))}
                  >
                    {chosen ? 'In use' : 'Split'}
                  </Button>
                </Group>
                <Branches candidate={candidate} nodeWeight={isRowCount ? undefined : steps?.weight} />
              </Paper>
            );
          })}
          {showMoreButton}
        </Stack>
      )}
    </QueryBoundary>
  );
}
