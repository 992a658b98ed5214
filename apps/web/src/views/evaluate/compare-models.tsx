import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Group, Text } from '@mantine/core';
import { Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql, type Options } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { useIsRunning } from '../../jobs/job-status.ts';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { Scores } from '../../task/task-renderer.ts';
import { areOptionsEqual, getLearnerName, getLearnerOptions, getValidationOptions } from '../../training/learners.ts';
import { DataTable } from '../../ui/data-table.tsx';
import { capitalize, formatNumber } from '../../ui/format.ts';
import { ColumnLayout, Panel } from '../../ui/layout.tsx';
import { EmptyState, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { getOutcomeOptions, type Model, useWorkspace } from '../../workspace/workspace.ts';
import { ScoreBySize } from './score-by-size.tsx';
import { EVALUATE, useEvaluationJobs } from './use-evaluation-jobs.ts';

const LEARNERS = graphql(`query Learners($task: Task!) { learners(task: $task) }`);
const COMPARISON = graphql(`
  query Comparison($id: ID!) { job(id: $id) { evaluations { algorithm options method notices weightType meanLeaves accuracy logLoss auc rmse mae r2 concordance brier policyValue qini } } }
`);

const MAX_LEARNERS = 20;

/** One name per model that has these options, or the learner's name if none has. */
function listEntryNames(algorithm: string, options: Options, models: readonly Model[]): string[] {
  const names = models
    .filter((model) => areOptionsEqual(options, getValidationOptions(model)))
    .map(({ name, isEdited }) => (isEdited ? `${name} (its learner at that size, without the edits)` : name));
  return names.length > 0 ? names : [getLearnerName(algorithm)];
}

function Leaderboard({ id, models }: { id: string; models: readonly Model[] }): ReactNode {
  const { scores, comparison } = useTaskRenderer();
  const getScore = (entry: Scores): number => entry[scores[0].key] ?? 0;

  return (
    <QueryBoundary result={useGraphqlQuery(COMPARISON, { id })} height={420}>
      {({ job }) => {
        const entries = (job.evaluations ?? [])
          .flatMap((item) =>
            listEntryNames(item.algorithm, item.options as Options, models).map((name) => ({ ...item, name })),
          )
          .sort((a, b) => (getScore(a) - getScore(b)) * (comparison.isHigherBetter ? -1 : 1));
        return (
          <ColumnLayout>
            <Panel
              title={comparison.title}
              hint={`The ${comparison.isHigherBetter ? 'top' : 'bottom'} left is best: a better score with fewer leaves. Numbers are ranks in the table.`}
            >
              <ScoreBySize
                entries={entries.map((entry) => ({
                  name: entry.name,
                  leaves: entry.meanLeaves,
                  score: getScore(entry),
                }))}
              />
            </Panel>
            <Panel title="Side by side" hint={`${capitalize(entries.at(0)?.method ?? '')}, the same for all.`}>
              <DataTable
                label="Standings"
                items={entries}
                columns={[
                  {
                    title: 'Model',
                    cell: ({ name, weightType }, index) => `${index + 1}. ${name}${weightType ? ' (weighted)' : ''}`,
                  },
                  {
                    title: 'Leaves',
                    numeric: true,
                    cell: ({ meanLeaves }) => formatNumber(meanLeaves && Math.round(meanLeaves)),
                  },
                  ...scores.map(({ key, title, format }, index) => ({
                    title,
                    numeric: true,
                    cell: (entry: Scores) => (index === 0 ? <b>{format(entry[key])}</b> : format(entry[key])),
                  })),
                ]}
              />
              <NoticeList notices={entries.flatMap(({ notices }) => notices)} />
            </Panel>
          </ColumnLayout>
        );
      }}
    </QueryBoundary>
  );
}

export function CompareModels({ model }: { model: Model }): ReactNode {
  const { dataset } = useWorkspace();
  const { canWrite } = useSession();
  const { jobs, isLoading, isStarting, start, variables } = useEvaluationJobs(model, 'comparison', {
    task: model.target.task,
  });
  const jobId = jobs.at(0)?.id;
  const isBusy = useIsRunning(jobId) || isStarting;
  const algorithms = useGraphqlQuery(LEARNERS, { task: model.target.task }).data?.learners;
  const { task, ignore, include, weight, weightType } = getLearnerOptions(model);
  const outcome = getOutcomeOptions(model);
  const comparableModels = dataset.models.filter(
    (other) =>
      !other.problem &&
      other.target.name === model.target.name &&
      other.target.task === task &&
      other.within?.query === model.within?.query &&
      areOptionsEqual(getOutcomeOptions(other) ?? {}, outcome ?? {}),
  );
  const optionSets = comparableModels
    .map(getValidationOptions)
    .filter((options, index, all) => all.findIndex((other) => areOptionsEqual(other, options)) === index);
  const startComparison = (learners: Options[]): void =>
    void start(() =>
      runMutation(EVALUATE, { ...variables, learners: learners.slice(0, MAX_LEARNERS), resampling: { folds: 5 } }),
    );
  const otherCount = dataset.models.length - comparableModels.length;
  const omissions = [
    otherCount > 0 && `${formatCount(otherCount, 'model')} with another outcome, other rows or other columns`,
    optionSets.length > MAX_LEARNERS && `all but the ${MAX_LEARNERS} newest settings`,
  ].filter(Boolean);
  const buttons = !canWrite ? (
    <Text c="dimmed">Running a comparison needs a read-write token.</Text>
  ) : (
    <>
      <Button
        disabled={!algorithms || isBusy}
        onClick={() =>
          startComparison(
            algorithms?.map((algorithm) => ({ ...outcome, algorithm, ignore, include, weight, weightType })) ?? [],
          )
        }
      >
        Compare all learners
      </Button>
      {comparableModels.length > 1 && (
        <Button variant="default" disabled={isBusy} onClick={() => startComparison(optionSets)}>
          Compare my models’ settings
        </Button>
      )}
      {comparableModels.length > 1 && omissions.length > 0 && (
        <Text size="xs" c="dimmed">
          Left out of your models: {omissions.join('; ')}.
        </Text>
      )}
    </>
  );
  if (jobId === undefined)
    return (
      !isLoading && (
        <EmptyState icon={Scale} title="Trees, forests and boosting, side by side" action={buttons}>
          Every learner is tested on the same five folds, so the comparison is fair.
        </EmptyState>
      )
    );
  return (
    <>
      <Group gap="xs">{buttons}</Group>
      <JobBoundary id={jobId}>
        <Leaderboard key={jobId} id={jobId} models={comparableModels} />
      </JobBoundary>
    </>
  );
}
