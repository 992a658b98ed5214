import { SimpleGrid, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { ClassLabel } from '../charts/class-marks.tsx';
import { DataTable } from '../ui/data-table.tsx';
import { formatNumber, formatPercent } from '../ui/format.ts';
import { ColumnLayout, Panel } from '../ui/layout.tsx';
import { Stat } from '../ui/stat.tsx';
import { ClassCurves } from './class-curves.tsx';
import { ConfusionMatrix } from './confusion-matrix.tsx';
import type { ReportProps } from './report.ts';
import { ThresholdPanel } from './threshold-panel.tsx';

/** With more classes, the confusion matrix needs the full page width. */
const MAX_CLASSES_SIDE_BY_SIDE = 7;

/** Resampling rescales sampling weights, so their sums are not on the scale of the column. */
const SUPPORT_TITLES = { frequency: 'Weight', sampling: 'Relative weight' };

export function ClassificationSummary({ report, isBootstrap }: ReportProps): ReactNode {
  return (
    <SimpleGrid cols={{ base: 2, sm: 3, md: report.expectedCost === null ? 5 : 6 }}>
      {report.expectedCost !== null && (
        <Stat
          label="Expected cost"
          value={formatNumber(report.expectedCost, 3)}
          note={`Best constant rule: ${formatNumber(report.baselineCost, 3)}`}
        />
      )}
      <Stat
        label="Accuracy"
        value={formatPercent(report.accuracy)}
        note={`Majority-class baseline: ${formatPercent(report.baselineAccuracy)}`}
      />
      <Stat
        label={`Area under ROC${isBootstrap ? ', out-of-bag' : ''}`}
        value={formatNumber(report.auc, 3)}
        note="0.5 is chance, 1 is perfect"
      />
      <Stat label="Kappa" value={formatNumber(report.kappa, 3)} note="0 is chance, 1 is perfect" />
      <Stat label="Log-loss" value={formatNumber(report.logLoss, 3)} note="Lower is better" />
      <Stat label="Brier score" value={formatNumber(report.brier, 3)} note="Lower is better" />
    </SimpleGrid>
  );
}

export function ClassificationDetails({ report, isBootstrap, renderCellRows }: ReportProps): ReactNode {
  const unweightedTitle = isBootstrap ? 'Predictions' : 'Rows';
  const Layout = report.classes.length > MAX_CLASSES_SIDE_BY_SIDE ? Stack : ColumnLayout;
  return (
    <>
      <Layout>
        <ConfusionMatrix report={report} isBootstrap={isBootstrap} renderCellRows={renderCellRows} />
        <Panel
          title="Class by class"
          hint="Precision is how often a prediction of the class is correct. Recall is how much of the class is found."
        >
          <DataTable
            label="Figures of each class"
            items={report.classes}
            columns={[
              { title: 'Class', cell: ({ label }, index) => <ClassLabel label={label} index={index} /> },
              {
                title: report.weightType ? SUPPORT_TITLES[report.weightType] : unweightedTitle,
                numeric: true,
                cell: ({ support }) => formatNumber(support),
              },
              { title: 'Precision', numeric: true, cell: ({ precision }) => formatPercent(precision) },
              { title: 'Recall', numeric: true, cell: ({ recall }) => formatPercent(recall) },
              { title: 'F1', numeric: true, cell: ({ f1 }) => formatNumber(f1, 3) },
              { title: 'AUC', numeric: true, cell: ({ auc }) => formatNumber(auc, 3) },
            ]}
          />
        </Panel>
      </Layout>
      <ThresholdPanel report={report} />
      <ClassCurves classes={report.classes} weightType={report.weightType} isBootstrap={isBootstrap} />
    </>
  );
}
