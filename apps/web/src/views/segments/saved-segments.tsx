import { Button, Stack } from '@mantine/core';
import { Bookmark } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import type { SegmentState } from '../../segment/use-segment.ts';
import { useSegmentMetric } from '../../task/renderers.ts';
import { TARGET_STATISTICS } from '../../task/target-statistics.ts';
import { NameDialog } from '../../ui/dialogs.tsx';
import { truncateText } from '../../ui/format.ts';
import { ItemMenu } from '../../ui/item-menu.tsx';
import { Panel } from '../../ui/layout.tsx';
import { EmptyState, Notice, QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { Comparison } from './comparison.tsx';
import { SegmentTable } from './segment-table.tsx';

const SAVED_SEGMENTS = graphql(
  `query SavedSegments($dataset: String!, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) {
      savedSegments { id name query description problem segment(target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) { ...TargetStatistics } }
    }
  }`,
  [TARGET_STATISTICS],
);
const SAVE_SEGMENT = graphql(
  `mutation SaveSegment($dataset: String!, $name: String!, $query: String) { saveSegment(dataset: $dataset, name: $name, query: $query) { id } }`,
);
const RENAME_SEGMENT = graphql(
  `mutation RenameSegment($id: ID!, $name: String!) { renameSegment(id: $id, name: $name) { id } }`,
);
const DELETE_SEGMENT = graphql(`mutation DeleteSegment($id: ID!) { deleteSegment(id: $id) }`);

export function SaveButton({ segment: { query, description }, status }: SegmentState): ReactNode {
  const { scope } = useWorkspace();
  const { clearCache } = useSession();
  const [isNameDialogOpen, setIsNameDialogOpen] = useState(false);
  const isSaved = useGraphqlQuery(SAVED_SEGMENTS, scope).data?.dataset.savedSegments.some(
    (saved) => saved.query === query,
  );
  return (
    <>
      <Button
        size="xs"
        variant="light"
        leftSection={<Bookmark size={14} />}
        disabled={isSaved || status !== 'current'}
        onClick={() => setIsNameDialogOpen(true)}
      >
        {isSaved && status !== 'refused' ? 'Saved' : 'Save segment'}
      </Button>
      {isNameDialogOpen && (
        <NameDialog
          title="Save segment"
          initialValue={truncateText(description, 80)}
          onSave={(name) => runMutation(SAVE_SEGMENT, { dataset: scope.dataset, name, query }).then(clearCache)}
          onClose={() => setIsNameDialogOpen(false)}
        />
      )}
    </>
  );
}

function SavedMenu({ id, name }: { id: string; name: string }): ReactNode {
  const { canWrite, clearCache } = useSession();
  if (!canWrite) return null;
  return (
    <ItemMenu
      itemType="segment"
      name={name}
      deleteWarning="The saved segment is deleted. Its rows stay."
      onRename={(newName) => runMutation(RENAME_SEGMENT, { id, name: newName }).then(clearCache)}
      onDelete={() => runMutation(DELETE_SEGMENT, { id }).then(clearCache)}
    />
  );
}

interface SavedSegmentsProps extends SegmentState {
  /** Opens a segment in the Ask tab. */
  readonly onOpen: (query: string) => void;
  /** Replaces the text in the query box. */
  readonly onQuery: (query: string) => void;
}

export function SavedSegments({ segment, status, onOpen, onQuery }: SavedSegmentsProps): ReactNode {
  const { canWrite } = useSession();
  const result = useGraphqlQuery(SAVED_SEGMENTS, useWorkspace().scope);
  const metric = useSegmentMetric(segment.base);
  const saved = result.data?.dataset.savedSegments ?? [];
  const validSegments = saved.flatMap((item) => (item.segment ? { ...item.segment, ...item } : []));
  const actions = (
    <>
      {metric.control}
      {canWrite && segment.parts.length > 0 && <SaveButton segment={segment} status={status} />}
    </>
  );
  return (
    <Stack>
      <Panel title="Saved segments" hint="They also appear in the report, and in Then and now." actions={actions}>
        <QueryBoundary result={result}>
          {() => (
            <Stack gap="xs">
              {saved.length === 0 && (
                <EmptyState icon={Bookmark} title="Nothing saved yet">
                  Describe a segment above, then save it under a name.
                </EmptyState>
              )}
              {validSegments.length > 0 && (
                <SegmentTable<(typeof validSegments)[number]>
                  label="Saved"
                  items={validSegments}
                  base={segment.base}
                  metric={metric}
                  onOpen={onOpen}
                  extraColumns={[canWrite && { title: 'Edit', numeric: true, cell: (item) => <SavedMenu {...item} /> }]}
                />
              )}
              {saved.map(
                (item) =>
                  item.problem && (
                    <Notice key={item.id}>
                      <b>{item.name}</b> no longer fits. {item.problem} <SavedMenu {...item} />
                    </Notice>
                  ),
              )}
            </Stack>
          )}
        </QueryBoundary>
      </Panel>
      <Comparison segment={segment} status={status} saved={validSegments} onQuery={onQuery} />
    </Stack>
  );
}
