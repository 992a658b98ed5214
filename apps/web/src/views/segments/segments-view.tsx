'use client';

import { CloseButton, Text } from '@mantine/core';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { type Segment, useSegment } from '../../segment/use-segment.ts';
import { Page } from '../../ui/layout.tsx';
import { Notice, QueryBoundary } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { ModelWarnings } from '../../workspace/model-warnings.tsx';
import { RequireTarget } from '../../workspace/require-target.tsx';
import { WeightingNotice } from '../../workspace/weighting-notice.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';
import { Discovery } from './discovery.tsx';
import { LeafTable } from './leaf-table.tsx';
import { QueryInput } from './query-input.tsx';
import { RegionMap } from './region-map.tsx';
import { SavedSegments } from './saved-segments.tsx';
import { SegmentResult } from './segment-result.tsx';
import styles from './segments.module.css';

const TABS = { ask: 'Ask', leaves: 'Leaves', map: 'Map', discover: 'Discover', saved: 'Saved and compare' };
const HINTS = {
  ask: 'Describe some rows and see their outcome, counted from the table.',
  leaves: 'The tree’s leaves as a ranked list of segments.',
  map: 'Where the leaves fall on two columns.',
  discover: 'Search for the groups whose outcome stands out most.',
  saved: 'Save segments, and compare one with another.',
};
const URL_PARAMS = { q: parseAsString.withDefault(''), tab: parseAsString };

interface ConditionChipsProps {
  readonly parts: Segment['parts'];
  readonly onChange: (query: string) => void;
}

function ConditionChips({ parts, onChange }: ConditionChipsProps): ReactNode {
  if (parts.length === 0) return <Text c="dimmed">No conditions yet, so this is every row.</Text>;
  return parts.map((part) => (
    <span key={`${part.start} ${part.query}`} className={styles.chip}>
      {part.description}
      <CloseButton
        size={24}
        radius="xl"
        aria-label={`Remove ${part.description}`}
        onClick={() => onChange(parts.flatMap((other) => (other === part ? [] : other.query)).join(', '))}
      />
    </span>
  ));
}

function Segments(): ReactNode {
  const { applicableModel: model } = useWorkspace();
  const [tab, tabControl] = useSegmentedControl('tab', 'Show', TABS);
  const [{ q: text }, setParams] = useQueryStates(URL_PARAMS);
  const result = useSegment(text);
  const parseError = result.error?.code === 'BAD_QUERY' ? result.error : undefined;
  const commitQuery = (q: string): void => void setParams({ q }, { history: 'push' });
  const openSegment = (q: string): void => void setParams({ q, tab: null }, { history: 'push', scroll: true });
  const tree = model?.kind === 'tree' ? model : undefined;
  const needsTree = tab === 'leaves' || tab === 'map';
  const status = parseError ? 'refused' : result.isFetching ? 'pending' : 'current';
  // The URL may hold an invalid query. Tabs that ignore the query still need the whole table's statistics.
  const allRows = useSegment('');
  return (
    <Page title="Segments" hint={HINTS[tab]} actions={tabControl}>
      {!needsTree && (
        <QueryInput
          text={text}
          parseError={parseError}
          isQueryPending={result.isFetching}
          onType={(q) => setParams({ q })}
          onCommit={commitQuery}
        >
          {result.data && <ConditionChips parts={result.data.parts} onChange={commitQuery} />}
        </QueryInput>
      )}
      {!needsTree && <WeightingNotice />}
      {(needsTree || tab === 'ask') && <ModelWarnings />}
      {needsTree && !tree && (
        <Notice>This view shows the leaves of one tree. Choose a tree as the model, or train one.</Notice>
      )}
      <QueryBoundary
        result={{
          ...result,
          data: result.data ?? (parseError && allRows.data),
          error: parseError ? undefined : result.error,
        }}
        height={420}
      >
        {(segment) => (
          <>
            {tab === 'ask' && <SegmentResult segment={segment} status={status} onQuery={commitQuery} />}
            {tab === 'leaves' && tree && <LeafTable model={tree} base={segment.base} onOpen={openSegment} />}
            {tab === 'map' && tree && <RegionMap model={tree} onOpen={openSegment} />}
            {tab === 'discover' && <Discovery segment={segment} status={status} onOpen={openSegment} />}
            {tab === 'saved' && (
              <SavedSegments segment={segment} status={status} onOpen={openSegment} onQuery={commitQuery} />
            )}
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}

export function SegmentsView(): ReactNode {
  return (
    <RequireTarget>
      <Segments />
    </RequireTarget>
  );
}
