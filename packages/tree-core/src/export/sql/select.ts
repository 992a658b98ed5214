import { renderExpressionSql } from '../../expression/expression-sql.ts';
import { getExpressionScope } from '../../expression/sources.ts';
import { getDecisionCosts } from '../../model/decision-threshold.ts';
import type { EnsembleModel, Feature, Model, TreeModel } from '../../model/model.ts';
import { listDerivedFeatures, listInputColumns } from '../../model/predict/bind-features.ts';
import { listRawColumns } from '../../model/predict/derived-features.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { predictBound } from '../../model/predict/predict.ts';
import { appendOutputColumns, createPredictionColumns } from '../../model/predict/prediction-table.ts';
import { getNodeEstimates } from '../../model/tree.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import {
  renderDoubleSql,
  renderFiniteSql,
  renderIdentifierSql,
  renderTextSql,
  type SqlDialect,
} from '../../sql/sql-dialect.ts';
import { renderCastToDoubleSql, renderCastToTextSql, renderTextListSql } from '../../sql/sql-text-functions.ts';
import { numericColumn } from '../../table/create-table.ts';
import type { ColumnReference } from '../../table/expression.ts';
import type { Table } from '../../table/table.ts';
import { listTargetNames } from '../../task/read-target.ts';
import { listChoices, listEstimateNames } from '../../task/registry.ts';
import type { ExportContext } from '../exporter.ts';
import { ANY_MODEL, type Exporter } from '../exporter.ts';
import { distributesRows } from '../model-terms/fractional-rows.ts';
import { createLabelRules, createNumberRules } from '../model-terms/input-rules.ts';
import { materializeSums, renderDecisionSql, renderSoftmaxSql } from './arithmetic.ts';
import { renderBayesScoresSql } from './bayes-scores.ts';
import { renderDateInputSql } from './date-input.ts';
import { renderLabelInputSql } from './label-input.ts';
import { renderNumberInputSql } from './number-input.ts';
import type { FeatureSql } from './query-builder.ts';
import { createFragment, createQueryBuilder, type QueryBuilder, type SqlFragment } from './query-builder.ts';
import { prepareTreeSql, renderLeafAverageSql, renderTreeCaseSql } from './tree-case.ts';

const NAME_PART = /"((?:[^"]|"")+)"(?=\.|$)|[^.]+/g;

interface Outputs {
  readonly estimates: readonly SqlFragment[];
  /** Set if the class is known without comparing the estimates. */
  readonly decidedClass?: SqlFragment;
  readonly leaf?: SqlFragment;
}

/** Dots separate catalog, schema and table; a part that contains a dot is double-quoted. */
function renderTableSql(name: string, dialect: SqlDialect): string {
  const parts = [...name.matchAll(NAME_PART)].map(([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare);
  if (parts.length === 0) throw createOptionError('table', 'must name a table, such as sales.customers.');
  return parts.map((part) => renderIdentifierSql(part, dialect)).join('.');
}

function renderTreeOutputs(query: QueryBuilder, model: TreeModel): Outputs {
  const { tree } = model;
  const { dialect } = query;
  const source = prepareTreeSql(query, model.features, tree);
  const estimates = Array.from({ length: tree.outputCount }, (_, output) =>
    renderTreeCaseSql(source, (leaf) => {
      const estimate = tree.estimates[leaf * tree.outputCount + output];
      return Number.isNaN(estimate) ? renderCastToDoubleSql('NULL', dialect) : renderDoubleSql(estimate, dialect);
    }),
  );
  if (!distributesRows(tree)) {
    const renderLabel = (leaf: number): string =>
      renderTextSql(String(createEstimate(model, getNodeEstimates(tree, leaf)).prediction), dialect);
    return { estimates, decidedClass: renderTreeCaseSql(source, renderLabel), leaf: renderTreeCaseSql(source, String) };
  }
  const [reached] = query.materialize([renderTreeCaseSql(source, String, '-1')]);
  const averages = renderLeafAverageSql(source, `${reached.sql} < 0`);
  return {
    estimates: query.materialize(
      estimates.map(({ sql }, output) =>
        createFragment(`CASE WHEN ${reached.sql} < 0 THEN ${averages[output].sql} ELSE ${sql} END`),
      ),
    ),
    leaf: createFragment(`NULLIF(CAST(${reached.sql} AS integer), -1)`),
  };
}

function renderEnsembleOutputs(query: QueryBuilder, model: EnsembleModel): Outputs {
  const terms = model.base.map((): SqlFragment[] => []);
  for (const { tree, weight, firstOutput } of model.members) {
    const source = prepareTreeSql(query, model.features, tree);
    for (let output = 0; output < tree.outputCount; output++) {
      const renderScore = (leaf: number): string =>
        renderDoubleSql(weight * tree.estimates[leaf * tree.outputCount + output], query.dialect);
      terms[firstOutput + output].push(renderTreeCaseSql(source, renderScore));
    }
  }
  const scores = materializeSums(query, model.base, terms);
  if (model.link === 'exp') return { estimates: scores.map(({ sql }) => createFragment(`exp(${sql})`)) };
  return { estimates: model.link === 'softmax' ? renderSoftmaxSql(query, scores) : scores };
}

function renderOutputColumns(query: QueryBuilder, model: Model): [name: string, value: SqlFragment][] {
  const { target } = model;
  const { estimates, decidedClass, leaf }: Outputs =
    model.kind === 'naive-bayes'
      ? { estimates: renderSoftmaxSql(query, renderBayesScoresSql(query, model)) }
      : model.kind === 'tree'
        ? renderTreeOutputs(query, model)
        : renderEnsembleOutputs(query, model);
  const leafColumn: [string, SqlFragment][] = leaf ? [['leaf', leaf]] : [];
  const choices = listChoices(target);
  return [
    [
      'prediction',
      choices.length === 0
        ? estimates[0]
        : (decidedClass ?? renderDecisionSql(query, choices, getDecisionCosts(model), estimates)),
    ],
    ...listEstimateNames(target).map((name, output): [string, SqlFragment] => [name, estimates[output]]),
    ...leafColumn,
  ];
}

/**
 * The explicit input column list, if `appendOutputColumns` would rename one to avoid an output name; otherwise null.
 */
function renderRenamedInputs(query: QueryBuilder, model: Model, table?: Table): string | null {
  const rawColumns = table
    ? getExpressionScope(table).columns.filter(({ derivation }) => !derivation)
    : [...listRawColumns(model, model.features), ...listTargetNames(model.target).map((name) => ({ name }))];
  const names = [...new Set(rawColumns.map(({ name }) => name))];
  const noRows = { rowCount: 0, columns: names.map((name) => numericColumn(name, [])) };
  const { columns } = appendOutputColumns(
    noRows,
    createPredictionColumns(model, { ...predictBound(model, [], 0), notices: [] }),
  );
  const conflictingName = names.find((name, index) => columns[index].name !== name);
  if (conflictingName === undefined) return null;
  if (!table) {
    const message = `The column "${conflictingName}" has the name of an output, so the SQL must list the table's columns to rename it. Provide the table with \`data\`.`;
    throw new LeafwiseError('UNSUPPORTED', message, { option: 'data' });
  }
  return names
    .map((name, index) => `${query.column(name)} AS ${renderIdentifierSql(columns[index].name, query.dialect)}`)
    .join(', ');
}

/** Reads each input column in its input format. The labels of a format 1 model are compared as they are. */
function defineInputs({ column, defineFeatures, dialect }: QueryBuilder, model: Model): void {
  defineFeatures(
    listInputColumns(model).flatMap((feature): FeatureSql[] => {
      const { name, type, labels } = feature;
      const cell = column(name);
      if (type === 'date') return [{ name, sql: renderDateInputSql(cell, feature, dialect), isText: false }];
      if (type === 'number') {
        const test = `typeof(${cell}) <> 'text' AND ${cell} IS ${renderFiniteSql(cell, createNumberRules(feature).sentinels, dialect)}`;
        return [
          { name, sql: renderNumberInputSql(cell, feature, dialect), isText: false, direct: { test, sql: cell } },
        ];
      }
      const rules = createLabelRules(feature);
      if (!rules) return [];
      const text = renderCastToTextSql(cell, dialect);
      const direct = { test: `(${cell} IS NULL OR ${text} IN ${renderTextListSql(labels, dialect)})`, sql: text };
      return [{ name, sql: renderLabelInputSql(cell, labels, rules, dialect), isText: true, direct }];
    }),
  );
}

function defineDerivedFeatures({ feature, defineFeatures, dialect }: QueryBuilder, model: Model): void {
  // SQLite reads a clean cell as it is stored, which may be as an integer.
  const renderReference = ({ name, type }: ColumnReference): string =>
    dialect === 'sqlite' && type !== 'label' ? renderCastToDoubleSql(feature(name), dialect) : feature(name);
  defineFeatures(
    listDerivedFeatures(model).map(({ name, type, expression }) => ({
      name,
      sql: renderExpressionSql(expression, dialect, renderReference),
      isText: type === 'category',
    })),
  );
}

function listSqlLimitations(model: Model, { dialect }: ExportContext): string[] {
  const listNames = (isAffected: (feature: Feature) => unknown): string =>
    formatNames(
      listInputColumns(model)
        .filter(isAffected)
        .map(({ name }) => name),
    );
  const namedDates = listNames(({ input }) => input?.hasNamedDates);
  const hasCompatibilityForm = (text: string): boolean => text.normalize('NFKC') !== text.normalize('NFC');
  const compatibilityForms =
    (dialect === 'sqlite' || dialect === 'duckdb') &&
    listNames(({ labels, input }) => input && [...labels, ...(input.aliases ?? []).flat()].some(hasCompatibilityForm));
  return [
    namedDates &&
      `SQL reads a date with the name of a month or weekday as missing. Load ${namedDates} as timestamps or ISO text.`,
    compatibilityForms &&
      `${dialect} cannot normalize characters such as full-width letters, so in ${compatibilityForms} those match a label only as the training data spelled them.`,
  ].flatMap((notice) => notice || []);
}

/** One `SELECT` with the columns of `leafwise predict`. It has no semicolon, so it can be a subquery. */
function renderSelectSql(model: Model, dialect: SqlDialect, tableName: string, table?: Table): string {
  const query = createQueryBuilder(renderTableSql(tableName, dialect), dialect);
  defineInputs(query, model);
  defineDerivedFeatures(query, model);
  const columns = renderOutputColumns(query, model);
  const inputs = renderRenamedInputs(query, model, table);
  return query.select(
    inputs,
    columns.map(([name, { sql }]) => `${sql} AS ${renderIdentifierSql(name, dialect)}`),
  );
}

export const SQL_EXPORTER: Exporter = {
  ...ANY_MODEL,
  mediaType: 'application/sql',
  extension: 'sql',
  listLimitations: listSqlLimitations,
  write: (model, { dialect, tableName, table }) => renderSelectSql(model, dialect, tableName, table),
};
