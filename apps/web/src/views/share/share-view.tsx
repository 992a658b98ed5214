'use client';

import { Button, Checkbox, Group } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { getTaskRenderer, useSelectedClass } from '../../task/renderers.ts';
import { DownloadButton } from '../../ui/download-button.tsx';
import { ColumnLayout, Page, Panel } from '../../ui/layout.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { ImportModelButton } from '../../workspace/import-model-button.tsx';
import { ModelWarnings } from '../../workspace/model-warnings.tsx';
import { RequireModel } from '../../workspace/require-model.tsx';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';
import { Exports } from './exports.tsx';
import { RuleSetPanel } from './rule-set.tsx';
import { ServingPanel } from './serving-panel.tsx';

const REPORT_URL = graphql(
  `query ReportUrl($model: ID!, $minCount: Int, $classLabel: String) { model(id: $model) { exportUrl(options: { format: "html", minCount: $minCount, class: $classLabel }) } }`,
);
const FILE_URL = graphql(`query ModelFileUrl($model: ID!) { model(id: $model) { downloadUrl } }`);

function ReportPanel({ model }: { model: Model }): ReactNode {
  const { getViewHref } = useWorkspace();
  const { copy, copied } = useClipboard();
  const [showsSmallCounts, setShowsSmallCounts] = useState(false);
  const result = useModelQuery(REPORT_URL, model, {
    classLabel: useSelectedClass(model.target),
    minCount: showsSmallCounts ? 0 : undefined,
  });
  return (
    <Panel
      title="A report for people"
      hint="One HTML file with the tree, its leaves and your saved segments. It opens offline, prints well, and holds totals but no rows."
    >
      <QueryBoundary result={result} height={36}>
        {(data) => (
          <Group gap="xs">
            <DownloadButton
              variant="filled"
              disabled={result.isFetching}
              url={data.model.exportUrl}
              filename={`${model.name}.html`}
            >
              Download report
            </DownloadButton>
            <Button variant="default" onClick={() => copy(location.origin + getViewHref('tree'))}>
              {copied ? 'Copied' : 'Copy a link'}
            </Button>
            <Button variant="subtle" component={Link} href={getViewHref('drift')}>
              Check it on newer data
            </Button>
            <Checkbox
              label="Show counts under 5 rows"
              checked={showsSmallCounts}
              onChange={({ target }) => setShowsSmallCounts(target.checked)}
            />
          </Group>
        )}
      </QueryBoundary>
    </Panel>
  );
}

function ModelFilePanel({ model }: { model: Model }): ReactNode {
  return (
    <Panel
      title="The model file"
      hint="The whole model as JSON. The command line, the library and any other Leafwise server can load it and predict from it."
    >
      <QueryBoundary result={useModelQuery(FILE_URL, model, {})} height={36}>
        {(data) => (
          <Group gap="xs">
            <DownloadButton url={data.model.downloadUrl} filename={`${model.name}.json`}>
              Download model file
            </DownloadButton>
            <ImportModelButton>Import one</ImportModelButton>
          </Group>
        )}
      </QueryBoundary>
    </Panel>
  );
}

export function ShareView(): ReactNode {
  return (
    <RequireModel>
      {(model) => (
        <Page title="Share" hint="Hand the findings to a colleague, or run the model where your data lives.">
          <ModelWarnings />
          <ColumnLayout>
            {model.kind === 'tree' && <ReportPanel model={model} />}
            <ModelFilePanel model={model} />
          </ColumnLayout>
          <ServingPanel model={model} />
          {model.kind === 'tree' && !model.origin && getTaskRenderer(model.target).hasRuleSet && (
            <RuleSetPanel model={model} />
          )}
          <Exports model={model} />
        </Page>
      )}
    </RequireModel>
  );
}
