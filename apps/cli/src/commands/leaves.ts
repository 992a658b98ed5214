import {
  type HonestLeaf,
  honestLeaves,
  type LeafTable,
  LeafwiseError,
  leafSegments,
  leafTable,
  type NodeSegment,
  type OptionSpecs,
  type Target,
} from '@leafwise/tree-core';
import {
  formatNumber,
  formatPercent,
  HONESTY_OPTIONS,
  LEAF_TABLE_OPTIONS,
  requireTree,
  WEIGHT_OPTIONS,
} from '@leafwise/tree-core/internal';
import { loadModel, MODEL_HELP } from '../input/model.ts';
import { INPUT_GROUPS } from '../input/table.ts';
import { loadWeightedTable } from '../input/weighted-table.ts';
import { formatOutputCells, formatOutputHeading, formatOutputRate } from '../render/rates.ts';
import { getRenderer } from '../render/task/registry.ts';
import { formatNullable } from '../render/task/task-renderer.ts';
import { markWeighted } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { reportWeighting } from '../terminal/messages.ts';
import { escapeInline, printJson, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { formatTable } from '../terminal/text-table.ts';

const OPTIONS = {
  ...LEAF_TABLE_OPTIONS,
  honest: {
    type: 'boolean',
    help: 'Add rates without selection bias, and stability. The file must be the training data.',
  },
  heldOut: { type: 'text', placeholder: 'FILE', help: 'Compute the held-out rates on this file.' },
  ...HONESTY_OPTIONS,
  ...WEIGHT_OPTIONS,
  weight: { ...WEIGHT_OPTIONS.weight, help: "A column of row weights in the file. Default: the model's." },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

const METHOD_HEADINGS: Record<HonestLeaf['method'], string> = { 'held-out': 'Held out', resampled: 'Adjusted' };

function formatLeafTable(
  { label, rows }: LeafTable<NodeSegment | HonestLeaf>,
  target: Target,
  firstLeaf: NodeSegment | HonestLeaf,
): string {
  const { weightType } = firstLeaf;
  const showsWeight = rows.some(({ leaf }) => weightType || leaf.weight !== leaf.rowCount - leaf.missingTarget);
  const { listCells } = getRenderer(target);
  const formatHonestCells = (leaf: HonestLeaf): string[] => [
    formatOutputRate(leaf, label),
    ...formatOutputCells(leaf.heldOut, label).slice(0, 2),
    formatNullable(leaf.stability, formatPercent),
  ];
  const cells = rows.map(({ leaf, cumulativeShare, cumulativeGain }) => [
    leaf.id,
    formatNumber(leaf.rowCount),
    ...(showsWeight ? [formatNumber(leaf.weight)] : []),
    ...('heldOut' in leaf
      ? formatHonestCells(leaf)
      : (listCells?.(leaf).map(([, text]) => text) ?? formatOutputCells(leaf, label))),
    formatPercent(cumulativeShare),
    formatNullable(cumulativeGain, formatPercent),
    leaf.name === null ? leaf.description : `${leaf.name}: ${leaf.description}`,
  ]);
  const sizeHeadings = showsWeight ? ['Rows', weightType ? 'Weight' : 'Training weight'] : ['Rows'];
  const rateHeadings = listCells?.(firstLeaf).map(([heading]) => heading) ?? [
    markWeighted(formatOutputHeading(target, label), firstLeaf),
    ...('heldOut' in firstLeaf
      ? [markWeighted(METHOD_HEADINGS[firstLeaf.method], firstLeaf.heldOut), '95% interval', 'Stability']
      : ['95% interval', 'Lift']),
  ];
  const cumulativeHeadings = [`${weightType ? 'Weight' : 'Rows'} so far`, 'Gain so far'];
  return formatTable(['Leaf', ...sizeHeadings, ...rateHeadings, ...cumulativeHeadings, 'Condition'], cells);
}

export const LEAVES_COMMAND: CommandDefinition = {
  description: "List a tree's leaves by rate, lift or size, with cumulative gains",
  positionals: { '<model>': MODEL_HELP, '[file]': 'The rows to count. Default: the training counts in the model' },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file?: string) {
    const { honest, heldOut: heldOutFile, json } = parseFlags(OPTIONS, flags);
    const isHonest = honest === true || heldOutFile !== undefined;
    if (isHonest && file === undefined)
      throw new LeafwiseError('BAD_OPTION', '--honest and --held-out need the file of training data after the model.');
    const model = requireTree(await loadModel(modelPath));
    const [table, heldOut] = await Array.fromAsync([file, heldOutFile], async (path) =>
      path === undefined ? undefined : loadWeightedTable(path, flags, model),
    );
    const weightOptions = parseFlags(WEIGHT_OPTIONS, flags);
    const segments = await runWithProgress(flags, 'Resampling', ({ onProgress }) =>
      table && isHonest
        ? honestLeaves(
            model,
            table,
            { ...parseFlags(HONESTY_OPTIONS, flags), ...weightOptions, heldOut },
            { onProgress },
          )
        : leafSegments(model, table, weightOptions),
    );
    reportWeighting({ weight: model.settings.weight, ...weightOptions }, segments[0].weightType);
    const ranked = leafTable<NodeSegment | HonestLeaf>(segments, model.target, parseFlags(LEAF_TABLE_OPTIONS, flags));
    const { label, summary, rows } = ranked;
    if (!json) return printText(formatLeafTable(ranked, model.target, segments[0]), summary && escapeInline(summary));
    const leaves = rows.map(({ leaf, cumulativeShare, cumulativeGain }) => ({
      ...leaf,
      cumulativeShare,
      cumulativeGain,
    }));
    printJson({ label, summary, leaves });
  },
};
