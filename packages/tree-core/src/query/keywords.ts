import { tokenize } from './tokens.ts';

// All keywords of the query language. None is specific to a table.

/** Each phrase as its tokens, longest first. */
export type Phrases = readonly (readonly string[])[];

export function tokenizePhrases(list: string): Phrases {
  return list
    .split(' / ')
    .map((phrase) => tokenize(phrase).map((token) => token.text))
    .sort((first, second) => second.length - first.length);
}

export const COMMA = tokenizePhrases(', / ;');
export const AND = tokenizePhrases('and / but / & / &&');
export const OR = tokenizePhrases('or / | / ||');
export const OPEN = tokenizePhrases('(');
export const CLOSE = tokenizePhrases(')');
export const ARITHMETIC: Phrases = [['+'], ['-'], ['−'], ['*'], ['/']];
export const OPEN_LIST = tokenizePhrases('( / [ / {');
export const CLOSE_LIST = tokenizePhrases(') / ] / }');
export const NO_ROWS = tokenizePhrases('no rows');
export const ALL_ROWS = tokenizePhrases('all rows');

const CONTRACTIONS = "isn't / aren't / wasn't / weren't";
export const NOT = tokenizePhrases(`not / ! / non / non- / ${CONTRACTIONS} / don't / doesn't / didn't`);
/** Negations whose scope over a following `or` is ambiguous: `without a or b`. */
export const WITHOUT = tokenizePhrases('no / without / except / excluding / other than');
export const NEITHER = tokenizePhrases('neither');
export const NOR = tokenizePhrases('nor');
export const LINKS = tokenizePhrases(
  'who / whose / with / that / which / where / having / is / are / was / were / has / have / had / do / does / did / ' +
    'the / a / an / on / in / from / at / of / by / using / all / only / also / both / either / show / show me / find / ' +
    'for / among / as / when / list / count / how many / number of / there / their / they / use / any / ' +
    ['pay / pays / paid / paying', 'live / lives / living', 'work / works / working', 'come / comes / coming']
      .flatMap((verbs) => verbs.split(' / '))
      .flatMap((verb) => ['by', 'with', 'in', 'on', 'as', 'for', 'from'].map((preposition) => `${verb} ${preposition}`))
      .join(' / '),
);
/** The linking words that cannot start a column's test, as `is`, `of` and `in` can. */
export const TERM_LINKS = tokenizePhrases('who / whose / with / that / which / where / having / among');
/** After these, a column's name is a thing that a row has: `with capital gain`. */
export const POSSESSIVES = ['with', 'without', 'has', 'have', 'had', 'having', 'no', 'neither', 'nor', 'any'];
export const END_MARKS = tokenizePhrases('? / . / !');
export const ROW_NOUNS = (
  'row record case entry entries observation people person individual patient customer client passenger user ' +
  'respondent participant account item those anyone everyone someone somebody applicant subscriber'
).split(' ');

export const IS = tokenizePhrases('is / are / was / were / of / at / on / :');
export const IS_NOT = tokenizePhrases(
  `not / ${CONTRACTIONS} / other than / != / <> / ≠ / does not equal / not equal to`,
);
export const EQUALS = tokenizePhrases('= / == / equals / equal to / exactly');
export const IN = tokenizePhrases('in / one of / any of / either');
export const MISSING = tokenizePhrases('missing');
/** These may also be labels, which then take precedence. */
export const BLANK = tokenizePhrases('missing / null / blank / empty / unknown / na / n/a');
export const TEXT_TESTS = [
  ['contains', tokenizePhrases('contains / contain / containing / includes / include / including')],
  [
    'starts with',
    tokenizePhrases('starts with / start with / starting with / begins with / begin with / beginning with'),
  ],
  ['ends with', tokenizePhrases('ends with / end with / ending with / ending in / ends in')],
] as const;
export const DOES_NOT = tokenizePhrases("does not / doesn't / not");
export const TOP = tokenizePhrases('top / highest / largest');
export const BOTTOM = tokenizePhrases('bottom / lowest / smallest');
export const PERCENT = tokenizePhrases('% / percent / per cent');
export const CURRENCY_WORDS = tokenizePhrases('dollars / euros / $ / € / £');
export const PRESENT = tokenizePhrases('present / known');

export type Comparison = '<' | '<=' | '>' | '>=';
export type Comparisons = readonly (readonly [Comparison, Phrases])[];

export const SYMBOLS: Comparisons = [
  ['<=', tokenizePhrases('<= / ≤ / =<')],
  ['>=', tokenizePhrases('>= / ≥ / =>')],
  ['<', tokenizePhrases('<')],
  ['>', tokenizePhrases('>')],
];
export const COMPARISONS: Comparisons = [
  ...SYMBOLS,
  ['<=', tokenizePhrases('at most / up to / no more than / less than or equal to / at or below / on or before')],
  [
    '>=',
    tokenizePhrases(
      'at least / no less than / no fewer than / greater than or equal to / at or above / on or after / since',
    ),
  ],
  [
    '<',
    tokenizePhrases(
      'under / below / less than / fewer than / lower than / smaller than / shorter than / before / earlier than',
    ),
  ],
  [
    '>',
    tokenizePhrases(
      'over / above / more than / greater than / higher than / larger than / longer than / exceeds / after / later than',
    ),
  ],
];
export const AGE_COMPARISONS: Comparisons = [
  ['<', tokenizePhrases('younger than')],
  ['>', tokenizePhrases('older than')],
];
/** Without a column name these refer to age, as in `women over 60`. */
export const BARE_AGE_COMPARISONS: Comparisons = [
  ...AGE_COMPARISONS,
  ['<', tokenizePhrases('under')],
  ['>', tokenizePhrases('over')],
];
export const TRAILING_COMPARISONS: Comparisons = [
  [
    '>=',
    tokenizePhrases(
      '+ / or more / or over / or above / or higher / or older / or later / and over / and above / and up / and older',
    ),
  ],
  [
    '<=',
    tokenizePhrases(
      'or less / or fewer / or under / or below / or lower / or younger / or earlier / and under / and below / and younger',
    ),
  ],
];
export const BETWEEN = tokenizePhrases('between / from');
export const TO = tokenizePhrases('- / – / .. / to / through');
export const YEARS = tokenizePhrases('years old / year old / year olds / years / yrs / years of age');

/** A column named `body_mass_g` also matches `body mass`, and its numbers may be followed by `g`. */
export const UNITS = new Set(
  'mm cm km g kg mg lb lbs ml ms usd eur gbp pct years months days hours minutes seconds'.split(' '),
);
/** The size of each unit in the smallest one of its quantity. A month has no fixed number of days. */
export const UNIT_SCALES: readonly Readonly<Record<string, number>>[] = [
  { mm: 1, cm: 10, m: 1000, km: 1e6 },
  { mg: 1, g: 1000, gram: 1000, kg: 1e6, kilogram: 1e6 },
  { ms: 1, second: 1000, minute: 60_000, hour: 3_600_000, day: 86_400_000, week: 604_800_000 },
  { month: 1, year: 12 },
  { lb: 1, pound: 1 },
];
export const AGE_NAMES = ['age', 'aged'];
export const SEX_NAMES = ['sex', 'gender'];
export const YES = ['yes', 'true', 'y'];
export const NO = ['no', 'false', 'n'];
export const FEMALE = ['female', 'females', 'woman', 'women', 'f'];
export const MALE = ['male', 'males', 'man', 'men', 'm'];
/** These imply a sex or an age, so they are never a neutral name for the rows. */
export const GROUP_NOUNS =
  'boys girls ladies kids babies infants minors teens teenagers youths adults seniors elders'.split(' ');
export const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** A suggestion has as many of these as the text that it replaces. */
export const NEGATION_WORDS = ['no', 'not', 'non', 'none', 'never', 'without', 'neither', 'nor'];
/** `first class` is `class 1`. */
export const ORDINALS = [
  ['first', '1st'],
  ['second', '2nd'],
  ['third', '3rd'],
];
