import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Fieldset, Group, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { memo, type ReactNode, useCallback, useRef } from 'react';
import { appendCondition } from '../../segment/append-condition.ts';
import { StatisticsCard } from '../../segment/statistics-card.tsx';
import type { Segment, SegmentState } from '../../segment/use-segment.ts';
import { SegmentRows } from '../../table/segment-rows.tsx';
import { ColumnLayout, Panel, SidebarLayout } from '../../ui/layout.tsx';
import { NoticeList } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';
import { Breakdown } from './breakdown.tsx';
import { AskedComparison } from './comparison.tsx';
import { Contrast } from './contrast.tsx';
import { SaveButton } from './saved-segments.tsx';
import { SegmentInModel } from './segment-in-model.tsx';
import { SegmentSql } from './segment-sql.tsx';

/** The card updates on every keystroke. The more expensive panels are debounced so that they do not delay it. */
const DEBOUNCE_MS = 250;

const MemoizedSegmentInModel = memo(SegmentInModel);
const MemoizedContrast = memo(Contrast);

const Details = memo(function Details({
  segment,
  onRefine,
}: {
  segment: Segment;
  onRefine: (condition: string) => void;
}): ReactNode {
  const { query, rowCount } = segment;
  if (rowCount === 0) return null;
  return (
    <>
      {segment.by === null && <Breakdown segment={segment} onRefine={onRefine} />}
      <Panel title="Its rows">
        <SegmentRows query={query} />
      </Panel>
      <SegmentSql query={query} />
    </>
  );
});

interface SegmentResultProps extends SegmentState {
  readonly onQuery: (query: string) => void;
}

export function SegmentResult({ segment, status, onQuery }: SegmentResultProps): ReactNode {
  const isStale = status === 'refused';
  const { applicableModel: model, scope, openTrainingDialog } = useWorkspace();
  const { canWrite } = useSession();
  const [debounced] = useDebouncedValue(segment, DEBOUNCE_MS);
  const latest = useRef({ onQuery, debounced });
  latest.current = { onQuery, debounced };
  const refineQuery = useCallback(
    (condition: string) =>
      latest.current.onQuery(
        appendCondition(latest.current.debounced.parts.map(({ query }) => query).join(', '), condition),
      ),
    [],
  );
  const { emptiedBy, notices, description, parts, query, rowCount } = segment;
  const emptyNotices = emptiedBy
    ? [
        `No row matches. The last ${formatCount(emptiedBy.rowsBefore, 'row')} failed the condition “${emptiedBy.description}”.`,
      ]
    : [];
  const contrast = debounced.rowCount > 0 && debounced.rowCount < debounced.base.rowCount && (
    <MemoizedContrast query={debounced.query} />
  );
  const card = (
    <Panel
      title={`${scope.target} in ${parts.length > 0 ? 'this segment' : 'all rows'}`}
      hint={isStale ? `Still showing: ${description}` : 'Counted from the rows.'}
    >
      <Stack>
        <StatisticsCard statistics={segment} base={segment.base} />
        <NoticeList notices={[...emptyNotices, ...notices]} />
        {canWrite && parts.length > 0 && (
          <Group gap="xs">
            <SaveButton segment={segment} status={status} />
            <Button
              size="xs"
              variant="default"
              disabled={rowCount === 0 || status !== 'current'}
              onClick={() => openTrainingDialog(query)}
            >
              Grow a tree inside it
            </Button>
          </Group>
        )}
      </Stack>
    </Panel>
  );
  return (
    <Stack>
      {!isStale && debounced.by !== null && <Breakdown segment={debounced} onRefine={refineQuery} />}
      {!isStale && debounced.versus !== null && <AskedComparison segment={debounced} versus={debounced.versus} />}
      {model ? (
        <SidebarLayout>
          <Stack>
            {card}
            {contrast}
          </Stack>
          <MemoizedSegmentInModel model={model} query={debounced.query} isAllRows={debounced.parts.length === 0} />
        </SidebarLayout>
      ) : (
        <ColumnLayout>
          {card}
          {contrast}
        </ColumnLayout>
      )}
      <Fieldset variant="unstyled" disabled={isStale} inert={isStale} miw={0}>
        <Stack>
          <Details segment={debounced} onRefine={refineQuery} />
        </Stack>
      </Fieldset>
    </Stack>
  );
}
