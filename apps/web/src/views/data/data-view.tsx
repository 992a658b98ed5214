'use client';

import { formatCount } from '@leafwise/tree-core/internal';
import { Button } from '@mantine/core';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { DatasetRows } from '../../table/segment-rows.tsx';
import { Page, Panel } from '../../ui/layout.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { RequireTarget } from '../../workspace/require-target.tsx';
import { WeightingNotice } from '../../workspace/weighting-notice.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { CrossTab } from './cross-tab.tsx';
import { Profiles } from './profiles.tsx';
import { Ranking } from './ranking.tsx';

export function DatasetView(): ReactNode {
  const { dataset, getViewHref } = useWorkspace();
  const [tab, tabControl] = useSegmentedControl('tab', 'Show', {
    columns: 'Columns',
    ranking: 'Ranking',
    cross: 'Cross-tab',
    rows: 'Rows',
  });
  const actions = (
    <>
      {tabControl}
      <Button variant="default" component={Link} href={getViewHref('setup')}>
        Correct types
      </Button>
      {!dataset.isAttached && (
        <Button variant="default" component={Link} href={getViewHref('setup')}>
          Set weights
        </Button>
      )}
    </>
  );
  return (
    <Page
      title="Data"
      hint={`${formatCount(dataset.rowCount, 'row')} and ${formatCount(dataset.columns.length, 'column')}`}
      actions={actions}
    >
      {tab !== 'rows' && <WeightingNotice />}
      {tab === 'columns' && <Profiles />}
      {tab === 'ranking' && (
        <RequireTarget>
          <Ranking />
        </RequireTarget>
      )}
      {tab === 'cross' && <CrossTab />}
      {tab === 'rows' && (
        <Panel title="Rows" hint="Click a column’s name to sort by it.">
          <DatasetRows height={570} />
        </Panel>
      )}
    </Page>
  );
}
