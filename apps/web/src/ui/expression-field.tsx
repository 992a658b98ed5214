import { Box, Button, CloseButton, Group, Text } from '@mantine/core';
import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import styles from './expression-field.module.css';
import { formatNumber, truncateText } from './format.ts';

const MAX_COMPLETIONS = 8;

interface Completion {
  readonly label: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly column: string | null;
  readonly count: number | null;
}

export interface LocatedError {
  readonly message: string;
  readonly start?: number;
  readonly end?: number;
  readonly suggestions?: readonly string[];
}

interface ExpressionFieldProps {
  readonly label: string;
  readonly clearLabel: string;
  readonly placeholder: string;
  readonly icon: LucideIcon;
  /** The id of the element with the error or `children`. */
  readonly statusId: string;
  readonly text: string;
  readonly error: LocatedError | null | undefined;
  readonly completions: readonly Completion[];
  readonly areCompletionsStale: boolean;
  readonly onType: (text: string) => void;
  /** Called for a change that was not typed. */
  readonly onCommit: (text: string) => void;
  /** Called with the offset of the caret, or with null if it is at the end. */
  readonly onCaret: (offset: number | null) => void;
  /** Rendered below the input while there is no error. */
  readonly children: ReactNode;
}

/** A query or a formula with its error underlined. Completions are a row, because a dropdown would cover the live result. */
export function ExpressionField(props: ExpressionFieldProps): ReactNode {
  const { label, clearLabel, placeholder, icon: Icon, statusId, text, error, areCompletionsStale } = props;
  const { onType, onCommit, onCaret, children } = props;
  const inputRef = useRef<HTMLInputElement>(null);
  const overlayRef = useRef<HTMLDivElement>(null);
  const completionsRef = useRef<HTMLFieldSetElement>(null);
  const completions = props.completions
    .filter(
      (completion) => completion.label.toLowerCase() !== text.slice(completion.start, completion.end).toLowerCase(),
    )
    .slice(0, MAX_COMPLETIONS);
  const { start = 0, end = 0, suggestions = [] } = error ?? {};

  function syncScroll(): void {
    if (overlayRef.current && inputRef.current) overlayRef.current.scrollLeft = inputRef.current.scrollLeft;
  }
  useLayoutEffect(syncScroll);

  function updateCaret({ selectionStart, value }: HTMLInputElement): void {
    onCaret(selectionStart === value.length ? null : selectionStart);
  }

  function replaceText(newText: string): void {
    onCommit(newText);
    onCaret(null);
    inputRef.current?.focus();
  }

  return (
    <div>
      <div className={styles.queryField}>
        <Icon size={18} />
        <input
          ref={inputRef}
          className={styles.input}
          aria-label={label}
          aria-invalid={error !== undefined}
          aria-describedby={statusId}
          placeholder={placeholder}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => {
            updateCaret(target);
            onType(target.value);
          }}
          onSelect={({ currentTarget }) => updateCaret(currentTarget)}
          onScroll={syncScroll}
          onKeyDown={(event) => {
            if (event.key !== 'ArrowDown') return;
            event.preventDefault();
            completionsRef.current?.querySelector('button')?.focus();
          }}
        />
        {error && (
          <div className={styles.overlay} aria-hidden>
            <div ref={overlayRef}>
              {text.slice(0, start)}
              <mark>{text.slice(start, end) || '\u00a0\u00a0'}</mark>
              {text.slice(end)}
            </div>
          </div>
        )}
        {text && (
          <CloseButton pos="absolute" top={10} right={10} aria-label={clearLabel} onClick={() => replaceText('')} />
        )}
      </div>
      <Group id={statusId} gap={6} mih={32} mt={10}>
        {error ? (
          <>
            <Text c="var(--mantine-color-error)" role="status">
              {suggestions.length > 0 ? error.message.replace(` Try: ${suggestions[0]}`, '') : error.message}
            </Text>
            {suggestions.length > 0 && <Text c="dimmed">Try</Text>}
            {suggestions.map((suggestion) => (
              <Button
                key={suggestion}
                size="compact-sm"
                variant="light"
                title={suggestion}
                onClick={() => replaceText(suggestion)}
              >
                {truncateText(suggestion, 80)}
              </Button>
            ))}
          </>
        ) : (
          children
        )}
      </Group>
      <Box
        component="fieldset"
        ref={completionsRef}
        className={styles.completions}
        aria-label="Completions"
        bd={0}
        m={0}
        mb={-6}
        px={2}
        py={0}
        miw={0}
      >
        {completions.length > 0 && (
          <Text size="xs" c="dimmed" flex="none">
            Next
          </Text>
        )}
        {completions.map((completion) => (
          <Button
            key={`${completion.column} ${completion.text}`}
            size="compact-xs"
            variant="default"
            fw={400}
            flex="none"
            title={completion.column ?? undefined}
            // `start` and `end` refer to the text that was completed, so ignore clicks on a stale completion.
            onClick={() =>
              areCompletionsStale ||
              replaceText(
                `${text.slice(0, completion.start)}${completion.text}${completion.text.endsWith('(') ? '' : ' '}${text.slice(completion.end).trimStart()}`,
              )
            }
          >
            {truncateText(completion.label, 40)}
            {completion.count !== null && (
              <Text span size="xs" c="dimmed" ml={6}>
                {formatNumber(completion.count)}
              </Text>
            )}
          </Button>
        ))}
      </Box>
    </div>
  );
}
