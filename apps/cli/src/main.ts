import { LeafwiseError } from '@leafwise/tree-core';
import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { BACKUP_COMMAND } from './commands/backup.ts';
import { CAMPAIGN_COMMAND } from './commands/campaign.ts';
import { COMPARE_COMMAND } from './commands/compare.ts';
import { DESCRIBE_COMMAND } from './commands/describe.ts';
import { DISCOVER_COMMAND } from './commands/discover.ts';
import { DRIFT_COMMAND } from './commands/drift.ts';
import { EVALUATE_COMMAND } from './commands/evaluate.ts';
import { EXPLAIN_COMMAND } from './commands/explain.ts';
import { EXPORT_COMMAND } from './commands/export.ts';
import { FINDINGS_COMMAND } from './commands/findings.ts';
import { IMPORT_COMMAND } from './commands/import.ts';
import { INSPECT_COMMAND } from './commands/inspect.ts';
import { LEAVES_COMMAND } from './commands/leaves.ts';
import { PREDICT_COMMAND } from './commands/predict.ts';
import { RANK_COMMAND } from './commands/rank.ts';
import { RESTORE_COMMAND } from './commands/restore.ts';
import { RETRAIN_COMMAND } from './commands/retrain.ts';
import { RULES_COMMAND } from './commands/rules.ts';
import { SEGMENT_COMMAND } from './commands/segment.ts';
import { SERVE_COMMAND } from './commands/serve.ts';
import { STEPS_COMMAND } from './commands/steps.ts';
import { TRAIN_COMMAND } from './commands/train.ts';
import { registerCommand } from './terminal/command.ts';
import { exitWithError } from './terminal/messages.ts';

const COMMANDS = {
  serve: SERVE_COMMAND,
  describe: DESCRIBE_COMMAND,
  rank: RANK_COMMAND,
  train: TRAIN_COMMAND,
  retrain: RETRAIN_COMMAND,
  import: IMPORT_COMMAND,
  predict: PREDICT_COMMAND,
  evaluate: EVALUATE_COMMAND,
  compare: COMPARE_COMMAND,
  steps: STEPS_COMMAND,
  inspect: INSPECT_COMMAND,
  rules: RULES_COMMAND,
  segment: SEGMENT_COMMAND,
  findings: FINDINGS_COMMAND,
  discover: DISCOVER_COMMAND,
  leaves: LEAVES_COMMAND,
  explain: EXPLAIN_COMMAND,
  drift: DRIFT_COMMAND,
  campaign: CAMPAIGN_COMMAND,
  export: EXPORT_COMMAND,
  backup: BACKUP_COMMAND,
  restore: RESTORE_COMMAND,
};

const program = new Command('leafwise')
  .description('Decision trees and segment analysis: who ends up with which outcome, and how sure are we?')
  .version(manifest.version)
  .configureOutput({
    outputError: (text) => exitWithError(new LeafwiseError('BAD_OPTION', text.replace(/^error: /, '').trimEnd())),
  });
for (const [name, definition] of Object.entries(COMMANDS)) registerCommand(program, name, definition);

process.stdout.on('error', exitWithError);
process.on('uncaughtException', exitWithError);
program.parseAsync().catch(exitWithError);
