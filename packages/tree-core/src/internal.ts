// The entry for the other packages of this repository. Its names may change in any release.

export { CAMPAIGN_OPTIONS, listAmountColumns, parseCampaignOptions } from './analysis/campaign/options.ts';
export type { LeafCampaign } from './analysis/campaign/plan-campaign.ts';
export type { CampaignTotals } from './analysis/campaign/select.ts';
export { ERROR_KINDS } from './analysis/diagnose/residuals.ts';
export { KEY_FINDING_OPTIONS } from './analysis/discover/key-findings.ts';
export { DISCOVER_OPTIONS } from './analysis/discover/options.ts';
export type { Decomposition, PeriodStats } from './analysis/drift/decompose.ts';
export { computeSegmentDrift } from './analysis/drift/drift.ts';
export type { DriverOptions } from './analysis/drift/explain-change.ts';
export { DRIVER_OPTIONS } from './analysis/drift/explain-change.ts';
export type { DriverRequest } from './analysis/drift/find-drivers.ts';
export type { ColumnStability } from './analysis/drift/stability.ts';
export type { ReachedLeaf } from './analysis/explain/explain-row.ts';
export { explainValues, getPredictedLabel, predictTreeRow } from './analysis/explain/explain-row.ts';
export type { InputOptions } from './analysis/explain/input-columns.ts';
export { assertInputColumns, listAbsentColumns, listAcceptedColumns } from './analysis/explain/input-columns.ts';
export type { ColumnValue } from './analysis/explain/input-row.ts';
export { addMissingFeatures, createInputRow, createInputTable, takeRow } from './analysis/explain/input-row.ts';
export { scorePartialTable } from './analysis/explain/score-partial-table.ts';
export { SCORING_OPTIONS } from './analysis/explain/score-table.ts';
export { describeUnusualValues } from './analysis/explain/unusual-values.ts';
export { RATE_SCALE_COLORS, RATE_TINT_OPACITY } from './analysis/layout/rate-scale.ts';
export { createTreeSketch, type TreeSketch } from './analysis/layout/sketch.ts';
export { type CrossTab, computeCrossTab, type IndependenceTest } from './analysis/profile/cross-tab.ts';
export type { ValueGroup } from './analysis/profile/grouping.ts';
export { previewColumn } from './analysis/profile/preview-column.ts';
export { computeTargetDistribution } from './analysis/profile/target-distribution.ts';
export {
  formatCandidateName,
  listScoreColumns,
  MAX_SOLUTION_LEAVES,
  selectExplainedCandidates,
} from './analysis/rank/candidate-table.ts';
export { RANK_OPTIONS } from './analysis/rank/rank.ts';
export { type RuleSet, type SimplifiedRule, simplifyRules } from './analysis/rules/rule-set.ts';
export { BREAKDOWN_OPTIONS, testBreakdown } from './analysis/segment/breakdown.ts';
export { HONESTY_OPTIONS } from './analysis/segment/honest-leaves.ts';
export { getRate, LEAF_TABLE_OPTIONS } from './analysis/segment/leaf-table.ts';
export { computeTreeStats, createNodeSegments } from './analysis/segment/node-segments.ts';
export { PAGE_OPTIONS, sortRows } from './analysis/segment/row-page.ts';
export { PERIODS } from './analysis/segment/timeline.ts';
export {
  createConjunction,
  getColumnTests,
  getConditionColumns,
  getConjuncts,
  mapColumnTests,
  TRUE_CONDITION,
} from './condition/condition.ts';
export { selectBitset, selectRows } from './condition/select-rows.ts';
export { hasOnlyWholeDays } from './condition/specialize.ts';
export { getTestColumn } from './condition/test-column.ts';
export { computeMetricsFromStats } from './evaluate/fit-metrics.ts';
export type { PredictionChange } from './evaluate/prediction-difference.ts';
export { EVALUATION_OPTIONS } from './evaluate/resampling.ts';
export {
  EXPORT_FORMATS,
  EXPORT_OPTIONS,
  EXPORTERS,
  inferExportFormat,
  listExportNotices,
} from './export/export-model.ts';
export { PAGE_SECURITY_POLICY } from './export/html/page.ts';
export { computeRasterScale } from './export/picture/raster-scale.ts';
export { PICTURE_OPTIONS } from './export/renderers/picture-options.ts';
export { computeDerivedColumn, copyDerivedColumns } from './expression/derived-column.ts';
export { renderExpressionSql } from './expression/expression-sql.ts';
export { quoteColumn, quoteValue } from './expression/quote.ts';
export { readExpression } from './expression/read-expression.ts';
export { NAMED_FUNCTIONS } from './expression/signatures.ts';
export {
  bindSources,
  createReference,
  dropColumns,
  getExpressionScope,
  hasSources,
  isDerivedBy,
  listSources,
} from './expression/sources.ts';
export { findFixedLabels } from './expression/value-labels.ts';
export { listSourceFeatures, toFeature } from './learn/base/feature-selection.ts';
export { getRequestedTask } from './learn/create-context.ts';
export { filterApplicableOptions } from './learn/learner-options.ts';
export { collapseNodes, computePruningAlphas } from './learn/pruning-path.ts';
export { LEARNERS, listAlgorithms, TREE_ALGORITHMS } from './learn/registry.ts';
export { getModelTargetOptions } from './learn/resolve-target.ts';
export { completeRetraining, createRetrainRequest } from './learn/retrain.ts';
export { CLASS_OPTIONS, selectClassOfInterest } from './model/class-of-interest.ts';
export type { ThresholdOptions } from './model/decision-threshold.ts';
export { getDecisionCosts, THRESHOLD_OPTIONS } from './model/decision-threshold.ts';
export { countModelLeaves, extractMemberModel } from './model/ensemble-members.ts';
export { removeUnusedValues, restoreLabels } from './model/feature-labels.ts';
export { assertConvertibleFormat, detectModelLibrary } from './model/import/detect-format.ts';
export { assertImportSize } from './model/import/import-model.ts';
export type { DecisionThreshold } from './model/model.ts';
export { requireTree } from './model/model.ts';
export { getNodeCondition } from './model/node-conditions.ts';
export { assertTrainedHere, formatCover, getModelAlgorithm, LIBRARY_NAMES } from './model/origin.ts';
export {
  bindFeatures,
  getFeatureIndex,
  getUsedFeatures,
  listDefinitions,
  listInputColumns,
  listUsedFeatures,
} from './model/predict/bind-features.ts';
export {
  applyFeatureOrder,
  conformTable,
  conformValues,
  getPercentExponent,
} from './model/predict/conform-column.ts';
export { conformTableToModel, deriveModelColumns, listRawColumns } from './model/predict/derived-features.ts';
export { createEstimate } from './model/predict/estimate.ts';
export { listInvalidCellNotices } from './model/predict/predict.ts';
export { NO_LEAF } from './model/predict/score-rows.ts';
export { listUnseenLabels } from './model/predict/unseen-labels.ts';
export { findSchemaConflict } from './model/schema-conflict.ts';
export { fileLayoutSchema, inputFormatSchema } from './model/serialize/stored-input.ts';
export { getTrainingStats } from './model/training-stats.ts';
export {
  computeNodeDepths,
  computeTreeDepth,
  countLeaves,
  FRACTIONAL_BRANCH,
  getChildren,
  getNodeCounts,
  getNodeEstimates,
  getNodeStats,
  isLeaf,
  listLeaves,
  listPreorder,
} from './model/tree.ts';
export { selectWarnings } from './model/warnings.ts';
export { PARALLEL_TASKS } from './parallel-tasks.ts';
export { completeDefinition } from './query/complete-definition.ts';
export {
  assertDefinitionList,
  checkDefinitions,
  DERIVE_OPTIONS,
  type DefinitionError,
  mayMentionColumn,
  partitionIgnored,
  partitionOrdinal,
} from './query/derive-columns.ts';
export { parsePeriodQuery } from './query/period-query.ts';
export { allocateSharedFloat64, allocateSharedInt32 } from './runtime/allocation.ts';
export { createOptionError } from './runtime/errors.ts';
export { SERIAL_EXECUTOR } from './runtime/executor.ts';
export { parseList } from './runtime/lists.ts';
export { compactName, formatNames, matchName, normalizeName } from './runtime/names.ts';
export { formatOptionReferences, getReferencedOptions, type OptionFormatter } from './runtime/option-references.ts';
export { parseOptions, type ResolvedOptions, resolveOptions } from './runtime/options.ts';
export {
  type AggregateRequest,
  type AggregateRow,
  type AggregateSource,
  type AggregateWindow,
  type ColumnStatistics,
  createSourceChangedError,
} from './source/aggregate/aggregate-source.ts';
export { queryTarget } from './source/aggregate/target.ts';
export type { DataSource, DistributionRequest, PageOptions, ProfileRequest } from './source/data-source.ts';
export { createRowsRequiredError } from './source/data-source.ts';
export { createMemorySource, selectScopedRows } from './source/memory-source.ts';
export { createSqlSource } from './source/sql-source.ts';
export { queryWorkedSolution } from './source/worked-solution.ts';
export { renderDoubleSql, renderIdentifierSql, renderTextSql, SQL_DIALECTS } from './sql/sql-dialect.ts';
export { formatCount, formatEffect, formatNumber, formatPercent } from './statistics/format.ts';
export { argMax, computeSum } from './statistics/impurity.ts';
export { createRandom } from './statistics/random.ts';
export { hasOnlyMissing } from './table/append-rows.ts';
export { getCacheByteLength } from './table/bitmap/column-index.ts';
export { formatDate, getCell, MILLISECONDS_PER_DAY } from './table/cells.ts';
export { toCategoryColumn, toCodedColumn } from './table/create-table.ts';
export type { ColumnReference } from './table/expression.ts';
export type {
  DateOrder,
  DecimalSeparator,
  FileLayout,
  InputFormat,
  MissingMarkers,
  MonthNotation,
  Notation,
  TimeNotation,
} from './table/input-format.ts';
export { isTimeNotation } from './table/input-format.ts';
export { listKeyCandidates, nameJoinedColumns, resolveJoinKeys } from './table/join/join-names.ts';
export { assertAnyMatch, describeJoin, describeRenamedColumns } from './table/join/join-tables.ts';
export { suggestJoin } from './table/join/suggest-key.ts';
export { compareLabels, sortLabels } from './table/labels.ts';
export { findColumn, getColumn, selectNamedColumns } from './table/lookup.ts';
export {
  formatOrdinalEntry,
  hasComparableLabels,
  namesOrdinalColumn,
  ORDINAL_OPTIONS,
  parseOrdinalEntry,
  recodeColumn,
} from './table/ordinal.ts';
export { createRowRange, takeRows } from './table/rows.ts';
export { isMissing, isNumeric, MISSING_CODE } from './table/table.ts';
export { formatApproximateValue, formatValue, getDisplayCell } from './table/text/format-value.ts';
export { addFormulaGuard, removeFormulaGuard } from './table/text/formula-guard.ts';
export { createLabelMatcher, inferLabelRules, withGuardedAliases } from './table/text/match-label.ts';
export {
  isDefaultMissingMarker,
  isMissingLabel,
  isMissingNumeric,
  isNaRegionCode,
} from './table/text/missing-markers.ts';
export { normalizeLabel, normalizeSpelling, parseBoolean, trimCell } from './table/text/normalize.ts';
export type { ParsedDate } from './table/text/parse-date.ts';
export { convertNumberToDate, DEFAULT_MAX_YEAR, expandYear, parseDate } from './table/text/parse-date.ts';
export type { ParsedNumber } from './table/text/parse-number.ts';
export { isDigitIdentifier, isSymbolUnit, parseNumber } from './table/text/parse-number.ts';
export { formatTime, parseTime, TIME_VALUE } from './table/text/parse-time.ts';
export {
  acceptsSerialDates,
  createValueReader,
  listAcceptedUnits,
  listSentinels,
  resolveDate,
  resolveNumber,
  shiftDecimalPoint,
} from './table/text/read-value.ts';
export type { Weighting, WeightOptions, WeightType } from './table/weighting.ts';
export { describeWeighting, WEIGHT_OPTIONS } from './table/weighting.ts';
export { decideClass, findRarerClass } from './task/classification/decision.ts';
export { selectConfusionRows } from './task/classification/metrics.ts';
export type { QiniPoint } from './task/definition/metrics.ts';
export type { ArmSummary, Rate, SurvivalPoint, SurvivalSummary, TreatmentEffect } from './task/definition/results.ts';
export type { OutcomeOptions } from './task/definition/target-options.ts';
export { OUTCOME_OPTIONS, SCORE_TARGET_OPTIONS, TARGET_OPTIONS } from './task/definition/target-options.ts';
export {
  alignTargetColumn,
  findRequestedScoreTask,
  getTableWeighting,
  getTargetColumn,
  getTargetOptions,
  listTargetNames,
  resolveWeightOptions,
} from './task/read-target.ts';
export {
  getClasses,
  getClassIndex,
  getTask,
  hasScoreTask,
  listEstimateNames,
  listRateLabels,
} from './task/registry.ts';
export { WEIGHT } from './task/regression/layout.ts';
export { summarizeTarget } from './task/target-stats.ts';
export { isPrunedAt } from './tree/prune/weakest-link.ts';
