import { mkdirSync, rmSync } from 'node:fs';
import type { Table } from '@leafwise/tree-core';
import { computeSum, formatNumber, isNumeric } from '@leafwise/tree-core/internal';
import { formatDuration, formatMarkdownRow, measureSeconds, printHeader } from './comparison.ts';
import { FEATURES, type Feature } from './features.ts';
import { createFixture } from './fixture.ts';
import { INTERFACES } from './interfaces.ts';
import { getTempPath } from './paths.ts';
import { TABLE_SHAPES } from './table-shapes.ts';

export interface FeatureSelection {
  readonly rows: number;
  /** Each pattern selects by name. */
  readonly only: RegExp;
  readonly interfaces: RegExp;
  readonly shapes?: RegExp;
}

interface Timing {
  readonly interfaceName: string;
  readonly shape: string;
  readonly feature: Feature;
  /** NaN if the operation failed. */
  readonly seconds: number;
  readonly passes: number;
}

const SMALL_ROWS = 1000;
/**
 * The CLI starts a process per command and is the slowest interface to time, so by default it gets only these shapes.
 */
const DEFAULT_CLI_SHAPES = /small|plain|strings|columns/;
const MAX_GAP_COUNT = 8;
/** A time below this is imperceptible and is not listed as a gap. */
const MIN_GAP_SECONDS = 0.05;

/** The minimum time, of five runs, to sum every cell. */
async function measurePassSeconds({ columns }: Table): Promise<number> {
  const cells = columns.map((column) => (isNumeric(column) ? column.values : Float64Array.from(column.codes)));
  const sumValues = (values: Float64Array): number => {
    let sum = 0;
    for (let row = 0; row < values.length; row++) sum += values[row];
    return sum;
  };
  let best = Infinity;
  for (let iteration = 0; iteration < 5; iteration++)
    best = Math.min(best, await measureSeconds(() => computeSum(cells.map(sumValues))));
  return best;
}

async function* timeShape(
  shape: string,
  table: Table,
  { only, interfaces, shapes }: FeatureSelection,
): AsyncGenerator<Timing> {
  const directory = getTempPath('fixture');
  mkdirSync(directory);
  const fixture = createFixture(table, directory);
  const pass = await measurePassSeconds(table);
  for (const [interfaceName, open] of Object.entries(INTERFACES).filter(([name]) => interfaces.test(name))) {
    if (interfaceName === 'cli' && !shapes && !DEFAULT_CLI_SHAPES.test(shape)) continue;
    console.error(`Timing ${shape}: ${interfaceName}`);
    const opened = await open(fixture);
    for (const feature of FEATURES.filter(({ name }) => only.test(name))) {
      const operation = await opened.prepare(feature);
      if (!operation) continue;
      const seconds = await measureSeconds(operation).catch((error: Error) => {
        console.error(`${feature.name}, ${interfaceName}, ${shape}: ${error.message.trim()}`);
        process.exitCode = 1;
        return Number.NaN;
      });
      yield { interfaceName, shape, feature, seconds, passes: seconds / pass };
    }
    await opened.close?.();
  }
  rmSync(directory, { recursive: true });
}

function printInterface(interfaceName: string, timings: readonly Timing[]): void {
  const formatTiming = ({ seconds, passes, shape }: Timing): string =>
    Number.isNaN(seconds)
      ? 'failed'
      : formatNumber(seconds * 1000, 2) + (shape === 'small' ? '' : ` (${formatNumber(passes, 2)})`);
  printHeader([`${interfaceName}: ms (passes)`, ...new Set(timings.map(({ shape }) => shape))]);
  for (const feature of new Set(timings.map((timing) => timing.feature)))
    console.log(
      formatMarkdownRow([feature.name, ...timings.filter((timing) => timing.feature === feature).map(formatTiming)]),
    );
}

/** Lists the features with the highest ratio to a baseline, each at its worst shape. */
function printGaps(title: string, timings: readonly Timing[], getBaselineSeconds: (timing: Timing) => number): void {
  const gaps = timings
    .filter(({ seconds, shape }) => seconds >= MIN_GAP_SECONDS && shape !== 'small')
    .map((timing) => ({ ...timing, ratio: timing.seconds / getBaselineSeconds(timing) }))
    .filter(({ ratio }) => ratio > 1)
    .sort((first, second) => second.ratio - first.ratio)
    .filter(({ feature }, index, all) => all.findIndex((gap) => gap.feature === feature) === index);
  if (gaps.length > 0) printHeader([`Worst against ${title}`, 'Interface', 'Table', 'Time', 'Ratio']);
  for (const { feature, interfaceName, shape, seconds, ratio } of gaps.slice(0, MAX_GAP_COUNT))
    console.log(
      formatMarkdownRow([feature.name, interfaceName, shape, formatDuration(seconds), `${formatNumber(ratio, 2)}×`]),
    );
}

/** Times each feature once per interface and table. The small table is first and warms up the JIT. */
export async function printFeatures(selection: FeatureSelection): Promise<void> {
  const timings: Timing[] = [];
  for (const [shape, generateTable] of Object.entries({
    small: (_: number) => TABLE_SHAPES.plain(SMALL_ROWS),
    ...TABLE_SHAPES,
  }))
    if (shape === 'small' || (selection.shapes?.test(shape) ?? true))
      for await (const timing of timeShape(shape, generateTable(selection.rows), selection)) timings.push(timing);
  console.log(
    `\n${formatNumber(selection.rows)} rows of 21 columns, or as many cells; the small table has ${formatNumber(SMALL_ROWS)} rows.`,
  );
  const filterTimings = (interfaceName: string): Timing[] =>
    timings.filter((timing) => timing.interfaceName === interfaceName);
  for (const interfaceName of new Set(timings.map((timing) => timing.interfaceName)))
    printInterface(interfaceName, filterTimings(interfaceName));

  const findSeconds = (interfaceName: string, shape: string, name: string): number =>
    filterTimings(interfaceName).find((timing) => timing.shape === shape && timing.feature.name === name)?.seconds ??
    Number.NaN;
  printGaps('one pass', filterTimings('library'), ({ seconds, passes }) => seconds / passes);
  printGaps('DuckDB', filterTimings('library'), ({ shape, feature }) => findSeconds('duckdb', shape, feature.name));
  const leafwiseTimings = timings.filter(({ interfaceName }) => interfaceName !== 'duckdb');
  printGaps('the plain table', leafwiseTimings, ({ interfaceName, feature }) =>
    findSeconds(interfaceName, 'plain', feature.name),
  );
  printGaps(
    'the library, with starting and reading',
    [...filterTimings('cli'), ...filterTimings('graphql')],
    ({ interfaceName, shape, feature }) => {
      const readSeconds =
        interfaceName === 'cli' && !feature.inputFormat && feature.cli?.includes('FILE')
          ? findSeconds('library', shape, 'read csv')
          : 0;
      return (
        findSeconds('library', shape, feature.name) +
        readSeconds +
        (interfaceName === 'cli' ? findSeconds(interfaceName, shape, 'start') : 0)
      );
    },
  );
}
