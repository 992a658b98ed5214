import { UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { useShowMore } from '../ui/use-show-more.tsx';
import styles from './charts.module.css';
import { computeDomain, ValueBar } from './value-bar.tsx';

const INITIAL_BAR_COUNT = 40;

interface BarRowProps {
  readonly label: string;
  readonly value: string;
  readonly title?: string;
  readonly isSelected?: boolean;
  readonly onClick?: () => void;
  readonly children: ReactNode;
}

export function BarRows({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.list}>{children}</div>;
}

/** A label, a bar and a value. Renders as a button if `onClick` is set. */
export function BarRow({ label, value, title = label, isSelected, onClick, children }: BarRowProps): ReactNode {
  const rowProps = {
    className: styles.row,
    title,
    children: (
      <>
        <span className={styles.name}>{label}</span>
        {children}
        <span className={styles.value}>{value}</span>
      </>
    ),
  };
  return onClick ? <UnstyledButton {...rowProps} aria-pressed={isSelected} onClick={onClick} /> : <div {...rowProps} />;
}

interface BarListProps {
  readonly bars: readonly { readonly label: string; readonly value: number; readonly color?: string }[];
  readonly format: (value: number) => string;
  readonly domain?: readonly [number, number];
  readonly selectedLabel?: string;
  readonly onSelect?: (label: string) => void;
}

export function BarList({ bars, format, domain, selectedLabel, onSelect }: BarListProps): ReactNode {
  const barDomain = domain ?? computeDomain(bars.map(({ value }) => value));
  const [visibleBars, showMoreButton] = useShowMore(bars, INITIAL_BAR_COUNT);
  return (
    <div>
      <BarRows>
        {visibleBars.map(({ label, value, color }) => (
          <BarRow
            key={label}
            label={label}
            value={format(value)}
            isSelected={label === selectedLabel}
            onClick={onSelect && (() => onSelect(label))}
          >
            <ValueBar value={value} color={color} domain={barDomain} />
          </BarRow>
        ))}
      </BarRows>
      {showMoreButton}
    </div>
  );
}
