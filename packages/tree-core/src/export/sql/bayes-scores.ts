import type { BayesModel } from '../../model/model.ts';
import { renderDoubleSql, renderLabelColumnSql, renderTextSql } from '../../sql/sql-dialect.ts';
import { type BayesTerm, computeBayesTerms, computeLogPriors, LOG_ZERO } from '../model-terms/bayes-terms.ts';
import { materializeSums, renderGreatestSql } from './arithmetic.ts';
import { createFragment, type QueryBuilder, type SqlFragment } from './query-builder.ts';

function renderTermSql(
  { dialect, feature }: QueryBuilder,
  model: BayesModel,
  bayesTerm: BayesTerm,
  classIndex: number,
): SqlFragment {
  const { name, labels } = model.features[bayesTerm.feature];
  if ('logs' in bayesTerm) {
    const whenClauses = labels.map(
      (text, code) =>
        ` WHEN ${renderTextSql(text, dialect)} THEN ${renderDoubleSql(bayesTerm.logs[code][classIndex], dialect)}`,
    );
    if (whenClauses.length === 0) return createFragment('0');
    return createFragment(
      `CASE ${renderLabelColumnSql(feature(name), dialect)}${whenClauses.join('')} ELSE 0 END`,
      whenClauses.length,
    );
  }
  const value = feature(name);
  const [mean, deviation, logNormalizer] = [bayesTerm.means, bayesTerm.deviations, bayesTerm.logNormalizers].map(
    (byClass) => renderDoubleSql(byClass[classIndex], dialect),
  );
  const distance = `((${value} - ${mean}) / ${deviation})`;
  return createFragment(`COALESCE(${logNormalizer} - ${distance} * ${distance} / 2, 0)`, 4);
}

/** `computeBayesScores` in SQL. */
export function renderBayesScoresSql(query: QueryBuilder, model: BayesModel): SqlFragment[] {
  const { dialect } = query;
  const featureTerms = computeBayesTerms(model);
  const priors = computeLogPriors(model).map((prior) => renderDoubleSql(prior, dialect));
  const terms = priors.map((prior, classIndex) => [
    ...featureTerms.map((bayesTerm) => renderTermSql(query, model, bayesTerm, classIndex)),
    createFragment(prior),
  ]);
  const scores = materializeSums(
    query,
    priors.map(() => 0),
    terms,
  );
  if (model.settings.smoothing > 0) return scores;
  const isPossible = `${renderGreatestSql(scores, dialect)} > ${renderDoubleSql(LOG_ZERO / 2, dialect)}`;
  return query.materialize(
    scores.map(({ sql }, classIndex) =>
      createFragment(`CASE WHEN ${isPossible} THEN ${sql} ELSE ${priors[classIndex]} END`),
    ),
  );
}
