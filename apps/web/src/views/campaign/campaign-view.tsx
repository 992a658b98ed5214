'use client';

import { Autocomplete, Select, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { parseAsFloat, parseAsInteger, parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { usePriorField } from '../../model/prior-field.tsx';
import { useSelectedClass } from '../../task/renderers.ts';
import { Page, Panel, SidebarLayout } from '../../ui/layout.tsx';
import { NumberField } from '../../ui/number-field.tsx';
import { parseTypedNumber } from '../../ui/parse-typed-number.ts';
import { Notice, QueryBoundary } from '../../ui/states.tsx';
import { ModelWarnings } from '../../workspace/model-warnings.tsx';
import { useDatasetParameter } from '../../workspace/renamed-dataset.ts';
import { RequireModel } from '../../workspace/require-model.tsx';
import type { Target } from '../../workspace/workspace.ts';
import { type Model, useWorkspace } from '../../workspace/workspace.ts';
import { CAMPAIGN, CampaignResult } from './campaign-result.tsx';
import { ProfitCurve } from './profit-curve.tsx';

const MODEL_CAMPAIGN = graphql(
  `query ModelCampaign($model: ID!, $dataset: String!, $options: CampaignOptions!) {
    model(id: $model) { campaign(dataset: $dataset, options: $options) { ...Campaign } }
  }`,
  [CAMPAIGN],
);

const PARAMETERS = {
  class: parseAsString,
  value: parseAsString.withDefault(''),
  cost: parseAsString.withDefault(''),
  successRate: parseAsFloat,
  budget: parseAsFloat,
  top: parseAsInteger,
};

const TYPING_DELAY_MS = 250;

/** A typed number such as `1,200` in plain form, and any other text as the name of a column. */
function normalizeAmount(text: string): string {
  const number = parseTypedNumber(text);
  return number === undefined || Number.isNaN(number) ? text.trim() : String(number);
}

function listAmountFields({ task, name }: Target): [key: 'value' | 'cost', label: string, description: string][] {
  const subject =
    task === 'treatment'
      ? `one unit of the effect on ${name}`
      : `reaching a row ${task === 'survival' ? 'that has the event by the horizon' : 'of that class'}`;
  return [
    ['value', 'Value', `The gain from ${subject}`],
    ['cost', 'Cost', 'What one contact costs'],
  ];
}

function CampaignPlanner({ model }: { model: Model }): ReactNode {
  const { dataset, datasetNames } = useWorkspace();
  const [rowsDataset, setRowsDataset] = useDatasetParameter('rows');
  const [parameters, setParameters] = useQueryStates(PARAMETERS);
  const selectedClass = useSelectedClass(model.target);
  const [typedValue, typedCost] = [parameters.value, parameters.cost].map(normalizeAmount);
  const [value] = useDebouncedValue(typedValue, TYPING_DELAY_MS);
  const [cost] = useDebouncedValue(typedCost, TYPING_DELAY_MS);
  const { budget, top, successRate } = parameters;
  const [prior, priorControl] = usePriorField(model);
  const isComplete = value !== '' && cost !== '';
  const options = { class: selectedClass, value, cost, budget, top, successRate, prior };
  const result = useModelQuery(MODEL_CAMPAIGN, model, { dataset: rowsDataset ?? dataset.name, options }, !isComplete);
  const isStale = result.isFetching || value !== typedValue || cost !== typedCost;
  const numericColumns = dataset.columns.filter(({ type }) => type === 'number').map(({ name }) => name);
  return (
    <SidebarLayout>
      <Panel title="Economics">
        <Stack gap="sm">
          <Select
            label="Rows to choose from"
            searchable
            allowDeselect={false}
            data={datasetNames}
            value={rowsDataset ?? dataset.name}
            onChange={(name) => setRowsDataset(name)}
          />
          {model.target.classes && (
            <Select
              label="Class"
              placeholder="Choose a class"
              data={model.target.classes}
              value={selectedClass ?? result.data?.model.campaign.label ?? null}
              onChange={(label) => setParameters({ class: label })}
            />
          )}
          {listAmountFields(model.target).map(([key, label, description]) => (
            <Autocomplete
              key={key}
              label={label}
              description={description}
              inputWrapperOrder={['label', 'input', 'description']}
              placeholder="A number or a column"
              data={numericColumns}
              value={parameters[key]}
              onChange={(text) => setParameters({ [key]: text })}
            />
          ))}
          <NumberField
            label="Success rate"
            description="The fraction of those contacts that achieve the gain"
            placeholder="1"
            min={0}
            max={1}
            value={successRate ?? undefined}
            onChange={(rate) => setParameters({ successRate: rate ?? null })}
          />
          <NumberField
            label="Budget"
            placeholder="No limit"
            min={0}
            value={budget ?? undefined}
            onChange={(amount) => setParameters({ budget: amount ?? null, top: null })}
          />
          <NumberField
            label="Maximum rows"
            description="Instead of a budget"
            placeholder="No limit"
            isInteger
            min={0}
            value={top ?? undefined}
            onChange={(count) => setParameters({ top: count ?? null, budget: null })}
          />
          {priorControl}
        </Stack>
      </Panel>
      <Panel title="Whom to contact">
        {isComplete ? (
          <QueryBoundary result={result}>
            {({ model: { campaign } }) => (
              <Stack gap="lg">
                <ProfitCurve
                  campaign={campaign}
                  budget={top === null ? budget : campaign.totalCost}
                  isStale={isStale}
                  onBudgetChange={(amount) => setParameters({ budget: amount, top: null })}
                />
                <CampaignResult campaign={campaign} isStale={isStale} />
              </Stack>
            )}
          </QueryBoundary>
        ) : (
          <Notice>Enter a value and a cost.</Notice>
        )}
      </Panel>
    </SidebarLayout>
  );
}

export function CampaignView(): ReactNode {
  return (
    <RequireModel>
      {(model) => (
        <Page
          title="Campaign"
          hint="Choose the rows whose expected gain exceeds the cost of contacting them, best first."
        >
          <ModelWarnings />
          {model.target.task !== 'regression' ? (
            <CampaignPlanner model={model} />
          ) : (
            <Notice>{`A campaign needs the probability of a class, and ${model.target.name} is a number.`}</Notice>
          )}
        </Page>
      )}
    </RequireModel>
  );
}
