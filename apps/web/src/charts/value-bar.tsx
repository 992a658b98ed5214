import type { ReactNode } from 'react';
import styles from './marks.module.css';

/** The colour of a mark that represents no class. */
export const DEFAULT_COLOR = '#5b9e8b';

interface ValueBarProps {
  readonly value: number | null;
  readonly low?: number | null;
  readonly high?: number | null;
  /** The value for the whole table. */
  readonly base?: number | null;
  readonly color?: string;
  /** Must include zero, where the bar starts. */
  readonly domain?: readonly [number, number];
}

/** Returns the smallest interval that contains zero and all `values`. */
export function computeDomain(values: readonly (number | null | undefined)[]): [number, number] {
  const presentValues = values.filter((value) => value != null);
  return [presentValues.reduce((a, b) => Math.min(a, b), 0), presentValues.reduce((a, b) => Math.max(a, b), 0)];
}

export function ValueBar({ value, low, high, base, color = DEFAULT_COLOR, domain = [0, 1] }: ValueBarProps): ReactNode {
  const [min, max] = domain;
  const toPercent = (position: number): number =>
    Math.max(0, Math.min(100, ((position - min) / (max - min || 1)) * 100));
  const getInsets = (from: number, to: number): { left: string; right: string } => ({
    left: `${toPercent(Math.min(from, to))}%`,
    right: `${100 - toPercent(Math.max(from, to))}%`,
  });
  return (
    <span className={styles.track} aria-hidden>
      {value !== null && <span className={styles.fill} style={{ ...getInsets(0, value), background: color }} />}
      {low != null && high != null && <span className={styles.whisker} style={getInsets(low, high)} />}
      {base != null && <span className={styles.baseMarker} style={{ left: `${toPercent(base)}%` }} />}
    </span>
  );
}
