import { Box, Stack, VisuallyHidden } from '@mantine/core';
import type { ReactNode } from 'react';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { QueryBoundary } from '../ui/states.tsx';
import { ModelWarnings } from '../workspace/model-warnings.tsx';
import type { Model } from '../workspace/workspace.ts';
import styles from './tree.module.css';
import { type StoredTree, useTree } from './use-tree.ts';

interface TreePageProps {
  readonly title: string;
  readonly toolbar: ReactNode;
  readonly footer: ReactNode;
  readonly sidebar: ReactNode;
  readonly children: ReactNode;
}

/** A full-window layout: the tree diagram, and a sidebar for the selected node. */
export function TreePage({ title, toolbar, footer, sidebar, children }: TreePageProps): ReactNode {
  return (
    <div className={styles.page}>
      <VisuallyHidden component="h1">{title}</VisuallyHidden>
      <div className={styles.main}>
        <div className={styles.toolbar}>{toolbar}</div>
        <ErrorBoundary>{children}</ErrorBoundary>
        <div className={styles.toolbar}>{footer}</div>
      </div>
      <Box component="section" className={styles.sidebar} aria-label="Selected node" tabIndex={0}>
        <Stack gap="sm">
          <ModelWarnings />
          <ErrorBoundary>{sidebar}</ErrorBoundary>
        </Stack>
      </Box>
    </div>
  );
}

interface TreeLoaderProps {
  readonly model: Model;
  readonly children: (tree: StoredTree) => ReactNode;
}

export function TreeLoader({ model, children }: TreeLoaderProps): ReactNode {
  const result = useTree(model);
  if (result.data) return children(result.data);
  return (
    <Box p="md">
      <QueryBoundary result={result} height={360}>
        {() => null}
      </QueryBoundary>
    </Box>
  );
}
