import type { Ranking } from '@leafwise/tree-core';
import { type GainPoint, gainCurve, type OptionSpecs } from '@leafwise/tree-core';
import {
  formatNumber,
  formatPercent,
  RANK_OPTIONS,
  resolveOptions,
  TARGET_OPTIONS,
} from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { parseRequest, readWhere, TARGET_FLAGS } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import { formatSplitCalculation, formatSplitReports } from '../render/splits.ts';
import { getRenderer } from '../render/task/registry.ts';
import { formatStatistic } from '../render/task/task-renderer.ts';
import { formatWeighting } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { parseFlags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { printJson, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { formatTable } from '../terminal/text-table.ts';

const OPTIONS = {
  ...TARGET_FLAGS,
  steps: { type: 'boolean', help: "Show each column's branch statistics and formulas." },
  curve: { type: 'text', placeholder: 'COL', help: 'List the gain at every threshold of this numeric column.' },
} as const satisfies OptionSpecs;

// The reader has its own `ignore` flag.
const { ignore: _, ...RANKING_OPTIONS } = RANK_OPTIONS;

function formatGainCurve(points: readonly GainPoint[], { weightType }: Ranking): string {
  const rows = points.map(({ threshold, gain, shareBelow }) => [
    threshold,
    formatStatistic(gain),
    formatPercent(shareBelow),
  ]);
  return formatTable(['Threshold', 'Gain', `${weightType ? 'Weight' : 'Rows'} at or below`], rows);
}

export const RANK_COMMAND: CommandDefinition = {
  description: 'Rank the columns by information gain or variance reduction',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: { ...OPTIONS, ...RANKING_OPTIONS }, ...INPUT_GROUPS },
  run(flags, file) {
    const { steps, curve: curveColumn, json } = parseFlags(OPTIONS, flags);
    const options = parseRequest(RANKING_OPTIONS, flags);
    return withDataSource(file, flags, async (source) => {
      const request = { ...options, within: readWhere(source.schema, file, flags) };
      const curve = curveColumn === undefined ? undefined : gainCurve(source.getTable('--curve'), curveColumn, request);
      const ranking = reportNotices(
        await runWithProgress(flags, 'Ranking', (execution) => source.rankAttributes(request, execution)),
      );
      if (json) return printJson({ ...ranking, curve });
      const { rowCount, attributes, formula } = ranking;
      const target = await source.getTarget({ ...resolveOptions(TARGET_OPTIONS, options), target: options.target });
      printText(
        `${target.name} over ${formatNumber(rowCount)} rows${formatWeighting(ranking)}: ${getRenderer(target).formatImpurity(ranking)}`,
        formatSplitReports(attributes),
        ...(steps ? [formula, ...attributes.map((report) => formatSplitCalculation(report, target))] : []),
        curve && formatGainCurve(curve, ranking),
      );
    });
  },
};
