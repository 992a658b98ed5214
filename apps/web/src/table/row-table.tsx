import { formatCount } from '@leafwise/tree-core/internal';
import { Group, Pagination, Stack, Text } from '@mantine/core';
import { useThrottledValue } from '@mantine/hooks';
import type { ResultOf } from 'gql.tada';
import { parseAsBoolean, parseAsString, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { graphql } from '../api/graphql.ts';
import { formatQueryString } from '../api/http.ts';
import type { QueryResult } from '../api/use-graphql-query.ts';
import { DownloadButton } from '../ui/download-button.tsx';
import { truncateText } from '../ui/format.ts';
import { QueryBoundary } from '../ui/states.tsx';
import { useWorkspace } from '../workspace/workspace.ts';
import { ROW_HEIGHT, RowGrid } from './row-grid.tsx';

export const ROW_PAGE = graphql(`fragment RowPage on RowPage { rowCount columns rows { row cells } }`);

/** Rows are fetched in blocks of about this many cells, so that latency does not grow with the column count. */
const BLOCK_CELLS = 10_000;
const [MIN_BLOCK_ROWS, MAX_BLOCK_ROWS] = [8, 100];
/** Browsers limit an element's height, so a longer table is paginated. */
const ROWS_PER_PAGE = 250_000;
const SCROLL_THROTTLE_MS = 100;
const SORT_PARAMS = { sortBy: parseAsString, descending: parseAsBoolean.withDefault(false) };

export interface PageRequest {
  readonly sortBy?: string;
  readonly descending?: boolean;
  readonly offset: number;
  readonly limit: number;
}

/** `url` downloads all the rows, unsorted. `description` is their condition, if they are a segment. */
export type RowSource = (
  page: PageRequest,
) => QueryResult<{ page: ResultOf<typeof ROW_PAGE>; url?: string; description?: string }>;

function formatFilename(
  dataset: string,
  description: string | undefined,
  { sortBy, descending }: Partial<PageRequest>,
): string {
  const parts = [
    truncateText(dataset, 60),
    truncateText(description ?? 'all rows', 100),
    sortBy !== undefined && `by ${truncateText(sortBy, 40)}${descending ? ' descending' : ''}`,
  ];
  return `${parts.filter(Boolean).join(' - ')}.csv`;
}

/** Fetches only the visible rows. `useRows` is a hook that queries one range of rows. */
export function RowTable({ useRows, height = 420 }: { useRows: RowSource; height?: number }): ReactNode {
  const { dataset } = useWorkspace();
  const [sortParams, setSort] = useQueryStates(SORT_PARAMS, { history: 'push' });
  const sortColumn = dataset.columns.find(({ name }) => name === sortParams.sortBy);
  const sort = sortColumn ? { sortBy: sortColumn.name, descending: sortParams.descending } : {};
  const [pageIndex, setPageIndex] = useState(0);
  const blockSize = Math.max(
    MIN_BLOCK_ROWS,
    Math.min(MAX_BLOCK_ROWS, Math.floor(BLOCK_CELLS / dataset.columns.length)),
  );
  const [blockStart, setBlockStart] = useState(0);
  const offset = pageIndex * ROWS_PER_PAGE + useThrottledValue(blockStart, SCROLL_THROTTLE_MS);
  // The first visible row may be the last of its block, and `overscan` rows are loaded on each side of the viewport.
  const overscan = Math.floor(blockSize / 4);
  const result = useRows({ ...sort, offset, limit: blockSize + 2 * overscan + Math.ceil(height / ROW_HEIGHT) });
  const [loadedOffset, setLoadedOffset] = useState(0);
  const [loadedPage, setLoadedPage] = useState(result.data?.page);
  if (result.data?.page !== loadedPage) {
    setLoadedPage(result.data?.page);
    setLoadedOffset(offset);
  }
  return (
    <QueryBoundary result={result} height={height}>
      {({ page: { rowCount, columns, rows }, url, description }) => (
        <Stack gap="xs">
          <RowGrid
            {...sort}
            columns={columns}
            totalRowCount={rowCount}
            startIndex={pageIndex * ROWS_PER_PAGE}
            rowCount={Math.max(0, Math.min(ROWS_PER_PAGE, rowCount - pageIndex * ROWS_PER_PAGE))}
            height={height}
            getRow={(index) => rows[index - loadedOffset]}
            onScroll={(topIndex) => setBlockStart(blockSize * Math.floor(Math.max(0, topIndex - overscan) / blockSize))}
            onSort={(name) => setSort({ sortBy: name, descending: sort.sortBy === name && !sort.descending })}
          />
          <Group justify="space-between">
            <Text size="xs" c="dimmed">
              {formatCount(rowCount, 'row')}
            </Text>
            {rowCount > ROWS_PER_PAGE && (
              <Pagination
                size="sm"
                withControls={false}
                total={Math.ceil(rowCount / ROWS_PER_PAGE)}
                value={pageIndex + 1}
                onChange={(page) => setPageIndex(page - 1)}
              />
            )}
            {url && (
              <DownloadButton
                size="xs"
                url={sortColumn ? `${url}&${formatQueryString(sort)}` : url}
                filename={formatFilename(dataset.name, description, sort)}
              >
                Download rows
              </DownloadButton>
            )}
          </Group>
        </Stack>
      )}
    </QueryBoundary>
  );
}
