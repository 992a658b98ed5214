import type { Campaign, Feature, OptionSpecs } from '@leafwise/tree-core';
import { createCampaignTable, planCampaign, printSql } from '@leafwise/tree-core';
import type { CampaignTotals } from '@leafwise/tree-core/internal';
import {
  CAMPAIGN_OPTIONS,
  formatNumber,
  formatPercent,
  listAmountColumns,
  parseCampaignOptions,
  SQL_DIALECTS,
} from '@leafwise/tree-core/internal';
import { loadModel, loadModelTable, MODEL_HELP } from '../input/model.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import { formatNullable } from '../render/task/task-renderer.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { reportNotices } from '../terminal/messages.ts';
import { escapeInline, printJson, printText } from '../terminal/output.ts';
import { runWithProgress } from '../terminal/progress.ts';
import { formatTable } from '../terminal/text-table.ts';

const OPTIONS = {
  ...CAMPAIGN_OPTIONS,
  out: {
    type: 'text',
    placeholder: 'FILE',
    help: 'Write the selected rows, best first, to a CSV, xlsx, Parquet or JSON Lines file.',
  },
  sql: { type: 'choice', choices: SQL_DIALECTS, default: 'postgresql', help: 'The SQL dialect of the whole leaves.' },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

const CURVE_ROW_STRIDE = 10;
const TOTALS_HEADER = ['Rows', 'Cost', 'Expected profit', 'Return on cost'];

function formatTotals({ selectedCount, totalCost, expectedProfit, returnOnCost }: CampaignTotals): string[] {
  return [
    ...[selectedCount, totalCost, expectedProfit].map((value) => formatNumber(value)),
    formatNullable(returnOnCost, formatPercent),
  ];
}

function printCampaign(campaign: Campaign, sql: string | undefined): void {
  const { breakEven, random, everyone, curve, wholeLeaves } = campaign;
  const plans = {
    'Best rows': campaign,
    ...(wholeLeaves && { 'Whole leaves': wholeLeaves }),
    'Random rows': random,
    Everyone: everyone,
  };
  const points = curve.filter((_, step) => step > 0 && (curve.length - 1 - step) % CURVE_ROW_STRIDE === 0);
  printText(
    breakEven !== null && escapeInline(breakEven),
    formatTable(
      ['Contact', ...TOTALS_HEADER],
      Object.entries(plans).map(([name, totals]) => [name, ...formatTotals(totals)]),
    ),
    points.length > 0
      ? `Profit curve:\n${formatTable(TOTALS_HEADER, points.map(formatTotals))}`
      : 'No row has a positive expected profit.',
    wholeLeaves && wholeLeaves.selectedCount > 0 && `Whole leaves: ${escapeInline(wholeLeaves.query)}\nSQL: ${sql}`,
  );
}

export const CAMPAIGN_COMMAND: CommandDefinition = {
  description: 'Choose the rows to contact for the greatest expected profit',
  positionals: { '<model>': MODEL_HELP, '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file) {
    const { out, json, sql: dialect = OPTIONS.sql.default } = parseFlags(OPTIONS, flags);
    const settings = parseCampaignOptions(parseFlags(CAMPAIGN_OPTIONS, flags));
    const model = await loadModel(modelPath);
    const amounts = listAmountColumns(settings).map((name): Feature => ({ name, type: 'number', labels: [] }));
    const { table, input } = await loadModelTable(file, flags, model, undefined, { otherColumns: amounts });
    const campaign = reportNotices(
      await runWithProgress(flags, 'Scoring', (execution) => planCampaign(model, table, settings, execution)),
    );
    if (out !== undefined)
      await (await import('@leafwise/table-io')).writeTable(
        out,
        createCampaignTable(model, input?.() ?? table, campaign),
      );
    const { wholeLeaves } = campaign;
    const sql = wholeLeaves ? printSql(wholeLeaves.condition, dialect) : undefined;
    if (json) printJson({ ...campaign, list: undefined, wholeLeaves: wholeLeaves && { ...wholeLeaves, sql } });
    else printCampaign(campaign, sql);
  },
};
