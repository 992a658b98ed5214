import { formatCount } from '@leafwise/tree-core/internal';
import { Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { parseAsInteger, useQueryState } from 'nuqs';
import { type ReactNode, useMemo } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { EmbeddedTree } from '../../tree/embedded-tree.tsx';
import { parseSketch, SKETCH } from '../../tree/tree.ts';
import { formatNumber } from '../../ui/format.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { Panel } from '../../ui/layout.tsx';
import { NumberField } from '../../ui/number-field.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model, Target } from '../../workspace/workspace.ts';

const MEMBER = graphql(
  `query Member($model: ID!, $index: Int!) {
    model(id: $model) { member(index: $index) { index weight leafCount target { name task classes arms label goal horizon } sketch { ...Sketch } } }
  }`,
  [SKETCH],
);

interface MemberTreeProps {
  readonly sketch: ResultOf<typeof SKETCH>;
  readonly target: Target;
  /** What the sizes of an imported model measure. Those of any other are training weights. */
  readonly cover: string | undefined;
}

function MemberTree({ sketch, target, cover }: MemberTreeProps): ReactNode {
  const tree = useMemo(() => {
    const isWeight = cover === undefined || cover === 'hessian';
    const nodes = parseSketch(sketch).map((node) => ({
      ...node,
      rowCount: isWeight || cover === 'uniform' ? null : node.rowCount,
      weight: isWeight ? node.rowCount : null,
    }));
    return { nodes, target };
  }, [sketch, target, cover]);
  return <EmbeddedTree tree={tree} height={520} />;
}

export function MemberTrees({ model }: { model: Model }): ReactNode {
  const memberCount = model.memberCount ?? 1;
  const [requestedNumber, setTreeNumber] = useQueryState('member', parseAsInteger.withDefault(1));
  const treeNumber = Math.max(1, Math.min(memberCount, requestedNumber));
  const result = useGraphqlQuery(MEMBER, { model: model.id, index: treeNumber - 1 });
  const member = result.data?.model.member;
  const isBoosted = model.algorithm === 'boost' || model.origin !== null;
  const pager = (
    <>
      <IconButton
        label="Previous tree"
        icon={ChevronLeft}
        disabled={treeNumber === 1}
        onClick={() => setTreeNumber(treeNumber - 1)}
      />
      <NumberField
        size="xs"
        w={64}
        aria-label="Tree number"
        min={1}
        max={memberCount}
        isInteger
        value={treeNumber}
        onChange={(value) => value !== undefined && setTreeNumber(value)}
      />
      <Text size="xs" c="dimmed">
        of {formatNumber(memberCount)}
      </Text>
      <IconButton
        label="Next tree"
        icon={ChevronRight}
        disabled={treeNumber === memberCount}
        onClick={() => setTreeNumber(treeNumber + 1)}
      />
    </>
  );
  const hint =
    member &&
    `${formatCount(member.leafCount, 'leaf', 'leaves')}, weight ${formatNumber(member.weight, 3)}.${isBoosted ? ` Each number is a ${member.target.name}.` : ''}`;
  return (
    <Panel title="Its trees, one by one" hint={hint} actions={pager}>
      <QueryBoundary result={result} height={520}>
        {({ model: { member: loadedMember } }) => (
          <MemberTree
            key={loadedMember.index}
            sketch={loadedMember.sketch}
            target={loadedMember.target}
            cover={model.origin?.cover}
          />
        )}
      </QueryBoundary>
    </Panel>
  );
}
