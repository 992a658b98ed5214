import { Select, Stack } from '@mantine/core';
import type { ScaleOptions } from '@observablehq/plot';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useModelQuery } from '../../api/use-graphql-query.ts';
import { Chart } from '../../charts/chart.tsx';
import { IMPORTANCE } from '../../model/importance-panel.tsx';
import { useTaskRenderer } from '../../task/renderers.ts';
import type { Column } from '../../task/value-group.ts';
import { createTickFormat, formatCell, truncateText } from '../../ui/format.ts';
import { Panel } from '../../ui/layout.tsx';
import { Notice, QueryBoundary } from '../../ui/states.tsx';
import { getModelWeights, type Model, useWorkspace } from '../../workspace/workspace.ts';
import { createMapAxis, type MapAxis } from './map-axis.ts';

const REGION_MAP = graphql(`
  query RegionMap($model: ID!, $x: String!, $y: String!) {
    model(id: $model) {
      regionMap(x: $x, y: $y) {
        points { row x y outcome leaf }
        regions { x y isWhole leaf { id query description prediction } }
      }
    }
  }
`);

const MAX_TICKS = 24;
/** More dashed outlines than this hide the points and cannot be distinguished. */
const MAX_OUTLINES = 300;

interface MapProps {
  readonly model: Model;
  readonly onOpen: (query: string) => void;
}

function createScale(column: Column, { domain, labels }: MapAxis, maxLabelLength: number): ScaleOptions {
  const { name, type } = column;
  const scale = { label: truncateText(name, 60), domain };
  if (!labels) return { ...scale, type: type === 'date' ? 'utc' : 'linear', tickFormat: createTickFormat(column) };
  const ticks = labels.length > MAX_TICKS ? [] : labels.map((_, band) => band + 0.5);
  return {
    ...scale,
    ticks,
    tickSize: 0,
    labelArrow: 'none',
    tickFormat: (position: number) => truncateText(labels[Math.floor(position)], Math.max(3, maxLabelLength)),
  };
}

function canFitLabel({ domain: [low, high] }: MapAxis, from: number, to: number): boolean {
  return to - from > (high - low) / 9;
}

function RegionChart({ model, x, y, onOpen }: MapProps & { x: Column; y: Column }): ReactNode {
  const { name } = model.target;
  const { createMapColors } = useTaskRenderer();
  return (
    <QueryBoundary result={useModelQuery(REGION_MAP, model, { x: x.name, y: y.name })} height={520}>
      {({ model: { regionMap } }) => {
        const completePoints = regionMap.points.flatMap((point) =>
          point.x === null || point.y === null || point.outcome === null
            ? []
            : { ...point, x: point.x, y: point.y, outcome: point.outcome },
        );
        if (completePoints.length === 0) return <Notice>No row has a value in both of these columns.</Notice>;
        const xAxis = createMapAxis(
          x,
          completePoints.map((point) => point.x),
          Math.SQRT2,
        );
        const yAxis = createMapAxis(
          y,
          completePoints.map((point) => point.y),
          Math.PI,
        );
        const targetValues = completePoints.map(({ outcome }) => outcome);
        const { getFill, getLeafFill = getFill, scale, legend } = createMapColors(model.target, targetValues);
        const leaves = new Map(regionMap.regions.map(({ leaf }) => [leaf.id, leaf]));
        const boxes = regionMap.regions.flatMap(({ leaf, isWhole, ...region }) =>
          xAxis.getIntervals(region.x).flatMap(([x1, x2]) =>
            yAxis.getIntervals(region.y).map(([y1, y2]) => ({
              x1,
              x2,
              y1,
              y2,
              isWhole,
              color: getLeafFill(leaf.prediction),
              label: formatCell(leaf.prediction),
            })),
          ),
        );
        // Leaves that differ only on other features have the same outline.
        const outlines = new Map(
          boxes.filter(({ isWhole }) => !isWhole).map((box) => [[box.x1, box.x2, box.y1, box.y2].join(), box]),
        );
        const hasTooManyOutlines = outlines.size > MAX_OUTLINES;
        const dots = completePoints.map((point) => {
          const leaf = leaves.get(point.leaf ?? -1);
          const title = `${name}: ${formatCell(point.outcome)}\n${leaf?.description ?? 'Shared among several leaves'}`;
          return {
            x: xAxis.getPosition(point.x, point.row),
            y: yAxis.getPosition(point.y, point.row),
            color: getFill(point.outcome),
            title,
            query: leaf?.query,
          };
        });
        const corners = { x1: 'x1', x2: 'x2', y1: 'y1', y2: 'y2' };
        return (
          <Stack gap="xs">
            {legend}
            {hasTooManyOutlines && (
              <Notice>There are too many dashed boxes to tell apart, so they are left out.</Notice>
            )}
            <Chart<(typeof dots)[number]>
              label={`Rows and leaves by ${x.name} and ${y.name}`}
              height={520}
              onSelect={({ query }) => query && onOpen(query)}
              getOptions={(Plot, width) => ({
                marginLeft: yAxis.labels ? 130 : 56,
                x: createScale(x, xAxis, Math.floor((width - 150) / 7.5 / (xAxis.labels?.length ?? 1))),
                y: { ...createScale(y, yAxis, 17), labelAnchor: 'top' },
                color: scale,
                marks: [
                  Plot.rect(
                    boxes.filter(({ isWhole }) => isWhole),
                    { ...corners, fill: 'color', fillOpacity: 0.16, stroke: 'var(--muted)', strokeWidth: 0.75 },
                  ),
                  Plot.rect(hasTooManyOutlines ? [] : [...outlines.values()], {
                    ...corners,
                    stroke: 'var(--border-strong)',
                    strokeDasharray: '4 3',
                  }),
                  Plot.dot(dots, {
                    x: 'x',
                    y: 'y',
                    fill: 'color',
                    r: dots.length > 500 ? 2.5 : 4,
                    fillOpacity: 0.8,
                    title: 'title',
                    tip: { lineWidth: 32 },
                  }),
                  Plot.text(
                    boxes.filter(
                      (box) => box.isWhole && canFitLabel(xAxis, box.x1, box.x2) && canFitLabel(yAxis, box.y1, box.y2),
                    ),
                    {
                      x: 'x1',
                      y: 'y2',
                      dx: 6,
                      dy: 12,
                      textAnchor: 'start',
                      text: ({ label }) => truncateText(label, 14),
                      fill: 'var(--text)',
                      stroke: 'var(--surface)',
                      fontWeight: 600,
                    },
                  ),
                ],
              })}
            />
          </Stack>
        );
      }}
    </QueryBoundary>
  );
}

export function RegionMap({ model, onOpen }: MapProps): ReactNode {
  const { dataset } = useWorkspace();
  const result = useModelQuery(IMPORTANCE, model, {});
  const columns =
    result.data?.model.importance.flatMap(({ name }) => dataset.columns.find((column) => column.name === name) ?? []) ??
    [];
  const [xName, setX] = useQueryState('x');
  const [yName, setY] = useQueryState('y');
  const x = columns.find(({ name }) => name === xName) ?? columns.at(0);
  const y = columns.find(({ name }) => name === yName && name !== x?.name) ?? columns.find((column) => column !== x);
  const selectProps = { size: 'xs', searchable: true, data: columns.map(({ name }) => name) } as const;
  const controls = (
    <>
      <Select
        {...selectProps}
        aria-label="Across"
        leftSection="Across"
        leftSectionWidth={56}
        value={x?.name ?? null}
        onChange={(value) => setX(value)}
      />
      <Select
        {...selectProps}
        aria-label="Up"
        leftSection="Up"
        value={y?.name ?? null}
        onChange={(value) => setY(value)}
      />
    </>
  );
  return (
    <Panel
      title="Map of the leaves"
      hint={`Dots are a sample of the rows${getModelWeights(model).weight === null ? '' : ', whatever their weight; the predictions are weighted'}. A shaded box is a leaf that these two columns determine; a dashed one also depends on others. Click a dot to open its leaf.`}
      actions={controls}
    >
      <QueryBoundary result={result} height={520}>
        {() =>
          x && y ? (
            <RegionChart key={`${x.name} ${y.name}`} model={model} x={x} y={y} onOpen={onOpen} />
          ) : (
            <Notice>A map needs two columns besides the outcome.</Notice>
          )
        }
      </QueryBoundary>
    </Panel>
  );
}
