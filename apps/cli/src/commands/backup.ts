import { readStorageSettings, STORAGE_OPTIONS } from '@leafwise/api/settings';
import { formatCount } from '@leafwise/tree-core/internal';
import type { CommandDefinition } from '../terminal/command.ts';
import { printText } from '../terminal/output.ts';

export const BACKUP_COMMAND: CommandDefinition = {
  description: "Back up a server's data, whether or not it is running",
  positionals: { '<directory>': 'A new directory for the backup' },
  optionGroups: { Options: STORAGE_OPTIONS },
  async run(flags, directory) {
    const { backUp } = await import('@leafwise/api/backup');
    const { datasets, models } = await backUp(readStorageSettings(flags, process.env), directory);
    printText(`Backed up ${formatCount(datasets, 'dataset')} and ${formatCount(models, 'model')} to ${directory}.`);
  },
};
