export { createCampaignTable } from './analysis/campaign/campaign-table.ts';
export type { CampaignOptions } from './analysis/campaign/options.ts';
export { type Campaign, planCampaign } from './analysis/campaign/plan-campaign.ts';
export type { CalibrationGroup } from './analysis/diagnose/calibration.ts';
export {
  DIAGNOSIS_OPTIONS,
  type Diagnosis,
  type DiagnosisOptions,
  diagnoseModel,
  diagnoseScores,
  evaluateScores,
  type ScoreRequest,
} from './analysis/diagnose/diagnose.ts';
export type { ErrorSegment } from './analysis/diagnose/error-segments.ts';
export type { Surrogate, SurrogateLeaf } from './analysis/diagnose/surrogate.ts';
export { type Discovery, discover, type Finding } from './analysis/discover/discover.ts';
export { type KeyFinding, type KeyFindingRequest, keyFindings } from './analysis/discover/key-findings.ts';
export type { DiscoverRequest } from './analysis/discover/options.ts';
export { type Drift, type SegmentDrift, treeDrift } from './analysis/drift/drift.ts';
export type { Driver, DriverAnalysis } from './analysis/drift/explain-change.ts';
export { findDrivers, findPeriodDrivers } from './analysis/drift/find-drivers.ts';
export { findModelDrivers } from './analysis/drift/model-drivers.ts';
export type { Alternative } from './analysis/explain/alternatives.ts';
export { type BayesClassSteps, type BayesFactor, bayesSteps } from './analysis/explain/bayes-steps.ts';
export { type Contributions, contributions } from './analysis/explain/contributions.ts';
export {
  type Explanation,
  type ExplanationStep,
  explainRow,
} from './analysis/explain/explain-row.ts';
export { type DependencePoint, partialDependence } from './analysis/explain/partial-dependence.ts';
export { listReasons, type Reason } from './analysis/explain/reasons.ts';
export { createScorer, type ScoringOptions } from './analysis/explain/score-table.ts';
export { branchLabels } from './analysis/layout/branch-labels.ts';
export { classColor } from './analysis/layout/class-color.ts';
export { rateColor } from './analysis/layout/rate-scale.ts';
export {
  type LayoutNode,
  type LayoutSizes,
  layoutTree,
  type Position,
  type TreeLayout,
} from './analysis/layout/tree-layout.ts';
export type { HistogramBin } from './analysis/profile/histogram.ts';
export {
  type ColumnFlag,
  type ColumnProfile,
  type ProfileOptions,
  profileTable,
  type TableProfile,
} from './analysis/profile/profile.ts';
export type { TargetGroup } from './analysis/profile/target-distribution.ts';
export { type GainPoint, gainCurve } from './analysis/rank/gain-curve.ts';
export { type Ranking, type RankRequest, rankAttributes } from './analysis/rank/rank.ts';
export type { ChiSquare } from './analysis/rank/split-measures.ts';
export type { BranchReport, SplitReport } from './analysis/rank/split-report.ts';
export { type SolutionNode, type WorkedSolution, workedSolution } from './analysis/rank/worked-solution.ts';
export { type CandidateReport, type WorkedSteps, workedSteps } from './analysis/rank/worked-steps.ts';
export { type BreakdownGroup, breakdownSegment } from './analysis/segment/breakdown.ts';
export { compareSegments, type SegmentComparison } from './analysis/segment/compare.ts';
export { type Contrast, contrastSegment } from './analysis/segment/contrast.ts';
export { type HonestLeaf, honestLeaves } from './analysis/segment/honest-leaves.ts';
export { type LeafTable, leafTable, type RankedLeaf } from './analysis/segment/leaf-table.ts';
export { leafSegments, type NodeSegment } from './analysis/segment/node-segments.ts';
export { type RowPage, segmentRows } from './analysis/segment/row-page.ts';
export { type EmptyingPart, type Segment, type SegmentCard, segmentCard } from './analysis/segment/segment.ts';
export { type MatchedLeaf, type ModelView, segmentInModel } from './analysis/segment/segment-in-model.ts';
export { computeTimeline, type Period, type Timeline, type TimelinePoint } from './analysis/segment/timeline.ts';
export { type SuggestedColumn, suggestDerivedColumns } from './analysis/suggest/suggest-columns.ts';
export type { Bound, Condition, RangeCondition, SetCondition } from './condition/condition.ts';
export { describeCondition } from './condition/describe.ts';
export { printQuery } from './condition/print-query.ts';
export { printSql } from './condition/print-sql.ts';
export { readCondition } from './condition/read-condition.ts';
export { withDefinitions } from './condition/test-column.ts';
export { type Assessment, assessModel } from './evaluate/assess.ts';
export { errorBySize, type SizePoint } from './evaluate/error-by-size.ts';
export {
  compareLearners,
  type Evaluation,
  type EvaluationRequest,
  evaluate,
  evaluateModel,
} from './evaluate/evaluate.ts';
export { fitFigures } from './evaluate/fit-metrics.ts';
export { gainImportance, type Importance } from './evaluate/importance.ts';
export { comparePredictions, type PredictionDifference } from './evaluate/prediction-difference.ts';
export type { Resampling } from './evaluate/resampling.ts';
export { type ExportedFile, type ExportFormat, type ExportOptions, exportModel } from './export/export-model.ts';
export { htmlReport, type ReportOptions } from './export/html/report.ts';
export { htmlSolution } from './export/html/solution-page.ts';
export { printExpression } from './expression/print-expression.ts';
export type { TrainRequest } from './learn/create-context.ts';
export { editTree, startTree } from './learn/edit/edit-tree.ts';
export type { SplitEdit, TreeEdit } from './learn/edit/tree-edit.ts';
export { LEARNER_OPTIONS, optionApplies } from './learn/learner-options.ts';
export { type PruningStep, pruneAtCharge, pruningPath } from './learn/pruning-path.ts';
export { retrain } from './learn/retrain.ts';
export { type TreeRequest, train } from './learn/train.ts';
export { withThreshold } from './model/decision-threshold.ts';
export { bindTarget } from './model/import/bind-target.ts';
export { IMPORT_OPTIONS, type ImportOptions, importModel } from './model/import/import-model.ts';
export type {
  BayesModel,
  EnsembleMember,
  EnsembleModel,
  Feature,
  Likelihood,
  Model,
  NodeNote,
  TreeModel,
} from './model/model.ts';
export type { ModelAlgorithm, ModelOrigin } from './model/origin.ts';
export type { Estimate } from './model/predict/estimate.ts';
export { type Predictions, predict } from './model/predict/predict.ts';
export { parseModel, serializeModel } from './model/serialize/model-file.ts';
export type { Algorithm, LearnerOptions, LearnerSettings } from './model/settings.ts';
export { type Split, splitAt, type Tree } from './model/tree.ts';
export { type Completion, completeQuery } from './query/complete-query.ts';
export { deriveColumns } from './query/derive-columns.ts';
export {
  type ParsedQuery,
  parseQuery,
  type QueryOptions,
  type QueryPart,
} from './query/parse-query.ts';
export type { QueryErrorDetails } from './query/syntax-error.ts';
export { type ErrorCode, LeafwiseError } from './runtime/errors.ts';
export type { ExecutionOptions, ParallelTask, Team } from './runtime/executor.ts';
export type { OptionSpec, OptionSpecs, OptionValues } from './runtime/options.ts';
export type { SqlDialect } from './sql/sql-dialect.ts';
export type { Difference } from './statistics/difference.ts';
export type { EntropyUnit } from './statistics/impurity.ts';
export type { LogRankTest } from './statistics/log-rank.ts';
export { appendRows } from './table/append-rows.ts';
export { indexTable } from './table/bitmap/column-index.ts';
export type { Cell } from './table/cells.ts';
export {
  categoryColumn,
  type InputCell,
  numericColumn,
  tableFromColumns,
  tableFromRecords,
} from './table/create-table.ts';
export type { Derivation, Expression } from './table/expression.ts';
export type { Frequency } from './table/frequencies.ts';
export type { FileLayout, InputFormat } from './table/input-format.ts';
export type { JoinKey } from './table/join/join-names.ts';
export { type JoinOptions, type JoinReport, joinTables, previewJoin } from './table/join/join-tables.ts';
export { orderCategories } from './table/ordinal.ts';
export type { CodedColumn, Column, ColumnType, NumericColumn, Rows, Table } from './table/table.ts';
export type { Target, Task } from './table/target-column.ts';
export type { CalibrationBin, ClassReport, CurvePoint, Metrics, Residual } from './task/definition/metrics.ts';
export type { ClassRate, Impurities, RegressionSummary, TargetSummary } from './task/definition/results.ts';
export type { RowPredictions } from './task/definition/row-predictions.ts';
export type { TargetOptions } from './task/definition/target-options.ts';
