import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ApiError } from '../../api/api-error.ts';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { ExpressionField } from '../../ui/expression-field.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

const COMPLETIONS = graphql(`
  query Completions($dataset: String!, $text: String!, $cursor: Int) {
    dataset(name: $dataset) { completions(text: $text, cursor: $cursor) { label text start end column count } }
  }
`);

interface QueryInputProps {
  readonly text: string;
  readonly parseError: ApiError | undefined;
  /**
   * The segment query is in flight. Completions wait for it, because the server processes the requests sequentially.
   */
  readonly isQueryPending: boolean;
  readonly onType: (text: string) => void;
  /** Called for a change that adds a history entry. */
  readonly onCommit: (text: string) => void;
  /** Rendered below the input while the text parses. */
  readonly children: ReactNode;
}

export function QueryInput({ text, parseError, isQueryPending, ...fieldProps }: QueryInputProps): ReactNode {
  const { dataset } = useWorkspace();
  const [caret, setCaret] = useState<number | null>(null);
  const cursor = Math.min(caret ?? text.length, text.length);
  const result = useGraphqlQuery(COMPLETIONS, { dataset: dataset.name, text, cursor }, { pause: isQueryPending });
  return (
    <ExpressionField
      {...fieldProps}
      label="Describe a segment"
      clearLabel="Clear the query"
      placeholder="Describe some rows in plain words, with commas between conditions"
      icon={Search}
      statusId="query-status"
      text={text}
      error={parseError && { ...parseError.details, message: parseError.message }}
      completions={result.data?.dataset.completions ?? []}
      areCompletionsStale={isQueryPending || result.isFetching}
      onCaret={setCaret}
    />
  );
}
