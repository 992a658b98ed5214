import { NUMERIC_LABEL } from '../../table/text/match-label.ts';
import { DATE_PATTERNS } from '../../table/text/parse-date.ts';
import { BOUND_PREFIX, DIGITS, WITH_COMMA, WITH_POINT } from '../../table/text/parse-number.ts';
import { TIME_VALUE } from '../../table/text/parse-time.ts';

/**
 * The regular expressions of the generated cell readers, in the syntax that JavaScript and Python share. A unit is
 * any text here, because it is then compared with the units of the feature.
 */
export const CELL_PATTERNS: Readonly<Record<'category' | 'number' | 'date', Readonly<Record<string, string>>>> = {
  category: { NUMERIC_LABEL: NUMERIC_LABEL.source },
  number: {
    NUMBER: String.raw`^'?([+-]?) ?([^\d.,+-]*?) ?([+-]?)(${DIGITS})(-?)(\D.*)?$`,
    BRACKETED: String.raw`^([^\d(]*?) ?\(([^+-]+)\)$`,
    BOUND_PREFIX: BOUND_PREFIX.source,
    TIME_VALUE: TIME_VALUE.source,
    WITH_POINT: WITH_POINT.source,
    WITH_COMMA: WITH_COMMA.source,
  },
  date: Object.fromEntries(Object.entries(DATE_PATTERNS).map(([name, { source }]) => [name, source])),
};
