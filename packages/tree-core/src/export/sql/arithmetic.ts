import { renderDoubleSql, renderTextSql, type SqlDialect } from '../../sql/sql-dialect.ts';
import { createFragment, type QueryBuilder, type SqlFragment, splitIntoLambdas } from './query-builder.ts';

/** Well within the maximum expression depth of 1,000 in SQLite and DuckDB. */
const MAX_TERMS_PER_STEP = 200;
const MAX_ARGUMENT_COUNT = 100;
/** Below this, `exp` underflows, which PostgreSQL treats as an error. */
const MIN_EXPONENT = -700;

/** Adds left to right, as `predict` does, so that sums and ties are identical. */
function renderOrderedSumSql(start: SqlFragment, terms: readonly SqlFragment[], dialect: SqlDialect): SqlFragment {
  const runs = splitIntoLambdas(terms, dialect, (run) => `ARRAY[${run.join(',\n  ')}]`);
  if (!runs) return createFragment([start, ...terms].map(({ sql }) => sql).join('\n  + '));
  const all = `flatten(ARRAY[${runs.map(({ sql }) => sql).join(',\n  ')}])`;
  return createFragment(`reduce(${all}, ${start.sql}, (total, part) -> total + part, total -> total)`);
}

/** One materialized sum per output. Rows that fail `filterSql` get 0. */
export function materializeSums(
  query: QueryBuilder,
  starts: readonly number[],
  terms: readonly (readonly SqlFragment[])[],
  filterSql?: string,
): SqlFragment[] {
  const maxTermCount = Math.max(1, ...terms.map((list) => list.length));
  const zero = renderDoubleSql(0, query.dialect);
  let sums = starts.map((start) => createFragment(renderDoubleSql(start, query.dialect)));
  for (let first = 0; first < maxTermCount; first += MAX_TERMS_PER_STEP) {
    const step = sums.map((sum, output) => {
      const total = renderOrderedSumSql(sum, terms[output].slice(first, first + MAX_TERMS_PER_STEP), query.dialect);
      return filterSql ? createFragment(`CASE WHEN ${filterSql} THEN ${total.sql} ELSE ${zero} END`) : total;
    });
    sums = query.materialize(step);
  }
  return sums;
}

export function renderGreatestSql(values: readonly SqlFragment[], dialect: SqlDialect): string {
  let result = values[0].sql;
  for (let first = 1; first < values.length; first += MAX_ARGUMENT_COUNT - 1) {
    const others = values.slice(first, first + MAX_ARGUMENT_COUNT - 1).map(({ sql }) => sql);
    result = `${dialect === 'sqlite' ? 'max' : 'GREATEST'}(${[result, ...others].join(', ')})`;
  }
  return result;
}

export function renderSoftmaxSql(query: QueryBuilder, scores: readonly SqlFragment[]): SqlFragment[] {
  const [maxScore] = query.materialize([createFragment(renderGreatestSql(scores, query.dialect))]);
  const powers = query.materialize(
    scores.map(({ sql }) => {
      const exponent = `${sql} - ${maxScore.sql}`;
      return createFragment(`CASE WHEN ${exponent} < ${MIN_EXPONENT} THEN 0 ELSE exp(${exponent}) END`);
    }),
  );
  const [total] = query.materialize([createFragment(powers.map(({ sql }) => sql).join(' + '))]);
  return powers.map(({ sql }) => createFragment(`(${sql} / ${total.sql})`));
}

/** `decideClass` in SQL: the first class with the highest score. */
export function renderDecisionSql(
  query: QueryBuilder,
  classes: readonly string[],
  costs: readonly number[] | null,
  probabilities: readonly SqlFragment[],
): SqlFragment {
  const { dialect } = query;
  const renderNegativeCosts = (costMatrix: readonly number[], classIndex: number): SqlFragment[] =>
    probabilities.map(({ sql }, actual) =>
      createFragment(`${sql} * ${renderDoubleSql(-costMatrix[actual * classes.length + classIndex], dialect)}`),
    );
  const decisionScores = costs
    ? materializeSums(
        query,
        classes.map(() => 0),
        classes.map((_, label) => renderNegativeCosts(costs, label)),
      )
    : probabilities;
  const whenClauses = classes.map(
    (label, code) => `\n    WHEN ${decisionScores[code].sql} THEN ${renderTextSql(label, dialect)}`,
  );
  return createFragment(`CASE ${renderGreatestSql(decisionScores, dialect)}${whenClauses.join('')}\n  END`);
}
