import type { Feature } from '../../model/model.ts';
import { MARKERS } from '../../table/text/missing-markers.ts';
import { MONTHS } from '../../table/text/parse-date.ts';
import { MAGNITUDE_EXPONENTS } from '../../table/text/parse-number.ts';
import { CELL_PATTERNS } from './cell-patterns.ts';

const READ_LABEL = `/** A rules value of null means that labels are compared exactly. */
interface LabelRules {
  bySpelling: [string, string][];
  missing: string[];
  notMissing: string[];
  isCaseSensitive: boolean;
  byKey: [string, string][];
  byNumber: [number, string][];
}

const MISSING_MARKERS = ${JSON.stringify([...MARKERS])};

function createLabelReader(rules: LabelRules | null): Reader {
  if (!rules) return (cell) => (String(cell).trim() === '' ? undefined : String(cell));
  const [bySpelling, byKey, byNumber] = [new Map(rules.bySpelling), new Map(rules.byKey), new Map(rules.byNumber)];
  return (cell) => {
    const raw = cell instanceof Date ? cell.toISOString().replace(/T00:00:00\\.000Z$|\\.000(?=Z$)/, '') : String(cell);
    if (bySpelling.has(raw)) return bySpelling.get(raw);
    const text = trimCell(raw).normalize('NFC');
    if (bySpelling.has(text)) return bySpelling.get(text);
    if (rules.missing.includes(text)) return undefined;
    if (MISSING_MARKERS.includes(text.toLowerCase()) && !rules.notMissing.includes(text)) return undefined;
    const key = text.normalize('NFKC').replace(/\\s+/g, ' ').replace(/(?<=\\p{L})\\.$/u, '').replace(/^(-?\\d+)\\.0+$/, '$1');
    const label = byKey.get(rules.isCaseSensitive ? key : key.toLowerCase());
    return label ?? byNumber.get(NUMERIC_LABEL.test(text) ? Number(text) : NaN) ?? text;
  };
}`;

const READ_NUMBER = `interface NumberRules {
  decimals: string[];
  units: string[];
  isFraction: boolean;
  timeNotation: string | null;
  sentinels: number[];
}

const MAGNITUDE_EXPONENTS = new Map(${JSON.stringify(Object.entries(MAGNITUDE_EXPONENTS))});

/** A clock time or a duration, in seconds. */
function parseSeconds(match: string[], rules: NumberRules): number {
  const [, sign, days = '0', first, second, third, fraction, meridiem] = match;
  const isMinutesFirst = !third && !meridiem && (fraction !== undefined || rules.timeNotation === 'm:ss');
  const [hours, minutes, seconds] = (isMinutesFirst ? [0, first, second] : [first, second, third ?? 0]).map(Number);
  const hour = !meridiem ? hours : hours > 12 ? NaN : (hours % 12) + (meridiem.toLowerCase() === 'pm' ? 12 : 0);
  return Number(\`\${sign}\${((Number(days) * 24 + hour) * 60 + minutes) * 60 + seconds}.\${fraction ?? 0}\`);
}

/** A bound such as >100 is the adjacent number. */
function parseNumber(text: string, rules: NumberRules): number {
  const normalized = trimCell(text).normalize('NFKC').replace(/[−–]/g, '-').replace(/’/g, "'");
  const time = rules.timeNotation && TIME_VALUE.exec(normalized);
  if (time) return parseSeconds(time, rules);
  const bound = BOUND_PREFIX.exec(normalized);
  const body = bound ? normalized.slice(bound[0].length) : normalized.replace(/\\+$/, '');
  const match = NUMBER.exec(body.replace(BRACKETED, '-$1$2'));
  if (!match) return NaN;
  const [, outerSign, prefix, innerSign, digits, trailingSign, suffix = ''] = match;
  const letters = /^[a-z]*/i.exec(suffix)?.[0] ?? '';
  const magnitude = prefix + suffix === 'm' ? 0 : (MAGNITUDE_EXPONENTS.get(letters) ?? 0);
  const [signs, unit] = [outerSign + innerSign + trailingSign, prefix + suffix.slice(magnitude ? letters.length : 0).trim()];
  const decimal = rules.decimals.find((name) => (name === 'point' ? WITH_POINT : WITH_COMMA).test(digits));
  if (!decimal || signs.length > 1 || (unit !== '' && !rules.units.includes(unit))) return NaN;
  const plain = decimal === 'point' ? digits.replace(/[,' ]/g, '') : digits.replace(/[.' ]/g, '').replace(',', '.');
  const [significand, exponent = '0'] = plain.split(/e/i);
  const value = Number(\`\${signs}\${significand}e\${Number(exponent) + magnitude - (unit === '%' && rules.isFraction ? 2 : 0)}\`);
  const side = Number(bound?.[1] === '>') - Number(bound?.[1] === '<');
  return value + side * (Math.abs(value) / 2 ** 52 + 1e-300);
}

function createNumberReader(rules: NumberRules): Reader {
  return (cell) => {
    const value = typeof cell === 'string' ? parseNumber(cell, rules) : Number(cell);
    return Number.isFinite(value) && !rules.sentinels.includes(value) ? value : undefined;
  };
}`;

const READ_DATE = `interface DateRules {
  orders: string[];
  hasOrder: boolean;
  maxYear: number;
  acceptsSerials: boolean;
  hasSerials: boolean;
  missing: string[];
  sentinels: number[];
}

const MONTHS = ${JSON.stringify(MONTHS)};

/** Midnight in UTC, or NaN if there is no such day. A two-digit year is among the hundred up to maxYear. */
function toMilliseconds({ maxYear }: DateRules, yearText: string, monthText: string, dayText = '1'): number {
  const year = yearText.length > 2 ? Number(yearText) : maxYear - ((maxYear - Number(yearText)) % 100);
  const month = /\\d/.test(monthText) ? Number(monthText) - 1 : MONTHS.findIndex((name) => name.startsWith(monthText));
  const date = new Date(0);
  date.setUTCFullYear(year, month, Number(dayText));
  return date.getUTCMonth() === month ? date.getTime() : NaN;
}

function parseDay(text: string, rules: DateRules): number {
  const yearLast = YEAR_LAST.exec(text);
  if (yearLast) {
    const [, first, , second, year] = yearLast;
    const [preferred, other] = rules.orders
      .map((order) => (order === 'dmy' ? toMilliseconds(rules, year, second, first) : toMilliseconds(rules, year, first, second)))
      .filter(Number.isFinite);
    if (rules.hasOrder || other === undefined || other === preferred) return preferred ?? NaN;
    throw new TypeError(\`"\${text}" may be day-first or month-first. Write it as year-month-day.\`);
  }
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return toMilliseconds(rules, yearFirst[1], yearFirst[3], yearFirst[4]);
  const dayFirst = (DOTTED.exec(text) ?? DAY_THEN_NAME.exec(text))?.filter(Boolean);
  if (dayFirst) return toMilliseconds(rules, dayFirst[3], dayFirst[2], dayFirst[1]);
  const nameFirst = NAME_THEN_DAY.exec(text);
  if (nameFirst) return toMilliseconds(rules, nameFirst[3], nameFirst[1], nameFirst[2]);
  const yearThenMonth = YEAR_THEN_MONTH.exec(text);
  if (yearThenMonth) return toMilliseconds(rules, yearThenMonth[1], yearThenMonth[2]);
  const monthThenYear = MONTH_THEN_YEAR.exec(text);
  return monthThenYear ? toMilliseconds(rules, monthThenYear[2] ?? monthThenYear[3], monthThenYear[1]) : NaN;
}

/** A time without a zone is UTC. */
function parseDate(input: string, rules: DateRules): number {
  const text = input.normalize('NFKC').toLowerCase().replace(WEEKDAY, '');
  const time = TIME.exec(text);
  if (!time) return parseDay(text, rules);
  const [, hours, minutes, seconds = '0', fraction = '', meridiem, zoneHours, zoneMinutes = '0'] = time;
  if (Number(hours) > (meridiem ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 60) return NaN;
  const hour = meridiem ? (Number(hours) % 12) + (meridiem === 'pm' ? 12 : 0) : Number(hours);
  const offset = zoneHours ? Number(zoneHours) * 60 + Number(zoneHours[0] + zoneMinutes) : 0;
  const milliseconds = Number(seconds) * 1000 + Number(fraction.padEnd(3, '0').slice(0, 3));
  return parseDay(text.slice(0, time.index), rules) + (hour * 60 + Number(minutes) - offset) * 60_000 + milliseconds;
}

/** YYYYMMDD, or days since 1899-12-30. */
function convertSerialDate(value: number, rules: DateRules): number {
  const text = String(value);
  if (/^\\d{8}$/.test(text)) return toMilliseconds(rules, text.slice(0, 4), text.slice(4, 6), text.slice(6));
  return value >= 3000 && value < 200_000 ? Math.round((value - 25_569) * 86_400) * 1000 : NaN;
}

function createDateReader(rules: DateRules): Reader {
  return (cell) => {
    const text = cell instanceof Date ? '' : trimCell(String(cell));
    if (rules.missing.includes(text)) return undefined;
    const serial = rules.acceptsSerials && /^\\d+(\\.\\d+)?$/.test(text) ? convertSerialDate(Number(text), rules) : NaN;
    const isSerial = !Number.isNaN(serial) || (typeof cell === 'number' && rules.hasSerials);
    const value = isSerial ? serial : typeof cell === 'string' ? parseDate(text, rules) : Number(cell);
    return Number.isFinite(value) && !rules.sentinels.includes(value) ? value : undefined;
  };
}`;

const READERS = {
  category: { source: READ_LABEL, rules: 'LabelRules | null', factory: 'createLabelReader' },
  number: { source: READ_NUMBER, rules: 'NumberRules', factory: 'createNumberReader' },
  date: { source: READ_DATE, rules: 'DateRules', factory: 'createDateReader' },
};

const CELL_TYPES = `/** Cells by column name: typed values, or the text of a file, which is read as the training file was. */
export type Row = Readonly<Record<string, string | number | boolean | Date | null | undefined>>;
type Cells = Map<string, string | number>;
/** Returns undefined for a missing or invalid cell. */
type Reader = (cell: string | number | boolean | Date) => string | number | undefined;`;

const TRIM_CELL = `function trimCell(text: string): string {
  return text.replace(/^[\\0\\u200b]+|[\\0\\u200b]+$/g, '').trim();
}`;

const READ_ROW = `function readRow(row: Row): Cells {
  const cells: Cells = new Map();
  for (const [column, read] of READERS) {
    const cell = Object.prototype.hasOwnProperty.call(row, column) ? row[column] : null;
    if (cell === null || cell === undefined || Number.isNaN(cell instanceof Date ? cell.getTime() : cell)) continue;
    const value = read(cell);
    if (value !== undefined) cells.set(column, value);
  }
  return cells;
}`;

/**
 * The code that defines `readRow` for features of `types`, the type of `MODEL.columns`, and the statement that must
 * follow the definition of `MODEL`.
 */
export function renderTypeScriptInput(types: readonly Feature['type'][]): {
  blocks: string[];
  columnsType: string;
  setup: string;
} {
  const patterns = types.flatMap((type) => Object.entries(CELL_PATTERNS[type]));
  const fields = types.map((type) => `${type}: [name: string, rules: ${READERS[type].rules}][]`);
  const entries = types.map(
    (type) => `  ...MODEL.columns.${type}.map(([name, rules]) => [name, ${READERS[type].factory}(rules)] as const),\n`,
  );
  return {
    blocks: [
      CELL_TYPES,
      patterns.map(([name, source]) => `const ${name} = /${source}/i;`).join('\n'),
      types.length > 0 ? TRIM_CELL : '',
      ...types.map((type) => READERS[type].source),
      READ_ROW,
    ],
    columnsType: `{ ${fields.join('; ')} }`,
    setup: `const READERS: (readonly [column: string, read: Reader])[] = [\n${entries.join('')}];`,
  };
}
