import { Readable } from 'node:stream';
import { readTable } from '@leafwise/table-io';
import {
  categoryColumn,
  type Model,
  numericColumn,
  parseModel,
  serializeModel,
  type Table,
  type TrainRequest,
  tableFromColumns,
  train,
} from '@leafwise/tree-core';
import { createRandom } from '@leafwise/tree-core/internal';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const START = Date.UTC(2024, 2, 1);
const MISSING_TEXTS = ['', 'NA', 'n/a', 'null', '-999'];

/** The spellings of each label: first the canonical one, last one that the training file lacks. */
const LABEL_SPELLINGS = {
  plan: [
    ['Basic', 'basic', 'BASIC ', 'bAsic.'],
    ['Pro Plus', 'pro plus', ' PRO  PLUS', 'Pro\u00a0plus'],
    ['Équipe', 'équipe', 'E\u0301quipe', 'ÉQUIPE'],
    ['+44 UK', '+44 uk', '+44 UK ', "'+44 UK"],
  ],
  active: [
    ['yes', 'TRUE', '1', 'Y'],
    ['no', 'False', '0', 'n'],
  ],
  code: [
    ['007', '007', ' 007', '7'],
    ['012', '012', '012 ', '12.0'],
    ['3', '3', '3.0', '03'],
  ],
};

export interface MessyTable {
  /** Semicolon-separated. */
  readonly csv: string;
  /** The text of each cell of the file. */
  readonly raw: Table;
  /** The value that each cell was generated from. */
  readonly values: Table;
}

function formatAmount(value: number, style: number): string {
  const digits = Math.abs(value).toLocaleString('de-DE', {
    useGrouping: style > 0,
    minimumFractionDigits: style === 2 ? 2 : 0,
  });
  if (value < 0 && style === 2) return `(${digits})`;
  return `${value < 0 ? '-' : ''}${digits}${style === 3 ? ' €' : ''}`;
}

function formatInstant(value: number, style: number): string {
  const [offset, zone] = [
    [0, 'Z'],
    [0, '+00'],
    [-5, '-05:00'],
    [5.5, '+0530'],
    [0, ''],
  ][style] as [number, string];
  return (
    new Date(value + offset * HOUR)
      .toISOString()
      .slice(0, 19)
      .replace('T', style % 2 ? ' ' : 'T') + zone
  );
}

function formatDay(value: number, style: number): string {
  const date = new Date(value);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
  return [
    `${month}/${day}/${year}`,
    `${month}-${day}-${year % 100} 12:00 AM`,
    `${day}.${month}.${year}`,
    `${year}/${month}/${day}`,
  ][style];
}

/** The target depends on every column. With `hasNewSpellings`, labels also have spellings that a training table lacks. */
function generateMessyTable(seed: number, rowCount: number, hasNewSpellings: boolean): MessyTable {
  const random = createRandom(seed);
  const scores = new Array<number>(rowCount).fill(0);
  const generate = <Value>(draw: (fraction: number) => [value: Value, text: string]): [Value | null, string][] =>
    scores.map((_, row) => {
      const fraction = random.nextInt(1000) / 1000;
      const isMissing = random.nextInt(10) === 0;
      scores[row] += isMissing ? 0.9 : fraction;
      return isMissing ? [null, MISSING_TEXTS[random.nextInt(MISSING_TEXTS.length)]] : draw(fraction);
    });
  const generateNumbers = (
    getValue: (fraction: number) => number,
    format: (value: number, style: number) => string,
    styleCount: number,
  ) => generate((fraction) => [getValue(fraction), format(getValue(fraction), random.nextInt(styleCount))]);
  const labels = Object.entries(LABEL_SPELLINGS).map(([name, groups]) => {
    const cells = generate((fraction) => {
      const spellings = groups[Math.floor(fraction * groups.length)];
      return [spellings[0], spellings[random.nextInt(2) === 0 ? 0 : random.nextInt(hasNewSpellings ? 4 : 3)]];
    });
    return {
      cells,
      column: categoryColumn(
        name,
        cells.map(([value]) => value),
      ),
    };
  });
  const numbers = (
    [
      ['amount', 'number', generateNumbers((fraction) => Math.round(fraction * 60) * 187.5 - 1500, formatAmount, 4)],
      [
        'rate',
        'number',
        generateNumbers(
          (fraction) => fraction,
          (value, style) => (style ? `${(value * 100).toFixed(1)}%` : String(value)).replace('.', ','),
          hasNewSpellings ? 2 : 1,
        ),
      ],
      ['seen', 'date', generateNumbers((fraction) => START + Math.round(fraction * 48) * HOUR, formatInstant, 5)],
      ['day', 'date', generateNumbers((fraction) => START + Math.round(fraction * 200) * DAY, formatDay, 4)],
    ] as const
  ).map(([name, type, cells]) => ({
    cells,
    column: numericColumn(
      name,
      cells.map(([value]) => value),
      type,
    ),
  }));
  const columns = [...labels, ...numbers];
  const classes = scores.map((score) => (score < 3.4 ? 'low' : score < 4.1 ? 'medium' : 'high'));
  const lines = [
    [...columns.map(({ column }) => column.name), 'y'],
    ...classes.map((label, row) => [...columns.map(({ cells }) => cells[row][1]), label]),
  ];
  return {
    csv: `${lines.map((cells) => cells.join(';')).join('\n')}\n`,
    raw: tableFromColumns(
      columns.map(({ cells, column }) =>
        categoryColumn(
          column.name,
          cells.map(([, text]) => text),
        ),
      ),
    ),
    values: tableFromColumns(columns.map(({ column }) => column)),
  };
}

export const TRAINING_TABLE = generateMessyTable(1, 400, false);
export const NEW_TABLE = generateMessyTable(2, 150, true);

/** Trains on the file of `TRAINING_TABLE`, and returns the model as it is read from its file. */
export async function trainOnMessyTable(request: Omit<TrainRequest, 'target'>): Promise<Model> {
  const { table } = await readTable(
    { stream: Readable.from([Buffer.from(TRAINING_TABLE.csv)]) },
    { missing: ['-999'] },
  );
  return parseModel(serializeModel(train(table, { ...request, target: 'y' })));
}

/** A model whose `day` was read from serial numbers, with rows of text for it and the values that they denote. */
export async function createSerialDateCase(): Promise<{ model: Model; raw: Table; values: Table }> {
  const stream = Readable.from([Buffer.from('day,y\n45292,a\n45300,a\n20240301,b\n45370,b\n9999,b\n')]);
  const { table } = await readTable({ stream }, { date: ['day'], missing: ['9999'] });
  const days = [
    Date.UTC(2024, 0, 31),
    Date.UTC(2024, 0, 31, 12),
    Date.UTC(2024, 1, 2),
    Date.UTC(2024, 1, 3),
    null,
    null,
  ];
  return {
    model: train(table, { target: 'y', algorithm: 'naive-bayes' }),
    raw: tableFromColumns([categoryColumn('day', ['45322', '45322.5', '20240202', '2024-02-03', '9999', '20241301'])]),
    values: tableFromColumns([numericColumn('day', days, 'date')]),
  };
}

/** For each column: the cells of a training file, then cells to score with the values that they denote. */
const NOTATION_COLUMNS = {
  size: [
    ['$900K', '$1.2M', '$5K', '$2M'],
    { '$1.5m': 1.5e6, '700k': 7e5, '1bn': 1e9, '-0.5M': -5e5, '900000': 9e5, '5m': null },
  ],
  dose: [
    ['<0.5', '0.5', '>100', '100', '0.1', '50'],
    { '>100': 100.00000000000003, '< 0.5': 0.4999999999999999, '>=100': 100, '≤0.5': 0.5, '100+': 100, '>': null },
  ],
  start: [
    ['6:03', '18:00', '9:30', '23:00'],
    { '12:30 AM': 1800, '1:05:07.5 pm': 47_107.5, '25:30': 91_800, '1 day, 2:03:04': 93_784, '600': 600, '6:3': null },
  ],
  born: [
    ['1/31/55', '1/31/99', '1/31/60', '1/31/04'],
    {
      '2/28/40': '1940-02-28',
      '2/28/30': '2030-02-28',
      '28.02.68': '1968-02-28',
      '2015-06': '2015-06-01',
      '7/1999': '1999-07-01',
      '2015-13': null,
    },
  ],
} as const;

/** One model per notation, whose probabilities depend on the exact value. */
export function createNotationCases(): Promise<{ model: Model; raw: Table; values: Table }[]> {
  return Promise.all(
    Object.entries(NOTATION_COLUMNS).map(async ([name, [trainingCells, valueByText]]) => {
      const csv = `${name},y\n${trainingCells.map((cell, row) => `${cell},${'ab'[row % 2]}`).join('\n')}`;
      const { table } = await readTable({ stream: Readable.from([Buffer.from(csv)]) });
      const values = Object.values(valueByText).map((value) => (typeof value === 'string' ? Date.parse(value) : value));
      // Only thresholds separate a bound from the adjacent number.
      const algorithm = name === 'dose' ? 'cart' : 'naive-bayes';
      return {
        model: parseModel(
          serializeModel(train(table, { target: 'y', algorithm, ...(name === 'dose' && { minLeaf: 1 }) })),
        ),
        raw: tableFromColumns([categoryColumn(name, Object.keys(valueByText))]),
        values: tableFromColumns([numericColumn(name, values, name === 'born' ? 'date' : 'number')]),
      };
    }),
  );
}

export const TREE_OPTIONS = { algorithm: 'cart', minLeaf: 3 } as const;
