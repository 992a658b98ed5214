import { type Discovery, discover } from '@leafwise/tree-core';
import { DISCOVER_OPTIONS } from '@leafwise/tree-core/internal';
import { parseRequest, readWhere, TARGET_FLAGS } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS, loadTable } from '../input/table.ts';
import { formatOutputCells, formatOutputRate } from '../render/rates.ts';
import { getRenderer } from '../render/task/registry.ts';
import { formatSizeCells, listSizeHeadings, markWeighted } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { reportNotices } from '../terminal/messages.ts';
import { printJson, printText } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';

// The reader has its own `ignore` flag.
const { ignore: _, ...SEARCH_OPTIONS } = DISCOVER_OPTIONS;

function formatDiscovery({ segments, method, base }: Discovery): string {
  if (segments.length === 0) return 'No subgroup stands out beyond chance.';
  const labelHeading = segments[0].label === null ? [] : [base.task === 'treatment' ? 'Treatment' : 'Class'];
  const rateHeadings = [
    markWeighted(getRenderer(base).rateHeading, base),
    '95% interval',
    'Lift',
    ...(method === 'held-out' ? [markWeighted('Held out', base)] : []),
  ];
  const rows = segments.map((finding, index) => [
    index + 1,
    ...labelHeading.map(() => finding.label),
    ...formatSizeCells(base, finding.rowCount, finding.weight),
    ...formatOutputCells(finding, finding.label),
    ...(finding.heldOut ? [formatOutputRate(finding.heldOut, finding.label)] : []),
    finding.query,
  ]);
  return formatTable(['#', ...labelHeading, ...listSizeHeadings(base), ...rateHeadings, 'Query'], rows);
}

export const DISCOVER_COMMAND: CommandDefinition = {
  description: 'Find subgroups with a significantly different class rate, mean, effect or risk',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: { ...TARGET_FLAGS, ...SEARCH_OPTIONS }, ...INPUT_GROUPS },
  async run(flags, file) {
    const request = parseRequest(SEARCH_OPTIONS, flags);
    const { table } = await loadTable(file, flags);
    const discovery = reportNotices(discover(table, { ...request, within: readWhere(table, file, flags) }));
    if (flags.json) printJson(discovery);
    else printText(formatDiscovery(discovery));
  },
};
