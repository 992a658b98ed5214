import { keyFindings } from '@leafwise/tree-core';
import { KEY_FINDING_OPTIONS } from '@leafwise/tree-core/internal';
import { parseRequest, TARGET_FLAGS } from '../input/request.ts';
import { FILE_HELP, INPUT_GROUPS, loadTable } from '../input/table.ts';
import type { CommandDefinition } from '../terminal/command.ts';
import { escapeInline, printJson, printText } from '../terminal/output.ts';

const { where: _, ...WHOLE_TABLE_FLAGS } = TARGET_FLAGS;

export const FINDINGS_COMMAND: CommandDefinition = {
  description: 'State the three to five things that matter most for the target',
  positionals: { '<file>': FILE_HELP },
  optionGroups: { Options: { ...WHOLE_TABLE_FLAGS, ...KEY_FINDING_OPTIONS }, ...INPUT_GROUPS },
  async run(flags, file) {
    const request = parseRequest(KEY_FINDING_OPTIONS, flags);
    const findings = keyFindings((await loadTable(file, flags)).table, request);
    if (flags.json) return printJson({ findings });
    const paragraphs = findings.map(
      ({ sentence, query }, index) => `${index + 1}. ${escapeInline(sentence)}\n   Query: ${escapeInline(query)}`,
    );
    printText(paragraphs.join('\n\n') || 'No subgroup stands out beyond chance.');
  },
};
