import { Box } from '@mantine/core';
import type { ReactNode } from 'react';
import styles from './ui.module.css';
import { useShowMore } from './use-show-more.tsx';

export interface TableColumn<Item> {
  readonly title: string;
  readonly cell: (item: Item, index: number) => ReactNode;
  readonly numeric?: boolean;
  readonly width?: number | string;
}

interface DataTableProps<Item> {
  readonly label: string;
  readonly items: readonly Item[];
  readonly columns: readonly (TableColumn<Item> | false)[];
  readonly isSelected?: (item: Item) => boolean;
  readonly pageSize?: number;
}

export function DataTable<Item>({ label, items, columns, isSelected, pageSize = 50 }: DataTableProps<Item>): ReactNode {
  const [visibleItems, showMoreButton] = useShowMore(items, pageSize);
  const visibleColumns = columns.filter((column) => column !== false);
  return (
    <Box role="group" aria-label={label} tabIndex={0} style={{ overflowX: 'auto' }}>
      <table className={styles.table}>
        <thead>
          <tr>
            {visibleColumns.map(({ title, numeric, width }) => (
              <th key={title} scope="col" data-numeric={numeric} style={{ width }}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...visibleItems.entries()].map(([index, item]) => (
            <tr key={index} data-current={isSelected?.(item)}>
              {visibleColumns.map(({ title, numeric, cell }) => (
                <td key={title} data-numeric={numeric}>
                  {cell(item, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {showMoreButton}
    </Box>
  );
}
