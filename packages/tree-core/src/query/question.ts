import { findColumn } from '../table/lookup.ts';
import { type Column, isNumeric } from '../table/table.ts';
import { parseColumnTest } from './column-phrase.ts';
import { END_MARKS, type Phrases, tokenizePhrases } from './keywords.ts';
import { matchBareValue, matchColumn, matchLabels } from './names.ts';
import {
  consume,
  getSpanFrom,
  isAtEnd,
  matchPhrase,
  ParseError,
  type Span,
  type TokenStream,
  tryParse,
} from './token-stream.ts';
import { isBooleanColumn } from './vocabulary.ts';

// The words around a query that say what is asked about its rows: `what is the churn rate for … by contract`.

const AUXILIARIES = tokenizePhrases('do / does / did / are / is / were / was');
const OPENERS = tokenizePhrases(
  "what / what is / what's / what are / what was / what were / how / how is / how does / how did / how high is / " +
    'is / are / was / were / do / does / did / show / show me / tell me / give me / compare',
);
const SHARE_OPENERS = tokenizePhrases(
  ['share', 'percentage', 'percent', '%', 'fraction', 'proportion'].map((noun) => `what ${noun} of`).join(' / ') +
    ' / how likely are / how likely is / how likely were / how likely was / how often do / how often did',
);
const MEASURES = 'rate / rates / risk / probability / chance / chances / likelihood / odds / share / percentage';
const MEASURES_BEFORE = tokenizePhrases(`average / mean / avg / ${MEASURES.replaceAll(' /', ' of /')} of`);
const MEASURES_AFTER = tokenizePhrases(MEASURES);
const COMPARATIVES = tokenizePhrases(
  'higher / lower / better / worse / different / differ / vary / change / more common / less common / more likely / less likely',
);
const SCOPES = tokenizePhrases('in / for / among / amongst / of / when / if');
const BREAKDOWNS = tokenizePhrases('by / per / across / for each / in each / broken down by / split by / grouped by');
const VERSUS = tokenizePhrases('vs / vs . / versus / compared to / compared with');
const REST = tokenizePhrases('the rest / the others / others / everyone else / average / the average');
const VERB_LINKS = tokenizePhrases('to / who / that / have / has / had / are / is / were / was / will / be');
const DEGREES = tokenizePhrases('more / less / more often / less often / more likely / less likely');

export interface Question {
  /** The words that are not part of a condition. */
  readonly frame: readonly Span[];
  readonly by: Column | null;
  /** The word that starts a second segment. */
  readonly versus: Span | null;
  /** Without a second segment, the comparison is with the other rows. */
  readonly isComparison: boolean;
}

/** The target or, if there is none, any yes/no column. With `allowsClass`, also one of its classes: `bad rate`. */
function consumeSubject(stream: TokenStream, target: Column | undefined, allowsClass = false): Column | null {
  const match = matchColumn(stream);
  const column = match?.referents.length === 1 ? match.referents[0] : null;
  const isSubject = column && (target ? column === target : isBooleanColumn(column));
  const label = !isSubject && allowsClass && target && !isNumeric(target) ? matchLabels(stream, target) : null;
  stream.position += (isSubject ? match?.length : label?.length) ?? 0;
  return isSubject ? column : label ? (target ?? null) : null;
}

/** Whether a test of `column` follows, as in `price of 500` or `churn in (Yes)`. */
function hasOwnTest(stream: TokenStream, column: Column): boolean {
  const trial = { ...stream, notices: new Set<string>() };
  try {
    parseColumnTest(trial, column);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return false;
  }
  return trial.position > stream.position;
}

function isAtQuestionEnd(stream: TokenStream): boolean {
  return stream.position + matchPhrase(stream, END_MARKS) >= stream.tokens.length;
}

/** `what is the churn rate for`, `is churn higher among`, `average price of`. */
function parseLeadingSubject(stream: TokenStream, target: Column | undefined): { isComparison: boolean } | null {
  const hasOpener = consume(stream, OPENERS);
  consume(stream, [['the']]);
  consume(stream, [['overall']]);
  const hasMeasureBefore = !matchColumn(stream) && consume(stream, MEASURES_BEFORE);
  const subjectStart = stream.position;
  const subject =
    consumeSubject(stream, target) ??
    tryParse(stream, () => {
      const column = consumeSubject(stream, target, true);
      return (hasMeasureBefore || matchPhrase(stream, MEASURES_AFTER) > 0) && column;
    });
  if (!subject) {
    const other = matchColumn(stream);
    const isMeasured =
      other &&
      (hasMeasureBefore || matchPhrase({ ...stream, position: subjectStart + other.length }, MEASURES_AFTER) > 0);
    if (!other || !isMeasured || !target || matchBareValue({ ...stream, position: subjectStart - 1 })) return null;
    stream.position += other.length;
    throw new ParseError(
      `This asks about ${other.referents[0].name}, but the target is ${target.name}. Change the target.`,
      getSpanFrom(stream, subjectStart),
    );
  }
  if (hasOwnTest(stream, subject)) return null;
  const hasMeasure = (!matchColumn(stream) && consume(stream, MEASURES_AFTER)) || hasMeasureBefore;
  const isComparison = consume(stream, COMPARATIVES);
  const isMarked = hasOpener || hasMeasure || isComparison;
  if (matchPhrase(stream, BREAKDOWNS) > 0 && parseBreakdown({ ...stream })) return { isComparison: false };
  const hasScope = consume(stream, SCOPES) || (isComparison && consume(stream, [['between']]));
  return hasScope || (isMarked && (hasMeasure || isComparison || isAtQuestionEnd(stream))) ? { isComparison } : null;
}

/** `to churn`, `more likely to churn` or `churn more often`, at the end of a clause. */
function parseTrailingSubject(stream: TokenStream, target: Column | undefined): { isComparison: boolean } | null {
  const hasDegree = consume(stream, DEGREES);
  consume(stream, VERB_LINKS);
  consume(stream, VERB_LINKS);
  if (!consumeSubject(stream, target)) return null;
  const isComparison = consume(stream, DEGREES) || hasDegree;
  const endsClause =
    isAtQuestionEnd(stream) || [BREAKDOWNS, VERSUS, [['than']]].some((phrases) => matchPhrase(stream, phrases) > 0);
  return endsClause ? { isComparison } : null;
}

/** `by contract`, unless a test of that column follows. */
function parseBreakdown(stream: TokenStream): Column | null {
  const match = consume(stream, BREAKDOWNS) && matchColumn(stream);
  if (!match || match.referents.length > 1 || (matchBareValue(stream)?.length ?? 0) > match.length) return null;
  stream.position += match.length;
  const [column] = match.referents;
  const continues = [SCOPES, [['with'], ['where'], [',']]].some((phrases) => matchPhrase(stream, phrases) > 0);
  return isAtQuestionEnd(stream) || (continues && !hasOwnTest(stream, column)) ? column : null;
}

/** Finds the frame of a question. The remaining words are a query, or two around `versus`. */
export function parseQuestion(source: TokenStream, targetName: string | undefined): Question {
  const stream = { ...source, position: 0 };
  const target = targetName === undefined ? undefined : findColumn(stream.table, targetName);
  const frame: Span[] = [];
  const addToFrame = <Result>(parse: () => Result | null | false): Result | null => {
    const first = stream.position;
    const result = tryParse(stream, parse);
    if (result) frame.push(getSpanFrom(stream, first));
    return result;
  };
  const leading = addToFrame(() => parseLeadingSubject(stream, target));
  const opensWith = (phrases: Phrases): boolean =>
    !leading && matchPhrase(stream, phrases) > (matchColumn(stream)?.length ?? 0);
  const asksShare = opensWith(SHARE_OPENERS) && addToFrame(() => consume(stream, SHARE_OPENERS));
  const isCompareCommand = opensWith([['compare']]) && addToFrame(() => consume(stream, OPENERS));
  const separatorPhrases = isCompareCommand
    ? [['with'], ['to'], ['and']]
    : stream.tokens[stream.position - 1]?.text === 'between'
      ? [['and']]
      : [];
  let isComparison = leading?.isComparison || !!isCompareCommand;
  let needsSubject = asksShare || opensWith(AUXILIARIES);
  let [by, versus]: [Column | null, Span | null] = [null, null];
  while (!isAtEnd(stream)) {
    const first = stream.position;
    const previous = stream.tokens[first - 1]?.text ?? '';
    const trailing = needsSubject && first > 0 && addToFrame(() => parseTrailingSubject(stream, target));
    if (trailing) [needsSubject, isComparison] = [false, trailing.isComparison];
    // `top 10% by price` is a condition.
    const isRanking =
      /^(%|percent|\d+)$/.test(previous) &&
      stream.tokens
        .slice(Math.max(0, first - 5), first)
        .some(({ text }) => /^(top|bottom|highest|lowest|largest|smallest)$/.test(text));
    if (!trailing && !isRanking) by ??= addToFrame(() => parseBreakdown(stream));
    if (stream.position > first) continue;
    const nameLength = Math.max(matchColumn(stream)?.length ?? 0, matchBareValue(stream)?.length ?? 0);
    const isThan =
      isComparison && stream.tokens[first].text === 'than' && !/^[\d$€£-]/.test(stream.tokens[first + 1]?.text ?? '');
    if (
      !versus &&
      nameLength === 0 &&
      (consume(stream, VERSUS) || (isThan && consume(stream, [['than']])) || consume(stream, separatorPhrases))
    ) {
      const isRest = tryParse(stream, () => consume(stream, REST) && isAtQuestionEnd(stream));
      frame.push(getSpanFrom(stream, first));
      [isComparison, versus] = [true, isRest ? null : getSpanFrom(stream, first)];
    } else stream.position += Math.max(1, nameLength);
  }
  if (asksShare && needsSubject) {
    const subject = target ? `the target, ${target.name}` : 'a yes/no column';
    throw new ParseError(
      `A question about a share must end with ${subject}. To count rows, write only their conditions.`,
      frame[0],
    );
  }
  return { frame, by, versus, isComparison };
}
