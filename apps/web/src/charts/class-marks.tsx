import { classColor } from '@leafwise/tree-core';
import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import styles from './marks.module.css';

/** A class label with its colour swatch. `index` is the class index in the target. */
export function ClassLabel({ label, index }: { label: string; index: number }): ReactNode {
  return (
    <span className={styles.label}>
      <span className={styles.swatch} style={{ background: classColor(index) }} />
      {label}
    </span>
  );
}

export function Legend({ classes }: { classes: readonly string[] | null | undefined }): ReactNode {
  if (!classes?.length) return null;
  return (
    <Group fz="xs" gap="2px 14px">
      {classes.map((label, index) => (
        <ClassLabel key={label} label={label} index={index} />
      ))}
    </Group>
  );
}

export interface BarPart {
  readonly count: number;
  readonly color: string;
}

export function getClassParts(classWeights: readonly number[]): BarPart[] {
  return classWeights.flatMap((count, index) => (count > 0 ? { count, color: classColor(index) } : []));
}

export function StackedBar({ parts, height }: { parts: readonly BarPart[]; height?: number }): ReactNode {
  const total = parts.reduce((sum, { count }) => sum + count, 0);
  return (
    <span className={styles.stack} style={{ height }}>
      {[...parts.entries()].map(([index, { count, color }]) => (
        <span key={index} style={{ width: `${(count / total) * 100}%`, background: color }} />
      ))}
    </span>
  );
}
