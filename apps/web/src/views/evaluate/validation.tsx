import { Button, Checkbox, Group, Select, Stack, Text } from '@mantine/core';
import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { JobBoundary } from '../../jobs/job-boundary.tsx';
import { ROW_PAGE, type RowSource, RowTable } from '../../table/row-table.tsx';
import { type ConfusionCell, REPORT } from '../../task/report.ts';
import { capitalize, formatNumber } from '../../ui/format.ts';
import { EmptyState, Notice, NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import type { Model } from '../../workspace/workspace.ts';
import { ReportPanels } from './report-panels.tsx';
import { METHODS, type Method, type ValidationState } from './use-validation.ts';

const EVALUATION = graphql(
  `query Evaluation($id: ID!) { job(id: $id) { evaluations { method notices meanLeaves outOfBag { accuracy logLoss rmse concordance policyValue } ...Report } } }`,
  [REPORT],
);
const CELL_ROWS = graphql(
  `query ConfusionRows($id: ID!, $actual: String!, $predicted: String!, $page: PageOptions) {
    job(id: $id) { evaluations { page: confusionRows(actual: $actual, predicted: $predicted, page: $page) { ...RowPage } } }
  }`,
  [ROW_PAGE],
);

function CellRows({ id, cell }: { id: string; cell: ConfusionCell }): ReactNode {
  const useRows: RowSource = (page) => {
    const result = useGraphqlQuery(CELL_ROWS, { id, ...cell, page });
    return { ...result, data: result.data?.job.evaluations?.[0] };
  };
  return <RowTable useRows={useRows} />;
}

function ValidationReport({ id, model }: { id: string; model: Model }): ReactNode {
  const { alpha } = model.settings as { alpha?: number };
  return (
    <QueryBoundary result={useGraphqlQuery(EVALUATION, { id })} height={420}>
      {({ job }) => {
        const evaluation = job.evaluations?.at(0);
        if (!evaluation) return null;
        const isBootstrap = evaluation.method.includes('bootstrap');
        const notices = evaluation.notices.filter((notice) => !model.warnings.includes(notice));
        const title = isBootstrap ? 'Bootstrap estimates' : 'On unseen rows';
        const sizeHint =
          alpha !== undefined && !model.isEdited
            ? ` · pruned like this tree, to ${formatNumber(evaluation.meanLeaves, 3)} leaves on average`
            : '';
        return (
          <Stack>
            <NoticeList notices={notices} />
            <ReportPanels
              report={evaluation}
              title={model.isEdited ? `${title}: the learner, without the edits` : title}
              hint={capitalize(evaluation.method) + sizeHint}
              isBootstrap={isBootstrap}
              outOfBag={evaluation.outOfBag}
              renderCellRows={(cell) => <CellRows id={id} cell={cell} />}
            />
          </Stack>
        );
      }}
    </QueryBoundary>
  );
}

export function Validation({ model, state }: { model: Model; state: ValidationState }): ReactNode {
  const { canWrite } = useSession();
  const { jobId, permutation, setPermutation } = state;
  const methodSelect = (
    <Select
      aria-label="Method"
      w={240}
      data={Object.entries(METHODS).map(([value, { label }]) => ({ value, label }))}
      value={state.method}
      onChange={(method) => state.setMethod(method as Method)}
    />
  );
  const controls = canWrite ? (
    <>
      {methodSelect}
      <Checkbox
        label="Shuffle each column"
        title="Also measure which columns help on unseen rows"
        mx={4}
        style={{ alignSelf: 'center' }}
        checked={permutation}
        onChange={({ target }) => setPermutation(target.checked)}
      />
      <Button variant={jobId ? 'default' : 'filled'} disabled={state.isBusy} onClick={state.start}>
        {state.hasAnyJob ? 'Validate again' : 'Run validation'}
      </Button>
    </>
  ) : (
    <>
      {state.hasAnyJob && methodSelect}
      <Text c="dimmed">Running a validation needs a read-write token.</Text>
    </>
  );
  if (!state.hasAnyJob)
    return (
      !state.isLoading && (
        <EmptyState icon={Gauge} title="How good is it on new rows?" action={controls}>
          Scores on training rows are optimistic. Validation holds out some rows, trains on the rest, and scores the
          predictions.
        </EmptyState>
      )
    );
  return (
    <>
      <Group gap="xs">{controls}</Group>
      {state.hasOtherThreshold && (
        <Notice>The model’s threshold changed after this validation. Validate again to apply it.</Notice>
      )}
      {jobId ? (
        <JobBoundary id={jobId}>
          <ValidationReport key={jobId} id={jobId} model={model} />
        </JobBoundary>
      ) : (
        <Notice>This model has not been validated by this method yet.</Notice>
      )}
    </>
  );
}
