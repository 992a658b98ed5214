import type { BreakdownGroup, Table } from '@leafwise/tree-core';
import { breakdownSegment, contrastSegment, type OptionSpecs, printSql } from '@leafwise/tree-core';
import type { DataSource } from '@leafwise/tree-core/internal';
import {
  BREAKDOWN_OPTIONS,
  createRowRange,
  formatCount,
  getColumn,
  getModelTargetOptions,
  hasScoreTask,
  PAGE_OPTIONS,
  resolveOptions,
  resolveWeightOptions,
  SQL_DIALECTS,
  TARGET_OPTIONS,
  takeRows,
  testBreakdown,
} from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { loadModel } from '../input/model.ts';
import { addErrorContext, readQuery } from '../input/query.ts';
import { parseRequest } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import {
  formatBreakdown,
  formatComparison,
  formatContrasts,
  formatModelView,
  formatNextSplits,
  formatRowPage,
  formatSegmentCard,
} from '../render/segment.ts';
import { getRenderer } from '../render/task/registry.ts';
import { formatLogRank } from '../render/task/survival.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { formatNotices, reportNotices, reportWeighting } from '../terminal/messages.ts';
import { printJson, printNotice, printText } from '../terminal/output.ts';

const OPTIONS = {
  target: { type: 'text', placeholder: 'COL', help: "The target column. Default: the model's target." },
  ...TARGET_OPTIONS,
  weight: { ...TARGET_OPTIONS.weight, help: "A column of row weights. Default: the model's, if the file has it." },
  model: { type: 'text', placeholder: 'FILE', help: "Add this model's estimate, and the leaves that match." },
  by: {
    type: 'text',
    placeholder: 'COL',
    help: 'Group the segment by a column, by an expression such as month(signup), or by two: "a, b".',
  },
  ...BREAKDOWN_OPTIONS,

  contrast: { type: 'boolean', help: 'Show how the other columns differ from the remaining rows.' },
  splits: { type: 'boolean', help: 'Rank the splits within the segment.' },
  versus: { type: 'text', placeholder: 'QUERY', help: 'Compare with a second segment.' },
  rows: { ...PAGE_OPTIONS.limit, default: undefined, help: 'The number of rows to list, and to write with --out.' },
  offset: PAGE_OPTIONS.offset,
  sortBy: PAGE_OPTIONS.sortBy,
  descending: PAGE_OPTIONS.descending,
  out: {
    type: 'text',
    placeholder: 'FILE',
    help: 'Write the matching rows to a CSV, Parquet, JSON Lines or xlsx file.',
  },
  sql: { type: 'choice', choices: SQL_DIALECTS, help: 'Add the condition in this SQL dialect.' },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

/** The rows from `start` to before `end`. The first batch is yielded even if it is empty, for its columns. */
async function* sliceBatches(batches: AsyncIterable<Table>, start: number, end: number): AsyncGenerator<Table> {
  let offset = 0;
  for await (const batch of batches) {
    const rows = createRowRange(batch.rowCount).subarray(Math.max(0, start - offset), end - offset);
    if (offset === 0 || rows.length > 0) yield rows.length === batch.rowCount ? batch : takeRows(batch, rows);
    offset += batch.rowCount;
    if (offset >= end) return;
  }
}

export const SEGMENT_COMMAND: CommandDefinition = {
  description: 'Summarize the target among the rows that match a query, with confidence intervals',
  positionals: { '<file>': FILE_HELP, '<query>': 'For example, "female, BP high, age over 35"' },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, file, query) {
    const options = parseFlags(OPTIONS, flags);
    const { groups, rows: limit, offset = 0, sortBy, descending, out } = options;
    const model = options.model === undefined ? undefined : await loadModel(options.model);
    const { target } = parseRequest({}, { target: options.target ?? model?.target.name });
    const printSegment = async (source: DataSource): Promise<void> => {
      const column = getColumn(source.schema, target);
      const requested = resolveOptions(TARGET_OPTIONS, options);
      const usesModelTarget =
        model?.target.name === column.name && !requested.task && !(requested.treatment ?? requested.event);
      const outcome = {
        ...(usesModelTarget && getModelTargetOptions(model)),
        ...requested,
      };
      const defaultWeights = model && source.capabilities.options.includes('weight') ? model.settings : {};
      const { weight, weightType } = resolveWeightOptions(source.schema, defaultWeights, options);
      const targetOptions = { ...outcome, target, weight, weightType };
      const question = readQuery(query, source.schema, file, { ...flags, target });
      const { condition } = question;
      const [by, versus] = [options.by ?? question.by ?? undefined, options.versus ?? question.versus];
      const other =
        versus === null ? undefined : readQuery(versus, source.schema, file, { ...flags, target }).condition;
      // These come first, so that a source without rows fails before it runs a query.
      const computeBreakdown = (text: string): BreakdownGroup[] => {
        try {
          return breakdownSegment(source.getTable('--by'), condition, text, { ...targetOptions, groups });
        } catch (error) {
          throw addErrorContext(error, text);
        }
      };
      const breakdown = by === undefined ? undefined : computeBreakdown(by);
      const logRank =
        by === undefined
          ? undefined
          : (testBreakdown(source.getTable('--by'), condition, by, { ...targetOptions, groups }) ?? undefined);
      const contrast = options.contrast && contrastSegment(source.getTable('--contrast'), condition, targetOptions);
      const page =
        limit === undefined ? undefined : await source.segmentRows(condition, { limit, offset, sortBy, descending });
      const card = reportNotices(await source.segmentCard(condition, targetOptions));
      reportWeighting({ weight, weightType: options.weightType }, card.weightType);
      const modelView =
        model &&
        (await source.segmentInModel({ ...model, settings: { ...model.settings, weight, weightType } }, condition));
      const canRank = options.splits && card.rowCount > card.missingTarget;
      const splits = canRank
        ? formatNotices(await source.rankAttributes({ ...targetOptions, within: condition }))
        : undefined;
      const comparison = other && (await source.compareSegments(condition, other, targetOptions));
      const sql = options.sql && printSql(card.condition, options.sql);
      if (out !== undefined) {
        const end = limit === undefined ? Infinity : offset + limit;
        const batches = sliceBatches(source.streamRows(condition, { sortBy, descending }), offset, end);
        await (await import('@leafwise/table-io')).writeTable(out, batches);
        printNotice(`Wrote ${formatCount(Math.max(0, Math.min(end, card.rowCount) - offset), 'row')} to ${out}.`);
      }
      if (!outcome.task && !hasScoreTask(card) && column.type === 'number')
        printNotice(`"${column.name}" is taken as ${getRenderer(card).interpretation}; --task changes that.`);
      if (options.json)
        return printJson({ ...card, model: modelView, breakdown, logRank, contrast, splits, comparison, page, sql });
      printText(
        formatSegmentCard(card),
        model && modelView && formatModelView(modelView, model.target, card),
        by && breakdown && formatBreakdown(by, breakdown, card, options.class),
        logRank && formatLogRank(logRank),
        contrast && formatContrasts(contrast, card),
        splits && formatNextSplits(splits),
        comparison && formatComparison(comparison),
        page && formatRowPage(page),
        sql && `WHERE ${sql}`,
      );
    };
    await withDataSource(file, flags, printSegment, { model });
  },
};
