import { Button, Group, Text } from '@mantine/core';
import { Telescope } from 'lucide-react';
import { parseAsString, useQueryState, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { useIsRunning } from '../../jobs/job-status.ts';
import { STARTED_JOB, useJobHistory } from '../../jobs/use-job.ts';
import type { SegmentState } from '../../segment/use-segment.ts';
import { useSegmentMetric } from '../../task/renderers.ts';
import { areOptionsEqual } from '../../training/learners.ts';
import { capitalize, truncateText } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { EmptyState } from '../../ui/states.tsx';
import { useSegmentedControl } from '../../ui/use-segmented-control.tsx';
import { useSession } from '../../workspace/session.ts';
import { toTargetOptions, useWorkspace } from '../../workspace/workspace.ts';
import { QueriedFindings, StoredFindings } from './findings.tsx';

const DISCOVER = graphql(
  `mutation Discover($dataset: String!, $target: String, $query: String, $options: DiscoverOptions) {
    job: discover(dataset: $dataset, target: $target, query: $query, options: $options) { ...StartedJob }
  }`,
  [STARTED_JOB],
);

const MAX_EARLIER_SEARCHES = 6;
const SEARCH_PARAMS = { q: parseAsString, direction: parseAsString, class: parseAsString };

interface DiscoveryRequest {
  readonly target?: string;
  readonly query?: string;
  readonly options?: {
    readonly class?: string;
    readonly arm?: string;
    readonly event?: string;
    readonly direction?: string;
  };
}

function describeSearch({ query, options }: DiscoveryRequest): string {
  const { arm, event, class: label = 'average', direction = '' } = options ?? {};
  return `${capitalize(direction)} ${arm === undefined ? (event === undefined ? label : 'risk') : `effect of ${arm}`} in ${query}`;
}

/** Each button sets the query, the class and the direction to those of a stored search. */
function EarlierSearches({ requests }: { requests: readonly DiscoveryRequest[] }): ReactNode {
  const [, setSearch] = useQueryStates(SEARCH_PARAMS, { history: 'push' });
  const requestByTitle = new Map(requests.map((request) => [describeSearch(request), request]));
  if (requestByTitle.size === 0) return null;
  return (
    <Group gap={6} mt="md" role="group" aria-label="Earlier searches">
      <Text size="xs" c="dimmed">
        Earlier searches
      </Text>
      {[...requestByTitle].slice(0, MAX_EARLIER_SEARCHES).map(([title, { query, options }]) => (
        <Button
          key={title}
          size="compact-xs"
          variant="default"
          fw={400}
          title={title}
          onClick={() =>
            setSearch({
              q: query === 'all rows' ? null : query,
              direction: options?.direction,
              class: options?.arm ?? options?.class,
            })
          }
        >
          {truncateText(title, 60)}
        </Button>
      ))}
    </Group>
  );
}

/** Shows findings only for the query, class and direction that are on screen. */
export function Discovery({ segment, status, onOpen }: SegmentState & { onOpen: (query: string) => void }): ReactNode {
  const { scope } = useWorkspace();
  const { dataset, target } = scope;
  const targetOptions = toTargetOptions(scope);
  const { canWrite } = useSession();
  const metric = useSegmentMetric(segment.base);
  const [direction, directionControl] = useSegmentedControl(
    'direction',
    'Look for',
    { high: 'High', low: 'Low' },
    'xs',
  );
  const { query } = segment;
  const options = { class: metric.classLabel ?? undefined, arm: metric.arm, direction, ...targetOptions };
  const title = describeSearch({ query, options });
  const history = useJobHistory<DiscoveryRequest>('search', 'discover');
  const jobs = history.jobs.filter(
    ({ request }) =>
      request.target === target &&
      request.query !== undefined &&
      request.options?.direction !== undefined &&
      areOptionsEqual(
        { ...request.options, ...(!scope.outcome && { class: undefined }), arm: undefined, direction: undefined },
        targetOptions,
      ),
  );
  const isShown = (request: DiscoveryRequest): boolean => status !== 'refused' && describeSearch(request) === title;
  const jobId = jobs.find(({ request }) => isShown(request))?.id;
  const isRunning = useIsRunning(jobId);
  // A read-only session cannot start a job, so the URL records which search to run as a query.
  const [queriedTitle, setQueriedTitle] = useQueryState('searched', { history: 'push' });

  function startDiscovery(): void {
    if (canWrite) history.start(() => runMutation(DISCOVER, { dataset, target, query, options }));
    else setQueriedTitle(title);
  }

  function renderFindings(): ReactNode {
    if (status === 'refused') return <Text c="dimmed">Correct the query above to search inside it.</Text>;
    if (jobId)
      return (
        <JobBoundary id={jobId}>
          <StoredFindings key={jobId} id={jobId} metric={metric} onOpen={onOpen} />
        </JobBoundary>
      );
    if (queriedTitle === title)
      return <QueriedFindings key={title} query={query} options={options} metric={metric} onOpen={onOpen} />;
    return (
      <EmptyState icon={Telescope} title="Let Leafwise look">
        It tries combinations of up to three conditions, including those that a tree would pass by.
      </EmptyState>
    );
  }

  const actions = (
    <>
      {metric.control}
      {directionControl}
      <Button
        size="xs"
        disabled={status !== 'current' || isRunning}
        loading={history.isStarting}
        onClick={startDiscovery}
      >
        Find segments
      </Button>
    </>
  );
  return (
    <Panel
      title="Groups that stand out"
      hint={`Searches ${segment.parts.length > 0 ? 'inside the segment above' : 'every row'}, and keeps only statistically significant groups.`}
      actions={actions}
    >
      {renderFindings()}
      <EarlierSearches requests={jobs.map(({ request }) => request).filter((request) => !isShown(request))} />
    </Panel>
  );
}
