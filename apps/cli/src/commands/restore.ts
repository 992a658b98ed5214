import { readStorageSettings, STORAGE_OPTIONS } from '@leafwise/api/settings';
import { formatCount } from '@leafwise/tree-core/internal';
import type { CommandDefinition } from '../terminal/command.ts';
import { printText } from '../terminal/output.ts';

export const RESTORE_COMMAND: CommandDefinition = {
  description: 'Restore a backup into a new data directory',
  positionals: { '<directory>': 'A directory from `leafwise backup`' },
  optionGroups: { Options: STORAGE_OPTIONS },
  async run(flags, directory) {
    const { restore } = await import('@leafwise/api/backup');
    const { datasets, models } = await restore(readStorageSettings(flags, process.env), directory);
    printText(`Restored ${formatCount(datasets, 'dataset')} and ${formatCount(models, 'model')}.`);
  },
};
