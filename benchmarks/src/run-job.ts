// Times one job in its own process and prints the measurement.

import { createTeam } from '@leafwise/compute/team';
import { readTable } from '@leafwise/table-io';
import {
  createScorer,
  findDrivers,
  fitFigures,
  type Model,
  planCampaign,
  predict,
  type Table,
  train,
} from '@leafwise/tree-core';
import { countModelLeaves, createRowRange, isNumeric, takeRows } from '@leafwise/tree-core/internal';
import { computeMedian } from './comparison.ts';
import type { Job, Measurement } from './job.ts';
import { readCellFile } from './synthetic.ts';

const WARM_UP_CELLS = 2_000_000;

async function measureTime<Result>(
  operation: () => Result | Promise<Result>,
): Promise<{ result: Result; seconds: number }> {
  const start = performance.now();
  const result = await operation();
  return { result, seconds: (performance.now() - start) / 1000 };
}

/** A copy, so that its cache entries do not apply to the timed table. */
function createWarmUpTable(table: Table): Table {
  return takeRows(table, createRowRange(Math.min(table.rowCount, Math.floor(WARM_UP_CELLS / table.columns.length))));
}

/** New views of the same buffers. Caches are keyed by a column's typed array, so no entry applies to them. */
function createUncachedView({ rowCount, columns }: Table): Table {
  return {
    rowCount,
    columns: columns.map((column) =>
      isNumeric(column)
        ? { ...column, values: column.values.subarray() }
        : { ...column, codes: column.codes.subarray() },
    ),
  };
}

/** What a job times after training. Drivers are searched between the table and a copy whose target is reversed. */
const MODEL_OPERATIONS: Partial<Record<Job['operation'], (model: Model, table: Table) => unknown>> = {
  predict: (model, table) => predict(model, table),
  reasons: (model, table) => createScorer(model, { reasons: 3 })(table),
  campaign: (model, table) => planCampaign(model, table, { value: 20, cost: 5, budget: table.rowCount }),
  drivers({ target }, table) {
    const columns = table.columns.map((column) =>
      column.name === target.name && !isNumeric(column) ? { ...column, codes: column.codes.toReversed() } : column,
    );
    return findDrivers(table, { ...table, columns }, { target: target.name });
  },
};

async function measureJob({ operation, file, shape, target, options, threads, runs = 1 }: Job): Promise<Measurement> {
  if (operation === 'read') {
    const { result, seconds } = await measureTime(() => readTable(file, { threads }));
    return { seconds, fit: result.table.rowCount };
  }
  const table = shape ? readCellFile(file, shape) : (await readTable(file)).table;
  const execution = { team: createTeam(threads) };
  const request = { ...options, target };
  for (let iteration = 0; iteration < 4; iteration++)
    train(createWarmUpTable(table), { ...request, trees: options.trees && 3 }, execution);
  const trained = await measureTime(() => train(table, request, execution));
  const model = trained.result;
  const runOperation = MODEL_OPERATIONS[operation];
  const warmUpCount = operation === 'predict' || operation === 'campaign' ? 4 : 0;
  for (let iteration = 0; iteration < warmUpCount; iteration++) runOperation?.(model, createWarmUpTable(table));
  const times = [(runOperation ? await measureTime(() => runOperation(model, table)) : trained).seconds];
  const peakMegabytes = process.resourceUsage().maxRSS / 1024;
  while (times.length < runs) {
    times.push((await measureTime(() => train(createUncachedView(table), request, execution))).seconds);
  }
  const seconds = computeMedian(times);
  const { accuracy, r2 } = fitFigures(model, table).training;
  return { seconds, peakMegabytes, leaves: countModelLeaves(model) ?? undefined, fit: accuracy ?? r2 ?? undefined };
}

const measurement = await measureJob(JSON.parse(process.argv[2]));
console.log(JSON.stringify({ peakMegabytes: process.resourceUsage().maxRSS / 1024, ...measurement }));
