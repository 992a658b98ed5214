import { formatCount } from '@leafwise/tree-core/internal';
import { Button, Select } from '@mantine/core';
import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery, useModelQuery } from '../../api/use-graphql-query.ts';
import { IMPORTANCE, ImportancePanel } from '../../model/importance-panel.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import { getLearnerName, getLearnerSummary } from '../../training/learners.ts';
import { markWeighted } from '../../ui/format.ts';
import { ColumnLayout, Page, Panel } from '../../ui/layout.tsx';
import { NoticeList, QueryBoundary } from '../../ui/states.tsx';
import { ModelWarnings } from '../../workspace/model-warnings.tsx';
import { getModelWeights, type Model, useWorkspace } from '../../workspace/workspace.ts';
import { MemberTrees } from './member-trees.tsx';
import { PartialDependence } from './partial-dependence.tsx';

const OVERVIEW = graphql(
  `query Overview($model: ID!) { model(id: $model) { outOfBagError features { name type notation isUsed } } }`,
);

/** Summarizes an ensemble or a naive Bayes model, which has no single tree to draw. */
export function ModelOverview({ model }: { model: Model }): ReactNode {
  const { getViewHref } = useWorkspace();
  const { loss } = useTaskRenderer();
  const isEnsemble = model.kind === 'ensemble';
  const result = useGraphqlQuery(OVERVIEW, { model: model.id });
  const importanceResult = useModelQuery(IMPORTANCE, model, {}, !isEnsemble);
  const [selectedName, setSelectedName] = useQueryState('column');
  const features = result.data?.model.features.filter(({ isUsed }) => isUsed) ?? [];
  const name = selectedName ?? importanceResult.data?.model.importance.at(0)?.name;
  const column = importanceResult.isFetching
    ? undefined
    : (features.find((item) => item.name === name) ?? features.at(0));
  const outOfBagError = result.data?.model.outOfBagError;
  const details = [
    getLearnerSummary(model.algorithm),
    isEnsemble &&
      `${formatCount(model.memberCount ?? 0, 'tree')} with ${formatCount(model.leafCount ?? 0, 'leaf', 'leaves')} in all.`,
    outOfBagError != null &&
      `${markWeighted('Out-of-bag error', getModelWeights(model).weight !== null)}: ${loss.format(outOfBagError)}.`,
  ];
  const predictLink = (
    <Button variant="default" component={Link} href={getViewHref('predict')}>
      {isEnsemble ? 'Explain one case' : 'See the arithmetic for one case'}
    </Button>
  );
  return (
    <Page
      title={`${getLearnerName(model.algorithm)} for ${model.target.name}`}
      hint={details.filter(Boolean).join(' ')}
      actions={predictLink}
    >
      <ModelWarnings />
      <NoticeList notices={model.notices.filter((notice) => !model.warnings.includes(notice))} />
      <ColumnLayout>
        {isEnsemble && <ImportancePanel model={model} selectedLabel={column?.name} onSelect={setSelectedName} />}
        <Panel
          title="How one column moves it"
          hint="The average prediction if every row had this value (partial dependence)."
          actions={
            <Select
              size="xs"
              aria-label="Column"
              searchable
              data={features.map((item) => item.name)}
              value={column?.name ?? null}
              onChange={(value) => setSelectedName(value)}
            />
          }
        >
          <QueryBoundary result={result}>
            {() => column && <PartialDependence key={column.name} model={model} column={column} />}
          </QueryBoundary>
        </Panel>
      </ColumnLayout>
      {isEnsemble && <MemberTrees model={model} />}
    </Page>
  );
}
