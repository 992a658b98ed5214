import { Box } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './icon-button.tsx';
import styles from './ui.module.css';

/** Longer text is slow to lay out, so it is truncated. The copy button copies all of it. */
const MAX_DISPLAY_LENGTH = 50_000;

interface CodeBlockProps {
  readonly label: string;
  readonly text: string;
  readonly wrap?: boolean;
  readonly maxHeight?: number;
}

export function CodeBlock({ label, text, wrap = true, maxHeight = 320 }: CodeBlockProps): ReactNode {
  const { copy, copied } = useClipboard();
  return (
    <Box pos="relative">
      <Box
        component="pre"
        role="group"
        aria-label={label}
        tabIndex={0}
        className={styles.code}
        style={{ maxHeight, whiteSpace: wrap ? 'pre-wrap' : 'pre' }}
      >
        {text.length > MAX_DISPLAY_LENGTH
          ? `${text.slice(0, MAX_DISPLAY_LENGTH)}\n… (copy or download for the rest)`
          : text}
      </Box>
      <Box pos="absolute" top={6} right={8}>
        <IconButton
          label={copied ? 'Copied' : `Copy ${label}`}
          icon={copied ? Check : Copy}
          onClick={() => copy(text)}
        />
      </Box>
    </Box>
  );
}
