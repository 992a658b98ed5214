import { readFileSync } from 'node:fs';
import {
  categoryColumn,
  type Model,
  numericColumn,
  parseModel,
  predict,
  type Table,
  type TrainRequest,
  tableFromColumns,
  train,
  withThreshold,
} from '@leafwise/tree-core';
import { FRACTIONAL_BRANCH, getClasses, isNumeric, requireTree } from '@leafwise/tree-core/internal';
import * as fc from 'fast-check';
import { expect } from 'vitest';
import { parseCsv } from '../shared-data.ts';

const NUMBER_COLUMN = 'pipe 2" wide\\ -- `x`';
const LABEL_COLUMN = "it's\n/* $a */ '''";
const LABELS = ["o'clock", 'back\\slash\\', 'two\nlines', '<b>x</b>', '-- "q"', '__proto__', 'é😀'];
const CLASSES = ['<5', 'R&D', 'a\'\\"b'];

async function generateEscapingTable(): Promise<Table> {
  const draws = await fc.sample(fc.noBias(fc.array(fc.nat(999), { minLength: 8, maxLength: 8 })), {
    seed: 7,
    numRuns: 240,
  });
  const computeScore = ([a, b, c, d]: number[]): number => a / 400 + (b % 7) / 3 + c / 700 + d / 900;
  return tableFromColumns([
    numericColumn(
      NUMBER_COLUMN,
      draws.map((draw) => (draw[4] < 100 ? null : draw[0] / 7 - 40)),
    ),
    categoryColumn(
      LABEL_COLUMN,
      draws.map((draw) => (draw[5] < 100 ? null : LABELS[draw[1] % 7])),
    ),
    numericColumn(
      'when',
      draws.map((draw) => (draw[6] < 100 ? null : 1.7e12 + draw[2] * 43_200_001)),
      'date',
    ),
    categoryColumn(
      'constructor',
      draws.map((draw) => ['and', 'missing', 'null'][draw[7] % 3]),
    ),
    categoryColumn(
      'y',
      draws.map((draw) => CLASSES[Math.floor(computeScore(draw) / 1.2) % 3]),
    ),
    numericColumn('amount', draws.map(computeScore)),
  ]);
}

const ESCAPING_TABLE = await generateEscapingTable();

export function createAlternatingTable(rowCount: number): Table {
  return parseCsv(`x,y / ${Array.from({ length: rowCount }, (_, row) => `${row},${'ab'[row % 2]}`).join(' / ')}`);
}

/** The training rows, followed by copies with one cell missing, unseen, equal to a threshold or just above it. */
function createTestRows(model: Model, table: Table): Table {
  const trees =
    model.kind === 'tree' ? [model.tree] : model.kind === 'ensemble' ? model.members.map(({ tree }) => tree) : [];
  const changes = model.features.flatMap(({ name, type }, feature) => {
    const thresholds = trees.flatMap((tree) =>
      [...tree.feature.keys()].flatMap((node) =>
        tree.feature[node] === feature ? [...tree.keys.subarray(tree.keyStart[node], tree.keyStart[node + 1])] : [],
      ),
    );
    const listAdjacentValues = (threshold: number): number[] =>
      type === 'date'
        ? [Math.floor(threshold), Math.floor(threshold) + 1]
        : [threshold, threshold + Math.abs(threshold) * Number.EPSILON];
    const cells =
      type === 'category' ? ['never seen'] : [0, ...[...new Set(thresholds)].slice(0, 40).flatMap(listAdjacentValues)];
    return [null, ...cells].flatMap((cell) => [0, 1, 2].map(() => ({ name, cell })));
  });
  return tableFromColumns(
    model.features.map(({ name, type }) => {
      const cells = getCells(table, name);
      const all = [
        ...cells,
        ...changes.map((change, index) => (change.name === name ? change.cell : cells[index % cells.length])),
        null,
      ];
      return type === 'category' ? categoryColumn(name, all) : numericColumn(name, all, type);
    }),
  );
}

/** Dates are milliseconds, and a missing cell is null. */
export function getCells(table: Table, name: string): (string | number | null)[] {
  return table.columns
    .filter((column) => column.name === name)
    .flatMap((column): (string | number | null)[] =>
      isNumeric(column)
        ? Array.from(column.values, (value) => (Number.isNaN(value) ? null : value))
        : Array.from(column.codes, (code) => column.labels[code] ?? null),
    );
}

export function toRecords(table: Table, datesAsText: boolean): Record<string, string | number | null>[] {
  const columns = table.columns.map(({ name, type }) =>
    getCells(table, name).map((cell) => [
      name,
      datesAsText && type === 'date' && cell !== null ? new Date(cell).toISOString() : cell,
    ]),
  );
  return Array.from({ length: table.rowCount }, (_, row) => Object.fromEntries(columns.map((cells) => cells[row])));
}

export interface ExportCase {
  readonly name: string;
  readonly model: Model;
  readonly rows: Table;
}

function createExportCase(name: string, table: Table, request: Partial<TrainRequest> = {}): ExportCase {
  const ignore = table === ESCAPING_TABLE ? [request.target ? 'y' : 'amount'] : [];
  const model = train(table, { target: 'y', algorithm: 'cart', minLeaf: 1, ignore, ...request });
  return { name, model, rows: createTestRows(model, table) };
}

/** C4.5 grows no deep tree on so few rows, so this applies its missing-value rule to another tree. */
function withDistributedMissing(exportCase: ExportCase): ExportCase {
  const { tree, settings, ...rest } = requireTree(exportCase.model);
  const missingBranch = tree.missingBranch.map(() => FRACTIONAL_BRANCH);
  return {
    ...exportCase,
    model: { ...rest, tree: { ...tree, missingBranch }, settings: { ...settings, algorithm: 'c45' } },
  };
}

/** A model of format 1 has no input formats, so a label in another case is unseen. */
function createFormat1Case(): ExportCase {
  const path = new URL('../../packages/tree-core/src/model/serialize/fixtures/tree-v1.json', import.meta.url);
  const rows = parseCsv(
    'Outlook,Humidity,Wind / Overcast,High,Weak / overcast,High,Strong / Sunny,normal,Weak / Rain,High,STRONG',
  );
  return { name: 'format 1', model: parseModel(readFileSync(path, 'utf8')), rows };
}

const costs = ['<5:R&D=5'];

/** The threshold equals the probability of a row, so that each export meets the boundary. */
function withCaseThreshold(exportCase: ExportCase): ExportCase {
  const { model, rows } = exportCase;
  const threshold = predict(model, rows).estimates[1];
  return { ...exportCase, model: withThreshold(model, { class: getClasses(model.target)[1], threshold }) };
}

export const CASES: readonly ExportCase[] = [
  createExportCase('CART', ESCAPING_TABLE),
  createExportCase('auto with costs', ESCAPING_TABLE, { algorithm: 'auto', prune: 'none', minLeaf: 10, costs }),
  createExportCase('ID3 with bins', ESCAPING_TABLE, {
    algorithm: 'id3',
    maxDepth: 3,
    bins: [`${NUMBER_COLUMN}:width:4`],
  }),
  createExportCase('C4.5', ESCAPING_TABLE, { algorithm: 'c45', minLeaf: 4 }),
  createExportCase('C4.5 with costs', ESCAPING_TABLE, { algorithm: 'c45', minLeaf: 12, costs }),
  withDistributedMissing(createExportCase('distributed rows over 40 levels', createAlternatingTable(41))),
  createExportCase('regression', ESCAPING_TABLE, { target: 'amount', maxDepth: 4 }),
  createExportCase('one leaf', parseCsv('x,y / 4,a / 4,a / 4,b')),
  createExportCase('500 levels', createAlternatingTable(520)),
  createExportCase('adjacent doubles', parseCsv('x,y / 1.0000000000000002,a / 1.0000000000000004,b')),
  createExportCase('huge and tiny numbers', parseCsv('x,y / 0.0000012,a / 0.0000013,b / 1.2e308,a / 1.6e308,b')),
  createExportCase('presence split', parseCsv('x,y / 7,a / 7,a / 7,a / ,b / ,b / ,b')),
  createFormat1Case(),
  createExportCase(
    'CHAID with branches for missing values',
    parseCsv(`x,k,y / ${'1,u,a / 2,u,b / ,u,c / 1,v,b / 2,v,b / 1,,d / 2,,d / ,,d / '.repeat(12)}1,u,a`),
    { algorithm: 'chaid' },
  ),
  withCaseThreshold(createExportCase('a threshold', ESCAPING_TABLE, { maxDepth: 4 })),
  withCaseThreshold(
    createExportCase('a forest with a threshold', ESCAPING_TABLE, { algorithm: 'forest', trees: 3, maxDepth: 3 }),
  ),
  createExportCase('a forest', ESCAPING_TABLE, { algorithm: 'forest', trees: 6, maxDepth: 4 }),
  createExportCase('AdaBoost with costs', ESCAPING_TABLE, { algorithm: 'adaboost', trees: 8, costs }),
  createExportCase('boosting', ESCAPING_TABLE, { algorithm: 'boost', trees: 4, maxDepth: 3, earlyStopping: false }),
  createExportCase('1,100 boosted stumps', ESCAPING_TABLE, {
    algorithm: 'boost',
    target: 'amount',
    trees: 1100,
    maxDepth: 1,
    earlyStopping: false,
  }),
  createExportCase('naive Bayes', ESCAPING_TABLE, { algorithm: 'naive-bayes' }),
  createExportCase('unsmoothed naive Bayes', parseCsv('p,q,y / u,u,a / u,u,a / v,v,b / v,u,b / w,w,c / u,w,a'), {
    algorithm: 'naive-bayes',
    smoothing: 0,
  }),
];

export interface ExportPrediction {
  readonly prediction: unknown;
  readonly probabilities: readonly unknown[];
  readonly leaf?: unknown;
}

/** Classes and leaves must be equal, and estimates equal to 12 decimals. */
export function expectSamePredictions(
  { model, rows }: Omit<ExportCase, 'name'>,
  predictions: readonly ExportPrediction[],
): void {
  const { estimates, outputs, classes, leaves } = predict(model, rows);
  const labels = model.target.task === 'classification' ? model.target.classes : [];
  expect(predictions).toHaveLength(rows.rowCount);
  for (const [row, { prediction, probabilities, leaf }] of predictions.entries()) {
    const expected = Array.from(estimates.subarray(row * outputs, (row + 1) * outputs), (value) =>
      expect.closeTo(value, 12),
    );
    expect({ row, prediction, probabilities, leaf: leaf === null || leaf === undefined ? -1 : Number(leaf) }).toEqual({
      row,
      prediction: classes ? labels[classes[row]] : expected[0],
      probabilities: classes ? expected : [],
      leaf: leaves?.[row] ?? -1,
    });
  }
}
