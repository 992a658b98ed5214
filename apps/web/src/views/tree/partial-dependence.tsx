import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useGraphqlQuery } from '../../api/use-graphql-query.ts';
import { Chart } from '../../charts/chart.tsx';
import { Legend } from '../../charts/class-marks.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { DependencePoint } from '../../task/task-renderer.ts';
import type { Column } from '../../task/value-group.ts';
import { createTickFormat, formatColumnValue, truncateText } from '../../ui/format.ts';
import { QueryBoundary } from '../../ui/states.tsx';
import type { Model, Target } from '../../workspace/workspace.ts';

const DEPENDENCE = graphql(`
  query PartialDependence($model: ID!, $column: String!) { model(id: $model) { partialDependence(column: $column) { value estimates } } }
`);

interface DependenceProps {
  readonly column: Column;
  readonly target: Target;
  readonly points: readonly DependencePoint[];
}

function NumericDependence({ column, target, points }: DependenceProps): ReactNode {
  const { formatEstimate, getOutput, getEstimateAxis } = useTaskRenderer();
  const marks = points.flatMap(({ value, estimates }) =>
    value === null
      ? []
      : estimates.map((y, index) => ({
          x: column.type === 'date' ? new Date(value) : value,
          y,
          index,
          color: getOutput(target, index).color,
          title: `${getOutput(target, index).label}: ${formatEstimate(y)}\nat ${typeof value === 'number' ? formatColumnValue(value, column) : value}`,
        })),
  );
  return (
    <Chart
      label={`The prediction against ${column.name}`}
      height={320}
      getOptions={(Plot) => ({
        x: { label: truncateText(column.name, 50), tickFormat: createTickFormat(column) },
        y: getEstimateAxis(target),
        color: { type: 'identity' },
        marks: [
          Plot.line(marks, {
            x: 'x',
            y: 'y',
            z: 'index',
            stroke: 'color',
            strokeWidth: 2,
            marker: 'dot',
            title: 'title',
            tip: true,
          }),
        ],
      })}
    />
  );
}

export function PartialDependence({ model, column }: { model: Model; column: Column }): ReactNode {
  const { CategoricalDependence } = useTaskRenderer();
  const DependenceChart =
    column.type === 'number' || column.type === 'date' ? NumericDependence : CategoricalDependence;
  return (
    <QueryBoundary result={useGraphqlQuery(DEPENDENCE, { model: model.id, column: column.name })} height={320}>
      {({ model: { partialDependence } }) => (
        <Stack gap="xs">
          <Legend classes={model.target.classes} />
          <DependenceChart column={column} target={model.target} points={partialDependence} />
        </Stack>
      )}
    </QueryBoundary>
  );
}
