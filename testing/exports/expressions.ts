import { deriveColumns, type Model, type Table, tableFromRecords, train } from '@leafwise/tree-core';
import { createRandom, getCell, isNumeric } from '@leafwise/tree-core/internal';
import { expect } from 'vitest';

const NUMBERS = [0, 0, 1, -1, 2, 7, 12, 0.1, -2.5, 2.675, 1234.5, 1e-200, -1e200, 2 ** 53, null, null];
const LABELS = ['basic', 'Two year', 'it\'s \\ "x"', 'İstanbul', 'ΟΔΟΣ', 'Émile 😀', '100%', null];
/** Instants that fall on another day, month or year in most time zones, and some before 1970. */
const INSTANTS = [
  '2024-02-29T23:30:00Z',
  '2023-12-31T23:59:59.999Z',
  '2024-01-01T00:00:00Z',
  '2024-03-10T07:00:00Z',
  '2024-11-03T05:30:00Z',
  '1969-12-31T23:00:00Z',
  '1900-03-01T00:15:00Z',
  '2100-06-30T12:00:00Z',
  null,
];
const TEXTS = ["'basic'", "'it''s \\ \"x\"'", "'Two year'", "'$1`'"];
const SEARCHES = ['"i"', '"TWO"', '"οσ"', '"é"', '"%"', '"\\"', '"😀"'];

const random = createRandom(2027);
const pick = <Item>(items: readonly Item[]): Item => items[random.nextInt(items.length)];
const pickDate = (toText = (instant: string): string => instant): Date | null => {
  const instant = pick(INSTANTS);
  return instant === null ? null : new Date(toText(instant));
};

/** `zoned` is to be stored with a time zone, `day` as a date and `n` as an integer. */
export const EXPRESSION_INPUT = tableFromRecords(
  Array.from({ length: 48 }, (_, row) => ({
    x: pick(NUMBERS),
    v: pick(NUMBERS),
    n: pick([0, 1, 2, 3, -7, 2_000_000_000, null]),
    local: pickDate(),
    zoned: pickDate(),
    day: pickDate((instant) => instant.slice(0, 10)),
    plan: pick(LABELS),
    'plan "b"': pick(LABELS),
    target: row % 2 === 0 ? 'a' : 'b',
  })),
);

/** In a template, each letter in braces is a number, date, label or condition. The first list is for the last level. */
const TEMPLATES: Record<string, readonly (readonly string[])[]> = {
  n: [
    ['x', 'v', 'n', 'x', 'v', 'n', '0', '3', '-0.5'],
    [
      '({n} + {n})',
      '({n} - {n})',
      '({n} * {n})',
      '({n} / {n})',
      '({n} / {n})',
      '-({n})',
      'abs({n})',
      'sqrt({n})',
      'round(log({n}), 6)',
      'round({n})',
      'round({n}, 2)',
      'round({n}, -1)',
      'min({n}, {n})',
      'max({n}, {n}, {n})',
      'coalesce({n}, {n})',
      'if({c}, {n}, {n})',
      'if({c}, missing, {n})',
      '(({c}) + n)',
      'year({d})',
      '(quarter({d}) + 0)',
      '(month({d}) + 0)',
      '(weekday({d}) + 0)',
      'hour({d})',
      'days_between({d}, {d})',
      'days_between({d}, 2024-03-01T06:00+02:00)',
      'length({l})',
    ],
  ],
  d: [
    ['local', 'zoned', 'day'],
    ['min({d}, {d})', 'max({d}, 2024-01-01)', 'coalesce({d}, {d})', 'if({c}, {d}, {d})'],
  ],
  l: [
    ['plan', '"plan ""b"""'],
    [
      'bands({n}, 0, 2.5)',
      'bands({d}, 2024-01-01)',
      'coalesce({l}, {l})',
      'coalesce({l}, {t})',
      'if({c}, {l}, {t})',
      "recode({l}, 'basic', {t}, 'Two year', missing)",
      "recode({l}, 'basic', 'cheap', 'other')",
      "coalesce(month({d}), 'never')",
      "coalesce(weekday({d}), quarter({d}), 'never')",
    ],
  ],
  c: [
    ['x > 1', 'v <= n', 'day <= 2024-02-29', 'plan is missing'],
    [
      '{n} < {n}',
      '{n} >= {n}',
      '{n} = {n}',
      '{n} != {n}',
      '{d} > {d}',
      '{d} = {d}',
      '{l} = {l}',
      '{l} != {t}',
      '({c} and {c})',
      '({c} or {c})',
      'not ({c})',
      '{n} is missing',
      '{l} is not missing',
      'contains({l}, {s})',
      'starts_with({l}, {s})',
      'ends_with({l}, {s})',
      'coalesce({c}, {c})',
    ],
  ],
  t: [TEXTS, TEXTS],
  s: [SEARCHES, SEARCHES],
};

function expandTemplate(template: string, depth: number, choose: typeof pick): string {
  return template.replace(/\{([a-z])\}/g, (_, type: string) =>
    expandTemplate(choose(TEMPLATES[type][depth > 0 ? 1 : 0]), choose([depth - 1, depth - 1, 0]), choose),
  );
}

/** Each template once on plain operands, then `randomCount` nested expressions, as derived columns of the input. */
export function deriveRandomColumns(randomCount: number): Table {
  const generator = createRandom(18);
  const choose: typeof pick = (items) => items[generator.nextInt(items.length)];
  const texts = [
    ...['n', 'd', 'l', 'c'].flatMap((type) =>
      TEMPLATES[type][1].map((template) => expandTemplate(template, 0, choose)),
    ),
    ...Array.from({ length: randomCount }, () =>
      expandTemplate(choose(['{n}', '{n}', '{d}', '{l}', '{c}']), 4, choose),
    ),
  ];
  const definitions = texts
    .filter((text) => /\b(x|v|n|local|zoned|day|plan)\b/.test(text))
    .map((text, index) => `e${index} = ${text}`);
  return deriveColumns(EXPRESSION_INPUT, definitions);
}

/** `rows[row][index]` must be the cell of the derived column at `index`, with a date as milliseconds. */
export function expectSameValues(table: Table, rows: readonly (readonly unknown[])[]): void {
  const columns = table.columns.filter(({ derivation }) => derivation);
  for (const [index, column] of columns.entries()) {
    const expected = Array.from({ length: table.rowCount }, (_, row) =>
      isNumeric(column) && !Number.isNaN(column.values[row]) ? column.values[row] : getCell(column, row),
    );
    // Adding 0 removes the sign of a zero.
    const actual = rows.map(({ [index]: cell }) => (typeof cell === 'number' ? cell + 0 : cell));
    expect(actual, column.derivation?.text).toEqual(expected);
  }
}

/** Naive Bayes uses every feature, so its exports compute every derived column. */
export function trainOnAllColumns(table: Table): Model {
  const include = table.columns.filter(({ derivation }) => derivation).map(({ name }) => name);
  return train(table, { target: 'target', algorithm: 'naive-bayes', include });
}
