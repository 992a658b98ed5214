import { formatCount } from '@leafwise/tree-core/internal';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { ReportProps } from '../../task/report.ts';
import type { Scores } from '../../task/task-renderer.ts';
import { Panel } from '../../ui/layout.tsx';
import { Notice } from '../../ui/states.tsx';

interface ReportPanelsProps extends ReportProps {
  readonly title: string;
  readonly hint?: string;
  readonly outOfBag?: Scores | null;
}

export function ReportPanels({ title, hint, outOfBag, ...props }: ReportPanelsProps): ReactNode {
  const { ReportSummary, ReportDetails, formatScores } = useTaskRenderer();
  const { rowCount, weightType } = props.report;
  const hints = [hint, !props.isBootstrap && formatCount(rowCount, 'row'), weightType && `with ${weightType} weights`];
  return (
    <Stack>
      <Panel title={title} hint={hints.filter(Boolean).join(' · ')}>
        <ReportSummary {...props} />
      </Panel>
      {props.isBootstrap && (
        <Notice>
          The estimates above blend training and out-of-bag scores. The panels below show the out-of-bag predictions,
          pooled over the resamples{outOfBag && `: ${formatScores(outOfBag)}`}.
        </Notice>
      )}
      <ReportDetails {...props} />
    </Stack>
  );
}
