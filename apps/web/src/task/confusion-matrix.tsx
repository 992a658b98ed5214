import { formatCount } from '@leafwise/tree-core/internal';
import { Box, Modal, Text, UnstyledButton } from '@mantine/core';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { formatNumber } from '../ui/format.ts';
import { Panel } from '../ui/layout.tsx';
import styles from './confusion-matrix.module.css';
import type { ReportProps } from './report.ts';

const CELL_PARAMS = { actual: parseAsString, predicted: parseAsString };
const MAX_CLASSES = 60;

function getCellColor(fraction: number, isCorrect: boolean): string {
  return `color-mix(in oklab, ${isCorrect ? '#2b8a6d' : '#c8553d'} ${fraction > 0 ? 12 + 43 * fraction : 0}%, var(--background))`;
}

export function ConfusionMatrix({ report, isBootstrap, renderCellRows }: ReportProps): ReactNode {
  const [{ actual, predicted }, setCell] = useQueryStates(CELL_PARAMS, { history: 'push' });
  const classes = report.classes.slice(0, MAX_CLASSES);
  const isDense = classes.length > 7;
  const hint = [
    'Correct predictions are on the diagonal.',
    report.weightType && `Each cell sums ${report.weightType === 'sampling' ? 'relative ' : ''}weights.`,
    isBootstrap && 'A row is counted once for each resample that left it out.',
    renderCellRows && 'Click a cell for its rows.',
    classes.length < report.classes.length && `The first ${MAX_CLASSES} classes are shown.`,
  ];
  return (
    <Panel title="Confusion matrix" hint={hint.filter(Boolean).join(' ')}>
      <Box style={{ overflowX: 'auto' }} tabIndex={0} role="group" aria-label="Matrix">
        <table className={styles.matrix} data-dense={isDense} style={{ minWidth: 170 + classes.length * 40 }}>
          <thead>
            <tr>
              <Box component="th" w={isDense ? 190 : 160} c="dimmed" ta="right" style={{ verticalAlign: 'bottom' }}>
                Actual ↓ Predicted →
              </Box>
              {classes.map(({ label }) => (
                <th key={label} scope="col" title={label}>
                  <span>{label}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {classes.map((actualClass, row) => (
              <tr key={actualClass.label}>
                <th scope="row" title={actualClass.label}>
                  {actualClass.label}
                </th>
                {classes.map(({ label }, column) => {
                  const count = report.confusion[row][column];
                  const size = report.weightType
                    ? `Weight ${formatNumber(count)}`
                    : formatCount(count, isBootstrap ? 'prediction' : 'row');
                  const description = `${size} of ${actualClass.label} predicted as ${label}`;
                  return (
                    <td
                      key={label}
                      style={{ background: getCellColor(count / (actualClass.support || 1), row === column) }}
                    >
                      {count > 0 && renderCellRows ? (
                        <UnstyledButton
                          aria-label={description}
                          title={description}
                          onClick={() => setCell({ actual: actualClass.label, predicted: label })}
                        >
                          {formatNumber(count)}
                        </UnstyledButton>
                      ) : (
                        (count > 0 || !isDense) && formatNumber(count)
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </Box>
      {renderCellRows && actual !== null && predicted !== null && (
        <Modal opened onClose={() => setCell(null)} size={1000} title={`Rows of ${actual} predicted as ${predicted}`}>
          {(isBootstrap || report.weightType) && (
            <Text c="dimmed" mb="xs">
              Each row is listed once, whereas the matrix{' '}
              {report.weightType ? 'sums weights' : 'counts it in every resample'}.
            </Text>
          )}
          {renderCellRows({ actual, predicted })}
        </Modal>
      )}
    </Panel>
  );
}
