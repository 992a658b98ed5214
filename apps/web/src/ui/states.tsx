import { Anchor, Group, Skeleton, Stack, Text, ThemeIcon } from '@mantine/core';
import { CircleAlert, Info, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ApiError } from '../api/api-error.ts';
import type { QueryResult } from '../api/use-graphql-query.ts';
import { formatMessage } from './option-labels.ts';
import styles from './ui.module.css';

const RETRYABLE_CODES = new Set(['OFFLINE', 'BUSY', 'INTERNAL', 'WORKER_FAILED']);

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className={styles.notice}>
      <Info size={16} />
      <div>{children}</div>
    </div>
  );
}

export function NoticeList({ notices }: { notices: readonly string[] }): ReactNode {
  if (notices.length === 0) return null;
  return (
    <Notice>
      {[...new Set(notices)].map((notice) => (
        <div key={notice}>{formatMessage(notice)}</div>
      ))}
    </Notice>
  );
}

/** `UNSUPPORTED` and `CANCELLED` are expected conditions, so they render as a notice and not as an alert. */
export function ErrorMessage({ error, onRetry }: { error: ApiError; onRetry?: () => void }): ReactNode {
  if (error.code === 'UNSUPPORTED' || error.code === 'CANCELLED')
    return <Notice>{formatMessage(error.message)}</Notice>;
  return (
    <div className={styles.notice} role="alert">
      <CircleAlert size={16} />
      <div>
        {formatMessage(error.message)}{' '}
        {onRetry && RETRYABLE_CODES.has(error.code) && (
          <Anchor component="button" underline="always" onClick={onRetry}>
            Try again
          </Anchor>
        )}
      </div>
    </div>
  );
}

interface EmptyStateProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <Stack align="center" gap={6} py={40} px="md" ta="center">
      <ThemeIcon size={44} radius="xl" variant="light" mb={6}>
        <Icon size={20} />
      </ThemeIcon>
      <Text fw={600} size="lg">
        {title}
      </Text>
      <Text c="dimmed" maw={460}>
        {children}
      </Text>
      {action && (
        <Group mt="sm" gap="xs" justify="center" align="flex-end">
          {action}
        </Group>
      )}
    </Stack>
  );
}

interface QueryBoundaryProps<Data> {
  readonly result: QueryResult<Data>;
  /** The height of the loading skeleton. */
  readonly height?: number;
  readonly children: (data: Data) => ReactNode;
}

export function QueryBoundary<Data>({ result, height = 160, children }: QueryBoundaryProps<Data>): ReactNode {
  const { data, error, isFetching, refetch } = result;
  if (error && !isFetching) return <ErrorMessage error={error} onRetry={refetch} />;
  if (!data) return <Skeleton height={height} opacity={0.5} role="status" aria-label="Loading" aria-busy />;
  return (
    <div className={styles.queryContent} aria-busy={isFetching}>
      {children(data)}
    </div>
  );
}
