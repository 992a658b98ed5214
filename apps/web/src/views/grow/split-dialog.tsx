import { Button, MultiSelect, Select, Stack, Text } from '@mantine/core';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { FEATURES } from '../../model/features.ts';
import { Distribution } from '../../table/distribution.tsx';
import { type Column, VALUE_GROUP } from '../../task/value-group.ts';
import type { NodeProps } from '../../tree/node-card.tsx';
import { isWeightedTree } from '../../tree/tree.ts';
import { DateField } from '../../ui/date-field.tsx';
import { FormDialog } from '../../ui/dialogs.tsx';
import { NumberField } from '../../ui/number-field.tsx';
import { QueryBoundary } from '../../ui/states.tsx';
import { useModelSettings } from '../../workspace/workspace.ts';
import type { SplitSpec } from './use-editor.ts';

const NODE_DISTRIBUTION = graphql(
  `query NodeDistribution($model: ID!, $node: Int!, $column: String!) {
    model(id: $model) { segment(node: $node) { distribution(column: $column, labels: 10) { ...ValueGroup } } }
  }`,
  [VALUE_GROUP],
);

function NodeDistribution({
  tree,
  nodeId,
  column,
  thresholds,
}: NodeProps & { column: Column; thresholds: number[] }): ReactNode {
  return (
    <QueryBoundary result={useModelQuery(NODE_DISTRIBUTION, tree, { node: nodeId, column: column.name })} height={130}>
      {({ model }) => (
        <Distribution
          column={column}
          groups={model.segment.distribution}
          target={tree.target}
          isWeighted={isWeightedTree(tree)}
          thresholds={thresholds}
        />
      )}
    </QueryBoundary>
  );
}

interface SplitDialogProps extends NodeProps {
  readonly initialSplit: SplitSpec;
  readonly onSplit: (splitSpec: SplitSpec) => Promise<void>;
  readonly onClose: () => void;
}

/** A dialog that splits a node at user-defined thresholds or category groups. */
export function SplitDialog({ initialSplit, onSplit, onClose, ...props }: SplitDialogProps): ReactNode {
  const features = useModelQuery(FEATURES, props.tree, {}).data?.model.features ?? [];
  const { holdBack } = useModelSettings();
  const [name, setName] = useState(initialSplit.column ?? null);
  const [inputValues, setInputValues] = useState<(number | undefined)[]>(initialSplit.cuts ?? [undefined]);
  const [groups, setGroups] = useState(initialSplit.groups ?? [[]]);
  const column = features.find((feature) => feature.name === name);
  const isOrdered = column?.type === 'number' || column?.type === 'date';
  const thresholds = [...new Set(inputValues)].filter((value) => value !== undefined).sort((a, b) => a - b);
  const nonEmptyGroups = groups.filter((group) => group.length > 0);

  function selectColumn(columnName: string | null): void {
    setName(columnName);
    setInputValues([undefined]);
    setGroups([[]]);
  }

  /** A label that another branch has moves to this one. */
  function setGroup(index: number, labels: string[]): void {
    setGroups(groups.map((group) => group.filter((label) => !labels.includes(label))).with(index, labels));
  }

  const thresholdFields = [...inputValues.entries()].map(([index, value]) => {
    const fieldProps = {
      label: inputValues.length > 1 ? `Cut ${index + 1}` : 'Cut at',
      value,
      onChange: (threshold: number | undefined) => setInputValues(inputValues.with(index, threshold)),
    };
    return column?.type === 'date' ? (
      <DateField key={index} {...fieldProps} hasTime={column.hasTime} />
    ) : (
      <NumberField key={index} {...fieldProps} notation={column?.notation} />
    );
  });
  const groupFields = [...groups.entries()].map(([index, group]) => (
    <MultiSelect
      key={index}
      label={`Branch ${index + 1}`}
      searchable
      data={column?.labels}
      value={group}
      onChange={(labels) => setGroup(index, labels)}
    />
  ));
  const splitSpec = {
    column: name ?? undefined,
    cuts: thresholds.length > 0 ? thresholds : undefined,
    groups: nonEmptyGroups.length > 0 ? nonEmptyGroups : undefined,
  };
  return (
    <FormDialog title="Your own split" submitLabel="Split" onClose={onClose} onSubmit={() => onSplit(splitSpec)}>
      <Stack>
        <Select
          label="Column"
          placeholder="The best"
          searchable
          data={features.map((feature) => feature.name)}
          value={name}
          onChange={selectColumn}
        />
        {column && (
          <Stack key={column.name} gap="xs">
            {Boolean(holdBack) && (
              <Text size="xs" c="dimmed">
                All rows of this node, including the held-out ones.
              </Text>
            )}
            <NodeDistribution {...props} column={column} thresholds={thresholds} />
            {isOrdered ? thresholdFields : groupFields}
            <Text size="xs" c="dimmed">
              {isOrdered
                ? 'A value equal to a cut goes left.'
                : 'Values that you do not name go together in one more branch.'}{' '}
              Leave it empty for this column’s best split.
            </Text>
            <Button
              variant="default"
              size="xs"
              mr="auto"
              leftSection={<Plus size={14} />}
              onClick={() => (isOrdered ? setInputValues([...inputValues, undefined]) : setGroups([...groups, []]))}
            >
              Add a branch
            </Button>
          </Stack>
        )}
      </Stack>
    </FormDialog>
  );
}
