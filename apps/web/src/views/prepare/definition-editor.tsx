import { formatCount, NAMED_FUNCTIONS } from '@leafwise/tree-core/internal';
import { Button, Code, Group, Stack, Text } from '@mantine/core';
import type { ResultOf } from 'gql.tada';
import { SquareFunction } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { TYPE_NAMES } from '../../table/column-flags.tsx';
import { Distribution } from '../../table/distribution.tsx';
import { getTaskRenderer } from '../../task/renderers.ts';
import { VALUE_GROUP } from '../../task/value-group.ts';
import { ExpressionField } from '../../ui/expression-field.tsx';
import { formatNumber } from '../../ui/format.ts';
import { ErrorMessage } from '../../ui/states.tsx';
import { useSession } from '../../workspace/session.ts';
import { useWorkspace } from '../../workspace/workspace.ts';

const DEFINITION_DRAFT = graphql(
  `query DefinitionDraft($dataset: String!, $text: String!, $cursor: Int, $replaces: String, $target: String, $task: Task, $outcome: OutcomeOptions, $weight: String, $weightType: WeightType) {
    dataset(name: $dataset) {
      definitionCompletions(text: $text, cursor: $cursor, replaces: $replaces) { label text start end column count }
      definitionPreview(definition: $text, replaces: $replaces, target: $target, task: $task, outcome: $outcome, weight: $weight, weightType: $weightType) {
        error { message start end suggestions } column { name type notation } missing
        target { name task classes arms label goal horizon } distribution { ...ValueGroup }
      }
    }
  }`,
  [VALUE_GROUP],
);

type Preview = ResultOf<typeof DEFINITION_DRAFT>['dataset']['definitionPreview'];

function ColumnPreview({ preview: { column, missing, target, distribution } }: { preview: Preview }): ReactNode {
  const { dataset, scope } = useWorkspace();
  if (!column) return null;
  return (
    <Stack gap="xs" maw={640} role="group" aria-label="Preview">
      <Text>
        <b>{column.name}</b>
        <Text span c="dimmed">
          {` · ${TYPE_NAMES[column.type]}`}
          {missing !== null && ` · missing in ${formatNumber(missing)} of ${formatCount(dataset.rowCount, 'row')}`}
        </Text>
      </Text>
      <Distribution
        column={column}
        groups={distribution}
        target={target}
        isWeighted={target !== null && scope.weight !== null}
      />
      {target && (
        <Text size="xs" c="dimmed">
          {getTaskRenderer(target).describeBarColors(target)}
        </Text>
      )}
    </Stack>
  );
}

interface DefinitionEditorProps {
  readonly text: string;
  /** The derived column that is being edited. */
  readonly replaces: string | null;
  readonly isSaving: boolean;
  readonly onChange: (text: string) => void;
  readonly onSave: () => void;
  readonly onCancel: () => void;
}

export function DefinitionEditor({
  text,
  replaces,
  isSaving,
  onChange,
  onSave,
  onCancel,
}: DefinitionEditorProps): ReactNode {
  const { scope } = useWorkspace();
  const { canWrite } = useSession();
  const [caret, setCaret] = useState<number | null>(null);
  const draft = { text, cursor: Math.min(caret ?? text.length, text.length), replaces };
  // One request is in flight at a time, so that fast typing does not queue a pass over the rows for every key.
  const [sent, setSent] = useState(draft);
  const result = useGraphqlQuery(DEFINITION_DRAFT, { ...scope, ...sent });
  const isSent = sent.text === text && sent.cursor === draft.cursor && sent.replaces === replaces;
  if (!isSent && !result.isFetching) setSent(draft);
  const isCurrent = isSent && !result.isFetching;
  const { definitionPreview: preview, definitionCompletions: completions = [] } = result.data?.dataset ?? {};
  const [lastValid, setLastValid] = useState<Preview>();
  if (preview?.column && preview !== lastValid) setLastValid(preview);
  // A name that is still being typed is no error yet.
  const error = text.includes('=') || caret !== null || /[()*/+<>]/.test(text) ? preview?.error : null;
  const canSave = canWrite && !isSaving && text.trim() !== '' && !(isCurrent && preview?.error);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (canSave) onSave();
      }}
    >
      <ExpressionField
        label="Definition"
        clearLabel="Clear the definition"
        placeholder="name = expression"
        icon={SquareFunction}
        statusId="definition-status"
        text={text}
        error={error}
        completions={completions}
        areCompletionsStale={!isCurrent}
        onType={onChange}
        onCommit={onChange}
        onCaret={setCaret}
      >
        <Text c="dimmed">
          For example <Code>rate = charges / tenure</Code>, <Code>band = bands(tenure, 12, 24)</Code> or{' '}
          <Code>late = days_between(due, paid) &gt; 30</Code>
        </Text>
      </ExpressionField>
      <Stack gap="sm" mt="sm">
        {result.error && <ErrorMessage error={result.error} onRetry={result.refetch} />}
        {lastValid && text.trim() !== '' && (
          <div style={{ filter: preview?.error ? 'grayscale(1)' : undefined }}>
            <ColumnPreview preview={lastValid} />
          </div>
        )}
        <details>
          <Text component="summary" c="dimmed" style={{ cursor: 'pointer' }}>
            Functions
          </Text>
          <Group gap={6} mt="xs">
            {Object.values(NAMED_FUNCTIONS).map(({ usage }) => (
              <Code key={usage}>{usage}</Code>
            ))}
          </Group>
        </details>
        {canWrite && (
          <Group gap="xs">
            <Button type="submit" disabled={!canSave}>
              {replaces === null ? 'Add the column' : 'Save the column'}
            </Button>
            {replaces !== null && (
              <Button variant="default" onClick={onCancel}>
                Cancel
              </Button>
            )}
          </Group>
        )}
      </Stack>
    </form>
  );
}
