import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { ROW_PAGE, type RowSource, RowTable } from '../../table/row-table.tsx';
import type { NodeProps } from '../../tree/node-card.tsx';

const NODE_ROWS = graphql(
  `query NodeRows($model: ID!, $node: Int!, $page: PageOptions) {
    model(id: $model) { segment(node: $node) { description page: rows(page: $page) { ...RowPage } url: rowsUrl } }
  }`,
  [ROW_PAGE],
);

export function NodeRows({ tree, nodeId }: NodeProps): ReactNode {
  const useRows: RowSource = (page) => {
    const result = useModelQuery(NODE_ROWS, tree, { node: nodeId, page });
    return { ...result, data: result.data?.model.segment };
  };
  return <RowTable useRows={useRows} />;
}
