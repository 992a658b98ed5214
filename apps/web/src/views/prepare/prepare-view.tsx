'use client';

import { formatCount } from '@leafwise/tree-core/internal';
import { Button } from '@mantine/core';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Page } from '../../ui/layout.tsx';
import { Notice } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { DerivedColumns } from './derived-columns.tsx';
import { JoinDatasets } from './join-datasets.tsx';
import { NewRows } from './new-rows.tsx';

const TABS = { derive: 'Derive columns', join: 'Join', rows: 'New rows' };

export function PrepareView(): ReactNode {
  const { dataset, model, getViewHref } = useWorkspace();
  const { canWrite } = useSession();
  const [tab, tabControl] = useSegmentedControl('tab', 'Show', TABS);
  const actions = (
    <>
      {tabControl}
      {!model && canWrite && (
        <Button component={Link} href={getViewHref('setup')}>
          Choose an outcome
        </Button>
      )}
    </>
  );
  return (
    <Page
      title="Prepare"
      hint={`${formatCount(dataset.rowCount, 'row')} and ${formatCount(dataset.columns.length, 'column')}`}
      actions={actions}
    >
      {model?.isStale && (
        <Notice>
          “{model.name}” keeps the table that it was grown on. Retrain, at the top, grows it on the current rows and
          columns.
        </Notice>
      )}
      {tab === 'derive' && <DerivedColumns />}
      {tab === 'join' && <JoinDatasets />}
      {tab === 'rows' && <NewRows />}
    </Page>
  );
}
