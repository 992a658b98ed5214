import { Box, UnstyledButton } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useMemo, useRef } from 'react';
import type { Cell } from '../api/graphql.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { formatGridCell } from './format-grid-cell.ts';
import styles from './row-grid.module.css';

export const ROW_HEIGHT = 30;
const ROW_NUMBER_WIDTH = 80;

interface RowGridProps {
  readonly columns: readonly string[];
  readonly totalRowCount: number;
  /** The grid scrolls through `rowCount` of the `totalRowCount` rows, beginning at `startIndex`. */
  readonly startIndex: number;
  readonly rowCount: number;
  readonly height: number;
  readonly sortBy?: string;
  readonly descending?: boolean;
  /** Returns undefined for a row that has not loaded. */
  readonly getRow: (index: number) => { readonly row: number; readonly cells: readonly (Cell | null)[] } | undefined;
  /** Called with the index of the first visible row, relative to `startIndex`. */
  readonly onScroll: (topIndex: number) => void;
  readonly onSort: (column: string) => void;
}

/** A grid virtualized on both axes. Spacer cells stand in for the rows and columns that are not rendered. */
export function RowGrid(props: RowGridProps): ReactNode {
  const { columns, totalRowCount, startIndex, rowCount, height, sortBy, descending, getRow, onScroll, onSort } = props;
  const datasetColumns = useWorkspace().dataset.columns;
  const numericNames = useMemo(
    () => new Set(datasetColumns.flatMap(({ name, type }) => (type === 'number' ? name : []))),
    [datasetColumns],
  );
  const scrollRef = useRef<HTMLDivElement>(null);
  const rowVirtualizer = useVirtualizer({
    count: rowCount,
    getScrollElement: () => scrollRef.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 2,
    onChange: ({ range }) => onScroll(range?.startIndex ?? 0),
  });
  const columnVirtualizer = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scrollRef.current,
    estimateSize: (index) =>
      Math.min(240, Math.max(numericNames.has(columns[index]) ? 112 : 132, columns[index].length * 8 + 36)),
    paddingStart: ROW_NUMBER_WIDTH,
    overscan: 2,
  });
  const visibleRows = rowVirtualizer.getVirtualItems();
  const visibleColumns = columnVirtualizer.getVirtualItems().map((item) => ({ ...item, name: columns[item.index] }));
  const leftPadding = (visibleColumns.at(0)?.start ?? ROW_NUMBER_WIDTH) - ROW_NUMBER_WIDTH;
  const rightPadding = columnVirtualizer.getTotalSize() - (visibleColumns.at(-1)?.end ?? ROW_NUMBER_WIDTH);
  const renderSpacer = (width: number): ReactNode => width > 0 && <td aria-hidden style={{ width, padding: 0 }} />;
  return (
    <Box
      ref={scrollRef}
      tabIndex={0}
      className={styles.scroller}
      style={{ height: Math.min(height, (totalRowCount + 2) * ROW_HEIGHT) }}
    >
      <table
        className={styles.table}
        aria-rowcount={totalRowCount + 1}
        aria-colcount={columns.length + 1}
        style={{ width: columnVirtualizer.getTotalSize() }}
      >
        <thead>
          <tr>
            <th scope="col" aria-colindex={1} style={{ width: ROW_NUMBER_WIDTH }}>
              Row
            </th>
            {renderSpacer(leftPadding)}
            {visibleColumns.map(({ name, index, size }) => (
              <th
                key={name}
                scope="col"
                style={{ width: size }}
                data-numeric={numericNames.has(name)}
                aria-colindex={index + 2}
                aria-sort={sortBy === name ? (descending ? 'descending' : 'ascending') : undefined}
              >
                <UnstyledButton title={`Sort by ${name}`} onClick={() => onSort(name)}>
                  {sortBy === name && (descending ? '↓ ' : '↑ ')}
                  {name}
                </UnstyledButton>
              </th>
            ))}
            {renderSpacer(rightPadding)}
          </tr>
        </thead>
        <tbody>
          <tr style={{ height: visibleRows.at(0)?.start ?? 0 }} />
          {visibleRows.map(({ index: rowIndex }) => {
            const row = getRow(startIndex + rowIndex);
            return (
              <tr key={rowIndex} aria-rowindex={startIndex + rowIndex + 2}>
                <td data-muted>{row ? (row.row + 1).toLocaleString('en') : '…'}</td>
                {renderSpacer(leftPadding)}
                {visibleColumns.map(({ name, index }) => (
                  <td
                    key={name}
                    data-numeric={numericNames.has(name)}
                    data-muted={row?.cells[index] === null}
                    title={row ? String(row.cells[index] ?? 'missing') : ''}
                  >
                    {row && formatGridCell(row.cells[index])}
                  </td>
                ))}
              </tr>
            );
          })}
          <tr style={{ height: rowVirtualizer.getTotalSize() - (visibleRows.at(-1)?.end ?? 0) }} />
        </tbody>
      </table>
    </Box>
  );
}
