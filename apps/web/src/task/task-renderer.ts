import type { ScaleOptions } from '@observablehq/plot';
import type { ComponentType, ReactNode } from 'react';
import type { Cell } from '../api/graphql.ts';
import type { BarPart } from '../charts/class-marks.tsx';
import type { TableColumn } from '../ui/data-table.tsx';
import type { Target } from '../workspace/workspace.ts';
import type { ReportProps } from './report.ts';
import type { ClassSelection, MetricValue, StatisticsProps, TargetStatistics } from './target-statistics.ts';
import type { ValueGroup } from './value-group.ts';

export type Formatter = (value: number | null | undefined) => string;

export type Scores = Partial<
  Record<
    'accuracy' | 'logLoss' | 'auc' | 'rmse' | 'mae' | 'r2' | 'concordance' | 'brier' | 'policyValue' | 'qini',
    number | null
  >
>;

/** The target statistics of a tree node, a branch or a histogram bin. */
export interface GroupStatistics {
  /** Row counts, if the rows have no weights. */
  readonly classWeights: readonly number[] | null;
  readonly mean: number | null;
}

export interface GroupBarProps extends GroupStatistics {
  readonly meanDomain: readonly [number, number];
  readonly height?: number;
}

export interface NodeStatistics extends GroupStatistics {
  readonly prediction: Cell;
  /** Only for a treatment or a survival target. */
  readonly summary?: TargetStatistics;
}

export interface NodeSelection extends Omit<ClassSelection, 'classes'> {
  readonly target: Target;
  /** The root is first. */
  readonly nodes: readonly NodeStatistics[];
}

/** The one statistic that every node of a tree shows, on a scale that covers them all. */
export interface NodeMetric {
  /** The class of interest. If it is null, `summarize` shows the prediction. */
  readonly classLabel: string | null;
  readonly control?: ReactNode;
  readonly legend?: ReactNode;
  readonly summarize: (node: NodeStatistics) => { label: string; value: string };
  readonly renderBar: (node: NodeStatistics, height: number) => ReactNode;
  /** The colour of a node that is too small for text. */
  readonly getColor: (node: NodeStatistics) => string;
  readonly getBackground?: (node: NodeStatistics) => string;
}

export interface DependencePoint {
  readonly value: Cell | null;
  readonly estimates: readonly number[];
}

/** The one statistic that a table or a chart shows for each segment, such as the rate of a class or the mean. */
export interface SegmentMetric {
  readonly classLabel: string | null;
  /** The treatment whose effect it is. */
  readonly arm?: string;
  readonly title: string;
  readonly color: string;
  /** The colour of one segment's `value`, given that of the whole table. */
  readonly getColor: (value: number | null, baseValue: number | null) => string;
  readonly tickFormat?: string;
  /** The control that selects another metric, if there is a choice. */
  readonly control?: ReactNode;
  readonly format: Formatter;
  readonly getValue: (statistics: TargetStatistics) => MetricValue;
  readonly getDomain: (segments: readonly TargetStatistics[]) => [number, number];
}

/** Everything in the dashboard that depends on the task. Views call it and do not branch on the task themselves. */
export interface TaskRenderer {
  // Segments
  readonly Statistics: ComponentType<StatisticsProps>;
  /** The sentence below `Statistics`, if its marks are not a whisker and a pointer. */
  readonly statisticsLegend?: string;
  readonly createMetric: (selection: ClassSelection, base?: TargetStatistics) => SegmentMetric;
  /** Lays several segments over one another, where one number each does not describe them. */
  readonly Overlay?: ComponentType<{ segments: readonly (TargetStatistics & { readonly label: string })[] }>;
  /** Replaces the lift in a table of segments. */
  readonly segmentColumns?: readonly TableColumn<TargetStatistics>[];
  readonly formatDifference: Formatter;
  readonly renderLabel: (label: string | null, outputIndex: number) => ReactNode;

  // Nodes, branches and histogram bins
  readonly impurity: { readonly title: string; readonly key: 'entropy' | 'variance'; readonly hasUnit: boolean };
  readonly GroupBar: ComponentType<GroupBarProps>;
  /** Returns the coloured parts of `group`'s bar, scaled among `groups`, or undefined for a plain bar. */
  readonly getBarParts: (group: ValueGroup, groups: readonly ValueGroup[]) => BarPart[] | undefined;
  readonly describeBarColors: (target: Target) => string;
  readonly describeGroup: (target: Target, group: ValueGroup) => string[];
  readonly formatGroupValue: (sizeText: string, group: GroupStatistics) => string;
  readonly createNodeMetric: (selection: NodeSelection) => NodeMetric;

  // Predictions. `estimates` has one entry per output.
  readonly hasProbabilities: boolean;
  readonly hasRuleSet: boolean;
  /** For a prediction that is not a value of the target: what it is, and the rate that a leaf's interval describes. */
  readonly prediction?: {
    readonly title: string;
    readonly format: (prediction: Cell) => string;
    readonly rateName: string;
    readonly formatRate: Formatter;
  };
  readonly Estimates: ComponentType<{ target: Target; estimates: readonly number[] }>;
  readonly CategoricalDependence: ComponentType<{ target: Target; points: readonly DependencePoint[] }>;
  readonly formatEstimate: Formatter;
  readonly getEstimateAxis: (target: Target) => ScaleOptions;
  readonly getOutput: (target: Target, outputIndex: number) => { label: string; color: string };
  readonly getOutputIndex: (target: Target, prediction: Cell, estimates?: readonly number[]) => number;
  /** Default: `formatDifference`. */
  readonly formatContribution?: Formatter;
  /** Names what a positive contribution moves the prediction toward. */
  readonly describeIncrease: (prediction: Cell) => string;
  readonly createColorScale: (target: Target) => (prediction: Cell) => string;
  /** `getFill` returns the input of the Plot colour scale `scale` for a target value and, without `getLeafFill`, a prediction. */
  readonly createMapColors: (
    target: Target,
    values: readonly Cell[],
  ) => {
    getFill: (value: Cell) => Cell;
    getLeafFill?: (prediction: Cell) => Cell;
    scale: ScaleOptions;
    legend: ReactNode;
  };

  // Evaluation
  readonly loss: { readonly title: string; readonly format: Formatter; readonly tickFormat: string };
  readonly permutationLossName: string;
  /** The first score ranks the models. */
  readonly scores: readonly { readonly key: keyof Scores; readonly title: string; readonly format: Formatter }[];
  readonly comparison: { readonly title: string; readonly isHigherBetter: boolean };
  readonly formatScores: (scores: Scores) => string;
  readonly ReportSummary: ComponentType<ReportProps>;
  readonly ReportDetails: ComponentType<ReportProps>;
}
