import { Box, Group, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { ErrorBoundary } from './error-boundary.tsx';
import styles from './ui.module.css';

interface SectionProps {
  readonly title: string;
  readonly hint?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

function Heading({ title, hint, actions, order }: SectionProps & { order: 1 | 2 | 3 }): ReactNode {
  return (
    <Group justify="space-between" align="flex-start" gap="xs">
      <Box flex="1 1 140px" miw={0}>
        <Title order={order}>{title}</Title>
        {hint && (
          <Text c="dimmed" size={order === 1 ? 'sm' : 'xs'} mt={2} maw={760}>
            {hint}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page({ children, ...headingProps }: SectionProps): ReactNode {
  return (
    <div className={styles.page}>
      <Heading order={1} {...headingProps} />
      {children}
    </div>
  );
}

/** A titled card with its own error boundary. */
export function Panel({ children, ...headingProps }: SectionProps): ReactNode {
  return (
    <section className={styles.panel} aria-label={headingProps.title}>
      <Heading order={2} {...headingProps} />
      <Box mt="sm">
        <ErrorBoundary>{children}</ErrorBoundary>
      </Box>
    </section>
  );
}

/** A titled subsection of a panel. */
export function Section({ children, ...headingProps }: SectionProps): ReactNode {
  return (
    <section>
      <Heading order={3} {...headingProps} />
      <Box mt="xs">
        <ErrorBoundary>{children}</ErrorBoundary>
      </Box>
    </section>
  );
}

/** As many equal-width columns as fit. */
export function ColumnLayout({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.columns}>{children}</div>;
}

/** A narrow column and a wide one, stacked at tablet widths. */
export function SidebarLayout({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.sidebarLayout}>{children}</div>;
}
