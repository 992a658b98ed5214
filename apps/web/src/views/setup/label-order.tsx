import { DragDropProvider } from '@dnd-kit/react';
import { isSortable, useSortable } from '@dnd-kit/react/sortable';
import { Button, Group, Modal, Paper, Stack, Text } from '@mantine/core';
import { GripVertical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { COLUMN_LABELS } from '../../table/column-labels.ts';
import { QueryBoundary } from '../../ui/states.tsx';
import { useWorkspace } from '../../workspace/workspace.ts';

function SortableLabel({ label, index }: { label: string; index: number }): ReactNode {
  const { ref } = useSortable({ id: label, index });
  return (
    <Paper ref={ref} withBorder px="sm" py={6} style={{ cursor: 'grab' }}>
      <Group gap="xs" wrap="nowrap">
        <GripVertical size={16} aria-hidden />
        <Text truncate>{label}</Text>
      </Group>
    </Paper>
  );
}

interface LabelOrderProps {
  readonly column: string;
  /** Whether the column has an order that can be removed. */
  readonly isOrdered: boolean;
  /** Null removes the order. */
  readonly onSave: (labels: readonly string[] | null) => void;
  readonly onClose: () => void;
}

function LabelOrderForm(props: LabelOrderProps & { readonly initialLabels: readonly string[] }): ReactNode {
  const { initialLabels, isOrdered, onSave, onClose } = props;
  const [labels, setLabels] = useState(initialLabels);
  return (
    <Stack>
      <Text c="dimmed">
        Drag the values into order, lowest first, or press Space on one and use the arrow keys. A tree then keeps
        neighbouring values together, and a question can compare them.
      </Text>
      <DragDropProvider
        onDragEnd={({ canceled, operation: { source } }) => {
          if (canceled || !isSortable(source)) return;
          setLabels(labels.toSpliced(source.initialIndex, 1).toSpliced(source.index, 0, labels[source.initialIndex]));
        }}
      >
        <Stack gap={6} role="group" aria-label="Values, lowest first">
          {labels.map((label, index) => (
            <SortableLabel key={label} label={label} index={index} />
          ))}
        </Stack>
      </DragDropProvider>
      <Group justify="flex-end">
        {isOrdered && (
          <Button variant="subtle" mr="auto" onClick={() => onSave(null)}>
            Remove the order
          </Button>
        )}
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button onClick={() => onSave(labels)}>Save the order</Button>
      </Group>
    </Stack>
  );
}

/** Sets the order of a category column. */
export function LabelOrderDialog(props: LabelOrderProps): ReactNode {
  const result = useGraphqlQuery(COLUMN_LABELS, { dataset: useWorkspace().dataset.name, column: props.column });
  return (
    <Modal opened onClose={props.onClose} title={`Order of ${props.column}`}>
      <QueryBoundary result={result}>
        {({ dataset }) => <LabelOrderForm {...props} initialLabels={dataset.outcome.classes ?? []} />}
      </QueryBoundary>
    </Modal>
  );
}
