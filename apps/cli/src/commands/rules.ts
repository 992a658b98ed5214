import { formatNumber, formatPercent, requireTree, simplifyRules } from '@leafwise/tree-core/internal';
import { loadModel, loadModelTable, MODEL_HELP } from '../input/model.ts';
import { INPUT_GROUPS } from '../input/table.ts';
import { getModelWeighting, markWeighted } from '../render/weights.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { JSON_OPTIONS } from '../terminal/flags.ts';
import { escapeInline, printJson, printText } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';

export const RULES_COMMAND: CommandDefinition = {
  description: 'Simplify a tree into a rule list, as C4.5 does',
  positionals: { '<model>': MODEL_HELP, '<file>': 'The training data' },
  optionGroups: { Options: JSON_OPTIONS, ...INPUT_GROUPS },
  async run(flags, modelPath, file) {
    const model = requireTree(await loadModel(modelPath));
    const ruleSet = simplifyRules(model, (await loadModelTable(file, flags, model)).table);
    const weighting = getModelWeighting(model);
    if (flags.json) return printJson(ruleSet);
    const rows = ruleSet.rules.map((rule) => [
      rule.description,
      rule.prediction,
      formatNumber(rule.rowCount),
      formatNumber(rule.correct),
      formatPercent(rule.pessimisticAccuracy),
    ]);
    printText(
      formatTable(['If', 'Then', 'Rows', 'Correct', markWeighted('Pessimistic accuracy', weighting)], rows),
      `The first matching rule applies; the default is ${escapeInline(ruleSet.defaultClass)}. ${markWeighted('Training accuracy', weighting)}: ${formatPercent(ruleSet.accuracy)}.`,
    );
  },
};
