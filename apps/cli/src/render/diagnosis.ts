import type { Diagnosis, Surrogate } from '@leafwise/tree-core';
import { formatCount, formatNumber, formatPercent } from '@leafwise/tree-core/internal';
import { escapeInline } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';
import type { TaskRenderer } from './task/task-renderer.ts';
import { formatNullable } from './task/task-renderer.ts';
import { markWeighted } from './weights.ts';

const KIND_NAMES = { underestimate: 'Too low', overestimate: 'Too high', inaccuracy: 'Inaccurate' };

function formatSurrogate(
  { model, leaves, fidelity, agreement, testRowCount }: Surrogate,
  formatRate: (rate: number) => string,
): string {
  const measures = [
    model.target.task === 'regression' && `R² ${formatNullable(fidelity, (value) => formatNumber(value, 3))}`,
    agreement !== null && `the same class in ${formatPercent(agreement)}`,
  ];
  const rows = leaves.map(({ prediction, rowCount, description }) => [
    typeof prediction === 'number' ? formatRate(prediction) : prediction,
    formatNumber(rowCount),
    description,
  ]);
  return [
    `A tree of ${formatCount(leaves.length, 'leaf', 'leaves')} imitates the ${escapeInline(model.target.name)}. Fidelity on ${formatCount(testRowCount, 'held-out row')}: ${measures.filter(Boolean).join(', ')}.`,
    formatTable(['Prediction', 'Rows', 'Condition'], rows),
  ].join('\n');
}

/** The sections that follow the metrics. */
export function formatDiagnosis(diagnosis: Diagnosis, { formatRate }: TaskRenderer): string[] {
  const { calibration, surrogate, errorSegments, label, classes } = diagnosis;
  const subject = classes.length === 0 ? '' : ` of ${label === null ? 'the most probable class' : escapeInline(label)}`;
  const calibrationRows = calibration.map(({ rowCount, predicted, observed }) => [
    formatNumber(rowCount),
    formatRate(predicted),
    formatRate(observed),
  ]);
  const labelHeading = label === null && classes.length > 0 ? ['Class'] : [];
  const segmentRows = errorSegments.map((segment) => [
    KIND_NAMES[segment.kind],
    ...labelHeading.map(() => segment.label ?? '-'),
    formatNumber(segment.rowCount),
    ...[segment.predicted, segment.observed].map((value) => formatNullable(value, formatRate)),
    formatNumber(segment.loss),
    segment.query,
  ]);
  const valueHeadings = ['Rows', markWeighted('Predicted', diagnosis), markWeighted('Observed', diagnosis)];
  return [
    `Calibration${subject}, by decile of the prediction:\n${formatTable(valueHeadings, calibrationRows)}`,
    ...(surrogate ? [formatSurrogate(surrogate, formatRate)] : []),
    segmentRows.length > 0
      ? `Where the predictions are most wrong:\n${formatTable(['Error', ...labelHeading, ...valueHeadings, classes.length > 0 ? 'Brier' : 'RMSE', 'Query'], segmentRows)}`
      : 'In no subgroup are the predictions wrong beyond chance.',
  ];
}
