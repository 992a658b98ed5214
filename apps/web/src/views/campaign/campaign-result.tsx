import { Anchor, Group, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { DataTable } from '../../ui/data-table.tsx';
import { DownloadButton } from '../../ui/download-button.tsx';
import { formatNumber, formatPercent } from '../../ui/format.ts';
import { Section } from '../../ui/layout.tsx';
import { NoticeList } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

export const CAMPAIGN = graphql(`
  fragment Campaign on Campaign {
    label breakEven notices selectedCount totalCost expectedProfit returnOnCost
    random { selectedCount totalCost expectedProfit returnOnCost }
    everyone { selectedCount totalCost expectedProfit returnOnCost }
    curve { selectedCount totalCost expectedProfit }
    wholeLeaves { selectedCount totalCost expectedProfit returnOnCost query sql(dialect: postgresql) }
    csv: listUrl(format: csv)
    xlsx: listUrl(format: xlsx)
  }
`);

export type Campaign = ResultOf<typeof CAMPAIGN>;

export function CampaignResult({ campaign, isStale }: { campaign: Campaign; isStale: boolean }): ReactNode {
  const { getViewHref } = useWorkspace();
  const { breakEven, wholeLeaves, random, everyone, notices } = campaign;
  const plans = Object.entries({
    'Best rows': campaign,
    ...(wholeLeaves && { 'Whole leaves': wholeLeaves }),
    'Random rows': random,
    Everyone: everyone,
  });
  return (
    <Stack>
      <NoticeList notices={notices} />
      {breakEven !== null && <Text>{breakEven}</Text>}
      <DataTable
        label="Plans"
        items={plans}
        columns={[
          { title: 'Contact', cell: ([title]) => title },
          { title: 'Rows', numeric: true, cell: ([, plan]) => formatNumber(plan.selectedCount) },
          { title: 'Cost', numeric: true, cell: ([, plan]) => formatNumber(plan.totalCost) },
          { title: 'Expected profit', numeric: true, cell: ([, plan]) => formatNumber(plan.expectedProfit) },
          { title: 'Return on cost', numeric: true, cell: ([, plan]) => formatPercent(plan.returnOnCost) },
        ]}
      />
      <Group>
        {(['csv', 'xlsx'] as const).map((format) => (
          <DownloadButton key={format} url={campaign[format]} filename={`campaign.${format}`} disabled={isStale}>
            {`List as ${format === 'csv' ? 'CSV' : format}`}
          </DownloadButton>
        ))}
      </Group>
      {wholeLeaves && wholeLeaves.selectedCount > 0 && (
        <Section
          title="Whole leaves"
          hint="The same limit, spent on a rule that needs no model."
          actions={
            <Anchor component={Link} href={getViewHref('segments', { q: wholeLeaves.query })}>
              Open the segment
            </Anchor>
          }
        >
          <Stack gap="xs">
            <CodeBlock label="query" text={wholeLeaves.query} maxHeight={120} />
            <CodeBlock label="SQL" text={wholeLeaves.sql} maxHeight={120} />
          </Stack>
        </Section>
      )}
    </Stack>
  );
}
