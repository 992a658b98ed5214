import type { OptionSpecs } from '@leafwise/tree-core';
import { computeCrossTab, createOptionError, TARGET_OPTIONS } from '@leafwise/tree-core/internal';
import { withDataSource } from '../input/data-source.ts';
import { FILE_HELP, INPUT_GROUPS } from '../input/table.ts';
import { formatCrossTab, formatProfile } from '../render/profile.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS, parseFlags } from '../terminal/flags.ts';
import { reportWeighting } from '../terminal/messages.ts';
import { printJson, printText } from '../terminal/output.ts';

const OPTIONS = {
  target: { type: 'text', placeholder: 'COL', help: 'Show the distribution of this target over each column.' },
  ...TARGET_OPTIONS,
  crossTab: { type: 'list', placeholder: 'A,B', help: 'Count rows by two columns, or by one and the target.' },
  labels: {
    type: 'integer',
    min: 1,
    max: 100_000,
    help: 'The maximum labels per column. Default: 10, or 50 with --json.',
  },
  ...JSON_OPTIONS,
} as const satisfies OptionSpecs;

const TEXT_DEFAULTS = { labels: 10, bins: 10 };

function resolveCrossTabColumns(names: readonly string[], target: string | undefined): [string, string] {
  const [first, second = target] = names;
  if (first !== undefined && second !== undefined && names.length <= 2) return [first, second];
  throw createOptionError('crossTab', `takes two columns, or one with \`target\`, not "${names}".`, 'target');
}

export const DESCRIBE_COMMAND: CommandDefinition = {
  description: 'Profile a table: types, missing values, summary statistics and frequencies',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: OPTIONS, ...INPUT_GROUPS },
  run(flags, file) {
    const { json, crossTab: names, ...options } = parseFlags(OPTIONS, flags);
    const columns = names && resolveCrossTabColumns(names, options.target);
    return withDataSource(file, flags, async (source, loaded) => {
      const { labels, weight, weightType } = options;
      const crossTab =
        columns && computeCrossTab(source.getTable('--cross-tab'), ...columns, { labels, weight, weightType });
      if (crossTab && !json) {
        reportWeighting(options, crossTab.weightType);
        return printText(formatCrossTab(crossTab));
      }
      const profile = await source.profileTable(json ? options : { ...TEXT_DEFAULTS, ...options });
      reportWeighting(options, profile.weightType);
      if (json) printJson({ ...profile, crossTab, join: loaded?.join, notices: loaded?.notices ?? [] });
      else printText(formatProfile(profile));
    });
  },
};
