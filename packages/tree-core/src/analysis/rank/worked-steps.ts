import { createGrowerConfig } from '../../learn/base/grower-config.ts';
import type { TrainingContext } from '../../learn/base/learner.ts';
import { getRootTraits } from '../../learn/base/root-traits.ts';
import { snapSplitToData } from '../../learn/base/snap-thresholds.ts';
import type { NodeCandidates } from '../../learn/edit/manual-split.ts';
import { getSplitterParams } from '../../learn/registry.ts';
import { restoreTrainingContext } from '../../learn/restore-context.ts';
import { ScoreSearch, selectStructureRows } from '../../learn/scores/score-search.ts';
import { restoreLabels } from '../../model/feature-labels.ts';
import type { TreeModel } from '../../model/model.ts';
import { getPath, splitAt } from '../../model/tree.ts';
import type { ExecutionOptions, Team } from '../../runtime/executor.ts';
import { createSample } from '../../split/input/sample.ts';
import { formatNumber } from '../../statistics/format.ts';
import type { EntropyUnit } from '../../statistics/impurity.ts';
import type { Table } from '../../table/table.ts';
import type { Impurities } from '../../task/definition/results.ts';
import type { ImpurityName } from '../../task/definition/task-definition.ts';
import { getClasses, getImpurityTask, hasScoreTask } from '../../task/registry.ts';
import { getNodeSample } from '../../tree/grow/node-sample.ts';
import { formatImpurityFormula, getGainName } from './formulas.ts';
import {
  describeSelectionRule,
  explainSelection,
  getScoreName,
  type SelectionReport,
  UNSEARCHED,
} from './selection-steps.ts';
import {
  createSplitReport,
  findNodeSplits,
  type NodeSplits,
  type SplitReport,
  type SplitStats,
} from './split-report.ts';

export interface CandidateReport extends SplitReport, SelectionReport {
  /** The decrease in the tree's criterion, by which candidates are sorted. */
  readonly score: number;
  /** Whether this is the node's split. */
  readonly chosen: boolean;
  /** Whether this feature has the same score as the node's split. */
  readonly tied: boolean;
}

export interface WorkedSteps extends Impurities {
  readonly node: number;
  readonly classes: readonly string[];
  readonly measure: ImpurityName;
  readonly unit: EntropyUnit;
  /** The formula of the node's impurity. */
  readonly formula: string;
  /** A description of how the learner selects among the candidates. */
  readonly rule: string;
  /** The names of a candidate's `score` and `selectionScore`, as the formulas have them. */
  readonly gainName: string;
  readonly scoreName: string;
  /** Whether the user chose the node's split. */
  readonly isManual: boolean;
  /** What the rule selects at this node, and how the tree differs from that. */
  readonly decision: string;
  /** The best split on each feature, and the node's split if it is not one of those. Highest score first. */
  readonly candidates: readonly CandidateReport[];
}

type ScoredReport = Omit<CandidateReport, 'chosen' | 'tied'>;

function isSameScore(first: number, second: number): boolean {
  return Math.abs(first - second) <= 1e-10 * second;
}

/** Marks `actual` among the best splits. It replaces the best split on its feature if it has the same gain. */
function markChosenSplit(best: readonly ScoredReport[], actual: ScoredReport | null): CandidateReport[] {
  const equivalent = actual && best.find(({ name, score }) => name === actual.name && isSameScore(score, actual.score));
  const others = best
    .filter((report) => report !== equivalent)
    .map((report) => ({ ...report, chosen: false, tied: actual !== null && isSameScore(report.score, actual.score) }));
  if (!actual) return others;
  const { penalty, selectionScore, isEligible, isPreferred } = equivalent ?? actual;
  const formulas = [...actual.formulas, ...(equivalent?.formulas.slice(actual.formulas.length) ?? [])];
  return [
    { ...actual, penalty, selectionScore, isEligible, isPreferred, formulas, chosen: true, tied: false },
    ...others,
  ];
}

function describeDecision(candidates: readonly CandidateReport[], isManual: boolean): string {
  const chosen = candidates.find((candidate) => candidate.chosen);
  const preferred = candidates.find(({ isPreferred }) => isPreferred);
  const alternative = preferred?.name === chosen?.name ? 'another split on' : 'the split on';
  const verdict = preferred ? `The rule selects ${alternative} ${preferred.name}` : 'The rule selects no split';
  if (!chosen)
    return preferred
      ? `${verdict}, but the node is a leaf because of pruning, a size limit or an edit.`
      : `${verdict}, so the node is a leaf.`;
  if (isManual)
    return `The split on ${chosen.name} was chosen by hand. ${chosen === preferred ? 'The rule selects it too' : verdict}.`;
  if (chosen === preferred) return `The rule selects the split on ${chosen.name}.`;
  return `${verdict}. The tree's split on ${chosen.name} results from an edit or from pruning.`;
}

/** `traits` are those of the root. `table` is only used for wording. */
export function createWorkedSteps(
  model: TreeModel,
  node: number,
  { stats, splits, search, computeBranchStats, traits }: NodeSplits & Pick<NodeCandidates, 'traits'>,
  unit: EntropyUnit,
  table: Table,
): WorkedSteps {
  const { tree, target, features } = model;
  const params = getSplitterParams(model);
  const measure = params.criterion;
  const isChaid = params.selection === 'significance';
  const reportSplit = (splitStats: SplitStats): ScoredReport => {
    const report = createSplitReport(splitStats, { features, target, measure, unit, missing: 'discount', table });
    // CHAID selects by its tests, so the arithmetic of the gain would be a distraction.
    return {
      ...report,
      ...UNSEARCHED,
      formulas: isChaid ? [] : report.formulas,
      score: measure === 'gini' ? (report.giniGain ?? 0) : report.gain,
    };
  };
  const best = search ? explainSelection(splits.map(reportSplit), { ...search, params, traits }, unit, features) : [];
  const split = splitAt(tree, node);
  const logCandidateCount = splits.find(({ feature }) => feature === split?.feature)?.logCandidateCount ?? 0;
  const actual =
    split && reportSplit({ feature: split.feature, split, stats: computeBranchStats(split), logCandidateCount });
  const getSortKey = ({ score, selectionScore }: CandidateReport): number =>
    Math.fround(isChaid ? (selectionScore ?? 0) : score);
  const candidates = markChosenSplit(best, actual).sort((first, second) => getSortKey(second) - getSortKey(first));
  const isManual = model.notes.some((note) => note.node === node && note.isManual);
  const impurities = getImpurityTask(target).computeImpurities(stats, unit);
  return {
    ...impurities,
    node,
    classes: getClasses(target),
    measure,
    unit,
    formula: formatImpurityFormula('this node', impurities, measure, unit),
    rule: describeSelectionRule(params),
    gainName: getGainName(measure),
    scoreName: getScoreName(params),
    isManual,
    decision: describeDecision(candidates, isManual),
    candidates,
  };
}

/** The steps of a regression on the node's row scores, with the test that selects among them. */
function createScoreSteps(
  model: TreeModel,
  context: TrainingContext,
  table: Table,
  node: number,
  team?: Team,
): WorkedSteps {
  const rows = selectStructureRows(context);
  const search = new ScoreSearch(context, rows, team);
  const { config, scoreContext, descriptions } = search;
  const sample = getNodeSample(model.tree, node, config, createSample(rows, context.weights));
  const output = search.loadBestScores(sample);
  const tested = search.testSplits(sample, output);
  const scoreModel = { ...model, target: scoreContext.target, settings: scoreContext.settings };
  const steps = createWorkedSteps(
    scoreModel,
    node,
    { ...findNodeSplits(config, sample, team), traits: config.traits },
    'nats',
    table,
  );
  const significanceLevel = search.getSignificanceLevel(getPath(model.tree, node).length - 1);
  const candidates = steps.candidates
    .map((candidate) => {
      const test =
        candidate.selectionScore === null
          ? undefined
          : tested.find(({ split }) => split.feature === candidate.split?.feature);
      const isEligible = test !== undefined && test.logPValue <= Math.log(significanceLevel);
      return {
        ...candidate,
        selectionScore: test ? Math.max(0, -test.logPValue / Math.LN10) : null,
        isEligible,
        isPreferred: isEligible && test === tested[0],
      };
    })
    .sort((first, second) => (second.selectionScore ?? 0) - (first.selectionScore ?? 0));
  const scope = rows.length < context.rows.length ? ' The rows that estimate effects are left out.' : '';
  return {
    ...steps,
    rule: `Each row has a score whose mean is ${descriptions[output]}.${scope} A split is tested for a difference in that mean, and a number also for a trend, adjusted for all splits tried; its logworth is −log₁₀ of the p-value. Among the splits with a p-value of at most ${formatNumber(significanceLevel, 2)}, the one with the highest logworth is taken.`,
    scoreName: 'Logworth',
    decision: describeDecision(candidates, steps.isManual),
    candidates,
  };
}

/** The best split on every feature at a node, with its derivation. `table` must be the training table. */
export function workedSteps(
  savedModel: TreeModel,
  table: Table,
  node: number,
  unit: EntropyUnit = 'bits',
  execution: ExecutionOptions = {},
): WorkedSteps {
  const model = restoreLabels(savedModel, table);
  const context = restoreTrainingContext(model, table, execution.team);
  if (hasScoreTask(context.target)) return createScoreSteps(model, context, table, node, execution.team);
  const config = createGrowerConfig(context);
  const sample = getNodeSample(model.tree, node, config, createSample(context.rows, context.weights));
  const nodeSplits = findNodeSplits(config, sample, execution.team);
  const splits = nodeSplits.splits.map(({ split, ...rest }) => ({
    ...rest,
    split: split && snapSplitToData(split, config, context.rows),
  }));
  const traits = getRootTraits(context, config, execution.team);
  return createWorkedSteps(model, node, { ...nodeSplits, splits, traits }, unit, table);
}
