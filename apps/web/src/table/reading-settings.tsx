import { Button, Stack } from '@mantine/core';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ColumnType, Options } from '../api/graphql.ts';
import { OptionFields } from '../ui/option-fields.tsx';

/** The read option that lists the columns of each type. */
export const OPTION_KEY_BY_TYPE: Record<ColumnType, string> = {
  number: 'numeric',
  category: 'categorical',
  date: 'date',
  text: 'text',
};

const SUGGESTIONS = {
  encoding: [
    'windows-1252',
    'windows-1250',
    'windows-1251',
    'macintosh',
    'shift_jis',
    'gb18030',
    'big5',
    'euc-kr',
    'utf-16le',
    'utf-8',
  ],
  delimiter: [',', ';', '|', 'tab', 'space'],
};

interface ReadingSettingsProps {
  readonly values: Options;
  readonly onChange: (values: Options) => void;
  /** If set, only these options are shown until the user asks for the rest. */
  readonly primaryKeys?: readonly string[];
  /** The file's sheets and columns, where they are known. */
  readonly sheets?: readonly string[];
  readonly columns?: readonly string[];
  /** A table of a source is not parsed, so only `ignore` applies. */
  readonly isSourceTable?: boolean;
}

/** The form of every read option, generated from the server's specs. Column types and orders have their own table. */
export function ReadingSettings(props: ReadingSettingsProps): ReactNode {
  const { values, onChange, primaryKeys, sheets, columns, isSourceTable } = props;
  const [isExpanded, setIsExpanded] = useState(primaryKeys === undefined);
  const choices = { sheet: sheets?.length ? sheets : undefined, ignore: columns };
  const fieldsProps = { group: 'reading', values, choices, suggestions: SUGGESTIONS, onChange } as const;
  const isPrimary = (key: string): boolean => primaryKeys?.includes(key) ?? false;
  const isSecondary = (key: string): boolean =>
    isSourceTable
      ? key === 'ignore'
      : !isPrimary(key) && ![...Object.values(OPTION_KEY_BY_TYPE), 'ordinal'].includes(key);
  return (
    <Stack gap="sm" maw={720}>
      {Boolean(primaryKeys?.length) && <OptionFields {...fieldsProps} isVisible={isPrimary} />}
      {isExpanded && <OptionFields {...fieldsProps} isVisible={isSecondary} />}
      {primaryKeys && (
        <Button
          variant="subtle"
          size="compact-sm"
          mr="auto"
          aria-expanded={isExpanded}
          rightSection={isExpanded ? <ChevronUp size={14} /> : <ChevronDown size={14} />}
          onClick={() => setIsExpanded(!isExpanded)}
        >
          {isExpanded ? 'Fewer settings' : 'All reading settings'}
        </Button>
      )}
    </Stack>
  );
}
