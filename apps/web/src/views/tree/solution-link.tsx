import { MAX_SOLUTION_LEAVES } from '@leafwise/tree-core/internal';
import { Button, Tooltip } from '@mantine/core';
import { Printer } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { formatQueryString } from '../../api/http.ts';
import { computeLeafCounts } from '../../tree/tree.ts';
import type { TreeViewState } from './use-tree-view.ts';

const BUTTON_PROPS = {
  variant: 'default',
  size: 'xs',
  leftSection: <Printer size={14} />,
  children: 'Worked solution',
};

/** Opens the worked solution of the tree on screen, in the unit that Worked steps shows. */
export function SolutionLink({ view: { tree, alpha } }: { view: TreeViewState }): ReactNode {
  const [unit] = useQueryState('unit');
  if (computeLeafCounts(tree)[0] > MAX_SOLUTION_LEAVES)
    return (
      <Tooltip
        label={`A worked solution covers up to ${MAX_SOLUTION_LEAVES} leaves. Reduce the size first.`}
        events={{ hover: true, focus: true, touch: true }}
      >
        <Button {...BUTTON_PROPS} data-disabled aria-disabled />
      </Tooltip>
    );
  const parameters = { model: tree.id, alpha, unit: unit === 'nats' ? unit : null };
  return (
    <Button
      {...BUTTON_PROPS}
      component="a"
      target="_blank"
      href={`/download/solution?${formatQueryString(parameters)}`}
    />
  );
}
